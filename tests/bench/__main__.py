"""Measures the named groups, or all, and prints Markdown.

A figure that has fallen behind its limit is named on stderr, and makes the exit status 1.
"""
import argparse
import importlib
import os
import pkgutil
import platform
import re
import sys
from pathlib import Path

from . import Bench, Figure


def machine() -> str:
    model = re.search(r"(?m)^model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}, "
            f"Linux {platform.release()}, load {os.getloadavg()[0]:.1f} at the start.")


def run_group(name: str) -> bool:
    group = importlib.import_module(f"{__package__}.{name}")
    print(f"\n## {group.__doc__.splitlines()[0].rstrip('.')}\n")
    print("| work | result |\n|---|---|")
    missed: list[Figure] = []
    with Bench() as bench:
        for figure in group.measure(bench):
            print(f"| {figure.work} | {figure.result} |", flush=True)
            if figure.met is False:
                missed.append(figure)
    for figure in missed:
        print(f"{figure.work}: {figure.result}, against a limit of {figure.limit}", file=sys.stderr)
    return not missed


def main() -> int:
    names = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])
             if not module.name.startswith("_")]
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(names))
    groups = parser.parse_args().groups or names
    for unknown in set(groups) - set(names):
        parser.error(f"there is no group {unknown}; choose from {', '.join(names)}")
    print(machine())
    return 0 if all([run_group(name) for name in groups]) else 1


sys.exit(main())
