"""Run-ahead, core info, screenshots, and what --check says of settings."""
import errno
import os

import pytest
from rig import AchievementServer, fails_with, testcore, wait_until
from rig.states import saved_frame, saves_by

RUN_AHEAD = {"run_ahead_enabled": True}
SPARE = 0xC900


def lines_about(subject, report):
    return [line for line in report.splitlines() if f" {subject}: " in line]


def test_the_second_instance_of_run_ahead_is_never_taken_for_the_game(retroarch, mount):
    emulator = retroarch("mgba", settings=RUN_AHEAD)
    fs = mount(emulator, config=False)
    for action in [lambda: fs.pread("mem", SPARE, 1), lambda: fs.pwrite("mem", SPARE, b"\1"),
                   lambda: fs.write(f"at/u8@{SPARE}", 1),
                   lambda: fs.write(f"freeze/u8@{SPARE}", 1)]:
        with fails_with(errno.EOPNOTSUPP):
            action()
        assert "run_ahead_enabled" in fs.error()
    assert emulator.read(SPARE, 1) != b"\1"
    fs.pwrite("ram", 0x100, b"\x2a")
    emulator.stop()
    assert next(emulator.home.rglob("game.srm")).read_bytes()[0x100] == 0x2A


def test_check_finds_run_ahead(retroarch, mount):
    report = mount(retroarch("mgba", settings=RUN_AHEAD), config=False).check()
    memory, = lines_about("memory", report)
    assert memory.startswith("FAULT") and "run_ahead_enabled" in memory


def test_with_a_login_ram_is_the_second_instances_too(retroarch, mount, cleanup):
    server = cleanup.enter_context(AchievementServer())
    emulator = retroarch("mgba", settings={**RUN_AHEAD, **server.settings})
    wait_until(server.session_started, "the login")
    fs = mount(emulator)
    with fails_with(errno.EOPNOTSUPP):
        fs.pread("ram", SPARE, 1)
    assert "run_ahead_enabled" in fs.error()


def test_a_core_without_a_map_works_under_run_ahead(retroarch, mount):
    emulator = retroarch("nestopia", settings=RUN_AHEAD)
    mount(emulator).write(f"at/u8@{emulator.symbols['lives']}", 9)
    emulator.tap("b")
    wait_until(lambda: emulator.value("lives") == 8, "a life to be lost")


def test_with_one_instance_writes_last_and_lost_keys_are_explained(retroarch, mount):
    emulator = retroarch("gambatte", settings={**RUN_AHEAD, "run_ahead_secondary_instance": False})
    fs = mount(emulator)
    fs.write("at/u8@0xC006", 9)
    emulator.tap("a")
    assert emulator.value("lives") == 9
    for name in ("ctl/pause", "ctl/save"):
        with fails_with(errno.ETIMEDOUT):
            fs.write(name, 1)
        assert "run_ahead_enabled" in fs.error() and "menu" not in fs.error()
    assert lines_about("run-ahead", fs.check())[0].startswith("warning")


def test_preemptive_frames_refuse_writes(retroarch, mount):
    emulator = retroarch("gambatte", settings={"preemptive_frames_enable": True})
    fs = mount(emulator)
    with fails_with(errno.EOPNOTSUPP):
        fs.write("at/u8@0xC006", 9)
    assert "preemptive_frames_enable" in fs.error()
    assert fs.read("at/u8@0xC006") == "3\n"


def outside_its_folder(ra):
    ra.core_file = ra.core_file.rename(ra.home / ra.core_file.name)


def test_a_core_outside_its_folder_crashes_nothing(retroarch, mount):
    emulator = retroarch("gambatte", prepare=outside_its_folder)
    fs = mount(emulator, config=False)
    states, = lines_about("states", fs.check())
    assert states.startswith("FAULT") and "libretro_directory" in states
    assert ("state: playing" if emulator.version == "1.14.0" else "unknown") in fs.read("status")
    with fails_with(errno.EOPNOTSUPP):
        fs.write("ctl/save", 1)
    assert "info" in fs.error()
    assert fs.pread("mem", emulator.symbols["lives"], 1) == b"\3"
    emulator.wait_frames(2)


def test_a_config_that_retroarch_does_not_use_refuses_nothing(retroarch, mount):
    emulator = retroarch("test", frame_at=0)
    other = emulator.write_file("other.cfg", {"libretro_directory": emulator.state_dir})
    os.utime(other, (1000, 1000))
    fs = mount(emulator, "--config", other, config=False)
    fs.sh("echo 1 > ctl/step; echo 1 > ctl/save")
    assert saved_frame(emulator, 1) == emulator.frame()
    assert "another file" in fs.check()


@pytest.mark.once
def test_check_approves_no_setting_that_is_not_in_force(retroarch, mount):
    emulator = retroarch("test", settings={"pause_nonactive": True})
    fs = mount(emulator, config=False)
    assert "quit RetroArch first" in lines_about("focus", fs.check())[0]
    emulator.settings["pause_nonactive"] = False
    emulator.config.write_text(emulator.config.read_text().replace(
        'pause_nonactive = "true"', 'pause_nonactive = "false"'))
    config, = lines_about("config", fs.check())
    assert config.startswith("warning") and "quit RetroArch before editing" in config
    emulator.restart()
    assert lines_about("config", fs.check())[0].startswith("ok")


@pytest.mark.once
def test_check_says_when_settings_cannot_be_read(retroarch, relay, mount):
    report = mount(relay(retroarch("test")), config=False).check()
    for subject in ("config", "states"):
        assert lines_about(subject, report)[0].startswith("warning")


@pytest.mark.parametrize("options", [[], ["--no-status"]], ids=["status", "no-status"])
@pytest.mark.parametrize("beside", [False, True], ids=["own-folder", "beside"])
def test_the_screen_leaves_a_picture_named_as_the_game(retroarch, mount, options, beside):
    emulator = retroarch("test", settings={"auto_screenshot_filename": False,
                                           "screenshots_in_content_dir": beside})
    picture = (emulator.rom.parent if beside else emulator.screenshot_dir) / "test.png"
    fs = mount(emulator, *options, config=False)
    emulator.pause()
    assert testcore.frame_in_picture((fs / "screen.png").read_bytes()) == emulator.frame()
    assert not picture.exists()
    picture.write_text("the player's")
    emulator.step()
    assert testcore.frame_in_picture((fs / "screen.png").read_bytes()) == emulator.frame()
    assert picture.read_text() == "the player's"


@pytest.mark.once
def test_without_a_status_anothers_picture_is_never_taken(retroarch, relay, mount):
    emulator = retroarch("test")
    link = relay(emulator)
    fs = mount(link, "--no-status")
    png = (fs / "screen.png").read_bytes()
    others = [emulator.screenshot_dir / name for name in ("holiday.png", "x-200101-000000.png")]

    link.drop_request = lambda request: b"SCREENSHOT" in request and not others[0].write_bytes(png)
    assert (fs / "screen.png").read_bytes() != png
    link.drop_request = lambda request: b"SCREENSHOT" in request and not others[1].write_bytes(png)
    with fails_with(errno.EBUSY):
        fs.read("screen.png")
    assert [path.read_bytes() for path in others] == [png, png]


@pytest.mark.once
@pytest.mark.parametrize("folder", ["screenshots", "states", "roms", ".config/retroarch/config"])
def test_a_mount_among_retroarchs_folders_does_not_hang(retroarch, mount, folder):
    emulator = retroarch("test")
    parent = emulator.home / folder
    parent.mkdir(parents=True, exist_ok=True)
    fs = mount(emulator, path=parent / "emufs-test", config=False)
    (parent / "link").symlink_to(fs / "ctl")
    (emulator.state_dir / "test.state9").symlink_to(fs / "mem")
    fs.sh("cat status screen.png slot > /dev/null; echo 1 > ctl/pause; echo 1 > ctl/save",
          timeout=20)
    assert (emulator.state_dir / "test.state1").exists()


@pytest.mark.skipif(os.environ.get("EMUFS_RETROARCH") != "1.20.0", reason="1.20.0 stands in")
@pytest.mark.parametrize("version", ["1.15.0", "1.18.0", "1.21.0"])
def test_the_releases_between_are_driven_as_1_20(retroarch, mount, version):
    emulator = retroarch("test", frame_at=0, poses_as=version, settings={"state_slot": 4})
    fs = mount(emulator)
    assert f"version: {version}" in fs.read("status") and fs.read("slot") == "4\n"
    fs.sh("echo 1 > ctl/pause; echo 1 > ctl/step")
    frame = emulator.frame()
    fs.sh("echo start > pad/1; echo > pad/1")
    assert (emulator.frame(), saves_by(emulator)) == (frame, 0)
    fs.sh("echo 1 > ctl/save; echo > ctl/reset")
    assert (emulator.paused(), emulator.frame(), saved_frame(emulator, 1)) == (True, 1, frame)
