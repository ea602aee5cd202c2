"""A plain, slow client of RetroArch's UDP ports, which shares no code with the product."""
import socket
import struct
import time

from .host import LOOPBACK

BUTTONS = "b y select start up down left right a x l r l2 r2 l3 r3".split()
READ_SIZE = 16384
WRITE_SIZE = 512
# With this many commands in a datagram, the replies fit a 208 KiB receive buffer.
READS_AT_ONCE = 3


class Refused(Exception):
    """RetroArch answered with an error."""


class Client:
    def __init__(self, port, pad_port=None):
        self.port = port
        self.pad_port = pad_port

    def ask(self, *commands, replies=None, timeout=5):
        """Sends the commands in one datagram, once, and returns the replies (by default one each).

        Each call has a socket of its own, so a late reply is never taken for a fresh one.
        """
        datagram = "\n".join(commands).encode()
        assert len(datagram) < 2047, "RetroArch would cut this datagram"
        with socket.socket(type=socket.SOCK_DGRAM) as link:
            link.settimeout(timeout)
            link.connect((LOOPBACK, self.port))
            link.send(datagram)
            return [link.recv(65536).decode(errors="surrogateescape").rstrip("\n")
                    for _ in range(len(commands) if replies is None else replies)]

    def wait_polls(self, count=1):
        for _ in range(count):
            # A request sent right after a reply can land in the same poll.
            time.sleep(0.004)
            self.ask("VERSION")

    def _fetch(self, command, spans):
        for reply in self.ask(*(f"{command} {address:x} {size}" for address, size in spans)):
            data = reply.split(" ", 2)[2]
            yield Refused(reply) if data.startswith("-1") else bytes.fromhex(data)

    def _read(self, command, address, size):
        data, end = bytearray(), address + size
        while len(data) < size:
            starts = range(address + len(data), end, READ_SIZE)[:READS_AT_ONCE]
            spans = [(start, min(READ_SIZE, end - start)) for start in starts]
            for (_, wanted), piece in zip(spans, self._fetch(command, spans)):
                if isinstance(piece, Refused):
                    raise piece
                data += piece
                if len(piece) < wanted:
                    break
        return bytes(data)

    def read(self, address, size):
        """Reads the bus, across descriptors; raises Refused at a hole."""
        return self._read("READ_CORE_MEMORY", address, size)

    def write(self, address, data):
        done = 0
        while done < len(data):
            piece = data[done:done + WRITE_SIZE]
            reply, = self.ask(f"WRITE_CORE_MEMORY {address + done:x} {piece.hex(' ')}")
            count = int(reply.split()[2])
            if count <= 0:
                raise Refused(reply)
            done += count

    def _ram_spans(self, address, size, limit):
        """RetroArch checks only a request's first address, so none may cross a possible joint."""
        end = address + size
        while address < end:
            stop = min(end, address // limit * limit + limit,
                       *(joint for joint in self.ram_joints() if joint > address))
            yield address, stop - address
            address = stop

    def ram_joints(self):
        """Where blocks of the achievements space end, besides on multiples of 2 KiB."""
        return ()

    def read_ram(self, address, size):
        """Reads the achievements space; raises Refused past its end."""
        spans, data = list(self._ram_spans(address, size, 2048)), bytearray()
        for at in range(0, len(spans), 16):
            for piece in self._fetch("READ_CORE_RAM", spans[at:at + 16]):
                if isinstance(piece, Refused):
                    raise piece
                data += piece
        return bytes(data)

    def write_ram(self, address, data):
        for start, size in self._ram_spans(address, len(data), WRITE_SIZE):
            piece = data[start - address:start - address + size]
            reply, = self.ask(f"WRITE_CORE_RAM {start:x} {piece.hex(' ')}",
                              f"READ_CORE_RAM {start:x} 1", replies=1)
            if reply.endswith("-1"):
                raise Refused(reply)

    def status(self):
        """As in "PLAYING game_boy,game,crc32=1f". Crashes 1.20 and 1.22 with no .info file."""
        return self.ask("GET_STATUS")[0].removeprefix("GET_STATUS ")

    def paused(self):
        return self.status().startswith("PAUSED")

    def press(self, *hotkeys):
        """Presses the hotkeys together, and returns once they have acted and are released."""
        self.ask(*hotkeys, "VERSION", replies=1)
        self.wait_polls(3)

    def pause(self, paused=True):
        if self.paused() != paused:
            self.wait_polls(3)  # 1.22.2 ignores hotkeys in its first poll
            self.press("PAUSE_TOGGLE")
        assert self.paused() == paused

    def resume(self):
        self.pause(False)

    def step(self, frames=1):
        """Runs frames of a paused game."""
        for _ in range(frames):
            self.press("FRAMEADVANCE")

    def button(self, name, down=True, player=1):
        """Sets a button of the network pad, and returns once RetroArch has taken it."""
        with socket.socket(type=socket.SOCK_DGRAM) as link:
            link.sendto(struct.pack("<4iH2x", 0, 1, 0, BUTTONS.index(name), down),
                        (LOOPBACK, self.pad_port + player - 1))
        self.wait_polls(3)

    def tap(self, name, player=1):
        """Presses and releases a button of a playing game."""
        self.button(name, True, player)
        self.button(name, False, player)
