"""BizHawk's back end, on the stand-in."""
import time
from typing import Iterator

import rig
from rig import bridge

from . import FRAME_MS, Bench, Figure, median_ms
from .memory import EWRAM, SIZE, dd, run


def one_request_a_frame(emulator: rig.BizHawk) -> None:
    with bridge.Bridge(emulator) as client:
        for start in range(0, SIZE, 4096):
            client.ask(bridge.read("EWRAM", start, 4096))
            # Sent at once, the next request would often be served just after the same frame.
            time.sleep(0.005)


def measure_profile(bench: Bench, profile: str, api: str) -> Iterator[Figure]:
    emulator = bench.bizhawk("mgba-gba", profile=profile)
    mount = bench.mount(emulator)
    baseline = median_ms(lambda: one_request_a_frame(emulator), 3)
    yield Figure(f"{api}: baseline, 256 KiB at 4096 bytes a frame", f"{baseline:,.0f} ms")
    for tool, command in [("dd bs=128K", dd(EWRAM, SIZE, "128K")),
                          ("dd bs=4096", dd(EWRAM, SIZE, "4096"))]:
        took = median_ms(lambda: run(mount, command))
        yield Figure.at_most(f"{api}: 256 KiB by `{tool}`", took / baseline, 0.1, "x baseline",
                             f"{took:.0f} ms, {baseline / took:.0f} times as fast")
    if profile == "new":
        took = median_ms(lambda: mount.pread("mem", EWRAM, 4), 31)
        yield Figure.at_most("one small `pread`", took / FRAME_MS, 1, "frames", f"{took:.1f} ms")
        took = median_ms(lambda: mount.write("ctl/step", 120), 3)
        yield Figure.at_most("stepping 120 frames", took / FRAME_MS / 120, 1.1, "x real time")


def measure(bench: Bench) -> Iterator[Figure]:
    for profile, api in [("new", "binary strings"), ("old", "byte tables")]:
        with Bench() as part:
            yield from measure_profile(part, profile, api)
