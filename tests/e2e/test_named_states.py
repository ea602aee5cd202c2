"""Named states and states/, judged by the game's frame counter and the files on disk."""
import errno
import os
import shutil
import zipfile
import zlib

import pytest
import rig
from rig import fails_with, testcore, wait_until
from rig.bizhawk import BRIDGE
from rig.states import all_states, frame_in, wait_for_guardian

SAMPLES = rig.SOURCE / "tests/samples"


def stored(fs, name):
    path, = fs.state_home.glob(f"emufs/games/*/states/{name}")
    return path


def listing(fs):
    return sorted(os.listdir(fs / "states"))


def paused_game(launch, mount, **options):
    emulator = launch("test", frame_at=0, **options)
    fs = mount(emulator)
    fs.write("ctl/pause", 1)
    return emulator, fs


def test_a_state_is_saved_loaded_copied_and_removed_and_no_slot_changes(launch, mount, tmp_path):
    emulator, fs = paused_game(launch, mount)
    fs.sh("echo 2 > ctl/save; echo 1 > ctl/step; echo > ctl/save; echo 1 > ctl/step")
    selected, files, boss = fs.read("slot").strip(), all_states(emulator), emulator.frame()
    fs.sh("echo Boss > ctl/save")
    assert emulator.frame() == boss
    fs.sh("echo 3 > ctl/step; echo boss > ctl/save; echo Boss > ctl/load")
    assert emulator.frame() == boss and emulator.paused()
    assert listing(fs) == [selected, "2", "Boss", "boss"]
    assert (fs / "states/2").read_bytes() == emulator.state_file(2).read_bytes()

    copy = tmp_path / "x.state"
    fs.sh(f"cp states/boss {copy}; cp {copy} states/Boss; cat states/2 > states/two")
    assert frame_in(copy.read_bytes()) == boss + 3
    assert (fs / "states/boss").stat().st_size == copy.stat().st_size
    for name, frame in [("Boss", boss + 3), ("two", boss - 2)]:
        fs.write("ctl/load", name)
        assert emulator.frame() == frame

    fs.sh("rm states/boss")
    with fails_with(errno.ENOENT):
        fs.write("ctl/load", "boss")
    assert listing(fs) == [selected, "2", "Boss", "two"]
    assert all_states(emulator) == files and fs.read("slot").strip() == selected


def test_a_playing_game_plays_on(launch, mount):
    emulator = launch("test", frame_at=0)
    fs = mount(emulator)
    fs.write("ctl/save", "here")
    scratch = testcore.SYMBOLS["scratch"]
    emulator.write(scratch, b"late")
    fs.write("ctl/load", "here")
    assert emulator.read(scratch, 4) != b"late"
    assert not emulator.paused() and all_states(emulator) == {}


def test_bad_names_and_bad_files_change_nothing(launch, mount):
    emulator, fs = paused_game(launch, mount)
    fs.sh("echo good > ctl/save; echo 2 > ctl/save; echo 1 > ctl/step")
    frame, files, good = emulator.frame(), all_states(emulator), (fs / "states/good").read_bytes()
    for control in ("ctl/save", "ctl/load"):
        for text in ("../good", "a b", ".hidden", "x" * 300):
            with fails_with(errno.EINVAL):
                fs.write(control, text)
            assert "cannot be a name" in fs.error()
        for text in ("-1", "+1000", "0x400", "$400", "9" * 30):
            with fails_with(errno.ERANGE):
                fs.write(control, text)
    for name in ("good", "new"):
        for data in (b"", b"no state at all, though long enough", good[:len(good) // 2]):
            with fails_with(errno.EINVAL):
                (fs / "states" / name).write_bytes(data)
    for slot in ("2", "3"):
        with fails_with(errno.EACCES):
            (fs / "states" / slot).write_bytes(good)
    with fails_with(errno.EACCES):
        (fs / "states/2").unlink()
    assert listing(fs) == ["2", "good"] and (fs / "states/good").read_bytes() == good
    assert (emulator.frame(), all_states(emulator)) == (frame, files)


def test_a_damaged_or_newer_file_is_refused_and_left_alone(launch, mount):
    emulator, fs = paused_game(launch, mount)
    fs.sh("echo a > ctl/save; echo a > ctl/load; echo 1 > ctl/step")
    frame, path = emulator.frame(), stored(fs, "a")
    good = path.read_bytes()
    for data, words in [(good[:-1] + bytes([good[-1] ^ 1]), "checksum is wrong"),
                        (good[:-1], "wrong size"), (good[:30], "header is wrong"),
                        (good.replace(b" 1\n", b" 3\n", 1), "newer emufs")]:
        path.unlink()
        path.write_bytes(data)
        for control in ("ctl/load", "ctl/save"):
            with fails_with(errno.EIO):
                fs.write(control, "a")
            assert words in fs.error() and str(path) in fs.error()
        assert (emulator.frame(), path.read_bytes()) == (frame, data)
    assert fs.sh("rm states/a; ls states") == ""


def test_a_state_of_another_build_emulator_or_core_is_refused(backend, launch, mount):
    emulator, fs = paused_game(launch, mount)
    fs.sh("echo a > ctl/save; echo 1 > ctl/step")
    frame, path = emulator.frame(), stored(fs, "a")
    good = path.read_bytes()
    edits = {"game": "another game", "format": "another emulator", "core": "of the core"}
    if backend == "bizhawk":
        del edits["core"]  # its states name their core themselves
    for key, words in edits.items():
        path.write_bytes(good.replace(f"\n{key} ".encode(), f"\n{key} x".encode(), 1))
        with fails_with(errno.EINVAL):
            fs.write("ctl/load", "a")
        assert words in fs.error()
    assert emulator.frame() == frame

    path.write_bytes(good)
    emulator.restart("test", frame_at=4)
    wait_until(lambda: "game:" in fs.read("status") and listing(fs) == [], "the new build")
    with fails_with(errno.EINVAL):
        fs.write("ctl/load", "a")
    assert "another build" in fs.error()


@pytest.mark.once
def test_read_only_lists_and_copies_but_neither_saves_nor_loads(launch, mount):
    emulator, fs = paused_game(launch, mount)
    fs.write("ctl/save", "a")
    viewer = mount(emulator, "--read-only", state_home=fs.state_home)
    for control in ("ctl/save", "ctl/load"):
        with fails_with(errno.EROFS):
            viewer.write(control, "a")
    assert frame_in((viewer / "states/a").read_bytes()) == emulator.frame()


@pytest.mark.once
def test_the_tools_share_them_with_the_mount(launch, mount, mcp):
    emulator, fs = paused_game(launch, mount)
    server, frame = mcp(emulator, state_home=fs.state_home), emulator.frame()
    assert server.call("emu_control", action="save", name="b") == 'Saved to state "b"'
    fs.sh("echo 2 > ctl/step; echo a > ctl/save; echo 3 > ctl/save; echo b > ctl/load")
    assert emulator.frame() == frame
    assert server.call("emu_control", action="load", name="a") == 'Loaded state "a"'
    assert emulator.frame() == frame + 2
    assert server.data("emu_control", action="states") == {"named_states": ["a", "b"], "slots": [3]}
    status = server.data("emu_status")
    assert (status["named_states"], status["states"]) == (["a", "b"], "verified")
    assert "not both" in server.error("emu_control", action="save", name="a", slot=1)
    assert "cannot be a name" in server.error("emu_control", action="save", name="3")
    assert "no state named" in server.error("emu_control", action="load", name="c")


@pytest.mark.parametrize("backend", ["retroarch", pytest.param("libretro", marks=pytest.mark.once)])
def test_the_sample_of_version_1_loads_and_is_what_is_written(launch, mount):
    emulator = launch("test", SAMPLES / "sample.txt", systemid="nes")
    fs = mount(emulator)
    shutil.copytree(SAMPLES / "states-1", fs.state_home / "emufs", dirs_exist_ok=True)
    fs.sh("echo 1 > ctl/pause; echo start > ctl/load; cp states/start states/again")
    assert emulator.counters().frame == frame_in((fs / "states/start").read_bytes())
    assert stored(fs, "again").read_bytes() == stored(fs, "start").read_bytes()
    header, state = stored(fs, "start").read_bytes().split(b"\n\n", 1)
    assert header.endswith(b"\nsize %d\ncrc32 %08x" % (len(state), zlib.crc32(state)))


@pytest.mark.once
def test_a_game_has_a_bounded_number(bizhawk, mount, mcp):
    emulator, fs = paused_game(bizhawk, mount)
    fs.write("ctl/save", "a")
    first = stored(fs, "a")
    for number in range(4095):
        os.link(first, first.with_name(f"s{number}"))
    with fails_with(errno.EFBIG):
        fs.write("ctl/save", "more")
    fs.write("ctl/save", "a")
    status = mcp(emulator, state_home=fs.state_home).data("emu_status")
    assert (len(status["named_states"]), status["more_named_states"]) == (50, 4046)


def test_retroarch_loads_a_copy_as_the_players_own_state(retroarch, mount):
    emulator, fs = paused_game(retroarch, mount)
    frame = emulator.frame()
    fs.sh("echo a > ctl/save; echo 2 > ctl/step; echo 1 > ctl/save")
    shutil.copyfile(fs / "states/a", emulator.state_file(1))
    fs.write("ctl/load", 1)
    assert emulator.frame() == frame


@pytest.mark.parametrize("settings", [{"savestate_auto_index": "true"},
                                      {"savestate_thumbnail_enable": "true"}], ids=str)
def test_retroarchs_protected_slot_and_its_selection_stay(retroarch, mount, settings):
    emulator, fs = paused_game(retroarch, mount, settings=settings)
    fs.sh("echo > ctl/save; echo 1 > ctl/step")
    selected = fs.read("slot")
    emulator.state_file(int(selected)).chmod(0o444)
    files, frame = all_states(emulator), emulator.frame()
    fs.sh("echo a > ctl/save; echo 2 > ctl/step; echo a > ctl/load")
    wait_for_guardian(emulator)
    assert (emulator.frame(), all_states(emulator), fs.read("slot")) == (frame, files, selected)


@pytest.mark.once
def test_retroarch_needs_verified_states(retroarch, relay, mount):
    emulator = retroarch("test", settings={"savestates_in_content_dir": True})
    fs = mount(relay(emulator))
    assert "states: unverified" in fs.read("status")
    with fails_with(errno.EOPNOTSUPP):
        fs.write("ctl/save", "a")
    assert "states: verified" in fs.error()
    assert listing(fs) == [] and all_states(emulator) == {}


@pytest.mark.once
@pytest.mark.parametrize("profile", ["new", "old"])
def test_bizhawk_moves_a_state_that_is_larger_than_a_request(bizhawk, mount, profile):
    emulator, fs = paused_game(bizhawk, mount, profile=profile)
    frame = emulator.frame()
    fs.sh("echo 1 > ctl/save; echo 1 > ctl/step")
    with zipfile.ZipFile(emulator.state_file(1), "a") as state:
        state.writestr("Padding.bin", os.urandom(5 << 20))
    fs.sh("cp states/1 states/big; echo big > ctl/load")
    assert (fs / "states/big").read_bytes() == emulator.state_file(1).read_bytes()
    assert emulator.frame() == frame


@pytest.mark.once
def test_bizhawk_refuses_another_release_before_a_dialog(bizhawk, mount, tmp_path):
    emulator, fs = paused_game(bizhawk, mount)
    fs.sh(f"echo a > ctl/save; cp states/a {tmp_path}")
    with zipfile.ZipFile(tmp_path / "a") as state, zipfile.ZipFile(tmp_path / "b", "w") as other:
        for name in state.namelist():
            other.writestr(name, "Version 2.8" if name == "BizVersion.txt" else state.read(name))
    fs.sh(f"cp {tmp_path}/b states")
    with fails_with(errno.EINVAL):
        fs.write("ctl/load", "b")
    assert fs.error().startswith("ctl/load: the state is of another release")
    assert emulator.dialogs() == []


@pytest.mark.once
def test_an_older_bridge_is_named_as_the_cause(bizhawk, mount, tmp_path):
    older = tmp_path / "bridge.lua"
    lookup = "OPERATIONS[code]"
    older.write_text(BRIDGE.read_text().replace(lookup, f"code < 20 and {lookup}"))
    _, fs = paused_game(bizhawk, mount, bridge=older)
    with fails_with(errno.EOPNOTSUPP):
        fs.write("ctl/save", "a")
    assert "bridge.lua" in fs.error() and listing(fs) == []
