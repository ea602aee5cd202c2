"""Stepping and states."""
import subprocess
import sys
import time
from typing import Iterator

import rig

from . import Bench, Figure, median_ms

FRAMES = 600
BUSY_PROCESSES = 4


def step(emulator: rig.RetroArch, mount: rig.Mount) -> tuple[float, int]:
    """Milliseconds a frame, and by how many frames the game's own counter is off."""
    goal, start = emulator.frame() + FRAMES, time.perf_counter()
    mount.write("ctl/step", FRAMES)
    return (time.perf_counter() - start) * 1000 / FRAMES, abs(emulator.frame() - goal)


def measure(bench: Bench) -> Iterator[Figure]:
    emulator = bench.retroarch("gambatte")
    mount = bench.mount(emulator)
    mount.write("ctl/pause", 1)
    pace, wrong = step(emulator, mount)
    yield Figure.at_most(f"a step of {FRAMES} frames", pace, 25, "ms a frame")
    yield Figure("frames lost or added", f"{wrong} of {FRAMES}", "0", wrong == 0)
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
