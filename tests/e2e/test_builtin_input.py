"""What the built-in emulator takes, and that what it refuses leaves the running game alone."""
import contextlib
import errno
import io
import os
import shutil
import struct
import subprocess
import zipfile
import zlib

import pytest
from rig import BUILD, fails_with, testcore
from rig.host import PROGRAMS
from rig.mount import ASAN_NOTICE

pytestmark = pytest.mark.once

LIMIT = 512 << 20
TEST_CORE = BUILD / "tests/emufs_test_libretro.so"


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def claiming(size, archive):
    """A zip of one file, with another size in both places that state it."""
    data = bytearray(archive)
    for offset in 22, data.rindex(b"PK\1\2") + 24:
        struct.pack_into("<I", data, offset, size)
    return data


def with_password(archive):
    data = bytearray(archive)
    for offset in 6, data.rindex(b"PK\1\2") + 8:
        data[offset] |= 1
    return data


def flipped(data, offset):
    return data[:offset] + bytes([data[offset] ^ 0x10]) + data[offset + 1:]


@contextlib.contextmanager
def refused(m, code, *words):
    """The block fails with these words, and the game then goes on from where it was."""
    m.write("ctl/step", 5)
    before = [m.read(name) for name in ("frame", "ctl/game", "status", "regions/wram")]
    with fails_with(code):
        yield
    assert all(word in m.error() for word in words), m.error()
    assert [m.read(name) for name in ("frame", "ctl/game", "status", "regions/wram")] == before
    m.write("ctl/step", 1)
    assert int(m.read("frame")) == int(before[0]) + 1


@pytest.fixture
def game(rom):
    return rom("gambatte").path


@pytest.fixture
def m(mount, game):
    """With no --core, so that each file chooses its own."""
    return mount(None, "--game", game)


@pytest.fixture
def emufs(tmp_path):
    def run(*args, **env):
        return subprocess.run([PROGRAMS / "emufs", *args], cwd=tmp_path, text=True, timeout=60,
                              env={"HOME": tmp_path, "PATH": os.environ["PATH"], **env},
                              capture_output=True)
    return run


def test_files_that_are_no_game(m, game, tmp_path):
    good = game.read_bytes()
    archive = zipped({"a.gb": good})
    for name, content, code, words in [
        ("empty.gb", b"", errno.EINVAL, "is empty"),
        ("text.gb", b"Not Found\n", errno.EINVAL, "gambatte refuses"),
        ("unfixed.gba", bytes(0x1000), errno.EINVAL, "run gbafix"),
        ("text.zip", b"Not Found\n", errno.EINVAL, "is no zip"),
        ("cut.zip", archive[:len(archive) // 2], errno.EINVAL, "cut short"),
        ("flipped.zip", flipped(archive, 200), errno.EINVAL, "is damaged"),
        ("locked.zip", with_password(archive), errno.EINVAL, "cannot unpack"),
        ("none.zip", zipped({"a.doc": "a", "b.doc": "b"}), errno.EINVAL, "named like a game"),
        ("two.zip", zipped({"a.gb": good, "b.gb": good}), errno.EINVAL, "a.gb and b.gb"),
        ("huge.zip", claiming(LIMIT + 1, archive), errno.EFBIG, "512 MiB"),
        ("bomb.zip", claiming(99, zipped({"a.gb": bytes(1 << 22)})), errno.EINVAL, "is damaged"),
        ("game.7z", good, errno.EOPNOTSUPP, "unpack it"),
        ("game.xyz", good, errno.EOPNOTSUPP, "--core"),
        ("game", good, errno.EOPNOTSUPP, "no extension"),
    ]:
        (tmp_path / name).write_bytes(content)
        with refused(m, code, name, words):
            m.write("ctl/game", tmp_path / name)


def test_paths_that_are_no_game(m, tmp_path):
    os.mkfifo(tmp_path / "pipe.gb")
    (tmp_path / "folder.gb").mkdir()
    with open(tmp_path / "huge.gb", "wb") as huge:
        huge.truncate(LIMIT + 1)
    for name, code, words in [("pipe.gb", errno.EINVAL, "regular file"),
                              ("folder.gb", errno.EINVAL, "regular file"),
                              ("missing.gb", errno.ENOENT, "No such file"),
                              ("huge.gb", errno.EFBIG, "512 MiB")]:
        with refused(m, code, name, words):
            m.write("ctl/game", tmp_path / name)


def test_a_missing_core_names_its_package(m, emufs, tmp_path):
    if "mednafen_wswan" in emufs("--backend", "libretro", "--check").stdout:
        pytest.skip("the WonderSwan core is installed")
    (tmp_path / "a.WSC").write_bytes(b"game")
    with refused(m, errno.EOPNOTSUPP, "libretro-beetle-wswan"):
        m.write("ctl/game", tmp_path / "a.WSC")


def test_a_missing_bios_is_named(m, rom, tmp_path):
    rom("nestopia")
    (tmp_path / "disk.fds").write_bytes(b"FDS\x1a\1" + bytes(65511))
    with refused(m, errno.ENOENT, "disksys.rom", "--bios"):
        m.write("ctl/game", tmp_path / "disk.fds")


def test_a_core_that_needs_a_gpu(mount, game, tmp_path):
    shutil.copy(TEST_CORE, tmp_path)
    (tmp_path / "emufs_test_libretro.info").write_text('supported_extensions = "txt"\n')
    (tmp_path / "3d.txt").write_text(testcore.game_text(gpu=1))
    m = mount(None, "--game", game, "--bios", tmp_path, env={"LIBRETRO_DIRECTORY": str(tmp_path)})
    with refused(m, errno.EOPNOTSUPP, "needs a GPU"):
        m.write("ctl/game", tmp_path / "3d.txt")


def test_damaged_states(m):
    m.write("ctl/step", 30)
    m.write("ctl/save", "good")
    m.write("ctl/save", 1)
    good = (m / "states/good").read_bytes()
    slot, = m.state_home.glob("emufs/slots/*/*/game.state1")
    packed = zlib.compress(good)
    rzip = b"#RZIPv\1#" + struct.pack("<IQI", len(good), len(good), len(packed)) + packed
    for bad in good[:-9], flipped(good, 1000), flipped(good, 3), flipped(rzip, 100), b"junk":
        with refused(m, errno.EINVAL, "damaged"):
            (m / "states/good").write_bytes(bad)
        slot.write_bytes(bad)
        with refused(m, errno.EINVAL, "damaged"):
            m.write("ctl/load", 1)
    assert (m / "states/good").read_bytes() == good


def test_retroarchs_state_of_another_core(m, mount, rom):
    """Nothing in it names its core."""
    other = mount(rom("mgba"))
    other.write("ctl/save", 1)
    state = (other / "states/1").read_bytes()
    with refused(m, errno.EINVAL, "another core"):
        m.write("states/other", state[:state.rindex(b"EFHD")] + b"END \0\0\0\0")
        m.write("ctl/load", "other")


@pytest.mark.parametrize("args, words", [
    (["--core-option", "no_such=1"], "no_such"),
    (["--core-option", "gambatte_gb_hwmode=Toaster"], "Toaster"),
    (["--core-option", "no_value"], "KEY=VALUE"),
    (["--core", "no_such"], "installed: gambatte"),
    (["--core", "./no_such.so"], "no core file"),
    (["--core", "./not_a_core.so"], "not_a_core.so"),
    (["--bios", "no_such"], "--bios: there is no folder"),
    (["--sram", "no_such/a.srm"], "folder"),
    (["--sram", "mnt"], "not a regular file"),
    (["--sram", "game.gb"], "the game itself"),
])
def test_bad_options_mount_nothing(emufs, game, tmp_path, cleanup, args, words):
    shutil.copy(game, tmp_path)
    (tmp_path / "not_a_core.so").write_text("text")
    (tmp_path / "mnt").mkdir()
    cleanup.callback(subprocess.run, ["fusermount3", "-quz", tmp_path / "mnt"])
    result = emufs("--game", "game.gb", *args, "mnt")
    assert result.returncode in (1, 2) and not os.path.ismount(tmp_path / "mnt")
    said = ASAN_NOTICE.sub("", result.stderr)
    assert words in said and said.count("\n") == 1 and not result.stdout


def test_zips_as_people_have_them(m, game, tmp_path):
    good, other = game.read_bytes(), flipped(game.read_bytes(), 0x7FF0)
    for path, members, name in [
        ("Big Game (E).ZIP", {"dir/": "", "dir/A.GB": good, "README.md": "a",
                              "__MACOSX/dir/._A.GB": "b"}, "Big Game (E)"),
        ("two.zip#b.gb", {"a.gb": other, "b.gb": good}, "b"),
        ("up.zip", {f"../../../../..{tmp_path}/escaped.gb": good}, "up"),
    ]:
        (tmp_path / path.partition("#")[0]).write_bytes(zipped(members))
        m.write("ctl/game", tmp_path / path)
        assert f"game: {name}\ncrc32: {zlib.crc32(good):08x}\n" in m.read("status")
    assert sorted(os.listdir(tmp_path)) == ["Big Game (E).ZIP", "two.zip", "up.zip"]


def test_cores_and_bios_files_are_looked_for_where_retroarch_has_them(emufs, tmp_path):
    own = tmp_path / ".config/retroarch"
    own.mkdir(parents=True)
    (own / "retroarch.cfg").write_text('libretro_directory = "~"\n#include "more.cfg"\n')
    (own / "more.cfg").write_text('system_directory = ":/firmware"\n')
    shutil.copy(TEST_CORE, tmp_path)
    report = emufs("--core", "emufs-test", "--check").stdout
    assert f"core: {tmp_path / TEST_CORE.name}\n" in report and f"in {own}/firmware\n" in report


def test_check_lists_the_cores_and_tries_the_game(emufs, game, tmp_path):
    report = emufs("--backend", "libretro", "--check")
    assert report.returncode == 0 and "cores: gambatte" in report.stdout

    report = emufs("--game", game, "--sram", "a.srm", "--check")
    assert report.returncode == 0 and "FAULT" not in report.stdout
    assert "game (game_boy) runs in Gambatte" in report.stdout and "was saved" in report.stdout
    assert not (tmp_path / "a.srm").exists() and "keeps nothing" not in report.stdout

    (tmp_path / "plain.txt").write_text(testcore.game_text(save_ram=0))
    report = emufs("--game", "plain.txt", "--core", TEST_CORE, "--bios", ".", "--sram", "a.srm",
                   "--check")
    assert report.returncode == 0 and "--sram keeps nothing" in report.stdout

    (tmp_path / "cut.zip").write_bytes(b"PK\3\4")
    report = emufs("--game", "cut.zip", "--check")
    assert report.returncode == 1 and "FAULT    game: " in report.stdout
