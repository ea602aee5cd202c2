"""snap/ and ctl/restore, and the stored formats of docs/formats.md."""
import errno
import os
import shutil

import pytest

from backends import with_libretro_memory
from rig import SOURCE, fails_with, testcore, wait_until

SAMPLES = SOURCE / "tests/samples"


def test_a_snapshot_is_taken_compared_restored_and_deleted(launch, mount):
    emulator = launch("gambatte")
    emulator.write(0xC900, b"\1\2")
    emulator.write(0xA010, b"\3")
    emulator.pause()
    m = mount(emulator)
    m.sh("mkdir snap/a")
    then = emulator.read(0x8000, 0x6000)
    parts = set(os.listdir(m / "snap/a"))
    assert parts >= {"diff", "vram", "sram", "wram"} and not parts & {"rom", "io", "system_bus"}
    assert b"".join((m / "snap/a" / name).read_bytes() for name in ("vram", "sram", "wram")) == then
    assert m.read("snap/a/diff") == "" and emulator.paused()

    emulator.write(0xC900, b"\1\7")
    emulator.write(0xA010, b"\xff")
    assert sorted(m.read("snap/a/diff").splitlines()) == ["u8@sram:0x10 255 3", "u8@wram:0x901 7 2"]
    m.write("ctl/restore", "a\n")
    assert emulator.read(0x8000, 0x6000) == then and emulator.paused()

    with fails_with(errno.EEXIST):
        os.mkdir(m / "snap/a")
    with fails_with(errno.EACCES):
        m.pwrite("snap/a/wram", 0, b"x")
    for name, code in ("b", errno.ENOENT), ("../variables", errno.EINVAL), ("\n", errno.EINVAL):
        with fails_with(code):
            m.write("ctl/restore", name)
    m.unmount()
    m.start()
    assert m.sh("cmp snap/a/wram regions/wram; ls snap; rmdir snap/a; ls snap") == "a\n"


@pytest.mark.parametrize("core", ["gambatte", "nestopia"])
def test_a_playing_game_is_restored_and_plays_on(launch, mount, core):
    emulator = launch(core)
    m = mount(emulator)
    m.sh("mkdir snap/a")
    wait_until(lambda: emulator.tap("b") or emulator.value("lives") == 2)
    m.sh("echo snap/*/ > ctl/restore")
    assert emulator.value("lives") == 3 and not emulator.paused()
    emulator.wait_frames(3)


def test_another_games_snapshot_is_refused_even_if_its_file_is_copied(launch, mount):
    emulator = launch("gambatte")
    m = mount(emulator)
    emulator.write(0xC900, b"\1")
    m.sh("mkdir snap/a")
    first, = m.state_home.glob("emufs/games/*/snapshots/a")
    emulator.restart(name="other")
    wait_until(lambda: "game: other" in m.read("status"))
    emulator.write(0xC900, b"\2")
    assert os.listdir(m / "snap") == []
    with fails_with(errno.ENOENT):
        m.write("ctl/restore", "a")

    m.sh("mkdir snap/b")
    second, = m.state_home.glob("emufs/games/*/snapshots/b")
    shutil.copy(first, second)
    with fails_with(errno.EINVAL):
        m.write("ctl/restore", "b")
    assert "of another game" in m.error() and emulator.read(0xC900, 1) == b"\2"


@pytest.mark.parametrize("size", [128 * 1024, 2048 * 1024])
def test_a_snapshot_shows_one_frame(launch, mount, size):
    emulator = launch("test", systemid="toaster", system_ram=size, stamp_ram=True)
    m = mount(emulator)
    m.sh("mkdir snap/a")
    emulator.wait_frames(1)
    m.sh("mkdir snap/b")
    region = "wram" if emulator.backend == "bizhawk" else "ram"
    (first,), (second,) = (testcore.stamps((m / f"snap/{n}/{region}").read_bytes()) for n in "ab")
    assert first < second and not emulator.paused()


@pytest.mark.once
@with_libretro_memory
def test_swapped_memory_is_searched_kept_and_restored_in_the_consoles_order(launch, mount):
    ra = launch("test", systemid="mega_drive", map=False, system_ram=65536, save_ram=0, swap=2)
    m = mount(ra)
    m.sh("mkdir snap/a search/s; echo u16 > search/s/type")
    plain = testcore.ram_pattern(0, 65536)
    assert (m / "snap/a/wram").read_bytes() == plain
    ra.write_ram(0x100, b"\x34\x12")
    m.write("search/s/filter", "changed\n= 0x1234")
    assert m.read("search/s/results") == "u16@wram:0x100 4660 4660\n"
    assert m.read("snap/a/diff") == \
        f"u8@wram:0x100 18 {plain[0x100]}\nu8@wram:0x101 52 {plain[0x101]}\n"
    m.write("ctl/restore", "a")
    assert ra.read_ram(0, 65536) == testcore.ram_pattern(0, 65536, swap=2)


def test_the_samples_of_version_1_are_found_and_read_and_are_what_is_written(
        retroarch, mount, tmp_path):
    shutil.copytree(SAMPLES / "store-1", tmp_path / "old/emufs")
    ra = retroarch("test", SAMPLES / "sample.txt", systemid="nes")
    m = mount(ra, state_home=tmp_path / "old")
    assert m.sh("ls vars snap/start") == \
        "snap/start:\ndiff\nwram\n\nvars:\nhp\nlives\nplayer\nscore\n"
    m.write("ctl/restore", "start")
    assert ra.read_ram(0, 2048) == b"\x09\x00\x01".ljust(256, b".") + b"\xf4\x01".ljust(1792, b".")
    assert m.sh("cat vars/lives vars/player vars/hp") == "9\n256\n500\n"

    new = mount(ra, state_home=tmp_path / "new")
    new.sh("ln -s u8@0x0 vars/lives; ln -s u16@wram:1 vars/player; ln -s 'u16@[player]' vars/hp; "
           f"cp {m.path}/labels/sample.nl labels; "
           f"mkdir snap/start; diff -r {SAMPLES}/store-1/games {tmp_path}/new/emufs/games")


@pytest.mark.once
def test_a_variables_file_edited_by_hand_is_read(retroarch, mount, tmp_path):
    shutil.copytree(SAMPLES / "store-1", tmp_path / "emufs")
    file, = tmp_path.glob("emufs/games/*/variables")
    edited = file.read_text().replace("end", "\n# mine\nx\tu8@5\nend\n")
    file.write_text(edited.replace("\n", " \r\n"))
    m = mount(retroarch("test", SAMPLES / "sample.txt", systemid="nes"), state_home=tmp_path)
    assert m.sh("readlink vars/*").split() == [
        "../at/u16@[player]", "../at/u8@0x0", "../at/u16@wram:1", "../at/u16@0x10", "../at/u8@5"]


@pytest.mark.once
def test_files_of_a_newer_version_are_refused_and_left_alone(retroarch, mount, tmp_path):
    shutil.copytree(SAMPLES / "store-1", tmp_path / "emufs")
    folder, = tmp_path.glob("emufs/games/*")
    m = mount(retroarch("test", SAMPLES / "sample.txt", systemid="nes"), state_home=tmp_path)
    for name, line in [("variables", "ln -s u8@0 vars/x"),
                       ("snapshots/start", "echo start > ctl/restore")]:
        newer = (folder / name).read_bytes().replace(b" 1\n", b" 2\n", 1)
        (folder / name).write_bytes(newer)
        assert "Input/output error" in m.sh(line, check=False).stderr
        assert f"{name} is of a newer emufs (format 2)" in m.error()
        assert (folder / name).read_bytes() == newer
    assert m.sh("rmdir snap/start; ls snap") == ""
