"""Pointer scans."""
import random
import re
import struct
from pathlib import Path
from typing import Iterator, Tuple

import rig
from rig import testcore

from . import Bench, Figure, median_ms

KIB = 1024
POINTERS = 200_000  # in 8 MiB, and as densely in less


def plant(mount: rig.Mount, size: int) -> int:
    """Fills memory with pointers to random places of it, among other numbers. Returns how many."""
    rng = random.Random(1)
    words = [rng.getrandbits(32) | 1 << 31 for _ in range(size // 4)]
    chosen = rng.sample(range(len(words)), POINTERS * size // testcore.BIG_SIZE)
    for index in chosen:
        words[index] = testcore.BIG + 4 * rng.randrange(len(words))
    data = struct.pack(f"<{len(words)}I", *words)
    for at in range(0, size, 64 * KIB):
        mount.pwrite("mem", testcore.BIG + at, data[at:at + 64 * KIB])
    return len(chosen)


def scan(size: int) -> Tuple[float, str, float]:
    """Milliseconds, what was found, and the peak in MiB. On the built-in emulator, whose capture is
    short enough to be left in."""
    with Bench() as bench:
        mount = bench.mount(bench.enter_context(rig.Builtin("test")))
        mount.write("ctl/pause", 1)
        pointers = plant(mount, size)
        mount.sh(f"mkdir pointers/p; echo {testcore.BIG}..{testcore.BIG + size - 1} "
                 "> pointers/p/scope")
        took = median_ms(lambda: mount.write("pointers/p/target", testcore.BIG + size // 2),
                         before=lambda: mount.write("pointers/p/target", "reset"))
        chains = mount.read("pointers/p/results").splitlines()
        assert chains[-1].startswith("[[")
        peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{mount.pid}/status").read_text())
        return took, f"{pointers:,} pointers, {len(chains):,} chains", int(peak[1]) / KIB


def measure(bench: Bench) -> Iterator[Figure]:
    took, found, _ = scan(288 * KIB)
    yield Figure.at_most("depth 2 on 288 KiB, with its capture (built-in emulator)", took, 50, "ms",
                         found)
    took, found, peak = scan(testcore.BIG_SIZE)
    yield Figure.at_most("the same on 8 MiB", took, 1000, "ms", found)
    yield Figure.at_most("its peak resident memory", peak, 128, "MiB")
    tenth, _, _ = scan(testcore.BIG_SIZE // 40 * 4)
    yield Figure.at_most("those 8 MiB against a tenth of them", took / tenth, 15, "x")
