"""--sram: the one file of the user's that the built-in emulator writes."""
import errno
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from rig import fails_with, wait_until
from rig.host import PROGRAMS
from rig.user import running_with

pytestmark = pytest.mark.once

SIZE, AT = 0x2000, 0x1000


@pytest.fixture
def game(rom, tmp_path):
    return Path(shutil.copy(rom("gambatte").path, tmp_path))


@pytest.fixture
def srm(tmp_path):
    return tmp_path / "game.srm"


def saved(srm):
    return srm.read_bytes()[AT:AT + 4] if srm.exists() else None


def save(m, data):
    m.pwrite("regions/sram", AT, data)
    m.write("ctl/step", 1)


def core_of(m):
    pid, = [pid for pid in running_with(m.env["HOME"])
            if b"--core\0" in Path(f"/proc/{pid}/cmdline").read_bytes()]
    return pid


def test_without_it_nothing_is_read_or_written(mount, game, srm):
    srm.write_bytes(b"mine" * (SIZE // 4))
    m = mount(None, "--game", game)
    assert m.pread("regions/sram", AT, 4) != b"mine"
    save(m, b"lost")
    m.unmount()
    assert srm.read_bytes() == b"mine" * (SIZE // 4)
    assert sorted(os.listdir(game.parent)) == ["game.gb", "game.srm"]


@pytest.mark.parametrize("core, size", [("gambatte", SIZE), ("mgba", SIZE), ("mgba-gba", 0x8000)])
def test_it_outlives_a_reload_and_the_mount(mount, rom, srm, core, size):
    m = mount(rom(core), "--sram", srm)
    m.write("ctl/step", 10)
    save(m, b"1st!")
    m.write("ctl/game", "\n")
    m.write("ctl/step", 10)
    assert m.pread("regions/sram", AT, 4) == saved(srm) == b"1st!"
    save(m, b"2nd!")
    m.unmount()
    assert saved(srm) == b"2nd!" and srm.stat().st_size == size
    m.start()
    m.write("ctl/step", 10)
    assert m.pread("regions/sram", AT, 4) == b"2nd!"
    assert os.listdir(srm.parent) == [srm.name]


def test_it_is_kept_up_to_date_by_replacing_it_whole(mount, game, srm):
    srm.write_bytes(bytes(SIZE))
    with open(srm, "rb") as old:
        save(mount(None, "--game", game, "--sram", srm), b"live")
        assert saved(srm) == b"live"
        assert old.read() == bytes(SIZE)


def test_a_playing_games_save_is_written_too(mount, game, srm):
    m = mount(None, "--game", game, "--sram", srm)
    m.write("ctl/pause", 0)
    m.pwrite("regions/sram", AT, b"live")
    wait_until(lambda: saved(srm) == b"live", "the save to be written")


@pytest.mark.parametrize("found", [b"my notes\n", b"mine" * (SIZE // 4)], ids=["other", "save"])
def test_the_file_as_it_was_found_is_kept(mount, game, srm, found):
    srm.write_bytes(found)
    m = mount(None, "--game", game, "--sram", srm)
    save(m, b"1st!")
    m.write("ctl/game", "\n")
    save(m, b"2nd!")
    kept, = Path(m.env["XDG_STATE_HOME"], "emufs/replaced").iterdir()
    assert kept.name.endswith("-game.srm") and kept.read_bytes() == found


@pytest.mark.parametrize("victim", ["core", "mount"])
def test_a_crash_loses_no_save(mount, game, srm, victim):
    m = mount(None, "--game", game, "--sram", srm)
    save(m, b"last")
    if victim == "core":
        os.kill(core_of(m), signal.SIGKILL)
    else:
        m.kill()
    wait_until(lambda: saved(srm) == b"last", "the save to be written")
    assert srm.stat().st_size == SIZE


def test_it_belongs_to_one_game_and_its_rebuilds(mount, game, srm):
    other = shutil.copy(game, game.with_name("other.gb"))
    m = mount(None, "--game", game, "--sram", srm)
    save(m, b"mine")
    m.write("ctl/game", other)
    assert m.pread("regions/sram", AT, 4) != b"mine"
    save(m, b"them")
    game.write_bytes(game.read_bytes()[:-1] + b"!")
    m.write("ctl/game", game)
    assert m.pread("regions/sram", AT, 4) == saved(srm) == b"mine"


def test_it_has_one_writer(mount, game, srm):
    m = mount(None, "--game", game, "--sram", srm)
    second = subprocess.run([PROGRAMS / "emufs-mcp", "--game", game, "--sram", srm], env=m.env,
                            stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=60)
    assert second.returncode == 1 and "another emufs" in second.stderr
    m.unmount()
    mount(None, "--game", game, "--sram", srm)


def test_a_game_goes_on_if_its_save_cannot_be_stored_for_a_reload(mount, game, srm):
    m = mount(None, "--game", game, "--sram", srm)
    srm.mkdir()
    save(m, b"kept")
    with fails_with(errno.EINVAL):
        m.write("ctl/game", "\n")
    srm.rmdir()
    m.write("ctl/step", 1)
    assert int(m.read("frame")) == 2
    m.write("ctl/game", "\n")
    assert saved(srm) == b"kept"
