"""A rebuilt ROM: what it takes over from the last build, its symbols, and older builds' slots."""
import errno
import os
import re
import shutil
import subprocess

import pytest
import rig
from rig import fails_with, wait_until

SAMPLE = rig.SOURCE / "tests/samples/builds-1"
RECORDS = rig.SOURCE / "tests/samples/records-1"


def symbols(folder):
    lines = map(str.split, (folder / "game.noi").read_text().splitlines())
    return {words[1].lstrip("_"): int(words[2], 16) for words in lines if words[0] == "DEF"}


@pytest.fixture(scope="module")
def moved(tmp_path_factory):
    """The demo game built anew, with a variable added in front of the score."""
    folder = tmp_path_factory.mktemp("moved")
    source = shutil.copytree(rig.SOURCE / "tests/game", folder / "source")
    text = (source / "game.c").read_text()
    score = "volatile uint16_t score;"
    (source / "game.c").write_text(text.replace(score, f"volatile uint8_t added[5];\n{score}"))
    subprocess.run([source / "make-rom", "gb", folder], check=True)
    assert symbols(folder)["score"] == symbols(rig.BUILD / "tests")["score"] + 5
    return folder


def install(build, folder):
    for name in "game.gb", "game.sym":
        shutil.copy(build / name, folder)


@pytest.fixture
def game(rom, tmp_path):
    """The first build, with its symbols beside it."""
    install(rig.BUILD / "tests", tmp_path)
    return rom("gambatte", tmp_path / "game.gb")


def rebuild(fs, game, number):
    """Another checksum, and nothing else."""
    game.path.write_bytes(game.path.read_bytes()[:-1] + bytes([number]))
    fs.write("ctl/game", "\n")


def links(fs, folder):
    return {name: os.readlink(fs / folder / name).removeprefix("../at/")
            for name in os.listdir(fs / folder)}


def test_a_moved_variable_is_read_by_the_same_name(backend, launch, mount, mcp, moved, cleanup):
    emulator = launch("gambatte")
    fs = mount(emulator)
    server = mcp(emulator, state_home=fs.state_home)
    old = emulator.symbols
    fs.sh(f"cp {rig.BUILD}/tests/game.sym labels/; ln -sf u16@score vars/score;"
          f"ln -s s8@lives vars/left; ln -s u8@{old['lives']} vars/fixed;"
          "echo 'Coins times ten' > notes/score; echo 1 > ctl/save; echo 1 > ctl/load")
    assert "warning" not in fs.error()

    before, new = fs.read("status"), symbols(moved)
    watch = cleanup.enter_context(open(fs / "watch/score"))
    emulator.restart("gambatte", moved / "game.gb")
    wait_until(lambda: emulator.read(new["lives"], 1) == b"\3", "the new build to start")
    wait_until(lambda: "game:" in fs.read("status") != before, "the new build to be seen")
    emulator.write(new["score"], (0x1234).to_bytes(2, "little"))
    with fails_with(errno.ENOENT):
        fs.read("vars/score")
    assert "import its symbol file" in fs.error()
    fs.sh(f"cp {moved}/game.sym labels/")
    assert fs.sh("cat vars/score vars/left notes/score") == "4660\n3\nCoins times ten\n"
    while watch.readline().split()[1] != "4660":
        pass
    watch.close()
    assert "score_2" not in os.listdir(fs / "vars")
    assert links(fs, "previous") == {"fixed": f"u8@{old['lives']}"}
    assert server.data("emu_vars", action="previous") == {
        "count": 1, "previous": links(fs, "previous")}

    fs.write("ctl/load", 1)
    assert fs.error().startswith("ctl/load: warning: slot 1 was saved with another build")
    assert "Warning: slot 1 was saved with" in server.call("emu_control", action="load", slot=1)
    if backend == "retroarch":
        assert "another build" in server.call("retroarch_load_state_slot", slot=1)
    server.call("emu_control", action="save", slot=1)
    assert server.call("emu_control", action="load", slot=1) == "Loaded slot 1"


@pytest.mark.once
def test_the_built_in_emulator_needs_only_a_reload(mount, game, moved):
    fs = mount(game)
    coin = "echo 30 > ctl/step; echo 'right 40' > ctl/play; cat vars/score"
    assert fs.sh(f"ln -sf u16@score vars/score; {coin}") == "10\n"
    with open(fs / "watch/lives") as watch:
        assert watch.readline().split()[1] == "3"
        install(moved, game.path.parent)
        assert fs.sh(f"echo > ctl/game; {coin}; echo 7 > vars/lives") == "10\n"
        fs.write("ctl/step", 1)
        while watch.readline().split()[1] != "7":
            pass
    fs.write("vars/score", 300)
    assert fs.pread("mem", symbols(moved)["score"], 3) == (300).to_bytes(2, "little") + b"\7"


@pytest.mark.once
def test_fixed_variables_wait_through_any_number_of_builds(mount, game):
    fs = mount(game)
    fs.write("types/mood", "enum u8\n0 calm\n")
    fs.sh("ln -s u8@0xC900 vars/z; ln -s u8@z+1 vars/a; ln -s u8@0xC902 vars/gone;"
          "ln -s u8@lives+1 vars/x; ln -s u8@x+1 vars/y; echo 5 > notes/n")
    for number in 1, 2:
        rebuild(fs, game, number)
        assert links(fs, "previous") == {"z": "u8@0xC900", "a": "u8@z+1", "gone": "u8@0xC902"}
        assert links(fs, "vars")["y"] == "u8@x+1" and "a" not in os.listdir(fs / "vars")
        assert fs.read("types/mood") == "enum u8\n0 calm\n"
    with fails_with(errno.ENOENT):
        fs.read("vars/z")
    assert "earlier build" in fs.error()
    assert fs.sh("rm previous/gone; cp -P previous/* vars/; echo 9 > at/u8@0xC901;"
                 "cat vars/a; ls previous") == "9\n"


@pytest.mark.once
def test_a_build_inherits_once_from_the_last_used(mount, game):
    fs = mount(game)
    for number in 1, 2:
        rebuild(fs, game, number)
        fs.sh(f"echo {number} >> notes/n")
    rebuild(fs, game, 1)
    assert fs.read("notes/n") == "1\n"
    rebuild(fs, game, 3)
    assert fs.sh("cat notes/n; rm notes/n; echo > ctl/game; ls notes") == "1\n"
    rebuild(fs, game, 2)
    assert fs.read("notes/n") == "1\n2\n"


@pytest.mark.once
def test_only_the_same_name_console_and_kind_of_checksum_inherit(mount, rom, tmp_path):
    game = rom("nestopia", shutil.copy(rig.BUILD / "tests/counter.nes", tmp_path / "sample.nes"))
    record = next(SAMPLE.glob("consoles/*"))
    cases = [("", ""), ("nes", "gb"), ("game sample", "game Sample"), ("crc32", "hash")]
    for number, (old, new) in enumerate(cases):
        home = tmp_path / str(number)
        shutil.copytree(SAMPLE, home / "emufs")
        (home / "emufs/consoles" / record.name).write_text(record.read_text().replace(old, new))
        fs = mount(game, state_home=home)
        if old:
            assert fs.sh("ls notes previous vars").split() == ["notes:", "previous:", "vars:"]
            continue
        assert fs.read("notes/plan") == "Go left.\n"
        assert links(fs, "vars") == {"score": "s16@score"}
        assert links(fs, "previous") == {"lives": "u8@0x0", "level": "u8@0x1"}


@pytest.mark.once
def test_a_damaged_store_is_reported_and_inherited_once_mended(mount, game):
    fs = mount(game)
    fs.sh("ln -s s8@lives vars/left")
    path, = fs.state_home.glob("emufs/games/*/variables")
    good = path.read_text()
    path.write_text(good.removesuffix("end\n"))
    rebuild(fs, game, 1)
    assert "nothing was taken over" in fs.error() and str(path) in fs.read("status")
    path.write_text(good)
    fs.write("ctl/game", "\n")
    assert {"left", "lives"} <= set(os.listdir(fs / "vars")) and "warning" not in fs.read("status")


@pytest.mark.once
def test_a_label_that_goes_leaves_its_follower_no_stale_address(mount, game):
    fs = mount(game)
    fs.sh("ln -sf u16@score vars/score; ln -sf s16@score vars/score")
    assert links(fs, "vars")["score"] == "s16@score"
    fs.sh("rm labels/game.sym")
    assert links(fs, "vars") == {"score": "s16@wram:0x4"}
    kept, = fs.state_home.glob("emufs/games/*/last-labels")
    assert kept.read_text() == next(SAMPLE.glob("games/*/last-labels")).read_text()
    game.path.with_suffix(".sym").write_text("00:c900 other\n")
    rebuild(fs, game, 1)
    with fails_with(errno.ENOENT):
        fs.read("vars/score")
    fs.write("labels/more.sym", "00:c902 score\n")
    assert fs.sh("echo -2 > vars/score; cat at/u16@0xC902") == "65534\n"


@pytest.mark.once
def test_symbols_are_taken_only_with_a_load(mount, mcp, game):
    fs = mount(game, "--share", "s")
    beside = game.path.with_suffix(".sym")
    beside.write_text("00:c900 lives\n")
    server = mcp(game, "--share", "s", state_home=fs.state_home)
    fs.write("ctl/reset", 1)
    assert links(fs, "vars")["lives"] == "u8@wram:0x6"
    server.call("emu_game", action="reload")
    assert links(fs, "vars") == {"lives": "u8@wram:0x900"}

    beside.write_text("Dear reader,\n")
    assert "Warning: game.sym was not imported" in server.call("emu_game", action="reload")
    fs.write("ctl/game", "\n")
    assert fs.error().startswith("ctl/game: warning: game.sym was not imported")


@pytest.mark.once
def test_only_the_last_builds_keep_symbols_that_were_not_asked_for(mount, game):
    fs = mount(game)
    fs.write("labels/game.sym", "00:c900 mine\n")
    for number in range(18):
        rebuild(fs, game, number)
    kept = [path.read_text() for path in fs.state_home.glob("emufs/games/*/labels/game.sym")]
    assert len(kept) == 17 and sum("mine\t" in text for text in kept) == 1
    listed, = fs.state_home.glob("emufs/imports/*")
    shapes = {re.sub(r"[^\t]+", "x", row) if "\t" in row else row
              for path in (listed, RECORDS / "imports") for row in path.read_text().splitlines()}
    assert shapes == {"emufs-imports 1", "x\tx\tx"}


@pytest.mark.parametrize("backend", ["retroarch", "bizhawk"])
def test_a_slot_that_the_player_has_saved_since_gets_no_warning(launch, mount):
    emulator = launch("test", frame_at=0)
    fs = mount(emulator)
    fs.sh("echo 2 > ctl/save; echo 2 > slot; echo 1 > ctl/save")
    before = fs.read("status")
    emulator.restart("test", frame_at=0, name=emulator.rom.stem, seed=1)
    wait_until(lambda: "game:" in fs.read("status") != before, "the new build")
    shutil.copy(emulator.state_file(1), emulator.state_file(2))
    fs.write("ctl/load", 2)
    assert "warning" not in fs.error()
    fs.sh("echo 1 > slot; echo > ctl/load")
    assert "slot 1 was saved with another build" in fs.error() and "unless" not in fs.error()

    for record in fs.state_home.glob("emufs/origins/*"):
        shutil.copy(RECORDS / "origin", record)
    fs.write("ctl/load", 2)
    assert "slot 2 was saved with another build" in fs.error() and "unless" in fs.error()


@pytest.mark.once
def test_two_games_of_one_name_have_slots_of_their_own(mount, rom, game, tmp_path):
    (tmp_path / "other").mkdir()
    other = rom("gambatte", shutil.copy(game.path, tmp_path / "other/game.gb"))
    theirs = mount(other)
    rebuild(theirs, other, 1)
    theirs.sh("echo 5 > ctl/step; echo 1 > ctl/save")

    fs = mount(game, state_home=theirs.state_home)
    assert os.listdir(fs / "states") == []
    with fails_with(errno.ENOENT):
        fs.write("ctl/load", 1)
    fs.sh("echo 9 > ctl/step; echo 1 > ctl/save")
    rebuild(fs, game, 2)
    load = "echo 1 > ctl/step; echo 1 > ctl/load; cat frame"
    assert (fs.sh(load), theirs.sh(load)) == ("9\n", "5\n")
    assert "another build" in fs.error() and theirs.error() == ""


@pytest.mark.once
def test_a_copied_rom_starts_with_the_slots_of_its_build(mount, rom, game, tmp_path):
    first = mount(game)
    first.sh("echo 3 > ctl/save")
    rebuild(first, game, 1)
    first.sh("echo 5 > ctl/step; echo 1 > ctl/save; echo 2 > ctl/save")
    # Where slots were before each file had a folder.
    slot, = first.state_home.glob("emufs/slots/*/*/game.state2")
    slot.rename(slot.parent.parent / slot.name)

    (tmp_path / "copy").mkdir()
    copy = rom("gambatte", shutil.copy(game.path, tmp_path / "copy/game.gb"))
    fs = mount(copy, state_home=first.state_home)
    assert fs.sh("ls states; echo 2 > ctl/load; cat frame") == "1\n2\n5\n"
    fs.sh("echo 4 > ctl/step; echo 1 > ctl/save")
    assert first.sh("echo 1 > ctl/load; cat frame") == "5\n"


@pytest.mark.once
def test_a_slot_is_found_through_a_linked_folder(mount, rom, game, tmp_path):
    first = mount(game)
    first.sh("echo 5 > ctl/step; echo 1 > ctl/save")
    rebuild(first, game, 1)
    (tmp_path / "link").symlink_to(".")
    fs = mount(rom("gambatte", tmp_path / "link/game.gb"), state_home=first.state_home)
    assert fs.sh("echo 1 > ctl/load; cat frame") == "5\n"
