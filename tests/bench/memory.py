"""Reading and writing memory."""
import math
import os
import random
import re
import statistics
import subprocess
import threading
import time
from pathlib import Path
from typing import Iterator

import rig
from rig import testcore

from . import FRAME_MS, Bench, Figure, median_ms
from ._floor import raw_batch

EWRAM, SIZE = 0x02000000, 256 * 1024
MIB = 1024 * 1024
RUNS = 15
READERS = 64


def one_request_a_frame(emulator: rig.RetroArch) -> None:
    for start in range(EWRAM, EWRAM + SIZE, 4096):
        emulator.read(start, 4096)
        # Sent at once, the next request would now and then be served in the same frame.
        time.sleep(0.002)


def run(mount: rig.Mount, command: str) -> None:
    subprocess.run(command.split(), cwd=mount.path, stdout=subprocess.DEVNULL, check=True)


def dd(start: int, size: int, block: str) -> str:
    return f"dd if=mem bs={block} iflag=skip_bytes,count_bytes skip={start} count={size} " \
        "status=none"


def tools(bench: Bench) -> Iterator[Figure]:
    emulator = bench.retroarch("mgba-gba")
    mount = bench.mount(emulator)
    source, data = emulator.home / "data", random.Random(0).randbytes(SIZE)
    source.write_bytes(data)
    works = [
        ("256 KiB by `dd bs=128K`", 1.6, dd(EWRAM, SIZE, "128K")),
        ("256 KiB by `dd bs=4096`", 3.5, dd(EWRAM, SIZE, "4096")),
        ("256 KiB by `xxd`", 4, f"xxd -s {EWRAM} -l {SIZE} mem"),
        ("4 KiB by `dd bs=1`", 7, dd(EWRAM, 4096, "1")),
        ("writing 256 KiB by `dd bs=128K`", 6,
         f"dd if={source} of=mem bs=128K oflag=seek_bytes seek={EWRAM} status=none"),
    ]
    # The floor is taken before each work, so that one busy moment cannot raise it for all.
    floors, times = [], []
    for _, _, command in works:
        floors.append(median_ms(lambda: raw_batch(emulator, (EWRAM, SIZE)), RUNS))
        times.append(median_ms(lambda: run(mount, command), RUNS))
    floor = statistics.median(floors)
    baseline = median_ms(lambda: one_request_a_frame(emulator), 3)

    yield Figure(f"floor: 256 KiB in one raw batch (RetroArch {emulator.version}, mGBA)",
                 f"{floor:.1f} ms")
    yield Figure("baseline: 256 KiB at 4096 bytes a frame", f"{baseline:,.0f} ms")
    for (work, limit, _), took in zip(works, times):
        yield Figure.at_most(work, took / floor, limit, "x floor",
                             f"{took:.0f} ms, {took / baseline:.3f} x baseline")
    # The game's own variables are at the start.
    assert emulator.read(EWRAM + 256, SIZE - 256) == data[256:]


def read_at_once(fd: int) -> float:
    """Milliseconds from the first reader's start to the last one's end."""
    barrier = threading.Barrier(READERS)
    times: list[float] = []

    def read(index: int) -> None:
        barrier.wait()
        start = time.perf_counter()
        assert len(os.pread(fd, 4, testcore.BIG + 4096 * index)) == 4
        times.extend((start, time.perf_counter()))

    threads = [threading.Thread(target=read, args=(index,)) for index in range(READERS)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(times) == 2 * READERS
    return (max(times) - min(times)) * 1000


def latency(mount: rig.Mount) -> Iterator[Figure]:
    with open(mount / "mem", "rb", buffering=0) as file:
        took = median_ms(lambda: os.pread(file.fileno(), 4, testcore.BIG), 61)
        yield Figure.at_most("one small `pread`", took / FRAME_MS, 1, "frames", f"{took:.1f} ms")
        times = []
        for turn in range(RUNS):
            time.sleep(turn / RUNS * FRAME_MS / 1000)
            times.append(read_at_once(file.fileno()))
    took = statistics.median(times)
    yield Figure.at_most(f"{READERS} readers at once", took / FRAME_MS, 2, "frames",
                         f"{took:.1f} ms")


def bulk(emulator: rig.RetroArch, mount: rig.Mount) -> Iterator[Figure]:
    one = median_ms(lambda: run(mount, dd(testcore.BIG, MIB, "1M")), 5)
    frames, start = emulator.frame(), time.perf_counter()
    eight = median_ms(lambda: run(mount, dd(testcore.BIG, 8 * MIB, "1M")), 3)
    rate = (emulator.frame() - frames) / (time.perf_counter() - start)
    yield Figure.at_most("8 MiB by `dd bs=1M`", eight / one, 10, "x 1 MiB's time",
                         f"{eight:,.0f} ms")
    yield Figure("the game's frame rate meanwhile", f"{math.floor(rate)} of 60 a second")


def measure(bench: Bench) -> Iterator[Figure]:
    with Bench() as part:
        yield from tools(part)
    emulator = bench.retroarch("test")
    mount = bench.mount(emulator)
    yield from latency(mount)
    yield from bulk(emulator, mount)
    peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{mount.pid}/status").read_text())
    yield Figure.at_most("peak resident memory, after those", int(peak[1]) / 1024, 8, "MiB")
