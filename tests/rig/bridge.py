"""A plain client of the BizHawk bridge, written from docs/dev/bizhawk.md and sharing no code."""
import socket
import struct

from .host import LOOPBACK

GREETING = b"EMUFS-BRIDGE 1\n"
OPERATIONS = ("info domains read write pause step reset save load slot screenshot message hold "
              "held press pin buttons examine slot_files occupied new_scratch append_scratch "
              "read_scratch drop_scratch").split()
CODES = ("ok invalid unsupported no_game not_found past_end read_only failed busy too_big "
         "expired range").split()


def text(value):
    return struct.pack("<H", len(value.encode())) + value.encode()


def operation(name, body=b""):
    return struct.pack("<BI", OPERATIONS.index(name) + 1, len(body)) + body


def place(domain, address):
    return b"\3" + text(domain) + struct.pack("<I", address)


def read(domain, address, length, whole=False):
    return operation("read", place(domain, address) + struct.pack("<BI", whole, length))


def write(domain, address, data, whole=False):
    return operation("write", place(domain, address) + struct.pack("<BI", whole, len(data)) + data)


def step(frames):
    return operation("step", struct.pack("<IB", frames, 0))


class Bridge:
    """Connected from its making until close(); greets unless told not to."""

    def __init__(self, emulator, greet=True):
        self.socket = socket.create_connection((LOOPBACK, emulator.port), timeout=10)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._input = self.socket.makefile("rb")
        self.clock = None
        if greet:
            self.socket.sendall(GREETING)
            assert self._input.read(len(GREETING)) == GREETING
            assert self.receive() == []

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()

    def close(self):
        self._input.close()
        self.socket.close()

    @staticmethod
    def request(*operations, expires=0):
        payload = struct.pack("<Iq", 1, expires) + b"".join(operations)
        return struct.pack("<I", len(payload)) + payload

    def send(self, *operations, expires=0):
        self.socket.sendall(self.request(*operations, expires=expires))

    def receive(self):
        """The next reply's results, as (the code's name, the body)."""
        length, _, self.clock = struct.unpack("<IIq", self._input.read(16))
        data, results = self._input.read(length - 12), []
        while data:
            code, size = struct.unpack_from("<BI", data)
            results.append((CODES[code], data[5:5 + size]))
            data = data[5 + size:]
        return results

    def ask(self, *operations, expires=0):
        self.send(*operations, expires=expires)
        return self.receive()

    def rest(self):
        """All that comes until the bridge hangs up."""
        try:
            return self._input.read()
        except ConnectionResetError:
            return b""
