"""What a group of figures is given, and what it gives back."""
import contextlib
import statistics
import time
from typing import Any, Callable, NamedTuple, Optional

import rig

FRAME_MS = 1000 / 60
RUNS = 9


class Figure(NamedTuple):
    """One row. A limit is not shown in it, and only catches a figure that gets much worse."""
    work: str
    result: str
    limit: str = ""
    met: Optional[bool] = None

    @classmethod
    def at_most(cls, work: str, value: float, limit: float, unit: str, note: str = "") -> "Figure":
        digits = 0 if value >= 100 else 1 if value >= 10 else 2
        result = f"{value:,.{digits}f} {unit}" + (f" ({note})" if note else "")
        return cls(work, result, f"{limit:,g} {unit}", value <= limit)


def median_ms(work: Callable[[], object], runs: int = RUNS,
              before: Optional[Callable[[], object]] = None) -> float:
    """The median time of work(). Runs start at evenly spread points of the emulator's frame."""
    times = []
    for run in range(runs):
        if before:
            before()
        time.sleep((1 + run / runs) * FRAME_MS / 1000)
        start = time.perf_counter()
        work()
        times.append((time.perf_counter() - start) * 1000)
    return statistics.median(times)


class Bench(contextlib.ExitStack):
    """Makes the rig's objects, which end with the group, or with `with Bench() as part:`."""

    def retroarch(self, *args: Any, **options: Any) -> rig.RetroArch:
        return self.enter_context(rig.RetroArch(*args, **options))

    def bizhawk(self, *args: Any, **options: Any) -> rig.BizHawk:
        return self.enter_context(rig.BizHawk(*args, **options))

    def mount(self, *args: Any, **options: Any) -> rig.Mount:
        return self.enter_context(rig.Mount(*args, **options))

    def relay(self, *args: Any, **options: Any) -> rig.Relay:
        return self.enter_context(rig.Relay(*args, **options))
