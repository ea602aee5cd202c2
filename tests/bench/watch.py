"""Watching and freezing."""
import os
import select
import time
from pathlib import Path
from typing import Iterator, NamedTuple

import rig
from rig import testcore

from . import Bench, Figure

WATCHED, FROZEN = 64, 16
STREAMS = 64
SECONDS = 10


class Load(NamedTuple):
    rate: float  # frames a second
    missed: float  # per cent of them
    daemon_ms: float  # processor time for each frame not missed
    emulator_ms: float


def processor_ms(pid: int) -> float:
    return sum(int(path.read_text().split()[0])
               for path in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e6


def carry(emulator: rig.RetroArch, watched: int, frozen: int, files: int = STREAMS) -> Load:
    """Every watched value is a frame counter, so each stream has a line to give on every frame."""
    with Bench() as part:
        mount = part.mount(emulator)
        places = [testcore.BIG + 4096 * index for index in range(frozen)]
        for place in places:
            mount.write(f"freeze/u16@{place}", 9)
        values = [f"u32@{testcore.STAMPED + 1024 * index}" for index in range(watched)]
        streams = [part.enter_context(open(mount / "watch" / ",".join(values[first::files]),
                                           "rb", buffering=0)) for first in range(files)]
        seen = set()

        def follow(seconds: float) -> None:
            end = time.perf_counter() + seconds
            while time.perf_counter() < end:
                for stream in select.select(streams, [], [], 1)[0]:
                    lines = os.read(stream.fileno(), 65536).splitlines()
                    if stream is streams[0]:
                        seen.update(int(line.split()[1]) for line in lines)

        def clocks() -> tuple[float, ...]:
            return (emulator.frame(), time.perf_counter(), processor_ms(mount.pid),
                    processor_ms(emulator.pid))

        follow(1)
        before = clocks()
        follow(SECONDS)
        after = clocks()
        emulator.write(places[-1], b"\0\0")
        follow(0.5)
        assert emulator.read(places[-1], 2) == b"\x09\0"
    frames, seconds, daemon, game = (end - start for start, end in zip(before, after))
    missed = len(set(range(int(before[0]), int(after[0]))) - seen)
    sampled = frames - missed
    return Load(frames / seconds, 100 * missed / frames, daemon / sampled, game / sampled)


def measure(bench: Bench) -> Iterator[Figure]:
    emulator = bench.retroarch("test")
    one, ten = (carry(emulator, WATCHED * times, FROZEN * times) for times in (1, 10))
    yield Figure(f"the game's frame rate with {WATCHED} watched and {FROZEN} frozen values",
                 f"{one.rate:.1f} a second", "no less than 59", one.rate >= 59)
    yield Figure.at_most("frames that a watch on the frame counter missed", one.missed, 1, "%")
    yield Figure("processor time a sampled frame, with a stream for each value",
                 f"{one.daemon_ms:.2f} ms in emufs, {one.emulator_ms:.2f} ms in RetroArch")
    joined = carry(emulator, WATCHED, FROZEN, files=1)
    yield Figure.at_most("the same in emufs, with all the values in one stream", joined.daemon_ms,
                         1, "ms")
    yield Figure.at_most(
        "processor time with ten times the values",
        max(ten.daemon_ms / one.daemon_ms, ten.emulator_ms / one.emulator_ms), 10, "x",
        f"{ten.daemon_ms:.2f} ms in emufs, {ten.emulator_ms:.2f} ms in RetroArch")
    yield Figure("the game meanwhile", f"{ten.rate:.1f} frames a second, {ten.missed:.1f} % missed")
