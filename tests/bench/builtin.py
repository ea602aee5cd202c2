"""The built-in emulator."""
import os
import re
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Callable, Iterator

import rig
from rig import testcore

from . import Bench, Figure, median_ms

FRAMES = 10_000
ROUNDS = 3
# A virtual machine's speed drifts from second to second, and more turns find more of its best.
TURNS = 5
SINGLE_STEPS = 1000
STATE_CACHE_MIB = 64
CORES = {"gambatte": ("Gambatte", 0xC900), "mgba-gba": ("mGBA", 0x02000400)}  # and unused RAM


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def against_alone(title: str, rom: rig.Rom, mount: rig.Mount, work: Callable[[], object],
                  limit: float, frames: int = FRAMES) -> Figure:
    """Takes turns with the core alone, so that both meet the same load, and compares the best."""
    ours, alone = [], []
    for _ in range(TURNS if frames == FRAMES else 3 * TURNS):
        alone.append(rom.alone(frames)[0])
        before = int(mount.read("frame"))
        ours.append(timed(work))
        assert int(mount.read("frame")) == before + frames
    return Figure.at_most(title, min(ours) / min(alone), limit, "x the core alone",
                          f"{frames * 1000 / min(ours):,.0f} frames a second")


def long_runs(bench: Bench, core: str) -> Iterator[Figure]:
    rom, (name, spare) = rig.Rom(core), CORES[core]
    mount = bench.mount(rom)
    mount.write("ctl/step", 60)

    def figure(title: str, path: str, text: Callable[[], object], limit: float) -> Figure:
        return against_alone(f"{name}: {title}", rom, mount, lambda: mount.write(path, text()),
                             limit)

    yield figure(f"`ctl/step` of {FRAMES:,} frames", "ctl/step", lambda: FRAMES, 1.1)
    yield figure("a script of 200 lines over those frames", "ctl/play",
                 lambda: f"a {FRAMES // 200}\n- {FRAMES // 200}\n" * 100, 1.2)
    counter = f"u32@{rom.symbols['frame']}"
    yield figure("a condition", "ctl/until",
                 lambda: f"{counter} increased {FRAMES} within {FRAMES}", 1.2)
    yield figure("one-frame taps", "ctl/play", lambda: f"(a 1; - 1) {FRAMES // 2}", 1.2)
    yield figure("a condition on the screen", "ctl/until",
                 lambda: f"screen still {2 * FRAMES} or {counter} increased {FRAMES} "
                         f"within {FRAMES}", 1.2)
    for index in range(16):
        mount.write(f"freeze/u8@{spare + 256 + 2 * index}", index)
    values = [f"u8@{spare + 2 * index}" for index in range(63)]
    with open(mount / "watch" / ",".join([counter, *values]), "rb", buffering=0):
        yield figure("64 watched and 16 frozen values", "ctl/step", lambda: FRAMES, 1.2)
    with open(mount / "trace" / ",".join([counter, *values]), "rb", buffering=0):
        yield figure("64 traced and 16 frozen values", "ctl/step", lambda: FRAMES, 1.2)


def short_runs(bench: Bench) -> Iterator[Figure]:
    rom = rig.Rom("mgba-gba")
    mount = bench.mount(rom)
    mount.write("ctl/step", 60)
    step = bench.enter_context(open(mount / "ctl/step", "wb", buffering=0))
    memory = bench.enter_context(open(mount / "mem", "rb", buffering=0))

    def step_and_read() -> None:
        for _ in range(SINGLE_STEPS):
            step.write(b"1\n")
            os.pread(memory.fileno(), 1, rom.symbols["frame"])

    yield against_alone("mGBA: write 1 to `ctl/step`, then `pread` a byte, in a loop", rom, mount,
                        step_and_read, 1.5, SINGLE_STEPS)
    mount.write("ctl/save", "start")
    frame = rom.alone(SINGLE_STEPS)[0] / SINGLE_STEPS
    took = statistics.median(timed(lambda: mount.write("ctl/load", "start")) for _ in range(200))
    yield Figure.at_most("mGBA: loading a named state used lately", took / frame, 3, "frames' time",
                         f"{took:.2f} ms")


def large_memory(bench: Bench) -> Iterator[Figure]:
    mount = bench.mount(bench.enter_context(rig.Builtin("test")))
    mount.write("ctl/pause", 1)
    start, size = testcore.BIG, testcore.BIG_SIZE
    took = median_ms(lambda: mount.sh(
        f"exec dd if=mem of=/dev/null bs=1M skip={start >> 20} count={size >> 20} status=none"))
    yield Figure.at_most("8 MiB by `dd bs=1M`", took, 25, "ms")
    mount.sh(f"mkdir search/s; echo {start}..{start + size - 1} > search/s/scope")
    took = median_ms(lambda: mount.write("search/s/filter", "unchanged"))
    assert int(mount.read("search/s/count")) == size
    yield Figure.at_most("a search filter on it", took, 40, "ms")


def starting(bench: Bench, core: str) -> Iterator[Figure]:
    rom = rig.Rom(core)
    mount = bench.mount(rom)

    def start_and_read() -> None:
        mount.start()
        assert mount.pread("mem", rom.symbols["frame"], 1)

    took = median_ms(start_and_read, before=mount.unmount)
    yield Figure.at_most(f"{CORES[core][0]}: start to first read", took, 100, "ms")


def two_at_once(bench: Bench, core: str) -> Iterator[Figure]:
    rom = rig.Rom(core)
    mounts = [bench.mount(rom), bench.mount(rom)]
    pool = bench.enter_context(ThreadPoolExecutor(2))

    def best(work: Callable[[rig.Mount], object], count: int) -> float:
        return min(timed(lambda: list(pool.map(work, mounts[:count]))) for _ in range(ROUNDS))

    def slowdown(work: Callable[[rig.Mount], object]) -> float:
        return best(work, 2) / best(work, 1)

    ours = slowdown(lambda mount: mount.write("ctl/step", FRAMES // 2))
    alone = slowdown(lambda mount: rom.alone(FRAMES // 2))
    yield Figure.at_most(f"{CORES[core][0]}: two instances at once", ours, 1.15, "x one",
                         f"the core alone: {alone:.2f}")


def family(pid: int) -> list[int]:
    """The process, and all that have its XDG_STATE_HOME: the keeper leaves its parent."""
    def state_home(process: Path) -> list[bytes]:
        try:
            return re.findall(rb"XDG_STATE_HOME=[^\0]*", (process / "environ").read_bytes())
        except OSError:
            return []

    ours = state_home(Path(f"/proc/{pid}"))
    return [int(each.name) for each in Path("/proc").glob("[0-9]*") if state_home(each) == ours]


def footprint(bench: Bench, core: str) -> Iterator[Figure]:
    rom = rig.Rom(core)
    mount = bench.mount(rom)
    mount.sh(f"echo {FRAMES} > ctl/step; cat screen.png ram > /dev/null")

    def beyond_mib() -> float:
        peaks = [int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])
                 for pid in family(mount.pid)]
        assert len(peaks) > 1
        return (sum(peaks) - rom.alone(60)[1]) / 1024

    name = CORES[core][0]
    yield Figure.at_most(f"{name}: peak resident memory of all processes, beyond the core alone",
                         beyond_mib(), 16, "MiB")
    if core == "mgba-gba":
        mount.sh("for i in {1..200}; do echo s$i > ctl/save; echo s$i > ctl/load; done")
        yield Figure.at_most(f"{name}: the same with its {STATE_CACHE_MIB} MiB of states in use",
                             beyond_mib(), 16 + STATE_CACHE_MIB, "MiB")


def measure(bench: Bench) -> Iterator[Figure]:
    for figures in short_runs, large_memory:
        with Bench() as part:
            yield from figures(part)
    for figures_of in long_runs, starting, two_at_once, footprint:
        for core in CORES:
            with Bench() as part:
                yield from figures_of(part, core)
