"""The pad, input scripts, the screen, --check, and RetroArch without its status."""
import errno
import os
import subprocess

import pytest
from rig import BUILD, BUTTONS, fails_with, free_port, testcore


def mask(names):
    return sum(1 << BUTTONS.index(name) for name in names.split("+") if name != "-")


def pads(emulator):
    """What a playing game sees. Only RetroArch confirms a change after a frame has got it."""
    if emulator.backend != "retroarch":
        emulator.wait_frames(2)
    return emulator.value("pads")


def pictures(emulator):
    return {path.name: path.read_bytes() for path in emulator.screenshot_dir.rglob("*.png")}


def check(port, *options):
    """The exit status and the report."""
    result = subprocess.run([BUILD / "emufs", "--check", "--port", str(port), *options],
                            capture_output=True, text=True, timeout=60)
    return result.returncode, result.stdout


def test_each_button_is_down_on_exactly_its_frames(launch, mount):
    emulator = launch("test", frame_at=0)
    fs = mount(emulator)
    fs.write("ctl/pause", 1)
    script = [("right+a", 3), ("-", 2), ("a", 1), ("b", 1), ("+".join(BUTTONS), 2), ("up", 4)]
    start = emulator.frame()
    fs.write("ctl/play", "".join(f"{names} {frames}\n" for names, frames in script))
    fs.write("ctl/step", 1)
    expected = [mask(names) for names, frames in script for _ in range(frames)] + [0]
    assert emulator.frame() == start + len(expected)
    assert testcore.pad_log(emulator, start + 1, len(expected)) == expected


def test_a_script_gives_the_same_ram_ten_times(launch, mount):
    emulator = launch("gambatte")
    fs = mount(emulator)
    fs.sh("echo 1 > ctl/pause; echo 1 > ctl/save")
    start, x = emulator.frame(), emulator.value("player_x")
    results = set()
    for _ in range(10):
        fs.sh(r"echo 1 > ctl/load; printf 'right 7\ndown+right 4\n- 2\n' > ctl/play")
        results.add(emulator.read(0xC000, 0x2000))
    assert len(results) == 1
    assert emulator.frame() == start + 13
    assert emulator.value("player_x") > x


def test_pads_hold_until_changed_and_are_released_at_unmount(launch, mount):
    emulator = launch("test")
    fs = mount(emulator)
    fs.sh("echo A right > pad/1; echo start > pad/4; echo b right > pad/1")
    assert (fs.read("pad/1"), fs.read("pad/2")) == ("b right\n", "\n")
    assert pads(emulator) == (mask("b+right"), 0, 0, mask("start"))
    fs.unmount()
    assert pads(emulator) == (0, 0, 0, 0)


def test_holding_start_neither_resumes_a_game_nor_keeps_it_paused(launch, mount):
    emulator = launch("test", frame_at=0)
    fs = mount(emulator)
    fs.write("ctl/pause", 1)
    frame = emulator.frame()
    fs.write("pad/1", "start")
    assert (emulator.paused(), emulator.frame()) == (True, frame)
    fs.sh("echo 0 > ctl/pause; echo 1 > ctl/save")
    assert not emulator.paused()
    assert pads(emulator)[0] == mask("start")


@pytest.mark.once
def test_buttons_left_by_a_killed_daemon_are_released_by_the_next(launch, mount):
    emulator = launch("test")
    first = mount(emulator)
    first.write("pad/1", "a")
    first.kill()
    mount(emulator, state_home=first.state_home).write("pad/1", "\n")
    assert pads(emulator) == (0, 0, 0, 0)


def test_a_pad_that_is_off_names_its_settings(retroarch, mount):
    emulator = retroarch("test", settings={"network_remote_enable": False})
    fs = mount(emulator)
    for name, text in [("pad/2", "a"), ("ctl/play", "a 1")]:
        with fails_with(errno.EOPNOTSUPP):
            fs.write(name, text)
        assert 'network_remote_enable = "true"' in fs.error()
    assert fs.read("pad/2") == "\n"


def test_the_screen_is_current_and_leaves_the_players_pictures_alone(launch, mount):
    emulator = launch("test", frame_at=0, name="Dr. X, The (v1.1)")
    fs = mount(emulator)
    fs.write("ctl/pause", 1)
    fs.write("ctl/screenshot", "\n")
    kept = pictures(emulator)
    assert [testcore.frame_in_picture(data) for data in kept.values()] == [emulator.frame()]
    for _ in range(4):
        fs.write("ctl/step", 1)
        frame = emulator.frame()
        assert testcore.frame_in_picture((fs / "screen.png").read_bytes()) == frame
        assert emulator.frame() == frame
    assert pictures(emulator) == kept


def test_the_screen_of_a_playing_game(launch, mount):
    emulator = launch("test")
    fs = mount(emulator)
    before = emulator.frame()
    assert before <= testcore.frame_in_picture((fs / "screen.png").read_bytes()) <= emulator.frame()
    assert not emulator.paused()
    assert pictures(emulator) == {}


@pytest.mark.once
def test_an_unknown_screenshot_folder_says_what_to_do(retroarch, relay, mount):
    fs = mount(relay(retroarch("test")), config=False)
    with fails_with(errno.EOPNOTSUPP):
        fs.read("screen.png")
    assert "--config" in fs.error()


def test_with_no_info_file_memory_works(retroarch, mount):
    emulator = retroarch("test", info=False)
    fs = mount(emulator)
    fs.sh("ls -l > /dev/null")
    for name, address, read in [("mem", testcore.BIG, emulator.read),
                                ("ram", 8, emulator.read_ram)]:
        fs.pwrite(name, address, b"\1\2\3")
        assert fs.pread(name, address, 3) == read(address, 3) == b"\1\2\3"
    with fails_with(errno.EIO):
        fs.pread("mem", testcore.UNMAPPED, 1)
    emulator.wait_frames(2)


def test_with_no_status_nothing_crashes_and_the_rest_works(retroarch, relay, mount):
    emulator = retroarch("test", info=False)
    link = relay(emulator)
    fs = mount(link, "--no-status")
    assert "state: unknown" in fs.read("status")
    for name in ["ctl/pause", "ctl/step", "ctl/save", "ctl/load", "ctl/reset", "slot"]:
        with fails_with(errno.EOPNOTSUPP):
            fs.write(name, 1)
        assert "--no-status" in fs.error()
    fs.sh("ls -lR; for f in status.json slot ctl/* pad/* config/*; do cat $f; done", check=False)

    fs.write("ctl/message", "hello")
    fs.write("pad/1", "a")
    assert pads(emulator)[0] == mask("a")
    before = emulator.frame()
    assert testcore.frame_in_picture((fs / "screen.png").read_bytes()) >= before
    assert pictures(emulator) == {}
    assert check(link.port, "--no-status", "--config", emulator.config)[0] == 0
    assert b"GET_STATUS" not in link.commands()
    emulator.wait_frames(2)


def test_check_passes_a_good_setup_and_warns_of_the_open_port(retroarch):
    emulator = retroarch("gambatte")
    status, text = check(emulator.port, "--config", emulator.config)
    assert status == 0
    for fact in [emulator.version, "whole network", str(emulator.state_dir),
                 str(emulator.screenshot_dir), f"port {emulator.pad_port}", "playing"]:
        assert fact in text
    assert text.count("warning") == 2 and "hram (high RAM)" in text


def test_check_does_not_crash_a_core_with_no_info_file(retroarch):
    emulator = retroarch("gambatte", info=False)
    (emulator.home / "info/other_libretro.info").touch()
    assert "gambatte_libretro.info" in check(emulator.port, "--config", emulator.config)[1]
    emulator.wait_frames(2)


@pytest.mark.once
def test_check_says_how_to_fix_each_fault(retroarch):
    status, text = check(free_port(), "--config", os.devnull + "/none")
    assert status == 1 and "network_cmd_enable" in text and "--config" in text
    emulator = retroarch(None, settings={"network_remote_enable": False, "pause_nonactive": True})
    (emulator.home / "info/any_libretro.info").touch()
    status, text = check(emulator.port, "--config", emulator.config)
    assert status == 1
    for advice in ["network_remote_enable", "pause_nonactive", "no game"]:
        assert advice in text
