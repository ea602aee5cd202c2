"""Each format's names read the right bytes, however the file was saved."""
import json
import os
import random

import pytest

from backends import with_libretro_memory
from label_files import SAVINGS, definitions, take
from rig import BUILD, SOURCE, testcore
from rig.host import shared_data

pytestmark = pytest.mark.once

CORPUS = SOURCE / "tests/fuzz/corpus/labels"
SHARED = shared_data("labels")
K = 1024
NOISE = random.Random(6).randbytes(32)

# file: its core, how many names are left out, and each name's type and bus address
SAMPLES = {
    "rgbds.sym": ("gambatte", 2, {
        "Main": ("u8", 0x150), "wLives": ("u8", 0xC900), "wCafé": ("u8", 0xC901),
        "wPlayer.x": ("u8", 0xD010), "sBest": ("u8", 0xA002)}),
    "wla.sym": ("gambatte", 1, {
        "lives": ("u8", 0xC900), "score": ("u16", 0xC902), "loop_inner": ("u8", 0xC904),
        "Enemy_table": ("hex6", 0xC908)}),
    "sdcc.noi": ("gambatte", 3, {"lives": ("u8", 0xC900)}),
    "nocash.sym": ("mgba-gba", 2, {"lives": ("u8", 0x2000900), "fast": ("u8", 0x3000900)}),
    "ca65.lbl": ("nestopia", 2, {
        "lives": ("u8", 0x300), "L1": ("u8", 0x301), "L1_2": ("u8", 0x302),
        "_score": ("u8", 0x303)}),
    "mesen.mlb": ("nestopia", 3, {
        "lives": ("u8", 0x300), "score": ("u16", 0x302), "table": ("hex6", 0x308)}),
    "fceux.nl": ("nestopia", 2, {
        "Vies_restantes_é": ("u8", 0x300), "score": ("u16", 0x302), "table": ("hex16", 0x308)}),
    "bizhawk.wch": ("nestopia", 1, {
        "P1_lives_é": ("u8", 0x300), "X_speed": ("s16be", 0x302), "Height": ("f32", 0x304),
        "at_b08": ("u16", 0x308)}),
    "retroarch.cht": ("gambatte", 1, {
        "Infinite_lives_é": ("u8", 0xC900), "Score": ("u16be", 0xD902),
        "Has_key": ("bit5", 0xC904), "Moon_jump": ("u8", 0xCA44)}),
    "notes.json": ("gambatte", 1, {
        "Lives_é": ("u8", 0xC900), "Score": ("u16be", 0xC902), "Best_time": ("u24", 0xA004)}),
    "local-User.txt": ("gambatte", 0, {"Lives": ("u8", 0xC900), "Height": ("f32", 0xC904)}),
}


def notes(*pairs):
    return json.dumps([{"User": "", "Address": f"{address:#08x}", "Note": note}
                       for address, note in pairs])


def cheats(*entries):
    return f"cheats = {len(entries)}\n" + "".join(
        f"cheat{at}_desc = {name}\ncheat{at}_handler = 1\ncheat{at}_address = {address}\n"
        f"cheat{at}_memory_search_size = {size}\n"
        for at, (name, address, size) in enumerate(entries))


@pytest.mark.parametrize("sample", SAMPLES)
@with_libretro_memory
def test_a_name_reads_the_byte_written_from_outside(launch, mount, sample):
    core, omitted, names = SAMPLES[sample]
    ra = launch(core)
    m = mount(ra)
    m.sh(f"cp {CORPUS / sample} labels/")
    found = definitions(m)
    assert {name: value.split("@")[0] for name, value in found.items()} == {
        name: kind for name, (kind, _) in names.items()}
    assert f": {len(names)} taken, {omitted} left out" in m.read("labels/report").split("\n")[0]

    for index, (name, (kind, address)) in enumerate(names.items()):
        data = NOISE[index:index + 4]
        if name == "Main":
            data = ra.read(address, 4)
        else:
            (ra.write_ram if core == "nestopia" else ra.write)(address, data)
        assert m.read(f"at/hex4@{name}") == data.hex() + "\n", name
        if kind == "u8":
            ra.wait_frames(2)
            assert m.read(f"vars/{name}") == f"{data[0]}\n", name

    m.sh("rm labels/" + sample)
    for how, save in SAVINGS.items():
        data = save((CORPUS / sample).read_text())
        m.write("labels/SAVED.TXT", data)
        assert definitions(m) == found, how
        assert (m / "labels/SAVED.TXT").read_bytes() == data


@pytest.mark.parametrize("core, file", [
    ("gambatte", "game.sym"), ("mgba", "game.noi"), ("nestopia", "counter.nes.lbl"),
    ("bsnes", "counter.sfc.lbl"), ("mgba-gba", "counter.gba.sym")])
def test_the_linkers_own_files_name_the_games_variables(launch, mount, core, file):
    emulator = launch(core)
    m = mount(emulator)
    m.sh(f"cp {BUILD / 'tests' / file} labels/; echo 7 > vars/lives")
    assert emulator.value("lives") == 7
    assert emulator.frame() <= int(m.read("at/u32@frame")) <= emulator.frame()
    assert not [name for name in os.listdir(m / "vars") if name.startswith(("l__", "s__"))]


def test_a_bank_is_bound_only_where_it_can_be_reached(retroarch, mount):
    ra = retroarch("test", systemid="game_boy", regions=[
        (0, 32 * K, "rom"), (0x8000, 24 * K, "ram"), (0xFF80, 127, "ram"),
        (0x10000, 24 * K, "ram")])
    m = mount(ra)
    assert take(m, """00:4001 tiny\n01:4002 one\n02:4000 two\n01:0100 low\n01:8000 tiles
                      01:a000 save\n00:d001 flat\n01:d002 first\n03:d004 third\n08:d000 eighth
                      00:ff90 high\n00:ff00 joypad\n00:ffff enable""") == {
        "tiny": "u8@rom:0x4001", "one": "u8@rom:0x4002", "flat": "u8@wram:0x1001",
        "first": "u8@wram:0x1002", "third": "u8@wramx:0x1004", "high": "u8@0xff90"}
    ra.write(0x11004, b"\x2a")
    assert m.read("vars/third") == "42\n"
    assert take(m, "GbWorkRam:3004:third\nGbHighRam:0010:high\nGbCartRam:2000:save") == {
        "third": "u8@wramx:0x1004", "high": "u8@hram:0x10"}


@with_libretro_memory
def test_a_super_nes_has_long_banks_and_a_mirror(launch, mount):
    ra = launch("bsnes")
    m = mount(ra)
    assert list(take(m, """[labels]\n007e:2009 state\n007f:0001 far\n0000:0300 low\n0000:8000 reset
                           0000:2100 display\n0001:0300 hirom""")) == [
        "state", "far", "low", "reset"]
    for address, byte in (0x7E2009, 1), (0x7F0001, 2), (0x7E0300, 3):
        ra.write(address, bytes([byte]))
    assert m.read("at/state,far,low,reset") == f"1 2 3 {ra.rom.read_bytes()[0]}\n"


# The console; its plain sizes; then a note's address, and its place in the plain layout.
@pytest.mark.parametrize("system, sizes, places", [
    ("game_boy", (8 * K, 8 * K), {0xC123: 0x123, 0xA005: 0x2005}),
    ("nes", (2 * K, 8 * K), {0x123: 0x123, 0x6005: 0x805}),
    ("game_boy_advance", (256 * K, 64 * K), {0x8123: 0x123, 0x48005: 0x40005})])
def test_names_follow_the_bytes_from_one_layout_to_the_other(retroarch, mount, system, sizes,
                                                             places):
    ra = retroarch("test", systemid=system, map=False, system_ram=sizes[0], save_ram=sizes[1])
    m = mount(ra)
    m.write("labels/notes", notes(*((address, f"n{address}") for address in places)))
    m.write("labels/cheats", cheats(("cheat", 0x123, 3)))
    for byte, (address, plain) in enumerate(places.items(), 1):
        ra.write_ram(plain, bytes([byte]))
        assert m.read(f"vars/n{address}") == f"{byte}\n"
    assert m.read("vars/cheat") == "1\n"

    kept, = m.state_home.glob("emufs/games/*")
    ra.restart("test", **testcore.standard_layout(system))
    m.sh("mkdir snap/now")
    now, = set(m.state_home.glob("emufs/games/*")) - {kept}
    (kept / "labels").rename(now / "labels")
    for byte, address in enumerate(places, 11):
        ra.write_ram(address, bytes([byte]))
        assert m.read(f"vars/n{address}") == f"{byte}\n"
    assert m.read("vars/cheat") == "11\n"
    before = definitions(m)
    m.write("labels/notes", m.read("labels/notes"))
    assert definitions(m) == before


@pytest.mark.parametrize("system, swap, size", [
    ("mega_drive", 2, 64 * K), ("nintendo_64", 4, 4 * K * K)])
def test_notes_and_cheats_count_in_the_cores_own_byte_order(retroarch, mount, system, swap, size):
    ra = retroarch("test", systemid=system, map=False, system_ram=size, save_ram=0, swap=swap)
    m = mount(ra)
    ra.write_ram(0x100, NOISE)
    shapes = {"byte": (0x101, 1), "word": (0x102, 2), "long": (0x104, 4), "odd": (0x103, 2)}
    for text in (notes(*((at, f"[{n} bytes] {name}") for name, (at, n) in shapes.items())),
                 cheats(*((name, at, 3 + n // 2) for name, (at, n) in shapes.items()))):
        found = take(m, text)
        assert list(found) == ["byte", "word", "long"][:2 + (swap == 4)]
        for name in found:
            at, length = shapes[name]
            assert int(m.read(f"vars/{name}")) == int.from_bytes(ra.read_ram(at, length), "little")
        assert "not one run of bytes" in m.read("labels/report")

    domain, bizhawk = ("68K RAM", "GEN") if swap == 2 else ("RDRAM", "N64")
    assert take(m, f"SystemID {bizhawk}\n102\tw\tu\t1\t{domain}\tbig\n"
                   f"102\tw\tu\t0\t{domain}\tlittle\n") == {
        "big": "u16@wram:0x102", "little": "u16le@wram:0x102"}


def test_a_notes_text_gives_its_name_and_type(retroarch, mount):
    expected = {
        "Lives": "Lives u8", "[16-bit] Score": "Score u16", "Timer (32 Bit BE)": "Timer u32be",
        "Speed [float]": "Speed f32", "32-bit float depth": "_32_bit_float_depth f32",
        "Can float, will be 1": "Can_float_will_be_1 u8", "[8 bytes ASCII] Name": "Name str8",
        "[16-bit BCD] Coins": "Coins bcd16", "[0x20 bytes] Bag": "Bag hex32",
        "[4 bits] Level": "Level u8", "[Double] Ratio": "Ratio hex8", "[MBF40] Cash": "Cash hex5",
        "[16-bit signed] Drift": "Drift s16", "Stage (of 8)": "Stage_of_8 u8",
        "Player pointer\r\n+0x10 = [16-bit] Health": "Player_pointer u32",
        "[24-bit pointer] Boss\r\n+4 = [8-bit] Phase": "Boss u24",
        "[16-bit]\r\nRings": "Rings u16", "Ammo\r\n[16-bit]": "Ammo u16",
        "Mode\r\n1 = 16-bit colour (32-bit in the demo)": "Mode u8",
        "[99999 bytes] Map": "Map u8", "../../etc/passwd": "etc_passwd u8", "???": "at_c900 u8",
        "[16-bit] HP (can be 0)": "HP_can_be_0 u16", "Boots (double jump)": "Boots_double_jump u8",
        "8-bit double jump": "_8_bit_double_jump u8",
        "Deal (signed by Bob)": "Deal_signed_by_Bob u8",
        "Tilt (signed 16-bit)": "Tilt s16", "Gold (stored as BCD)": "Gold bcd8",
        "[Float32] Pitch": "Pitch f32", "[Double32] Yaw": "Yaw hex4",
        "Fuel\r\n16-bit BE": "Fuel u16be",
        "Heat\r\n(Float)": "Heat f32", "[Pointer to float] Wind": "Wind u32",
        "[Float] Pointer X": "Pointer_X f32", "[Pointer 16-bit BE] Row": "Row u16be",
        "Four 16-bit slots [8 bytes]": "Four_16_bit_slots hex8",
        "[16-bit] Times, 10 bytes": "Times_10_bytes hex10",
        "[3 bytes] [8-bit] Digits": "Digits u24"}
    found = take(mount(retroarch("gambatte")), notes(*((0xC900, note) for note in expected)))
    assert [f"{name} {value.removesuffix('@0xc900')}" for name, value in found.items()] == list(
        expected.values())


def test_every_type_that_a_note_can_give_is_readable(retroarch, mount):
    m = mount(retroarch("gambatte"))
    texts = [f"[{size} bytes {kind} {order}] x" for size in (1, 2, 3, 4, 5, 8, 4096, 4097)
             for kind in ("", "float", "double", "ASCII", "BCD", "signed") for order in ("", "BE")]
    found = take(m, notes(*((0xC000 + at, text) for at, text in enumerate(texts))))
    assert len(found) == len(texts)
    m.pwrite("mem", 0xC000, b"\x11" * 0x1100)
    m.sh("cat vars/* > /dev/null")


def test_a_super_nes_takes_flat_symbols_and_asars(retroarch, mount):
    m = mount(retroarch("bsnes"))
    lines = "007e2009 state\n00800300 low\n00010300 hirom\n"
    for head in "", ";no$sns symbolic information file\n", "; no$snes symbolic information\n":
        assert take(m, head + lines) == {"state": "u8@0x7e2009", "low": "u8@0x300"}
    assert take(m, "; generated by asar\n[labels] ; all\n7E:2009 state ; of the game\n") == {
        "state": "u8@0x7e2009"}


def test_what_other_tools_add_to_symbol_files_is_passed_over(retroarch, mount):
    ra = retroarch("gambatte")
    m = mount(ra)
    lives = {"lives": "u8@wram:0x900"}
    assert take(m, "00:0200 .data:10\n00:0300 .code\n00:c900 lives\n\x1a") == lives
    assert take(m, "[labels]\n00:c900 lives\n00:1c900 past_the_end\n") == lives
    assert take(m, "; by hand\nGbWorkRam:900:lives\n# the end\n") == lives
    assert list(take(mount(retroarch("mgba-gba")), "00000000 0\n02000900 lives\n\x1a")) == ["lives"]


def test_a_nes_has_its_tiles_at_the_addresses_of_ram(retroarch, mount):
    m = mount(retroarch("nestopia"))
    lives = {"lives": "u8@0x300"}
    assert take(m, "al 000300 .lives\nal 001000 .tiles\n") == lives
    assert take(m, '; no$gmb symbolic information for "a.nes".\n'
                   '00:0300 lives\n02:0000 tiles') == lives
    assert take(m, "; by hand\n$0B00#mirror#\n") == {"mirror": "u8@0xb00"}


def test_of_a_cheats_doubled_keys_the_first_counts(retroarch, mount):
    assert take(mount(retroarch("gambatte")), cheats(("first", 0x900, 4)) + (
        "cheat0_desc = second\ncheat0_address = 1\ncheats = 0\n")) == {"first": "u16@wram:0x900"}


def test_a_name_of_megabytes_is_cut_before_it_is_normalized(retroarch, mount):
    m = mount(retroarch("gambatte"))
    assert list(take(m, "00:c900 " + "e\u0301" * 4_000_000)) == ["é" * 50]


def test_cheats_are_not_guessed_where_main_ram_does_not_come_first(retroarch, mount):
    ra = retroarch("test", systemid="atari_7800", map=False, system_ram=64 * K, save_ram=0)
    m = mount(ra)
    ra.write_ram(0x1900, b"\x2a")
    assert take(m, notes((0x1900, "lives"))) == {"lives": "u8@wram:0x100"}
    assert take(m, cheats(("register", 0x100, 3))) == {}
    m.write("freeze/u8@wram:0x100", 1)
    assert m.read("export/freezes.cht").startswith('cheats = "0"')


@pytest.mark.skipif(not SHARED, reason="the public samples are not beside the checkout")
@pytest.mark.parametrize("file, core, summary, name, value", [
    ("rgbds/symbols.sym", "gambatte", "13 taken, 0 left out", "wBeta.End", "u8@wram:0x7"),
    ("mooneye/reg_f.sym", "mgba", "80 taken, 0 left out", "hram.regs_save", "hex8@0xff80"),
    ("scripthawk/Balloon Fight.wch", "nestopia", "38 taken, 0 left out", "P1_Sub_X",
     "u8@wram:0x400"),
    ("scripthawk/Mr. Driller 2 (USA).wch", "mgba-gba", "6 taken, 0 left out", "RNG",
     "u32@iwram:0x4320")])
def test_the_public_samples_import(retroarch, mount, file, core, summary, name, value):
    m = mount(retroarch(core))
    m.sh(f"cp '{SHARED / file}' labels/; cat vars/* > /dev/null")
    assert summary in m.read("labels/report")
    assert definitions(m)[name] == value
