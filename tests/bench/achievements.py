"""Achievements."""
import random
import time
from typing import Iterator

import rig

from . import Bench, Figure
from .builtin import FRAMES, against_alone, timed
from .watch import SECONDS, processor_ms

ACHIEVEMENTS, CONDITIONS = 200, 10
STEPS = 120
# The work RAM that the conditions are spread over, in the standard layout.
CORES = {"gambatte": ("Gambatte", 0xC000, 0x2000), "mgba-gba": ("mGBA", 0, 0x10000)}
LOAD = f"{ACHIEVEMENTS} achievements of {CONDITIONS} conditions"


def install(mount: rig.Mount, core: str) -> None:
    """Each condition has an address of its own. No achievement ever triggers or pauses."""
    _, start, size = CORES[core]
    shapes = ["0xH{0:x}=0", "0xH{0:x}>d0xH{0:x}", "0x {0:x}!=7", "0xH{0:x}=77.5.", "0xM{0:x}=0",
              "R:0xX{0:x}=h12345678", "P:0xX{0:x}=h12345678", "0xH{0:x}<200", "0xH{0:x}>255",
              "d0xH{0:x}=0"]
    assert len(shapes) == CONDITIONS
    addresses = iter(random.Random(1).sample(range(start, start + size - 4),
                                             ACHIEVEMENTS * CONDITIONS))
    mount.write("achievements/sets/1-User.txt", "".join(
        f'{number}:"{"_".join(shape.format(next(addresses)) for shape in shapes)}":a{number}\n'
        for number in range(ACHIEVEMENTS)))


def assert_all_active(mount: rig.Mount) -> None:
    assert mount.read("achievements/sets/report").count("\nactive\t") == ACHIEVEMENTS


def built_in(bench: Bench, core: str) -> Iterator[Figure]:
    rom = rig.Rom(core)
    mount = bench.mount(rom)
    mount.write("ctl/step", 60)
    install(mount, core)
    yield against_alone(f"built-in {CORES[core][0]}: {FRAMES:,} frames with {LOAD}", rom, mount,
                        lambda: mount.write("ctl/step", FRAMES), 1.3)
    assert_all_active(mount)


def retroarch(bench: Bench, core: str) -> Iterator[Figure]:
    emulator = bench.retroarch(core)
    mount = bench.mount(emulator)
    install(mount, core)
    mount.write("achievements/count", "1=1.1000000.")

    def clocks() -> tuple[float, ...]:
        sampled = int(mount.read("achievements/count").split("hits ")[1].split("/")[0])
        return emulator.frame(), time.perf_counter(), sampled, processor_ms(mount.pid)

    before = clocks()
    time.sleep(SECONDS)
    frames, seconds, sampled, daemon = (end - start for start, end in zip(before, clocks()))
    name = f"RetroArch with {CORES[core][0]}"
    yield Figure(f"{name}: the game's frame rate with the same",
                 f"{frames / seconds:.1f} a second ({100 * sampled / frames:.0f} % of frames "
                 f"sampled, at {daemon / sampled:.2f} ms in emufs)", "no less than 59",
                 frames / seconds >= 59)
    mount.write("ctl/step", 1)
    yield Figure.at_most(f"{name}: a step of {STEPS} frames with the same",
                         timed(lambda: mount.write("ctl/step", STEPS)) / STEPS, 100, "ms a frame")
    assert_all_active(mount)


def measure(bench: Bench) -> Iterator[Figure]:
    for figures_of in built_in, retroarch:
        for core in CORES:
            with Bench() as part:
                yield from figures_of(part, core)
