"""The games of the stress test, and what their memory may hold at any moment."""
import collections
import contextlib
import functools
import itertools
import random
import time

from rig import testcore

from .causes import Trouble, Troubles

# What each game has, besides a pattern of its own. None is RetroArch with no game.
GAMES = {
    1: {},
    2: {"system_ram": 2048, "save_ram": 0},
    3: {"system_ram": 0x8000, "save_ram": 0x800},
    None: None,
}
# Runs only at the end. Any other could pass for a restart of itself, which a freeze outlives.
LAST_GAME = 4
# Nothing writes to the first area. Writers share the second, and freezes have its last bytes.
READ, WRITTEN, AREA_SIZE = testcore.BIG, testcore.BIG + 0x100000, 0x80000
FROZEN = WRITTEN + AREA_SIZE - 256
FROZEN_AT = b"hold"


@functools.cache
def original(game, area):
    return testcore.pattern(area, AREA_SIZE, game)


@functools.cache
def original_ram(game):
    sizes = {"system_ram": testcore.SYSTEM_RAM_SIZE, "save_ram": testcore.SAVE_RAM_SIZE,
             **GAMES.get(game, {})}
    return testcore.ram_pattern(0, sum(sizes.values()), game)


def frozen_address(game, client):
    return FROZEN + 32 * game + 8 * client


class Plot(collections.namedtuple("Plot", "offset size")):
    """Part of the written area. It always gets the same bytes, so a late duplicate is no stray."""

    @property
    def data(self):
        return original(99, WRITTEN)[self.offset:self.offset + self.size]


def plots():
    dice, offset = random.Random(0), 0
    while offset < AREA_SIZE - 0x4000:
        size = dice.choice([1, 2, 16, 100, 100, 640, 674, 675, 1000, 5000])
        yield Plot(offset, size)
        offset += size + dice.randint(1, 9)


class Life:
    """One run of RetroArch, from just before its start."""

    def __init__(self, game):
        self.game = game
        self.running = False
        self.tried, self.taken = set(), set()


class World:
    def __init__(self, emulator, game):
        self.emulator = emulator
        self.lives = [Life(game)]
        self.lives[0].running = True
        self.plots = list(plots())
        self.troubles = Troubles()
        self.frames_counted = 0
        self._without_game = contextlib.ExitStack()

    @contextlib.contextmanager
    def during(self):
        """Gives a function that lists the lives which overlap the block so far."""
        first = len(self.lives) - 1
        yield lambda: self.lives[first:]

    def restart(self, game, pause):
        assert self.emulator.alive(), f"RetroArch crashed:\n{self.emulator.log()[-2000:]}"
        with self.troubles.lasting(Trouble.RESTART):
            self.lives[-1].running = False
            self.emulator.kill()
            self._without_game.close()
            pause()
            self.lives.append(Life(game))
            if game:
                self.emulator.restart("test", name=f"game{game}", seed=game, **GAMES.get(game, {}))
            else:
                self._without_game.enter_context(self.troubles.lasting(Trouble.NO_GAME))
                self.emulator.restart(None)
            self.lives[-1].running = True

    def stall(self, seconds):
        with self.troubles.lasting(Trouble.STALL):
            self.emulator.freeze()
            time.sleep(seconds)
            self.emulator.thaw()

    def _read(self, address, size):
        """The raw client does not retry, and the stress can overflow RetroArch's queue."""
        for tries in itertools.count(1):
            try:
                return self.emulator.read(address, size)
            except TimeoutError:
                assert tries < 5

    def audit(self):
        """From outside: every acknowledged write is there, and no other byte has changed."""
        life = self.lives[-1]
        if not life.game:
            return
        taken = set(life.taken)
        found = bytearray(b"".join(self._read(WRITTEN + at, 0x8000)
                                   for at in range(0, AREA_SIZE, 0x8000)))
        # A write to `mem` that began before a restart may reach the next game.
        tried = set().union(*(set(each.tried) for each in self.lives[-2:]))
        before = original(life.game, WRITTEN)

        def excuse(offset, data):
            for at, byte in enumerate(data, offset):
                if found[at] == byte:
                    found[at] = before[at]

        for plot in taken:
            assert found[plot.offset:][:plot.size] == plot.data, f"{plot} was lost"
        for plot in tried:
            excuse(plot.offset, plot.data)
        for client in 0, 1:
            excuse(frozen_address(life.game, client) - WRITTEN, FROZEN_AT)
        if found != before:
            stray = [hex(WRITTEN + at) for at in range(AREA_SIZE) if found[at] != before[at]]
            raise AssertionError(f"stray writes at {stray[:20]}")
