"""What the clients of the stress test do, over and over. Each job may fail, but must not lie."""
import errno
import json
import os
import re
import select
import struct
import time

from rig import testcore
from rig.mcp import text_of

from .causes import Trouble, errno_of
from .world import AREA_SIZE, READ, WRITTEN, original, original_ram


def games(lives):
    return [life.game for life in lives() if life.game]


def held_by_a_game(lives, offset, data):
    return any(original(game, READ)[offset:offset + len(data)] == data for game in games(lives))


class Jobs:
    def __init__(self, world, mount, server, dice, number):
        self.world, self.mount, self.server = world, mount, server
        self.dice, self.name = dice, f"n{number}"

    def _span(self, *sizes):
        size = self.dice.choice(sizes)
        return self.dice.randrange(AREA_SIZE - size), size

    def _call(self, tool, **arguments):
        result = self.server.result(tool, **arguments)
        if result.get("isError"):
            raise OSError(errno_of(text_of(result)), text_of(result))
        return text_of(result)

    def read(self):
        offset, size = self._span(1, 4, 100, 100, 4096, 4096, 40000)
        with self.world.during() as lives:
            data = self.mount.pread("mem", READ + offset, size)
            assert len(data) == size and held_by_a_game(lives, offset, data), (offset, size)

    def read_ahead(self):
        offset, size = self._span(1, 512, 4096)
        offset = min(offset, AREA_SIZE - 8 * size)
        with self.world.during() as lives, open(self.mount / "mem", "rb", buffering=0) as file:
            file.seek(READ + offset)
            for at in range(offset, offset + 8 * size, size):
                data = file.read(size)
                assert len(data) == size and held_by_a_game(lives, at, data), (at, size)

    def read_ram(self):
        offset = self.dice.choice([0, 0x7F0, 0x7FF0, 0x8700, 0x1FF00, 0x21F00])
        size = self.dice.choice([1, 16, 17, 300, 5000])
        with self.world.during() as lives:
            data = self.mount.pread("ram", offset, size)
            truths = [original_ram(game)[offset:offset + size] for game in games(lives)]
            assert data in truths, (offset, size, len(data), games(lives))

    def _counters(self, life):
        """The core's counters, if they are that life's."""
        running = life.running and life.game
        try:
            counters = self.world.emulator.counters()
        except struct.error:
            return None
        return counters if running and life.running else None

    def read_fresh(self):
        life = self.world.lives[-1]
        before = self._counters(life)
        stamp, = testcore.stamps(self.mount.pread("mem", testcore.STAMPED, 1024))
        after = self._counters(life)
        if before and after:
            assert before.frame <= stamp <= after.frame, (before, stamp, after)

    def _write(self, how, limit):
        plot = self.dice.choice([plot for plot in self.world.plots if plot.size <= limit])
        life = self.world.lives[-1]
        running = life.running
        life.tried.add(plot)
        try:
            how(WRITTEN + plot.offset, plot.data)
        finally:
            self.world.lives[-1].tried.add(plot)
        if running and life.running:
            life.taken.add(plot)

    def write(self):
        def how(address, data):
            if self.mount.pwrite("mem", address, data) < len(data):
                raise OSError(errno.EIO, "a short write")
        self._write(how, 5000)

    def mcp_write(self):
        self._write(lambda address, data: self._call(
            "retroarch_write_memory", address=address, bytes=list(data)), 4096)

    def mcp_read(self):
        offset, size = self._span(1, 16, 4096)
        with self.world.during() as lives:
            text = self._call("retroarch_read_memory", address=READ + offset, length=size)
            data = bytes.fromhex(text.split("\n", 1)[1])
            assert len(data) == size and held_by_a_game(lives, offset, data), text

    def mcp_value(self):
        offset, _ = self._span(8)
        with self.world.during() as lives:
            text = self._call("emu_read", values=[f"hex8@{READ + offset}"])
            assert held_by_a_game(lives, offset, bytes.fromhex(re.search("[0-9a-f]{16}", text)[0]))

    def watch(self):
        offset, _ = self._span(8)
        with self.world.during() as lives:
            fd = os.open(self.mount / f"watch/hex8@{READ + offset},u32@{testcore.COUNTERS}",
                         os.O_RDONLY | os.O_NONBLOCK)
            try:
                text = b""
                while text.count(b"\n") < 120 and select.select([fd], [], [], 1)[0]:
                    text += os.read(fd, 65536)
            finally:
                os.close(fd)
            lines = [line.split("\t") for line in text.decode().splitlines()]
            assert lines
            for _, value, _ in lines:
                assert value == "?" or held_by_a_game(lives, offset, bytes.fromhex(value))

    def status(self):
        with self.world.during() as lives:
            status = json.loads(self.mount.read("status.json"))
            assert status.get("game") in [None, *(f"game{game}" for game in games(lives))]
        assert "mem" in os.listdir(self.mount)

    def variable(self):
        link = self.mount / "vars" / self.name
        with self.world.during() as lives:
            if link.is_symlink():
                assert held_by_a_game(lives, 0, bytes.fromhex(link.read_text()))
                link.unlink()
            link.symlink_to(f"hex8@{READ}")

    def snapshot(self):
        folder = self.mount / "snap" / self.name
        if folder.exists():
            folder.rmdir()
        folder.mkdir()
        with self.world.during() as lives:
            with open(folder / "ram", "rb", buffering=0) as file:
                data = file.read(1 << 20)
            assert any(original_ram(game)[:len(data)] == data for game in games(lives)) and data

    def search(self):
        folder = self.mount / "search" / self.name
        if self.name in os.listdir(folder.parent):
            folder.rmdir()
        with self.world.during() as lives:
            folder.mkdir()
            (folder / "filter").write_text("= 7\n")
            count = int((folder / "count").read_text())
            assert count in [original_ram(game).count(7) for game in games(lives)]

    def _step_and_count(self, frames):
        life, start = self.world.lives[-1], time.monotonic()
        self.mount.write("ctl/pause", 1)
        # The key of an action that timed out in a stall acts only now.
        settled = Trouble.STALL not in self.world.troubles.since(start)
        before, least = settled and self._counters(life), 0
        try:
            self.mount.write("ctl/step", frames)
            least = frames
        finally:
            after = self._counters(life)
            # Nothing tells RetroArch a repeated key from a new one.
            if before and after and Trouble.DOUBLE_KEY not in self.world.troubles.since(start):
                assert least <= after.frame - before.frame <= frames, (frames, least, before, after)
                self.world.frames_counted += least

    def step(self):
        try:
            self._step_and_count(self.dice.choice([1, 2, 5]))
        except OSError:
            self.mount.write("ctl/pause", 0)
            raise
        self.mount.write("ctl/pause", 0)
        select.select([], [], [], 0.5)


# 32 readers and writers, then the rest.
CREW = {"read": 10, "read_ahead": 4, "read_ram": 4, "read_fresh": 6, "write": 8, "watch": 4,
        "mcp_read": 2, "mcp_value": 1, "mcp_write": 2, "status": 1, "variable": 1, "snapshot": 1,
        "search": 1, "step": 1}
