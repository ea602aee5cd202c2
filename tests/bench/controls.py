"""Stepping and states."""
import contextlib
import subprocess
import sys
import time
from typing import Iterator

import rig

from . import Bench, Figure, median_ms

FRAMES = 600
PLAYED = 200
BUSY_PROCESSES = 4
READERS, READ_SIZE = 24, 8192
# Reads until its input is closed, and then prints the longest wait in milliseconds.
READER = """
import os, select, sys, time
file, address, size, longest = os.open(sys.argv[1], os.O_RDONLY), *map(int, sys.argv[2:]), 0
print(flush=True)
while not select.select([0], [], [], 0)[0]:
    start = time.perf_counter()
    assert len(os.pread(file, size, address)) == size
    longest = max(longest, time.perf_counter() - start)
print(longest * 1000)
"""


def step(emulator: rig.RetroArch, mount: rig.Mount) -> tuple[float, int]:
    """Milliseconds a frame, and by how many frames the game's own counter is off."""
    goal, start = emulator.frame() + FRAMES, time.perf_counter()
    mount.write("ctl/step", FRAMES)
    return (time.perf_counter() - start) * 1000 / FRAMES, abs(emulator.frame() - goal)


def plays(emulator: rig.RetroArch, mount: rig.Mount, plain: float) -> Iterator[Figure]:
    """What looking at each frame, or pressing for each, costs against `plain` milliseconds."""
    counter = f"u32@{emulator.symbols['frame']}"
    goal = emulator.frame() + 3 * PLAYED

    def figure(title: str, path: str, text: object, limit: float) -> Figure:
        start = time.perf_counter()
        mount.write(path, text)
        pace = (time.perf_counter() - start) * 1000 / PLAYED
        return Figure.at_most(title, pace / plain, limit, "plain steps", f"{pace:.1f} ms")

    yield figure("a frame under a condition", "ctl/until", f"{counter} increased {PLAYED}", 1.6)
    with open(mount / "trace" / counter, "rb") as trace:
        yield figure("a frame under a trace", "ctl/step", PLAYED, 1.6)
        rows = [[int(cell) for cell in trace.readline().split()] for _ in range(PLAYED + 1)]
    wrong = sum(row != [index, rows[0][1] + index] for index, row in enumerate(rows))
    yield figure("a frame of one-frame taps", "ctl/play", f"(a 1; - 1) {PLAYED // 2}", 2.5)
    wrong += abs(emulator.frame() - goal)
    yield Figure("frames lost, added or wrongly traced in those", f"{wrong} of {3 * PLAYED}", "0",
                 wrong == 0)


@contextlib.contextmanager
def readers(mount: rig.Mount, waits: list[float]) -> Iterator[None]:
    """Keeps the test core busy, and at the end adds each reader's longest wait to `waits`."""
    with Bench() as crowd:
        processes = [crowd.enter_context(subprocess.Popen(
            [sys.executable, "-S", "-c", READER, mount / "mem",
             str(rig.testcore.BIG + READ_SIZE * reader), str(READ_SIZE)],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE)) for reader in range(READERS)]
        for process in processes:
            process.stdout.readline()
        yield
        waits += [float(process.communicate()[0]) for process in processes]


def beside_readers(bench: Bench) -> Iterator[Figure]:
    emulator = bench.retroarch("test", frame_at=0)
    mount = bench.mount(emulator)
    mount.write("ctl/pause", 1)
    start, sizes, runs, waits = emulator.frame(), (1, 30), 5, []

    def times() -> list[float]:
        return [median_ms(lambda: mount.write("ctl/step", size), runs=runs) for size in sizes]

    alone = times()
    crowds = {"its": mount, "another": bench.mount(emulator)}
    for whose, read_mount in crowds.items():
        with readers(read_mount, waits):
            crowded = times()
        for size, before, took in zip(sizes, alone, crowded):
            yield Figure.at_most(
                f"a step of {size} beside {READERS} readers of 8 KiB on {whose} mount",
                took / before, 3, "x alone", f"{took:.0f} ms")
    yield Figure("the longest of those reads", f"{max(waits):.0f} ms")
    frames = sum(sizes) * runs * (1 + len(crowds))
    wrong = abs(emulator.frame() - start - frames)
    yield Figure("frames lost or added in those steps", f"{wrong} of {frames}", "0", wrong == 0)


def measure(bench: Bench) -> Iterator[Figure]:
    with Bench() as part:
        yield from beside_readers(part)

    emulator = bench.retroarch("gambatte")
    mount = bench.mount(emulator)
    mount.write("ctl/pause", 1)
    pace, wrong = step(emulator, mount)
    yield Figure.at_most(f"a step of {FRAMES} frames", pace, 25, "ms a frame")
    yield Figure("frames lost or added", f"{wrong} of {FRAMES}", "0", wrong == 0)
    yield from plays(emulator, mount, pace)
    for name in ("step", "save", "load", "reset"):
        took = median_ms(lambda: mount.write(f"ctl/{name}", 1), runs=5)
        yield Figure(f"`echo 1 > ctl/{name}`, paused", f"{took:.0f} ms")

    mount.write("ctl/load", 1)
    with Bench() as busy:
        for _ in range(BUSY_PROCESSES):
            process = busy.enter_context(subprocess.Popen([sys.executable, "-c", "while 1: pass"]))
            busy.callback(process.kill)
        pace, wrong = step(emulator, mount)
    yield Figure(f"a step of {FRAMES} beside {BUSY_PROCESSES} busy processes",
                 f"{pace:.1f} ms a frame")
    yield Figure("frames lost or added then", f"{wrong} of {FRAMES}")
