"""labels/ and export/: what an import does to the variables, and taking work out again."""
import errno
import os
import shutil

import pytest

from rig import BUILD, SOURCE, fails_with, wait_until

CORPUS = SOURCE / "tests/fuzz/corpus/labels"
SAMPLES = SOURCE / "tests/samples"
once = pytest.mark.once


def links(m):
    return {name: os.readlink(m / "vars" / name).removeprefix("../at/")
            for name in os.listdir(m / "vars")}


def copy(m, name, content):
    """By cp, which has to see a failure."""
    source = m.path.parent / "source"
    source.write_bytes(content if isinstance(content, bytes) else content.encode())
    return m.sh(f"cp {source} 'labels/{name}'", check=False)


@pytest.fixture
def m(retroarch, mount):
    return mount(retroarch("gambatte"))


@once
def test_a_file_is_listed_read_replaced_appended_to_and_removed(m):
    m.sh(r"printf '00:c900 one\n00:c901 two\n' | cat > labels/a.sym")
    assert m.error() == ""
    assert sorted(os.listdir(m / "labels")) == ["a.sym", "report"]
    assert (m / "labels/a.sym").stat().st_size == 24
    m.sh("echo 00:c902 three >> labels/a.sym")
    assert list(links(m)) == ["one", "two", "three"]
    assert copy(m, "a.sym", "00:c905 two\n").returncode == 0
    m.unmount()
    m.start()
    assert links(m) == {"two": "u8@wram:0x905"} and m.read("labels/a.sym") == "00:c905 two\n"
    for change in "rm vars/two", "mv vars/two vars/other":
        assert m.sh(change, check=False).returncode != 0
        assert "from the label file a.sym" in m.error()
    m.sh("ls -lR labels export; grep -r two labels export; rm labels/a.sym")
    assert links(m) == {} and m.read("labels/report") == ""


@once
def test_an_editor_that_truncates_an_open_file_leaves_no_old_names(m):
    m.write("labels/a", "00:c900 one\n00:c901 two\n")
    with open(m / "labels/a", "r+b", buffering=0) as file:
        with fails_with(errno.EFBIG):
            file.truncate(1 << 40)
        file.truncate(0)
        file.write(b"00:c905 new\n")
    assert links(m) == {"new": "u8@wram:0x905"}


@once
def test_a_long_file_name_works_and_a_damaged_import_can_be_removed(m):
    name = "n" * 255
    assert copy(m, name, "00:c900 one\n").returncode == 0, m.error()
    stored, = m.state_home.glob("emufs/games/*/labels/*")
    stored.write_text(stored.read_text()[:-10])
    assert m.sh("cat vars/one", check=False).returncode != 0
    m.sh(f"rm labels/{name}")
    assert links(m) == {}


@once
def test_names_are_kept_apart_and_the_users_own_stay(m):
    m.sh("ln -s u16@0xC000 vars/mine")
    m.write("labels/a", "00:c900 mine\n00:c901 x\n00:c902 x\n00:c903 x_2\n00:c902 x\n09:4000 far\n")
    m.write("labels/b", "00:c901 x\n00:c910 x_2\n")
    assert links(m) == {
        "mine": "u16@0xC000", "mine_2": "u8@wram:0x900", "x": "u8@wram:0x901",
        "x_2": "u8@wram:0x903", "x_3": "u8@wram:0x902", "x_2_2": "u8@wram:0x910"}
    assert len(os.listdir(m / "vars")) == 6
    assert m.read("labels/report") == """\
a (RGBDS or sdcc .sym): 4 taken, 1 left out, 1 repeated
  1 left out: in a bank or a memory that cannot be reached here
    line 6: far
  2 taken under a numbered name, since its own stands for other bytes
    line 1: mine_2
    line 3: x_3
b (RGBDS or sdcc .sym): 2 taken, 0 left out
  1 taken under a numbered name, since its own stands for other bytes
    line 2: x_2_2
"""
    m.sh("ln -sf s16@x_3 vars/x_3; rm labels/a")
    assert links(m) == {"mine": "u16@0xC000", "x_3": "s16@wram:0x902", "x": "u8@wram:0x901",
                        "x_2_2": "u8@wram:0x910"}


REFUSALS = [
    ("", "holds no names"),
    ("\n\nDear reader,\n", "line 3 starts no known format"),
    ("00:c000 one\n\n00:c0 two\n", "line 3 of this RGBDS or sdcc .sym file"),
    ("[labels]\n00:c000 one\nwhat\n", "line 3 of this WLA-DX"),
    ("[video]\nscale = 2\n", "no [labels]"),
    ("DEF _one 0xC000\nDEF _two\n", "line 2 of this sdcc .noi"),
    ("al 000010 .one\nal zz .two\n", "line 2 of this ca65"),
    ("GbWorkRam:10:one\nGbWorkRam:10-8:two\n", "line 2 of this Mesen"),
    ("$0010#one#\n0011#two#\n", "line 2 of this FCEUX"),
    ("SystemID GB\n0010 b u 0 WRAM one\n", "line 2 of this BizHawk"),
    ("cheats = 1\ncheat0_address = 089\n", "line 2 of this RetroArch"),
    ("cheat0_address = 1\n", "cheats = COUNT"),
    ('[\n{"Address": "0x10",\n"Note" "one"}]', "in line 3"),
    ('[{"Address": "0x10", "Note": "one"}, {"Address": 16}]', "note 2 should have"),
    ("[" * 100000, "may nest 32 deep"),
    (b"00:c000 one\n\0\0\0", "line 2 holds a NUL"),
    (b"\xff\xfe0\0\0\xd8", "is not text"),
    ("SystemID NES\n0010\tb\tu\t0\tRAM\tone\n", "another console: nes, not game_boy"),
    ("NesInternalRam:10:one\n", "another console"),
    ("$0010#one#\n", "another console"),
    ("al 00C000 .one\n", "another console"),
    ("0200c000 one\n", "another console"),
    ("[labels]\n007e:c000 one\n", "another console: super_nes"),
    ('; wla symbolic information for "a.sms".\n[labels]\n00:c000 one\n', "master_system"),
    ('; no$gmb symbolic information for "a.sms".\n00:c000 one\n', "master_system"),
    ("; generated by asar\n[labels]\n00:c000 one\n", "another console: super_nes"),
    ("00:c000 a\n" * 500001, "at most 500000 names"),
    ("00:c000 one\n" + " " * (16 << 20), "at most 16777216 bytes"),
]


@once
def test_a_file_that_is_not_understood_fails_cp_and_changes_nothing(m):
    m.write("labels/old", "00:c900 kept\n")
    report = m.read("labels/report")
    for content, cause in REFUSALS:
        for name in ["old", "new"][:1 + (len(content) < 1000)]:
            assert copy(m, name, content).returncode != 0, cause
            assert cause in m.error()
    assert copy(m, "game.gb", (BUILD / "tests/game.gb").read_bytes()).returncode != 0
    for name in ".hidden", "report", "a\tb":
        assert copy(m, name, "00:c900 one\n").returncode != 0
    assert sorted(os.listdir(m / "labels")) == ["old", "report"]
    assert links(m) == {"kept": "u8@wram:0x900"} and m.read("labels/report") == report


@once
def test_the_number_of_files_is_limited(m):
    for number in range(64):
        m.write(f"labels/{number}", f"00:c900 n{number}\n")
    with fails_with(errno.EFBIG):
        m.write("labels/more", "00:c900 more\n")
    m.write("labels/0", "00:c900 again\n")
    assert len(links(m)) == 64


@once
def test_labels_belong_to_one_game_and_need_a_known_console(retroarch, mount):
    ra = retroarch("gambatte")
    m = mount(ra)
    m.sh(f"cp {CORPUS / 'rgbds.sym'} labels/")
    ra.restart("nestopia")
    wait_until(lambda: os.listdir(m / "labels") == ["report"], "the other game")
    assert copy(m, "a", (CORPUS / "rgbds.sym").read_bytes()).returncode != 0
    assert "another console: game_boy, not nes" in m.error()
    ra.restart("test")
    wait_until(lambda: m.read("map").startswith("#"), "the unknown console")
    for name in "notes.json", "retroarch.cht", "rgbds.sym":
        assert copy(m, name, (CORPUS / name).read_bytes()).returncode != 0
        assert "--system" in m.error()
    m.write("labels/c64", "al C:0801 .start\n")
    assert m.read("vars/start") == f"{ra.read(0x801, 1)[0]}\n"


@once
def test_importing_a_cheat_does_not_turn_it_on(launch, mount):
    ra = launch("gambatte")
    ra.write(0xC900, b"\x05")
    m = mount(ra, "--read-only")
    m.sh(f"cp {CORPUS / 'retroarch.cht'} labels/")
    ra.wait_frames(10)
    assert ra.read(0xC900, 1) == b"\x05" and os.listdir(m / "freeze") == []


@once
def test_the_mount_and_the_server_share_imports(launch, mount, mcp):
    emulator = launch("gambatte")
    m = mount(emulator)
    server = mcp(emulator, state_home=m.state_home)
    assert links(m) == {}
    said = server.call("emu_vars", action="import", path=str(CORPUS / "wla.sym"))
    assert said.startswith("wla.sym (WLA-DX .sym): 4 taken, 1 left out\n  1 left out: a constant")
    emulator.write(0xC902, b"\x34\x12")
    assert m.read("vars/score") == "4660\n"
    assert server.data("emu_vars", action="list", match="sco") == {
        "count": 1, "vars": {"score": "u16@wram:0x902"}, "files": ["wla.sym"]}
    assert server.call("emu_vars", action="export") == m.read("export/vars.wch")
    server.call("emu_freeze", action="hold", value="score", to=7)
    assert 'cheat0_address = "2306"' in server.call("emu_freeze", action="export")

    for path, cause in [("/nonexistent.sym", "No such file"), ("/dev/zero", "not a regular file"),
                        (str(SOURCE / "LICENSE"), "line 1")]:
        assert cause in server.error("emu_vars", action="import", path=path)
    assert "no label file" in server.error("emu_vars", action="forget", path="..")
    server.call("emu_vars", action="forget", path="wla.sym")
    assert links(m) == {}


@once
def test_variables_go_out_as_a_watch_list_that_comes_back_the_same(launch, mount):
    emulator = launch("gambatte")
    emulator.write(0xC900, bytes(range(0x81, 0x91)))
    emulator.write(0xA010, b"\x2a")
    m = mount(emulator)
    values = {"lives": "u8@0xC900", "speed": "s16be@wram:0x902", "height": "f32@0xC904",
              "best": "u8@sram:0x10", "flag": "bit1@0xC900", "hp": "u8@[0xC900]+1"}
    for name, value in values.items():
        os.symlink(value, m / "vars" / name)
    text = m.read("export/vars.wch")
    assert text == ("SystemID GB\n0900\tb\tu\t0\tWRAM\tlives\n0902\tw\ts\t1\tWRAM\tspeed\n"
                    "0904\td\tf\t0\tWRAM\theight\n0010\tb\tu\t0\tCartRAM\tbest\n"
                    "# left out: flag: a watch has no such type\n"
                    "# left out: hp: it is behind a pointer\n\n")
    before = m.read("at/lives,speed,height,best")
    m.sh("cp export/vars.wch ~; rm vars/*; cp ~/vars.wch labels/")
    assert m.read("at/lives,speed,height,best") == before


@once
def test_a_banked_name_goes_out_in_its_own_domain(launch, mount):
    m = mount(launch("gambatte"))
    m.write("labels/a", "01:4002 table\n00:9800 tiles\n")
    assert m.read("export/vars.wch") == (
        "SystemID GB\n4002\tb\tu\t0\tROM\ttable\n1800\tb\tu\t0\tVRAM\ttiles\n\n")


# core: RetroArch's name for it, a free place in each RAM that cheats reach, and one out of reach
CHEATED = {
    "gambatte": ("Gambatte", [0xC900, 0xD900], "u8@sram:0"),
    "nestopia": ("Nestopia", [0x300], None),
    "bsnes": ("bsnes-mercury", [0x7E0900, 0x7F0900], None),
}


@pytest.mark.parametrize("core", [
    "gambatte", pytest.param("nestopia", marks=once), pytest.param("bsnes", marks=once)])
def test_freezes_go_out_as_cheats_that_retroarch_applies(retroarch, mount, tmp_path, core):
    name, places, beyond = CHEATED[core]
    ra = retroarch(core, settings={"cheat_database_path": tmp_path,
                                   "apply_cheats_after_load": True})
    read, write = (ra.read_ram, ra.write_ram) if core == "nestopia" else (ra.read, ra.write)
    m = mount(ra)
    for at in places:
        for value, held in [(f"u8@{at}", 9), (f"u16be@{at + 2}", 0x1234), (f"s32@{at + 4}", -2),
                            (f"u24@{at + 8}", 0x563412), (f"bit6@{at + 12}", 1)]:
            m.write(f"freeze/{value}", held)
    if beyond:
        m.write(f"freeze/{beyond}", 1)
        assert f"# left out: {beyond}: " in m.read("export/freezes.cht")
    (tmp_path / name).mkdir()
    file = tmp_path / name / f"{ra.rom.stem}.cht"
    shutil.copyfile(m / "export/freezes.cht", file)
    m.sh("rm freeze/*")

    ra.restart()
    for at in places:
        write(at, b"\x01" * 14)
        ra.wait_frames(3)
        assert read(at, 14).hex(" ") == "09 01 12 34 fe ff ff ff 12 34 56 01 41 01"
    m.sh(f"cp '{file}' labels/")
    assert [m.read(f"vars/u8_{at}") for at in places] == ["9\n"] * len(places)


@once
def test_cheat_addresses_that_differ_between_cores_are_not_guessed(retroarch, mount):
    m = mount(retroarch("mgba-gba"))
    m.write("freeze/u8@vram:0x900", 1)
    assert m.read("export/freezes.cht").startswith('cheats = "0"\n# left out: u8@vram:0x900: ')
    m.sh(f"cp {CORPUS / 'retroarch.cht'} labels/")
    assert links(m) == {} and "3 left out: outside the RAM" in m.read("labels/report")


@once
def test_cheats_for_a_swapped_console_are_in_the_cores_order(retroarch, mount, tmp_path):
    ra = retroarch("test", systemid="mega_drive", map=False, system_ram=0x10000, swap=2,
                   settings={"cheat_database_path": tmp_path, "apply_cheats_after_load": True})
    m = mount(ra)
    m.write("freeze/u24@0xFF0101", 0x123456)
    folder = tmp_path / "emufs-test"
    folder.mkdir()
    shutil.copyfile(m / "export/freezes.cht", folder / f"{ra.rom.stem}.cht")
    m.sh("rm freeze/*")
    ra.restart()
    ra.wait_frames(3)
    assert m.read("at/u24@0xFF0101") == f"{0x123456}\n"


@once
def test_the_sample_of_version_1_opens_whole(retroarch, mount, tmp_path):
    shutil.copytree(SAMPLES / "store-1", tmp_path / "emufs")
    ra = retroarch("test", rom=SAMPLES / "sample.txt", systemid="nes")
    m = mount(ra, state_home=tmp_path)
    ra.write_ram(0x10, b"\x34\x12")
    assert m.read("vars/score") == "4660\n"
    assert m.read("labels/report").startswith("sample.nl (FCEUX .nl): 1 taken, 1 left out\n")
    assert m.read("labels/sample.nl") == "$0010/2#score#\n$C000#reset#\n"
