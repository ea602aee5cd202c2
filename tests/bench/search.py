"""Searching."""
import re
import subprocess
from pathlib import Path
from typing import Iterator

import rig
from rig import testcore

from . import Bench, Figure, median_ms
from ._floor import raw_batch

EWRAM, IWRAM = (0x02000000, 256 * 1024), (0x03000000, 32 * 1024)
RUNS = 15
TYPES = "u8 s8 u16 s16be u24 u32 s32 f32 f32be bcd8 bcd32 bcd32be bit3".split()
FILTERS = ["= 1", "!= 1", "0..1", "changed", "increased", "decreased 1", "bytes 01 ?? 03",
           "text sixteen letters!", "<= first", "increased 0..1", "relative Sixteen letters!"]


def step(bench: Bench) -> Iterator[Figure]:
    emulator = bench.retroarch("mgba-gba")
    mount = bench.mount(emulator)
    mount.sh("mkdir search/s; echo ewram iwram > search/s/scope")
    floor = median_ms(lambda: raw_batch(emulator, EWRAM, IWRAM), RUNS)
    took = median_ms(lambda: mount.write("search/s/filter", ">= 0"), RUNS)
    assert int(mount.read("search/s/count")) == EWRAM[1] + IWRAM[1]
    yield Figure(f"floor: 288 KiB in one raw batch (RetroArch {emulator.version}, mGBA)",
                 f"{floor:.1f} ms")
    yield Figure.at_most("a filter on those 288 KiB", took / floor, 2, "x floor", f"{took:.0f} ms")


def comparison() -> Iterator[Figure]:
    times = {}
    for name in TYPES:
        lines = subprocess.check_output(
            [rig.BUILD / "tests/bench/bench_compare", str(testcore.BIG_SIZE), name, *FILTERS])
        times.update({f"`{name}`, `{text}`": float(line)
                      for text, line in zip(FILTERS, lines.split(), strict=True)})
    slowest = max(times, key=times.__getitem__)
    yield Figure.at_most("comparing 8 MiB: `u8`, `changed`", times["`u8`, `changed`"], 30, "ms")
    yield Figure.at_most(f"the slowest of {len(TYPES)} types by {len(FILTERS)} filters",
                         times[slowest], 30, "ms", slowest)


def large(bench: Bench) -> Iterator[Figure]:
    mount = bench.mount(bench.retroarch("test"))
    mount.sh(f"mkdir search/s; echo {testcore.BIG}..{testcore.BIG + testcore.BIG_SIZE - 1} "
             "> search/s/scope")
    took = median_ms(lambda: mount.write("search/s/filter", "unchanged"), 7)
    mount.write("search/s/filter", "undo\nundo\nunchanged\nunchanged\nreset\nunchanged")
    assert int(mount.read("search/s/count")) == testcore.BIG_SIZE
    peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{mount.pid}/status").read_text())
    yield Figure("a filter on 8 MiB, with its capture and pause", f"{took:,.0f} ms")
    yield Figure.at_most("peak resident memory: ten of those that keep all, with undo and reset",
                         int(peak[1]) / 1024, 64, "MiB")


def measure(bench: Bench) -> Iterator[Figure]:
    with Bench() as part:
        yield from step(part)
    yield from comparison()
    yield from large(bench)
