"""ctl/game, ctl/speed, frame and screen.y4m, and the tools that do the same."""
import errno
import os
import select
import shutil
import subprocess

import pytest
import rig
from rig import fails_with, png, wait_until

pytestmark = pytest.mark.once


@pytest.fixture
def game(rom, tmp_path):
    """A copy, which a test may rebuild."""
    return rom("gambatte", shutil.copy(rig.BUILD / "tests/game.gb", tmp_path / "my game.gb"))


def rebuild(game):
    data = bytearray(game.path.read_bytes())
    data[-1] ^= 1
    game.path.write_bytes(data)


class Film:
    def __init__(self, stream):
        self.stream = stream
        magic, *fields = stream.readline().decode().split()
        assert magic == "YUV4MPEG2" and "C444" in fields
        self.fields = {field[0]: field[1:] for field in fields}
        self.area = int(self.fields["W"]) * int(self.fields["H"])

    def next(self):
        """The Y, Cb and Cr of each pixel."""
        assert self.stream.readline() == b"FRAME\n"
        return list(zip(*(self.stream.read(self.area) for _ in range(3))))


def in_bt601(red, green, blue):
    luma = 0.299 * red + 0.587 * green + 0.114 * blue
    return (16 + luma * 219 / 255, 128 + (blue - luma) / 1.772 * 224 / 255,
            128 + (red - luma) / 1.402 * 224 / 255)


def assert_shows(frame, picture):
    wanted = [pixel for row in png.decode(picture) for pixel in row]
    assert len(frame) == len(wanted)
    for pixel, rgb in set(zip(frame, wanted)):
        assert pixel == pytest.approx(in_bt601(*rgb), abs=0.51)


def test_ctl_game_loads_and_reloads_from_power_on_and_frame_follows(mount, rom, game):
    fs = mount(None, "--game", game.path)
    assert fs.sh("cat ctl/game frame") == f"{game.path}\n0\n"
    assert fs.sh("echo 70 > ctl/step; echo a > ctl/save; echo 5 > ctl/step; cat frame; "
                 "echo a > ctl/load; cat frame; echo > ctl/game; cat frame") == "75\n70\n0\n"
    with fails_with(errno.EINVAL):
        fs.write("ctl/game", "my game.gb")
    assert "absolute" in fs.error()
    other = rom("nestopia").path
    assert fs.sh(f"echo {other} > ctl/game; cat ctl/game ctl/pause; ls states") == f"{other}\n1\n"
    assert {"game", "speed"} <= set(os.listdir(fs / "ctl"))
    assert "frame" in os.listdir(fs) and "screen.y4m" not in os.listdir(fs)


def test_a_freeze_holds_from_the_first_frame_after_a_reload(mount, game):
    fs = mount(game)
    lives = f"u8@{game.symbols['lives']}"
    fs.sh(f"echo 9 > freeze/{lives}; echo > ctl/game; echo 200 > ctl/step")
    assert fs.read(f"at/{lives}") == "9\n"


def test_after_a_rebuild_a_name_is_refused_and_a_slot_loads_with_a_warning(mount, mcp, game):
    fs = mount(game, "--share", "s")
    server = mcp(None, "--share", "s", state_home=fs.state_home)
    fs.sh("echo 70 > ctl/step; echo a > ctl/save; echo 1 > ctl/save; echo 1 > ctl/load")
    assert fs.error() == ""
    rebuild(game)
    fs.write("ctl/game", "\n")
    with fails_with(errno.EINVAL):
        fs.write("ctl/load", "a")
    with fails_with(errno.EINVAL):
        (fs / "states/b").write_bytes((fs / "states/1").read_bytes())
    assert fs.sh("cat frame; echo 1 > ctl/load; cat frame") == "0\n70\n"
    assert fs.error().startswith("ctl/load: warning: ") and "another build" in fs.error()
    assert "another build" in server.call("emu_control", action="load", slot=1)


def test_a_state_of_another_core_is_refused(mount, rom, retroarch):
    first = mount(rom("gambatte"))
    first.sh("echo 70 > ctl/step; echo a > ctl/save")
    for other in (rom("mgba"), retroarch("mgba")):
        fs = mount(other, state_home=first.state_home)
        with fails_with(errno.EINVAL):
            fs.write("ctl/load", "a")
        assert "gambatte" in fs.error()
        with fails_with(errno.EINVAL):
            (fs / "states/b").write_bytes((first / "states/a").read_bytes())
        assert "gambatte" in fs.error().lower()


def test_a_name_that_is_saved_again_loads_its_new_state(mount, game):
    fs = mount(game)
    for frame in range(1, 20):
        for control, text in [("step", 1), ("save", "a"), ("step", 1), ("load", "a")]:
            fs.write(f"ctl/{control}", text)
        assert fs.read("frame") == f"{frame}\n"


def test_the_speed(mount, game):
    fs = mount(game)
    assert fs.read("ctl/speed") == "1\n"
    for text, shown in [("0.01", "0.01"), ("1000", "1000"), (" 2.50\r\n", "2.5"), ("MAX", "max")]:
        fs.write("ctl/speed", text)
        assert fs.read("ctl/speed") == shown + "\n"
    for code, texts in [(errno.EINVAL, ["\n", "fast", "2x", "nan", "inf", "0x2", "1,5"]),
                        (errno.ERANGE, ["0", "-1", "0.001", "1001", "1e999"])]:
        for text in texts:
            with fails_with(code):
                fs.write("ctl/speed", text)
    assert fs.sh("echo > ctl/game; cat ctl/speed") == "max\n"


@pytest.mark.parametrize("core", ["gambatte", "nestopia"])
def test_the_film_has_each_frame_from_its_opening_in_the_pictures_colours(mount, rom, core):
    fs = mount(rom(core))
    fs.write("ctl/step", 100)
    with open(fs / "screen.y4m", "rb") as stream:
        pictures = []
        for _ in range(3):
            fs.write("ctl/play", "right 1")
            pictures.append((fs / "screen.png").read_bytes())
        film = Film(stream)
        frames, seconds = map(int, film.fields["F"].split(":"))
        assert frames / seconds == pytest.approx(59.73 if core == "gambatte" else 60.05, abs=0.06)
        for picture in pictures:
            assert_shows(film.next(), picture)


def test_the_film_keeps_its_size_into_another_game_and_can_be_polled(mount, rom):
    fs = mount(None, "--game", rom("gambatte").path)
    with open(fs / "screen.y4m", "rb") as stream:
        os.set_blocking(stream.fileno(), False)
        with fails_with(errno.EAGAIN):
            os.read(stream.fileno(), 1)
        assert select.select([stream], [], [], 0.02)[0] == []
        with subprocess.Popen(["sh", "-c", "sleep 0.1; echo 1 > ctl/step"], cwd=fs):
            assert select.select([stream], [], [], 30)[0] == [stream]
        os.set_blocking(stream.fileno(), True)
        film = Film(stream)
        film.next()
        for core in ("nestopia", "gambatte"):
            fs.sh(f"echo {rom(core).path} > ctl/game; echo 1 > ctl/step")
            assert len(film.next()) == 160 * 144
        assert select.select([stream], [], [], 0)[0] == []


def test_a_waiting_reader_ends_on_a_signal_and_does_not_hold_up_the_unmount(mount, game):
    fs = mount(game)
    for end in (lambda reader: reader.terminate(), lambda _: fs.process.terminate()):
        with subprocess.Popen(["cat", fs / "screen.y4m"], stdout=subprocess.PIPE,
                              stderr=subprocess.DEVNULL) as reader:
            def has_a_frame():
                fs.write("ctl/step", 1)
                return select.select([reader.stdout], [], [], 0.1)[0]
            wait_until(has_a_frame, "the reader")
            end(reader)
            reader.communicate(timeout=20)
    fs.process.wait(20)


def test_read_only_refuses_the_game_and_the_speed(mount, mcp, game):
    fs = mount(game, "--read-only")
    for name, text in [("ctl/game", game.path), ("ctl/game", "\n"), ("ctl/speed", 2)]:
        with fails_with(errno.EROFS):
            fs.write(name, text)
    assert fs.sh("cat ctl/game ctl/speed frame") == f"{game.path}\n1\n0\n"
    server = mcp(game, "--read-only")
    assert "emu_game" not in server.tools()
    assert "read-only" in server.error("emu_game", action="reload")


@pytest.mark.skipif(os.getuid() != 0, reason="only root can be another user")
def test_only_the_owner_chooses_the_game(mount, game):
    fs = mount(game, "-oallow_other")
    other = subprocess.run(["sh", "-c", "echo 3 > ctl/step; echo > ctl/game; cat ctl/game frame"],
                           cwd=fs, user=65534, capture_output=True, text=True)
    assert (other.stdout, other.stderr.count("Permission denied")) == ("3\n", 2)


@pytest.mark.parametrize("backend", ["retroarch", "bizhawk"])
def test_other_emulators_list_only_what_they_can_do_and_name_one_that_can(
        backend, launch, mount, mcp):
    emulator = launch("gambatte")
    fs, server = mount(emulator), mcp(emulator)
    fs.write("ctl/pause", 1)
    lacking = ["ctl/game", "ctl/speed", "screen.y4m"]
    if backend == "bizhawk":
        assert int(fs.read("frame")) == server.data("emu_status")["frame"] == emulator.framecount()
    else:
        lacking.append("frame")
        assert "frame" not in server.data("emu_status")
    for name in lacking:
        assert name.split("/")[-1] not in os.listdir((fs / name).parent)
        with fails_with(errno.EOPNOTSUPP):
            fs.read(name)
        assert "--game" in fs.error()
    assert "--game" in server.error("emu_control", action="speed", speed=2)
    assert "emu_game" not in server.tools()
    assert "36000" in server.error("emu_control", action="step", frames=36001)


def test_an_agent_loads_steps_reloads_and_closes(mcp, game):
    server = mcp(None, "--backend", "libretro")
    assert server.data("emu_status")["state"] == "contentless"
    assert "needs `path`" in server.error("emu_game", action="load")
    assert str(game.path) in server.call("emu_game", action="load", path=str(game.path))
    assert server.call("emu_control", action="speed", speed=0.5) == "Speed 0.5"
    assert "`speed`" in server.error("emu_control", action="speed", speed=0)
    server.call("emu_control", action="step", frames=7)
    status = server.data("emu_status")
    assert (status["frame"], status["path"], status["speed"]) == (7, str(game.path), "0.5")
    server.call("emu_game", action="reload")
    assert server.data("emu_status")["frame"] == 0
    server.call("emu_game", action="close")
    assert server.data("emu_status")["state"] == "contentless"

    frames = server.tools()["emu_control"]["inputSchema"]["properties"]["frames"]
    assert frames["maximum"] == 10_000_000
