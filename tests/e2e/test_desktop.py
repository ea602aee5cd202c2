"""RetroArch in a real window with its default settings, used as the README says."""
import errno
import os
import re
import subprocess

import pytest
from rig import BUILD, SOURCE, fails_with, png, wait_until
from rig.states import all_states, saves_by, wait_for_guardian, without

pytestmark = pytest.mark.once


def readme_block(first_word):
    blocks = re.findall(r"(?s)```sh\n(.*?)```", (SOURCE / "README.md").read_text())
    block, = [block for block in blocks if block.startswith(first_word)]
    return block


def test_the_readmes_first_steps(desktop, tmp_path):
    emulator = desktop("gambatte")
    result = subprocess.run(
        ["bash", "-ec", readme_block("emufs --check")], cwd=tmp_path, text=True, timeout=60,
        env={"PATH": f"{BUILD}:/usr/bin:/bin", "HOME": tmp_path}, capture_output=True)
    subprocess.run(["fusermount3", "-uq", tmp_path / "mnt"])
    assert result.returncode == 0, result.stdout + result.stderr
    for advice in [str(emulator.config), "pause_nonactive", "video_gpu_screenshot", "history"]:
        assert advice in result.stdout
    assert re.search(r"(?m)^0000c000: .{4} .{4} .{4} 03", result.stdout)
    assert "pause_nonactive" in (SOURCE / "README.md").read_text().split("emufs --check")[0]


def test_with_and_without_focus(desktop, mount):
    emulator = desktop("gambatte")
    fs = mount(emulator, config=False)
    fs.sh("echo 0 > ctl/save; echo 1 > ctl/pause")
    frame, files = emulator.frame(), all_states(emulator)
    fs.sh("echo 3 > ctl/save; echo 10 > ctl/step")
    assert emulator.frame() == frame + 10
    fs.write("ctl/load", 3)
    assert emulator.frame() == frame
    assert png.decode((fs / "screen.png").read_bytes())
    assert without(all_states(emulator), emulator, 3) == files

    fs.write("ctl/pause", 0)
    emulator.display.focus(False)
    wait_until(emulator.paused, "RetroArch to stop in the background")
    frame, files = emulator.frame(), all_states(emulator)
    for name, text in [("ctl/step", 1), ("ctl/save", 1), ("ctl/pause", 0), ("ctl/reset", 1)]:
        with fails_with(errno.ETIMEDOUT):
            fs.write(name, text)
        assert "pause_nonactive" in fs.error()
    fs.write("at/u8@0xC006", 9)
    wait_for_guardian(emulator)
    assert (emulator.frame(), emulator.value("lives"), all_states(emulator)) == (frame, 9, files)

    emulator.display.focus()
    emulator.wait_frames(2)


def test_with_the_setting_that_the_readme_advises_focus_does_not_matter(desktop, mount):
    emulator = desktop("gambatte", settings={"pause_nonactive": False})
    emulator.display.focus(False)
    fs = mount(emulator, config=False)
    fs.write("ctl/pause", 1)
    frame = emulator.frame()
    fs.sh("echo 3 > ctl/save; echo 10 > ctl/step; echo 3 > ctl/load; echo 2 > ctl/step")
    assert emulator.frame() == frame + 2


def test_a_setting_that_was_changed_in_the_menu_makes_no_step_up(desktop, mount):
    emulator = desktop("gambatte")
    emulator.config.write_text('pause_nonactive = "false"\n' + emulator.config.read_text())
    os.utime(emulator.config, (1000, 1000))
    fs = mount(emulator, config=False)
    fs.write("ctl/step", 1)
    emulator.display.focus(False)
    emulator.wait_polls(10)
    frame = emulator.frame()
    for name in ("ctl/step", "ctl/reset"):
        with fails_with(errno.ETIMEDOUT):
            fs.write(name, 1)
        assert "pause_nonactive" in fs.error()
    assert emulator.frame() == frame


def test_a_menu_that_is_drawn_at_any_rate_gets_no_press_and_no_step(desktop, mount):
    emulator = desktop("gambatte", settings={
        "pause_nonactive": False, "menu_driver": "rgui", "video_scale": 2,
        "network_remote_enable": True, "network_remote_enable_user_p1": True})
    fs = mount(emulator, config=False)
    fs.sh("echo 1 > ctl/step; sleep 0.1; echo up > pad/1; echo > pad/1")
    emulator.press("MENU_TOGGLE")
    for name, text in [("ctl/step", 1), ("pad/1", "down")] * 3:
        with fails_with(errno.ETIMEDOUT):
            fs.write(name, text)
        assert "menu" in fs.error()


def test_a_still_screen_steps_with_focus_and_fails_without(desktop, mount, tmp_path):
    rom = bytearray((BUILD / "tests/game.gb").read_bytes())
    rom[0x100:0x104] = bytes.fromhex("f3 18 fe 00")  # di, then a jump to itself
    (tmp_path / "still.gb").write_bytes(rom)
    emulator = desktop("gambatte", tmp_path / "still.gb")
    wait_until(lambda: not emulator.paused(), "the focus")
    fs = mount(emulator, config=False)
    fs.sh("echo 1 > ctl/step; echo 1 > ctl/step; echo 3 > ctl/step")
    assert saves_by(emulator) == 0
    emulator.display.focus(False)
    emulator.wait_polls(10)
    with fails_with(errno.ETIMEDOUT):
        fs.write("ctl/step", 1)
    assert "pause_nonactive" in fs.error()
