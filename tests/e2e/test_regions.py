"""map and regions/: finding the console, and its memory in its own byte order."""
import errno
import os
import random
import re

import pytest

from backends import with_libretro_memory
from rig import fails_with, testcore, wait_until
from rig.testcore import pattern, ram_pattern

K, M = 1024, 1024 * 1024
GAME_BOY = "rom mem 0x0 32768 ro,vram mem 0x8000 8192 rw,sram mem 0xa000 8192 rw," \
    "wram mem 0xc000 8192 rw"

# core: its console, and lines that its map must have
REAL = {
    "gambatte": ("game_boy", GAME_BOY),
    "mgba": ("game_boy", GAME_BOY + ",oam mem 0xfe00 160 rw,io mem 0xff00 128 rw,"
             "hram mem 0xff80 127 rw"),
    "mgba-gba": ("game_boy_advance",
                 "bios mem 0x0 16384 ro,ewram mem 0x2000000 262144 rw,iwram mem 0x3000000 32768 rw,"
                 "io mem 0x4000000 1024 rw,palette mem 0x5000000 1024 rw,"
                 "vram mem 0x6000000 98304 rw,oam mem 0x7000000 1024 rw"),
    "nestopia": ("nes", "wram ram 0x0 2048 rw"),
    "bsnes": ("super_nes", "wram mem 0x7e0000 131072 rw"),
}


def regions(m):
    """name: (space, start, size)"""
    rows = (line.split() for line in m.read("map").splitlines() if not line.startswith("#"))
    return {name: (space, int(start, 16), int(size)) for name, space, start, size, _ in rows}


def hint(m):
    assert os.listdir(m / "regions") == [] and m.read("map").startswith("# ")
    return m.read("map")


def imitate(retroarch, system, system_ram, save_ram=0, **options):
    return retroarch("test", systemid=system, system_ram=system_ram, save_ram=save_ram,
                     **{"map": False, **options})


@pytest.mark.parametrize("core", REAL)
def test_a_real_core_has_its_consoles_regions_with_the_right_bytes(retroarch, mount, core):
    system, lines = REAL[core]
    ra = retroarch(core)
    ra.pause()
    m = mount(ra)
    assert set(lines.split(",")) <= set(m.read("map").splitlines())
    assert f"system: {system}\n" in m.read("status")
    found = regions(m)
    assert sorted(os.listdir(m / "regions")) == sorted(found)
    for name, (space, start, size) in found.items():
        truth = (ra.read if space == "mem" else ra.read_ram)(start, size)
        assert (m / "regions" / name).stat().st_size == size
        assert (m / "regions" / name).read_bytes() == truth, name
    if "rom" in found:
        assert (m / "regions/rom").read_bytes() == ra.rom.read_bytes()

    main = "ewram" if "ewram" in found else "wram"
    assert m.pwrite(f"regions/{main}", ra.symbols["lives"] - found[main][1], b"\x09") == 1
    assert ra.value("lives") == 9
    assert m.read(f"at/u8@{ra.symbols['lives']:#x}") == "9\n"


@with_libretro_memory
def test_a_region_ends_where_it_ends_and_rom_stays_as_it_is(launch, mount):
    ra = launch("gambatte")
    m = mount(ra)
    beyond = ra.read(0xC010, 16)
    assert m.pwrite("regions/sram", 8190, b"abcdefghijklmnopqrstuvwxyz0123456789") == 2
    assert m.pread("regions/sram", 8190, 100) == ra.read(0xBFFE, 2) == b"ab"
    assert m.pread("regions/sram", 8192, 1) == b"" and ra.read(0xC010, 16) == beyond
    with fails_with(errno.ENOSPC):
        m.pwrite("regions/sram", 8192, b"x")
    with fails_with(errno.EROFS):
        m.pwrite("regions/rom", 0x200, b"x")
    # A copy gets the mode, and an ordinary user could not copy over one of 444.
    assert m.sh("cp regions/rom ~/copy; stat -c %a regions/rom ~/copy") == "644\n644\n"
    for value in "u8@0x200", "u8@rom:0x200", "u16@0x7fff":
        with fails_with(errno.EROFS):
            m.write(f"at/{value}", 1)
    assert ra.read(0, 32 * K) == ra.rom.read_bytes()
    with fails_with(errno.ENOENT):
        m.read("regions/ewram")
    assert "this game has: rom vram sram wram" in m.error()


@pytest.mark.parametrize("core", ["gambatte", "mgba", "nestopia"])
def test_the_console_is_recognised_from_the_cores_name(retroarch, mount, core):
    ra = retroarch(core, info=False)
    if ra.version != "1.14.0":
        pytest.skip("without an .info file, the status crashes this release")
    assert REAL[core][0] not in ra.status()
    m = mount(ra)
    assert set(REAL[core][1].split(",")) <= set(m.read("map").splitlines())


# The status's system, system RAM, save RAM; then each region's bus address, start in ram and size.
IMITATIONS = [
    ("game_boy", 8 * K, 8 * K, {"wram": (0xC000, 0, 8 * K), "sram": (0xA000, 8 * K, 8 * K)}),
    # A Color's RAM and a small cartridge RAM, or the other way round.
    ("game_boy", 32 * K, 8 * K, {"wram": (0xC000, 0, 8 * K), "extra": (None, 8 * K, 32 * K)}),
    ("game_boy", 8 * K, 128 * K, {"wram": (0xC000, 0, 8 * K), "sram": (0xA000, 8 * K, 8 * K),
                                  "sramx": (None, 16 * K, 120 * K)}),
    ("game_boy", 32 * K, 0, {"wram": (0xC000, 0, 8 * K), "wramx": (0x10000, 8 * K, 24 * K)}),
    ("game_boy_advance", 256 * K, 64 * K,
     {"ewram": (0x2000000, 0, 256 * K), "sram": (0xE000000, 256 * K, 64 * K)}),
    ("nes", 2 * K, 8 * K, {"wram": (0, 0, 2 * K), "sram": (0x6000, 2 * K, 8 * K)}),
    ("super_nes", 128 * K, 8 * K, {"wram": (0x7E0000, 0, 128 * K), "sram": (None, 128 * K, 8 * K)}),
    ("mega_drive", 64 * K, 8449, {"wram": (0xFF0000, 0, 64 * K), "sram": (None, 64 * K, 8449)}),
    ("master_system", 8 * K, 32 * K, {"wram": (0xC000, 0, 8 * K), "sram": (None, 8 * K, 32 * K)}),
    ("pc_engine", 32 * K, 2 * K, {"wram": (0x1F0000, 0, 8 * K), "wramx": (None, 8 * K, 24 * K),
                                  "sram": (None, 32 * K, 2 * K)}),
    ("playstation", 2 * M, 128 * K,
     {"wram": (0x80000000, 0, 2 * M), "sram": (None, 2 * M, 128 * K)}),
    ("nintendo_64", 4 * M, 290 * K,
     {"wram": (0x80000000, 0, 4 * M), "sram": (None, 4 * M, 290 * K)}),
    ("nds", 4 * M, 512, {"wram": (0x2000000, 0, 4 * M), "sram": (None, 4 * M, 512)}),
    # The standard layouts.
    ("game_boy", 64 * K, 0, {
        "rom": (0, 0, 32 * K), "vram": (0x8000, 0x8000, 8 * K), "sram": (0xA000, 0xA000, 8 * K),
        "wram": (0xC000, 0xC000, 8 * K), "oam": (0xFE00, 0xFE00, 160), "io": (0xFF00, 0xFF00, 128),
        "hram": (0xFF80, 0xFF80, 127)}),
    # With the further banks of cartridge RAM that newer releases append.
    ("game_boy", 208 * K, 0, {
        "rom": (0, 0, 32 * K), "vram": (0x8000, 0x8000, 8 * K), "sram": (0xA000, 0xA000, 8 * K),
        "wram": (0xC000, 0xC000, 8 * K), "oam": (0xFE00, 0xFE00, 160), "io": (0xFF00, 0xFF00, 128),
        "hram": (0xFF80, 0xFF80, 127), "wramx": (0x10000, 0x10000, 24 * K),
        "sramx": (None, 0x16000, 120 * K)}),
    ("game_boy_advance", 352 * K, 0, {
        "ewram": (0x2000000, 32 * K, 256 * K), "iwram": (0x3000000, 0, 32 * K),
        "sram": (0xE000000, 288 * K, 64 * K)}),
    ("nes", 64 * K, 0, {"wram": (0, 0, 2 * K), "sram": (0x6000, 0x6000, 8 * K),
                        "rom": (0x8000, 0x8000, 32 * K)}),
    ("super_nes", 256 * K, 0, {"wram": (0x7E0000, 0, 128 * K), "sram": (None, 128 * K, 128 * K)}),
    ("mega_drive", 128 * K, 0, {"wram": (0xFF0000, 0, 64 * K), "sram": (None, 64 * K, 64 * K)}),
    ("master_system", 8 * K, 0, {"wram": (0xC000, 0, 8 * K)}),
    ("pc_engine", 8 * K, 0, {"wram": (0x1F0000, 0, 8 * K)}),
    ("playstation", 2 * M, K, {"wram": (0, 0, 2 * M), "scratchpad": (0x1F800000, 2 * M, K)}),
    ("nintendo_64", 8 * M, 0, {"wram": (0xA0000000, 0, 8 * M)}),
    ("nds", 4 * M, 0, {"wram": (0x2000000, 0, 4 * M)}),
    # Only main RAM, from librcheevos.
    ("atari_2600", 128, 0, {"wram": (None, 0, 128)}),
    ("wonderswan", 64 * K, 8 * K, {"wram": (None, 0, 64 * K), "extra": (None, 64 * K, 8 * K)}),
    ("atari_7800", 64 * K, 0, {"wram": (None, 0x1800, 4 * K)}),
]
SWAPS = {"mega_drive": 2, "nintendo_64": 4}


@pytest.mark.once
@pytest.mark.parametrize("system, system_ram, save_ram, expected", IMITATIONS,
                         ids=[f"{row[0]}-{row[1]}+{row[2]}" for row in IMITATIONS])
def test_without_a_map_regions_are_found_in_either_layout_of_ram(
        retroarch, mount, system, system_ram, save_ram, expected):
    ra = imitate(retroarch, system, system_ram, save_ram, swap=SWAPS.get(system, 1))
    m = mount(ra)
    assert regions(m) == {name: ("ram", at, size) for name, (_, at, size) in expected.items()}
    for name, (bus, at, size) in expected.items():
        # The test core swaps its save RAM too, which real cores do not.
        swap = 1 if name == "wram" else SWAPS.get(system, 1)
        assert m.pread(f"regions/{name}", 0, 100) == ram_pattern(at, 100, swap=swap)
        assert m.pread(f"regions/{name}", size - 99, 200) == \
            ram_pattern(at + size - 99, 99, swap=swap)
        if bus is not None:
            assert m.read(f"at/hex5@{bus + size - 5}") == ram_pattern(at + size - 5, 5).hex() + "\n"


@pytest.mark.once
def test_with_a_map_the_regions_go_by_it_and_have_the_size_that_is_there(retroarch, mount):
    ra = imitate(retroarch, "game_boy", 0, map=True, regions=[
        (0, 32 * K, "rom"), (0xA000, 1234, "ram"), (0xC000, 4 * K, "ram"), (0xD000, 4 * K, "ram"),
        (0xFE00, 100, "ram"), (0x10000, 24 * K, "ram")])
    m = mount(ra)
    assert regions(m) == {"rom": ("mem", 0, 32 * K), "sram": ("mem", 0xA000, 1234),
                          "wram": ("mem", 0xC000, 8 * K), "wramx": ("mem", 0x10000, 24 * K)}
    assert (m / "regions/wram").read_bytes() == pattern(0xC000, 8 * K)
    # Echo RAM, which this map lacks.
    assert m.read("at/hex2@0xE010") == pattern(0xC010, 2).hex() + "\n"


@pytest.mark.once
@pytest.mark.parametrize("mapped", [False, True], ids=["ram", "map"])
@pytest.mark.parametrize("system, bus, size", [("mega_drive", 0xFF0000, 64 * K),
                                               ("nintendo_64", 0x80000000, 4 * M)])
def test_swapped_memory_is_in_the_consoles_order_at_any_alignment(
        retroarch, mount, system, bus, size, mapped):
    swap = SWAPS[system]
    ra = imitate(retroarch, system, size, swap=swap, map=mapped,
                 regions=[(bus, size, "system")] if mapped else ())
    ra.pause()
    m = mount(ra)
    assert regions(m) == {"wram": ("mem", bus, size) if mapped else ("ram", 0, size)}
    assert m.pread("ram", 0, 64) == ram_pattern(0, 64, swap=swap) != ram_pattern(0, 64)
    if mapped:
        assert m.pread("mem", bus, 64) == ram_pattern(0, 64, swap=swap)

    model, rng = bytearray(ram_pattern(0, 4 * K)), random.Random(0)
    for offset in range(4):
        for length in 1, 2, 3, 4, 5, 6, 23, 1501:
            at, data = 4 * rng.randrange(600) + offset, rng.randbytes(length)
            assert m.pread("regions/wram", at, length) == model[at:at + length]
            assert m.pwrite("regions/wram", at, data) == length
            model[at:at + length] = data
        at = 4000 + 9 * offset
        number = int.from_bytes(model[at:at + 4], "big")
        assert m.read(f"at/u32@{bus + at},u32@wram:{at},u32@ram:{at}").split() == [str(number)] * 3
        m.write(f"at/u24@{bus + at},u16le@ram:{at + 3}", "0x010203 0x0504")
        model[at:at + 5] = b"\1\2\3\4\5"
    stored = ra.read_ram(0, 4 * K)
    assert bytes(stored[at ^ (swap - 1)] for at in range(4 * K)) == model


@pytest.mark.once
def test_a_value_does_not_run_on_past_the_end_of_a_mirror(retroarch, mount):
    m = mount(imitate(retroarch, "super_nes", 128 * K))
    assert m.read("at/hex2@0x1ffe") == ram_pattern(0x1FFE, 2).hex() + "\n"
    for value in "hex2@0x1fff", "u8@0x2000", "u16@0x7fffff":
        with fails_with(errno.EIO):
            m.read(f"at/{value}")


@pytest.mark.once
def test_an_unknown_console_gets_mem_and_ram_and_a_hint(retroarch, mount):
    ra = retroarch("test", systemid="toaster")
    m = mount(ra)
    assert '"toaster" is not known' in hint(m) and "--system" in hint(m)
    assert "--system" in m.read("status")
    assert m.read(f"at/hex4@{testcore.BIG},hex4@ram:8").split() == [
        pattern(testcore.BIG, 4).hex(), ram_pattern(8, 4).hex()]
    with fails_with(errno.ENOENT):
        m.read("at/u8@wram:0")
    assert "--system" in m.error()
    (m / "search/s").mkdir()
    assert int(m.read("search/s/count")) == 136 * K

    assert regions(mount(ra, "--system", "super_nes")) == {
        "wram": ("ram", 0, 128 * K), "sram": ("ram", 128 * K, 8 * K)}
    assert "does not clearly match nds" in hint(mount(ra, "--system", "nds"))
    assert "the console is not known" in hint(mount(ra, "--no-status"))
    assert "wram" in regions(mount(ra, "--no-status", "--system", "super_nes"))


@pytest.mark.once
def test_a_core_of_several_consoles_is_not_guessed_at(retroarch, mount):
    ra = imitate(retroarch, "mega_drive", 8 * K, 32 * K)
    m = mount(ra)
    assert "system: master_system\n" in m.read("status")
    ra.restart(name="odd", systemid="mega_drive", map=False, system_ram=20 * K, save_ram=0)
    wait_until(lambda: "does not clearly match mega_drive" in m.read("map"))
    # Save RAM alone, as large as a Game Boy Color's RAM.
    ra.restart(name="save", systemid="game_boy_advance", map=False, system_ram=0, save_ram=32 * K)
    wait_until(lambda: "does not clearly match game_boy_advance" in m.read("map"))
    # As large as a standard layout, but of no size that either layout has.
    ra.restart(name="large", systemid="game_boy", map=False, system_ram=100 * K, save_ram=0)
    wait_until(lambda: "does not clearly match game_boy;" in m.read("map"))


@pytest.mark.once
def test_64_kib_of_a_game_boy_are_plain_if_their_start_changes(retroarch, mount):
    ra = imitate(retroarch, "game_boy", 32 * K, 32 * K, frame_at=16)
    ra.pause()
    m = mount(ra)
    assert "does not clearly match" in hint(m)
    ra.resume()
    time_to_look = 0.15
    wait_until(lambda: m.sh(f"sleep {time_to_look}; sed /^#/d map").splitlines() == [
        "sram ram 0x8000 8192 rw", "wram ram 0x0 8192 rw", "wramx ram 0x2000 24576 rw",
        "sramx ram 0xa000 24576 rw"])

    ra.pause()
    ra.write_ram(0x104, bytes.fromhex("ceed6666"))
    assert regions(mount(ra))["wram"] == ("ram", 0xC000, 8 * K)


@pytest.mark.once
def test_288_kib_of_a_game_boy_advance_are_standard_only_with_an_interrupt_handler(
        retroarch, mount):
    ra = imitate(retroarch, "game_boy_advance", 256 * K, 32 * K)
    m = mount(ra)
    assert "does not clearly match" in hint(m)
    ra.write_ram(0x7FFC, (0x03001234).to_bytes(4, "little"))
    assert wait_until(lambda: regions(m)) == {"iwram": ("ram", 0, 32 * K),
                                              "ewram": ("ram", 32 * K, 256 * K)}


@pytest.mark.once
def test_the_same_game_is_followed_into_another_layout(retroarch, mount, relay):
    """Without a CRC in the status, as in RetroArch's development builds, these are one game."""
    ra = imitate(retroarch, "nes", 2 * K, map=True, regions=[(0, 2 * K, "ram")])
    wire = relay(ra)
    wire.rewrite_reply = lambda reply: re.sub(rb",crc32=\w+", b"", reply)
    m = mount(wire)
    assert m.pread("regions/wram", 0, 8) == pattern(0, 8)
    ra.restart(systemid="nes", map=False, system_ram=2 * K, save_ram=8 * K)
    assert m.pread("regions/wram", 0, 8) == ram_pattern(0, 8)
    assert m.pread("regions/sram", 0, 8) == ram_pattern(2 * K, 8)
    ra.restart(**testcore.standard_layout("nes"))
    assert m.pread("regions/sram", 0, 8) == ram_pattern(0x6000, 8)


@pytest.mark.once
@pytest.mark.parametrize("bus", [True, False], ids=["bus", "no bus"])
def test_bizhawks_domains_are_regions(bizhawk, mount, bus):
    emulator = bizhawk("gambatte", bus=bus)
    m = mount(emulator)
    assert regions(m)["wram"] == ("domain", 0, 8 * K)
    m.pwrite("regions/wram", 0x900, b"\x34\x12")
    assert emulator.read(0xC900, 2) == b"\x34\x12"
    assert m.read("at/u16@0xC900,u16@wram:0x900") == "4660 4660\n"
