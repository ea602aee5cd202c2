"""Every bank of RAM, cores whose maps mislead, and what is said of memory out of reach."""
import contextlib
import errno
import hashlib
import json
import os

import pytest

from backends import with_libretro_memory
from rig import BUILD, fails_with, testcore, wait_until
from rig.client import Refused
from rig.host import shared_data
from rig.testcore import pattern, ram_pattern
from test_regions import imitate, regions

K = 1024
INPUTS = shared_data("inputs")
BANK_NAMES = "01:d000 wOne\n04:d000 wFour\n05:d000 wFive\n07:d000 wSeven\n01:a000 sOne\n" \
    "03:a000 sThree\n"


def remarks(m):
    return "".join(line for line in m.read("map").splitlines(True) if line.startswith("#"))


def wait_for(emulator, read, address, byte=None):
    """Waits until the core shows that address, and `byte` there if one is given."""
    def shown():
        with contextlib.suppress(Refused):
            return byte in (None, getattr(emulator, read)(address, 1)[0])
    wait_until(shown, f"the game to set {address:#x}")


def colour_game(launch, core, folder, ram_code=3):
    """colour.gbc, with the size of cartridge RAM that its header's code stands for; paused."""
    game = bytearray((BUILD / "tests/colour.gbc").read_bytes())
    game[0x149] = ram_code
    (folder / "colour.gbc").write_bytes(game)
    emulator = launch(core, folder / "colour.gbc")
    wait_for(emulator, "read", 0xC800, 0x42)
    emulator.pause()
    return emulator


def found(m, condition):
    m.sh(f"mkdir search/s; echo '{condition}' > search/s/filter")
    places = {line.split()[0] for line in m.read("search/s/results").splitlines()}
    m.sh("rmdir search/s")
    return places


@with_libretro_memory
@pytest.mark.parametrize("core", ["gambatte", "mgba"])
def test_every_bank_of_a_colour_game_is_named_searched_and_restored(launch, mount, tmp_path, core):
    emulator = colour_game(launch, core, tmp_path)
    m = mount(emulator)
    work = (m / "regions/wram").read_bytes() + (m / "regions/wramx").read_bytes()
    save = (m / "regions/sram").read_bytes() + (m / "regions/sramx").read_bytes()
    assert (len(work), list(work[4 * K::4 * K])) == (32 * K, list(range(0x11, 0x18)))
    assert (len(save), list(save[::8 * K])) == (32 * K, list(range(0x20, 0x24)))
    assert "wramx (" not in remarks(m) and "sram" not in remarks(m) and "vramx" in remarks(m)

    m.write("labels/banks.sym", BANK_NAMES)
    assert m.read("at/wOne,wFour,wFive,wSeven,sOne,sThree") == "17 20 21 23 33 35\n"
    assert m.read("at/u8@wram:0x5000,u8@sram:0x2000,u8@0x13000") == "21 33 21\n"
    # The achievements layout's own addresses for the further banks.
    m.write("labels/notes", json.dumps([{"Address": "0x13000", "Note": "five"},
                                        {"Address": "0x18000", "Note": "two"}]))
    assert m.read("at/five,two") == "21 34\n"
    assert found(m, "= 21") >= {"u8@wramx:0x3000"} and found(m, "= 35") >= {"u8@sramx:0x4000"}

    m.sh("mkdir snap/a; echo 1 > vars/wSeven; echo 2 > vars/sThree")
    assert sorted(m.read("snap/a/diff").splitlines()) == [
        "u8@sramx:0x4000 2 35", "u8@wramx:0x5000 1 23"]
    m.write("ctl/restore", "a")
    assert m.sh("cat snap/a/diff vars/wSeven vars/sThree") == "23\n35\n"

    count = int(m.read("at/u8@wramx:0x3800"))
    m.write("ctl/until", f"u8@wramx:0x3800 = {(count + 3) % 256}")
    assert m.read("at/u8@wramx:0x3800") == f"{(count + 3) % 256}\n"


def test_what_retroarch_cannot_write_on_mgba_is_refused_whole(retroarch, mount, tmp_path):
    ra = colour_game(retroarch, "mgba", tmp_path)
    m = mount(ra)
    assert "but not written with this core: oam:0x20..0x7f" in remarks(m)
    assert "but not written with this core: wramx:0x2000..0x3fff" in remarks(m)

    # Where its mask leaves out OAM, the descriptor of the save answers.
    sprites, save = bytes(range(160)), ra.read_ram(0, 32 * K)
    m.pwrite("regions/oam", 0, sprites)
    assert ra.read(0xFE30, 1) == save[0x5E30:0x5E31] != b"\x30"
    assert m.read("at/u8@0xFE30,hex3@oam:0x7f") == "48 7f8081\n"
    for value, code in [("u8@oam:0x30", errno.EROFS), ("u8@0x13000", errno.EROFS),
                        ("u8@0xFEA0", errno.EIO), ("u16@0xDFFF", errno.EIO)]:
        with fails_with(code):
            m.write(f"at/{value}", 1)
    assert ra.read_ram(0, 32 * K) == save

    m.sh("mkdir snap/a")
    ra.step(2)
    moved_on = (m / "regions/wram").read_bytes()
    with fails_with(errno.EROFS):
        m.write("ctl/restore", "a")
    assert "nothing was written" in m.error() and (m / "regions/wram").read_bytes() == moved_on


def store_old_snapshot(m, name, **parts):
    """Writes one as the released emufs did, of the regions that it believed in."""
    m.sh("mkdir snap/model")
    model, = m.state_home.glob("emufs/games/*/snapshots/model")
    data = b"".join(parts.values())
    head = model.read_bytes().split(b"\n")[:2] + [f"md5 {hashlib.md5(data).hexdigest()}".encode()]
    head += [f"region {region} {len(part)}".encode() for region, part in parts.items()]
    model.with_name(name).write_bytes(b"\n".join(head) + b"\n\n" + data)


@with_libretro_memory
def test_a_save_of_128_kib_is_not_taken_for_work_ram(launch, mount, tmp_path):
    emulator = colour_game(launch, "mgba", tmp_path, ram_code=4)
    m = mount(emulator)
    m.write("labels/banks.sym", BANK_NAMES + "0f:a000 sLast\n")
    assert m.read("at/sOne,sLast") == "33 47\n"
    if emulator.backend == "libretro":
        assert m.read("vars/wFive") == "21\n"
    else:
        assert "wramx" not in regions(m) and "wFive" not in os.listdir(m / "vars")
        assert "wramx (work RAM banks 2 to 7)" in remarks(m)
        with fails_with(errno.EIO):
            m.write("at/u8@0x10000", 1)

    save = emulator.read_ram(0, 128 * K)
    store_old_snapshot(m, "old", wramx=b"x" * 24 * K, hram=b"h" * 127)
    assert {line.split(":")[0] for line in m.read("snap/old/diff").splitlines()} == {"u8@hram"}
    assert "snap/old/diff: warning: skipped wramx" in m.error()
    m.write("ctl/restore", "old")
    assert "ctl/restore: warning: skipped wramx" in m.error()
    assert emulator.read(0xFF80, 127) == b"h" * 127 and emulator.read_ram(0, 128 * K) == save
    assert b"xxxx" not in m.sh("cat regions/wram*").encode(errors="surrogateescape")


@with_libretro_memory
def test_the_current_gambattes_masks_hide_nothing(launch, mount):
    emulator = launch("test", **testcore.game_boy_map("gambatte"))
    m = mount(emulator)
    assert m.sh("cat regions/{wram,wramx,sram,sramx} | xxd -p -c 0").strip() == \
        ram_pattern(0, 64 * K).hex()
    assert (m / "regions/oam").read_bytes() == pattern(0xFE00, 160)
    assert m.read("at/hex2@0xFE9E") == pattern(0xFE9E, 2).hex() + "\n"
    m.sh("mkdir search/s snap/a; echo 0102 > at/hex2@0x13000")
    assert emulator.read_ram(0x5000, 2) == b"\1\2"
    m.write("ctl/restore", "a")
    assert emulator.read_ram(0, 64 * K) == ram_pattern(0, 64 * K)


@with_libretro_memory
def test_sameboys_heap_is_in_no_region_and_is_never_touched(launch, mount):
    emulator = launch("test", **testcore.game_boy_map("sameboy", False, cartridge_ram=2 * K))
    m = mount(emulator)
    assert {name: size for name, (_, _, size) in regions(m).items()} == {
        "rom": 32 * K, "vram": 8 * K, "sram": 2 * K, "wram": 8 * K, "oam": 160, "hram": 127}
    assert remarks(m) == ""
    for value in "u8@0x10000", "u8@0xA800", "u16@0xA7FF":
        with fails_with(errno.EIO):
            m.write(f"at/{value}", 1)

    store_old_snapshot(m, "old", sram=b"s" * 8 * K, wram=b"w" * 8 * K, wramx=b"x" * 24 * K)
    m.write("ctl/restore", "old")
    assert "skipped sram:0x800..0x1fff, wramx" in m.error()
    assert emulator.read_ram(0, 10 * K) == b"w" * 8 * K + b"s" * 2 * K
    emulator.write_ram(0x10, b"\1")
    assert m.read("snap/old/diff") == "u8@wram:0x10 1 119\n"


@pytest.mark.once
def test_banks_that_run_on_are_not_believed_even_without_a_header(retroarch, mount):
    m = mount(imitate(retroarch, "game_boy", 0, map=True,
                      regions=[(0xC000, 8 * K, "ram"), (0x10000, 64 * K, "ram")]))
    assert list(regions(m)) == ["wram"]


@with_libretro_memory
@pytest.mark.parametrize("wiring, save_at, rom_mirrors", [
    ("lorom", 0x700010, [0x000000, 0x800000]), ("hirom", 0x306010, [0x800000, 0x400000, 0xC00000])])
def test_a_super_nes_cartridge_has_its_save_ram_and_its_rom_where_its_game_does(
        launch, mount, wiring, save_at, rom_mirrors):
    emulator = launch("bsnes", BUILD / f"tests/{wiring}.sfc")
    wait_for(emulator, "read_ram", 0x20010, 77)
    m = mount(emulator)
    assert regions(m)["sram"] == ("ram", 128 * K, 8 * K)
    m.sh(f"cp {BUILD}/tests/{wiring}.lbl labels/")
    m.write("labels/mesen.mlb", "SnesSaveRam:0010:byOffset\n")
    m.write("labels/notes", json.dumps([{"Address": "0x020010", "Note": "byNote"}]))
    assert m.read("at/start_coins,saved_coins,byOffset,byNote") == "77 77 77 77\n"
    assert found(m, "= 77") >= {"u8@sram:0x10"}

    start = int(m.sh(f"awk '/start_coins/ {{print $2; exit}}' {BUILD}/tests/{wiring}.lbl"), 16)
    for bank in rom_mirrors:
        assert m.read(f"at/u8@{bank + start}") == "77\n"
    m.write(f"at/u8@{save_at + 0x800000}", 5)
    assert emulator.read_ram(0x20010, 1) == b"\5"
    # The built-in emulator follows these in its own process.
    m.write("ctl/until", f"u8@{0x800000 + start} = 77")


@pytest.mark.once
def test_further_banks_go_out_in_a_watch_list_and_come_back(builtin, mount, tmp_path):
    m = mount(colour_game(builtin, "gambatte", tmp_path))
    m.write("labels/a.sym", "05:d000 wFive\n03:a000 sThree\n")
    watches = m.read("export/vars.wch")
    assert watches == ("SystemID GB\n5000\tb\tu\t0\tWRAM\twFive\n"
                       "6000\tb\tu\t0\tCartRAM\tsThree\n\n")
    m.write("labels/a.sym", watches)
    assert m.read("at/wFive,sThree") == "21 35\n"


@pytest.mark.once
@pytest.mark.parametrize("wiring, save_at", [("lorom", "700010"), ("hirom", "306010")])
def test_a_super_nes_watch_list_has_save_and_video_ram(builtin, mount, wiring, save_at):
    m = mount(builtin("bsnes", BUILD / f"tests/{wiring}.sfc"))
    m.sh("rm -f labels/*.lbl; ln -s u8@sram:0x10 vars/coins; ln -s u16@vram:0x20 vars/tile")
    watches = m.read("export/vars.wch")
    assert watches == (f"SystemID SNES\n{save_at}\tb\tu\t0\tSystem Bus\tcoins\n"
                       "0020\tw\tu\t0\tVRAM\ttile\n\n")
    m.sh("rm vars/coins vars/tile")
    m.write("labels/a.wch", watches)
    assert m.sh("readlink vars/coins vars/tile") == (
        f"../at/u8@0x{save_at}\n../at/u16@vram:0x20\n")


@pytest.mark.once
def test_an_address_and_its_mirror_are_one_name(retroarch, mount):
    m = mount(imitate(retroarch, "super_nes", 128 * K, 8 * K))
    m.write("labels/a.sym", "[labels]\n00:0010 coins\n7E:0010 coins\n70:0004 low\n30:6005 high\n")
    m.write("labels/b.mlb", "SnesWorkRam:0010:coins\n")
    assert m.sh("ls vars; readlink vars/low vars/high").split() == [
        "coins", "high", "low", "../at/u8@sram:0x4", "../at/u8@sram:0x5"]


@with_libretro_memory
def test_a_game_boy_advances_rom_has_the_size_of_its_file(launch, mount, tmp_path):
    game = (BUILD / "tests/counter.gba").read_bytes().ljust(600_001, b"\x5a") + bytes(9)
    (tmp_path / "odd.gba").write_bytes(game)
    emulator = launch("mgba-gba", tmp_path / "odd.gba")
    wait_for(emulator, "read", 0x2000014, 3)
    assert (mount(emulator) / "regions/rom").read_bytes() == game
    if emulator.backend == "retroarch":
        emulator.rom.unlink()
        assert (mount(emulator) / "regions/rom").read_bytes() == game.ljust(1024 * K, b"\0")


@with_libretro_memory
@pytest.mark.parametrize("save", [257, 64 * K], ids=["saved", "before the first frame"])
def test_a_master_system_keeps_its_regions_whatever_it_has_saved(launch, mount, save):
    emulator = imitate(launch, "mega_drive", 8 * K, save)
    if save == 64 * K:
        emulator.write_ram(63 * K, b"\xff" * 9 * K)
    m = mount(emulator)
    assert "system: master_system\n" in m.read("status")
    assert regions(m) == {"wram": ("ram", 0, 8 * K), "sram": ("ram", 8 * K, save)}
    assert ("past the end of sram" in remarks(m)) == (save == 257)

    store_old_snapshot(m, "old", ram=b"r" * (8 * K + 100))
    m.write("ctl/restore", "old")
    assert emulator.read_ram(8 * K + 99, 2) == b"r" + ram_pattern(8 * K + 100, 1)


@with_libretro_memory
def test_a_gamecube_is_big_endian(launch, mount):
    emulator = imitate(launch, "gamecube", 24 * K * K, map=True,
                       regions=[(0x80000000, 24 * K * K, "system")])
    m = mount(emulator)
    m.write("at/u32@0x80001000", 0x80002000)
    m.write("at/u16@[0xC0001000]", 0x1234)
    assert emulator.read_ram(0x2000, 2) == b"\x12\x34"


@with_libretro_memory
def test_memory_out_of_reach_is_named_in_the_map_and_by_check(backend, retroarch, rom, mount):
    start = rom if backend == "libretro" else retroarch
    m = mount(start("gambatte"))
    sentence = "cannot be reached with this core, so not searched: oam (sprites), hram (high RAM)"
    assert remarks(m) == f"# {sentence}\n"
    assert f"warning  regions: {sentence}\n" in m.check()
    m = mount(start("mgba-gba"))
    m.write("ctl/step", 1)
    assert remarks(m) == ""


@pytest.mark.skipif(not INPUTS, reason="the public samples are not beside the checkout")
@with_libretro_memory
@pytest.mark.parametrize("core, game, files, expected", [
    ("mgba", "colour.gbc", ["colour-banks.sym"], {"wOne": 17, "wFive": 21, "sOne": 33}),
    ("gambatte", "colour.gbc", ["colour-banks.sym"], {"wOne": 17, "wFive": 21, "sOne": 33}),
    ("bsnes", "hirom.sfc", ["hirom.sym"], {"StartLives": 77}),
    ("bsnes", "saveram.sfc", ["saveram.mlb", "saveram-notes.json", "mirror.sym"],
     {"savedCoins": 9, "Saved_coins": 9, "coins": 8})], ids=["mgba", "gambatte", "hirom", "save"])
def test_the_shared_inputs_give_their_results(launch, mount, core, game, files, expected):
    emulator = launch(core, INPUTS / game)
    wait_for(emulator, "read", 0xD000 if game == "colour.gbc" else 0x7E0000)
    if game == "saveram.sfc":
        emulator.write_ram(0x20010, b"\x09")
        emulator.write_ram(0x10, b"\x08")
    m = mount(emulator)
    for name in files:
        m.write(f"labels/{name}", (INPUTS / name).read_bytes())
    wait_until(lambda: {name: int(m.read(f"vars/{name}"))
                        for name in os.listdir(m / "vars")} == expected)
    m.sh("mkdir search/s snap/s")
