"""RetroAchievements' hardcore mode, on a real RetroArch that is logged in to a mock server."""
import errno

import pytest
from rig import AchievementServer, fails_with, wait_until
from rig.states import all_states, wait_for_guardian, without


@pytest.fixture
def hardcore(retroarch, mount, cleanup):
    server = cleanup.enter_context(AchievementServer())
    emulator = retroarch("gambatte", settings=server.settings)
    wait_until(server.session_started, "the login")
    emulator.wait_frames(10)
    return emulator, mount(emulator)


def pause(emulator):
    """Hardcore mode allows a pause only now and then."""
    wait_until(lambda: emulator.paused() or emulator.press("PAUSE_TOGGLE"), "a pause", 30)


def is_hardcore(emulator):
    pause(emulator)
    frame = emulator.frame()
    emulator.step()
    return emulator.frame() == frame


def test_what_needs_frames_fails_and_names_it(hardcore):
    emulator, fs = hardcore
    pause(emulator)
    frame = emulator.frame()
    for name, text in [("ctl/step", 1), ("ctl/step", 5), ("ctl/play", "a 1"), ("ctl/reset", 1),
                       ("ctl/until", "u8@0xC000 changed")]:
        with fails_with(errno.ETIMEDOUT):
            fs.write(name, text)
        assert "hardcore" in fs.error() and "menu" not in fs.error()
    wait_for_guardian(emulator)
    assert (emulator.frame(), all_states(emulator)) == (frame, {})
    assert is_hardcore(emulator)


def test_a_paused_game_keeps_it_through_saves_slots_and_the_pad(hardcore):
    emulator, fs = hardcore
    pause(emulator)
    frame = emulator.frame()
    fs.write("pad/1", "a")
    for name, text in [("ctl/save", 2), ("ctl/save", "named"), ("slot", 1)]:
        if emulator.version != "1.14.0":
            fs.write(name, text)
            continue
        with fails_with(errno.ETIMEDOUT):
            fs.write(name, text)
        assert "hardcore" in fs.error()
    wait_for_guardian(emulator)
    assert emulator.state_file(2).exists() == (emulator.version != "1.14.0")
    assert (emulator.frame(), without(all_states(emulator), emulator, 2)) == (frame, {})
    assert is_hardcore(emulator)


def test_a_playing_game_keeps_it_through_all_that_it_allows(hardcore):
    emulator, fs = hardcore
    assert "ends hardcore mode" in fs.check()
    fs.sh("""echo 2 > ctl/save; echo 1 > slot; echo up > pad/1; cat screen.png > /dev/null
             echo named > ctl/save; mkdir search/s snap/s; sleep 0.5""")
    assert emulator.state_file(2).exists()
    frame = emulator.frame()
    fs.write("ctl/reset", 1)
    wait_until(lambda: emulator.frame() < frame, "the reset")
    assert not emulator.paused()
    assert is_hardcore(emulator)


@pytest.mark.parametrize("action", ["write", "load"])
def test_a_write_or_a_load_ends_it(hardcore, action):
    emulator, fs = hardcore
    fs.write("ctl/save", 1)
    if action == "load" and emulator.version == "1.14.0":
        with fails_with(errno.ETIMEDOUT):
            fs.write("ctl/load", 1)
        assert "hardcore" in fs.error() and is_hardcore(emulator)
        return
    fs.sh("echo 1 > ctl/load" if action == "load" else "echo 7 > at/u8@0xC800")
    assert not is_hardcore(emulator)
    frame = emulator.frame()
    fs.write("ctl/step", 3)
    assert emulator.frame() == frame + 3
