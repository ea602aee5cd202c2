"""The benchmark. See docs/benchmarks.md.

Every module here whose name has no leading underscore is a group of figures: the first line of its
docstring is the heading, and its measure(bench) yields the table's rows.
"""
from ._bench import FRAME_MS, Bench, Figure, median_ms

__all__ = ["FRAME_MS", "Bench", "Figure", "median_ms"]
