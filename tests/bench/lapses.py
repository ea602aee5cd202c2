"""Frames for which a freeze lapses."""
import os
import subprocess
import time
from typing import Iterator

import rig
from rig import testcore

from . import Bench, Figure
from .labels import symbols

NAMES = 200_000
FSYNC_MS = 500
LIMIT = 9
# The core adds one to this on every frame, so it counts the frames since the freeze last wrote.
COUNTER = f"u32@{testcore.SYMBOLS['runs']}"


def lapse(emulator: rig.RetroArch, mount: rig.Mount, work: str, line: str) -> Figure:
    rig.wait_until(lambda: emulator.value("runs") <= 1, "the freeze to hold")
    longest, first = 1, emulator.frame()
    with subprocess.Popen(["bash", "-ec", line], cwd=mount, env=mount.env,
                          stdout=subprocess.DEVNULL) as shell:
        while shell.poll() is None:
            longest = max(longest, emulator.value("runs"))
            time.sleep(0.004)
    assert shell.returncode == 0, mount.error()
    lapsed = longest - 1
    return Figure(work, f"{lapsed} of {emulator.frame() - first} frames", f"{LIMIT} frames",
                  lapsed <= LIMIT)


def frozen_mount(bench: Bench, emulator: rig.RetroArch) -> rig.Mount:
    mount = bench.mount(emulator)
    mount.write(f"freeze/{COUNTER}", 0)
    return mount


def names(bench: Bench) -> Iterator[Figure]:
    emulator = bench.retroarch("test", systemid="game_boy", system_ram=0x2000, regions=[
        (0, 0x8000, "rom"), (0xC000, 0x2000, "system", 0),
        (testcore.COUNTERS, 0x1000, "counters", 0)])
    mount = frozen_mount(bench, emulator)
    (mount.path.parent / "game.sym").write_text(symbols(NAMES))
    for work, line in [("nothing else, for comparison", "sleep 1"),
                       (f"an import of {NAMES:,} names", "cp ~/game.sym labels/"),
                       ("the first read by name, which loads them", "cat at/wTable9000.field3"),
                       ("`ls vars`", "ls vars"),
                       ("their export", "cp export/vars.wch ~"),
                       ("reading the label file back", "cmp labels/game.sym ~/game.sym")]:
        yield lapse(emulator, mount, work, line)
    assert len(os.listdir(mount / "vars")) == NAMES
    with rig.slowed(mount, "fsync", FSYNC_MS):
        yield lapse(emulator, mount, f"`ln -s`, with each `fsync` made to take {FSYNC_MS} ms",
                    "ln -s u8@0xC000 vars/mine")


def captures(bench: Bench) -> Iterator[Figure]:
    emulator = bench.retroarch("test", system_ram=testcore.BIG_SIZE, save_ram=0)
    mount = frozen_mount(bench, emulator)
    for work, line in [("starting a search of 8 MiB", "mkdir search/s"),
                       ("a filter on it", "echo unchanged > search/s/filter"),
                       ("a seek to the end of its `results`",
                        "dd if=search/s/results skip=1000000 status=none"),
                       ("two snapshots of 8 MiB", "mkdir snap/a snap/b"),
                       ("`cmp` of them", "cmp snap/a/ram snap/b/ram"),
                       ("a `diff`, which reads the playing game", "cat snap/a/diff")]:
        yield lapse(emulator, mount, work, line)
    assert int(mount.read("search/s/count")) == testcore.BIG_SIZE


def measure(bench: Bench) -> Iterator[Figure]:
    with Bench() as part:
        yield from names(part)
    yield from captures(bench)
