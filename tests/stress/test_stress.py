"""Many clients at once, while RetroArch stalls, dies and changes games. Run by scripts/stress."""
import collections
import errno
import os
import random
import re
import threading
import time
from pathlib import Path

import pytest

from rig import wait_until

from .causes import Trouble
from .jobs import CREW, Jobs
from .world import FROZEN_AT, GAMES, LAST_GAME, World, frozen_address

SECONDS = int(os.environ.get("EMUFS_STRESS_SECONDS", "30"))
HANG = 90
DELAY = 0.04
HOTKEY = re.compile(rb"(?m)^(PAUSE_TOGGLE|FRAMEADVANCE)$")


class Worker(threading.Thread):
    def __init__(self, name, job, troubles, mount):
        super().__init__(name=name, daemon=True)
        self.job, self.fault, self.stopping = job, None, False
        self.troubles, self.mount = troubles, mount
        self.began, self.outcomes = time.monotonic(), collections.Counter()
        self.start()

    def run(self):
        try:
            while not self.stopping:
                self.began = time.monotonic()
                outcome = self.attempt()
                self.outcomes[outcome] += 1
                time.sleep(0.005 if outcome == "ok" else 0.05)
        except BaseException as fault:
            self.fault = fault

    def attempt(self):
        try:
            self.job()
        except OSError as error:
            causes = self.troubles.explain(error.errno, self.name, self.began)
            assert causes, f"{error} with no cause; the last error is: {self.mount.error()}"
            return "lost" if causes == {Trouble.LOSS} else errno.errorcode[error.errno]
        return "ok"

    def check(self):
        if self.fault:
            raise AssertionError(f"{self.name}: {self.fault!r}") from self.fault
        assert not self.is_alive() or time.monotonic() - self.began < HANG, f"{self.name} hangs"


def descriptors(process):
    return len(os.listdir(f"/proc/{process.pid}/fd"))


def resident_kib(process):
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1])


def freeze(world, mount, server, taken):
    """Each game has addresses of its own, so a freeze that outlives it shows as a stray write."""
    if game := world.lives[-1].game:
        held = FROZEN_AT.hex()
        line = f"echo {held} > freeze/hex4@{frozen_address(game, 0)}"
        taken["mount"] += mount.sh(line, check=False).returncode == 0
        taken["server"] += not server.result(
            "emu_freeze", action="hold", value=f"hex4@{frozen_address(game, 1)}", to=held
        ).get("isError")


def mishaps(world, dice):
    """Every kind comes within the first few."""
    def stall():
        world.stall(dice.uniform(1, 4))

    def restart(game):
        world.restart(game, lambda: time.sleep(dice.choice([0, 0, 0.1, 1])))

    while True:
        for game in dice.sample(list(GAMES), len(GAMES)):
            yield lambda: restart(game)
            if game:
                yield dice.choice([stall, stall, lambda: restart(game)])


@pytest.mark.parametrize("network", ["direct", "faulty"])
def test_stress(network, retroarch, relay, mount, mcp, cleanup):
    seed = int(os.environ.get("EMUFS_STRESS_SEED") or random.randrange(1 << 30))
    print(f"\n{network}: EMUFS_STRESS_SEED={seed}")
    world = World(retroarch("test", name="game1", seed=1), 1)
    way = world.emulator
    if network == "faulty":
        way = relay(way, drop=0.05, duplicate=0.1, delay=DELAY, seed=seed, record=False)
        world.troubles.note(Trouble.LOSS)
        # The copy is late by up to the delay, and then acts within some polls.
        way.on_duplicate = lambda datagram: (
            HOTKEY.search(datagram) and world.troubles.note(Trouble.DOUBLE_KEY, 5 * DELAY))
    m = mount(way)
    server = mcp(way, state_home=m.state_home, validate=False)
    programs = {"emufs": m, "emufs-mcp": server}
    idle = {name: descriptors(program) for name, program in programs.items()}

    kinds = [kind for kind, count in CREW.items() for _ in range(count)]
    workers = [Worker(kind, getattr(Jobs(world, m, server, random.Random(seed + n), n), kind),
                      world.troubles, m)
               for n, kind in enumerate(kinds)]

    def dismiss():
        for worker in workers:
            worker.stopping = True
        for worker in workers:
            worker.join(HANG)

    def check():
        for worker in workers:
            worker.check()

    cleanup.callback(dismiss)
    dice, samples, end = random.Random(seed), [], time.monotonic() + SECONDS
    freezes = collections.Counter()
    for mishap in mishaps(world, dice):
        freeze(world, m, server, freezes)
        time.sleep(dice.uniform(0.5, 3))
        world.audit()
        check()
        samples.append({name: resident_kib(program) for name, program in programs.items()})
        if time.monotonic() > end:
            break
        mishap()

    # With the emulator back, everything works again; and the freezes end with their game.
    world.restart(LAST_GAME, lambda: None)
    before = [worker.outcomes["ok"] for worker in workers]
    wait_until(lambda: check() or all(worker.outcomes["ok"] > count for worker, count
                                      in zip(workers, before)), "every job to work", 2 * HANG)
    dismiss()
    check()
    world.audit()
    assert not os.listdir(m / "freeze") and freezes["mount"] and freezes["server"]

    print(f"{len(world.lives) - 1} restarts; {world.frames_counted} stepped frames counted; "
          f"freezes: {dict(freezes)}")
    for kind in CREW:
        print(kind, dict(sum((each.outcomes for each in workers if each.name == kind),
                             collections.Counter())))
    # Loss is always present, but only a long run of bad luck outlasts the retries.
    outcomes = sum((each.outcomes for each in workers), collections.Counter())
    assert outcomes["lost"] < outcomes["ok"] / 50
    assert world.frames_counted or network == "faulty"
    quarter = max(1, len(samples) // 4)
    for name, program in programs.items():
        early = max(sample[name] for sample in samples[:2 * quarter])
        late = min(sample[name] for sample in samples[-quarter:])
        print(f"{name}: {early} KiB in the first half, {late} KiB in the last quarter; "
              f"{idle[name]} descriptors before, {descriptors(program)} after")
        assert late < early * 1.25 + 8192
        wait_until(lambda: descriptors(program) <= idle[name] + 2, "descriptors to be closed")
