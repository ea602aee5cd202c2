"""A hosted core seen from outside its host, through tests/tap/tap.c and /proc."""
import ctypes
import mmap
import os
import shutil
from pathlib import Path

from .client import Refused
from .host import BUILD


class Span(ctypes.Structure):
    _fields_ = [(name, ctypes.c_uint64) for name in ("start", "size", "pointer")]


class View(ctypes.Structure):
    _fields_ = [("pid", ctypes.c_uint64), ("runs", ctypes.c_uint64), ("delay", ctypes.c_uint64),
                ("pads", ctypes.c_uint16 * 4),
                ("system_ram", Span), ("save_ram", Span), ("map", Span * 128)]


class Tap:
    """Puts the tap in the place of a core's file. It knows the descriptors, but not mirrors."""

    def __init__(self, core_file):
        core_file.replace(f"{core_file}.real")
        shutil.copy(BUILD / "tests/tap/tap.so", core_file)
        path = Path(f"{core_file}.view")
        path.unlink(missing_ok=True)
        path.write_bytes(bytes(ctypes.sizeof(View)))
        with open(path, "r+b") as file:
            self.view = View.from_buffer(mmap.mmap(file.fileno(), 0))

    def bus(self):
        return [(span.start, span.size, span.pointer) for span in self.view.map]

    def ram(self):
        system, save = self.view.system_ram, self.view.save_ram
        return [(0, system.size, system.pointer), (system.size, save.size, save.pointer)]

    @staticmethod
    def _pieces(spans, address, size):
        end = address + size
        while address < end:
            holders = [span for span in spans if 0 <= address - span[0] < span[1]]
            if not holders:
                raise Refused(f"the core has no memory at {address:#x}")
            start, length, pointer = holders[0]
            count = min(end, start + length) - address
            yield pointer + address - start, count
            address += count

    def read(self, spans, address, size):
        with open(f"/proc/{self.view.pid}/mem", "rb", buffering=0) as memory:
            return b"".join(os.pread(memory.fileno(), count, pointer)
                            for pointer, count in self._pieces(spans, address, size))

    def write(self, spans, address, data):
        with open(f"/proc/{self.view.pid}/mem", "wb", buffering=0) as memory:
            for pointer, count in self._pieces(spans, address, len(data)):
                assert os.pwrite(memory.fileno(), data[:count], pointer) == count
                data = data[count:]
