"""The test core seen from outside: its default map, its contents and its games."""
import struct
from typing import NamedTuple

from . import png

LOW, LOW_SIZE = 0x00000000, 0x40000
BIG, BIG_SIZE = 0x01000000, 0x800000
COUNTERS = 0x20000000
PAD_LOG = 0x21000000
STAMPED, STAMPED_SIZE = 0x30000000, 0x100000
ADJACENT, ADJACENT_SIZE = 0x40000000, 0x20000
JOINTS = (0x40010000, 0x40011235)
HOLE, HOLE_SIZE = 0x50001000, 0x10
NO_DATA, NO_DATA_SIZE = 0x60001000, 0x1000
READ_ONLY, READ_ONLY_SIZE = 0x70001000, 0x1000
TOP, TOP_SIZE = 0xFFFC0000, 0x40000
UNMAPPED = 0x80000000
SYSTEM_RAM_SIZE, SAVE_RAM_SIZE = 0x20000, 0x2000

# By number of hex digits: an address with RAM for 100,000 bytes after it, and a few before.
BY_DIGITS = {1: 0x9, 2: 0x93, 3: 0x935, 4: 0x9357, 5: 0x13579, 6: 0x103579, 7: 0x1003579,
             8: 0x10003579}

SYMBOLS = {"frame": COUNTERS, "input_hash": COUNTERS + 4, "scratch": COUNTERS + 8,
           "runs": COUNTERS + 0x100, "resets": COUNTERS + 0x104, "loads": COUNTERS + 0x108,
           "pads": COUNTERS + 0x10C}

_STANDARD_SIZES = {"game_boy": 0x10000, "nes": 0x10000, "game_boy_advance": 0x58000}


class Counters(NamedTuple):
    frame: int
    input_hash: int
    runs: int
    resets: int
    loads: int
    pads: tuple

    @classmethod
    def unpack(cls, data):
        fields = struct.unpack_from("<2I248x3I4H", data)
        return cls(*fields[:5], fields[5:])


def game_text(regions=(), **options):
    """A game for the core. A region is (start, size, kind), then perhaps offset and select."""
    lines = ["# A game for the emufs test core"]
    lines += [f"{key}={int(value)}" for key, value in options.items()]
    lines += ["region=" + " ".join(map(str, region)) for region in regions]
    return "\n".join(lines) + "\n"


def standard_layout(systemid):
    """Options for RetroArch("test") that imitate a console's standard achievements layout."""
    return {"systemid": systemid, "map": False, "system_ram": _STANDARD_SIZES[systemid],
            "save_ram": 0}


def game_boy_map(like, colour=True, cartridge_ram=0x8000):
    """Options for RetroArch("test") that imitate the Game Boy map of a core that Debian lacks.

    `like` is "gambatte", for the current one, or "sameboy". What SameBoy's map declares beyond its
    memory is a guard page here, so a look at it crashes the emulator.
    """
    work_ram = 0x8000 if colour else 0x2000
    regions = [(0, 0x8000, "rom"), (0x8000, 0x2000, "ram"), (0xC000, 0x1000, "system"),
               (0xD000, 0x1000, "system", 0x1000), (0xFF80, 0x80, "ram")]
    if like == "gambatte":
        regions += [(0xFE00, 0xA0, "ram", 0, 0xFFFFFFE0),
                    (0xA000, cartridge_ram, "save", 0, 0xFFFFE000)]
        regions += [(0x10000, 0x6000, "system", 0x2000, 0xFFFFA000)] * colour
    else:
        regions += [(0xFE00, 0xA0, "ram", 0, 0xFFFFFF00), (0xA000, 0x2000, "overrun"),
                    (0x10000, 0x6000 * colour, "system", 0x2000, 0xFFFF0000)]
    return {"systemid": "game_boy", "masks": True, "regions": regions, "system_ram": work_ram,
            "save_ram": cartridge_ram, "header": True, "colour": colour,
            "cartridge_ram": {0x800: 1, 0x2000: 2, 0x8000: 3, 0x20000: 4}[cartridge_ram]}


def pattern(address, size, seed=0, swap=1):
    """What the bus holds at the start. With swap=1, also a swapped console's own view of it."""
    indexes = range(address // 4, (address + size + 3) // 4)
    words = ((index + 1 + seed) * 0x9E3779B1 & 0xFFFFFFFF for index in indexes)
    plain = struct.pack(f"<{len(indexes)}I", *(word ^ word >> 15 for word in words))
    stored = bytearray(len(plain))
    for lane in range(4):
        stored[lane::4] = plain[lane ^ (swap - 1)::4]
    return bytes(stored[address % 4:][:size])


def ram_pattern(address, size, seed=0, swap=1):
    """What the achievements space holds at the start."""
    return pattern(0xA0000000 + address, size, seed, swap)


def stamps(data):
    """The set of frame numbers in an aligned piece of stamped memory."""
    return {frame for frame, in struct.iter_unpack("<I", data)}


def pad_log(emulator, first, count, player=1):
    """A player's button masks on the frames that took the counter to first, first + 1 ..."""
    log = emulator.read(PAD_LOG + first % 65536 * 8, count * 8)
    return [masks[player - 1] for masks in struct.iter_unpack("<4H", log)]


def frame_in_picture(data):
    """The frame number that a PNG screenshot shows."""
    rows = png.decode(data)
    row = rows[len(rows) // 2]
    return sum((row[(2 * bar + 1) * len(row) // 64][0] > 127) << (31 - bar) for bar in range(32))
