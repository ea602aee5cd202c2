"""mem and ram on real cores."""
import errno
import os
import random

import pytest

from backends import with_libretro_memory
from rig import fails_with, wait_until
from rig.games import GAMES

MAPPED = [name for name, game in GAMES.items() if game.mapped]
KIB = 1024

# Stretches of the bus with joints between descriptors, ends of banks, mirrors and holes.
STRETCHES = {
    "gambatte": [(0, 0x18000)],
    "mgba": [(0, 0x18000)],
    "mgba-gba": [(0x3000, 0x2000), (0x0203F000, 0x2000), (0x02FFF000, 0x12000),
                 (0x04000000, 0x1000), (0x05000000, 0x3000), (0x06010000, 0x18000),
                 (0x07000123, 0x3000), (0x08000000, 0x2000), (0x0E00F000, 0x2000)],
    "bsnes": [(0, 0x22000), (0x3F0000, 0x22000), (0x7DF000, 0x32000), (0xFF0000, 0x12000)],
}
# RAM that the game leaves alone.
SPARE = {"gambatte": (0xC800, 0x1400), "mgba": (0xC800, 0x1400), "mgba-gba": (0x02000400, 100_000),
         "bsnes": (0x7E0400, 100_000)}


def bytewise(ra, addresses):
    """Each address's byte by a command of its own; None where there is none."""
    found = {}
    for at in range(0, len(addresses), 70):
        batch = addresses[at:at + 70]
        for address, reply in zip(batch, ra.ask(*(f"READ_CORE_MEMORY {a:x} 1" for a in batch))):
            value = reply.split()[2:3]
            found[address] = int(value[0], 16) if value not in ([], ["-1"]) else None
    return found


@pytest.mark.parametrize("core", GAMES)
def test_the_game_is_seen_live_and_a_poke_reaches_it(launch, mount, core):
    ra = launch(core)
    m = mount(ra)
    name = "mem" if GAMES[core].mapped else "ram"
    for _ in range(3):
        before = ra.frame()
        frame = int.from_bytes(m.pread(name, ra.symbols["frame"], 4), "little")
        assert before <= frame <= ra.frame()
    m.sh(rf"printf '\x09' | dd of={name} bs=1 seek={ra.symbols['lives']} status=none")
    ra.tap("b")
    wait_until(lambda: ra.value("lives") == 8, "the game to take one of the nine lives")


@pytest.mark.parametrize("core", MAPPED)
def test_bulk_reads_agree_with_bytewise_ones_across_banks_and_mirrors(retroarch, mount, core):
    ra = retroarch(core)
    ra.pause()
    m = mount(ra)
    rng = random.Random(0)
    start, size = SPARE[core]
    ra.write(start, rng.randbytes(min(size, 0x2000)))
    if core == "mgba-gba":
        for area in (0x03000000, 0x03007E00, 0x05000000, 0x06010000, 0x06017E00, 0x07000200):
            ra.write(area, rng.randbytes(0x200))

    for start, size in STRETCHES[core]:
        end = start + size
        edges = range(start & ~0xFF, end, 0x400)
        truth = bytewise(ra, sorted({
            *(edge + step for edge in edges for step in (-1, 0) if start <= edge + step < end),
            *(rng.randrange(start, end) for _ in range(150))}))
        covered = start
        for address, value in truth.items():
            if address >= covered and value is not None:
                base, data = address, m.pread("mem", address, end - address)
                covered = base + len(data)
                assert covered == end or bytewise(ra, [covered])[covered] is None
            assert value == (data[address - base] if address < covered else None), hex(address)
        for hole in [address for address, value in truth.items() if value is None][:2]:
            with fails_with(errno.EIO):
                m.pread("mem", hole, 16)


@pytest.mark.parametrize("core", MAPPED)
def test_a_bulk_write_lands_whole(launch, mount, core):
    ra = launch(core)
    start, size = SPARE[core]
    before, data = ra.read(start, size), random.Random(1).randbytes(size - 2)
    assert mount(ra).pwrite("mem", start + 1, data) == len(data)
    assert ra.read(start, size) == before[:1] + data + before[-1:]


@with_libretro_memory
def test_a_write_stops_where_the_snes_mirror_of_work_ram_does(launch, mount):
    ra = launch("bsnes")
    m = mount(ra)
    beyond = ra.read(0x7E2000, 4096)
    for data in (b"mirrored", b"long" * 1000):
        assert m.pwrite("mem", 0x1FFC, data) == 4
        assert ra.read(0x7E1FFC, 4100) == data[:4] + beyond


@with_libretro_memory
def test_nestopia_has_2_kib_of_ram_and_no_map(launch, mount):
    ra = launch("nestopia")
    ra.pause()
    m = mount(ra)
    assert m.sh("cat ram | wc -c") == "2048\n"
    assert (m / "ram").read_bytes() == ra.read_ram(0, 2048)
    for access in (lambda: m.pread("mem", 0, 1), lambda: m.pwrite("mem", 0, b"x"),
                   lambda: m.pwrite("mem", 0, bytes(4096))):
        with fails_with(errno.EOPNOTSUPP):
            access()
        assert "use ram" in m.error()


@with_libretro_memory
def test_gambatte_ram_is_work_ram_then_cartridge_ram(launch, mount):
    ra = launch("gambatte")
    ra.pause()
    m = mount(ra)
    ra.write(0xA000, b"cartridge")
    assert os.stat(m / "ram").st_size == 16 * KIB
    assert m.pread("ram", 0x1F00, 0x200) == ra.read(0xDF00, 0x100) + ra.read(0xA000, 0x100)
    data = random.Random(2).randbytes(0x200)
    assert m.pwrite("ram", 0x1F00, data) == len(data)
    assert ra.read(0xDF00, 0x100) + ra.read(0xA000, 0x100) == data
