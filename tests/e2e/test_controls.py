"""Pausing, stepping and resetting, judged by the game's own frame counter."""
import errno
import mmap
import re
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from rig import fails_with, testcore, wait_until


@pytest.fixture
def paused(launch, mount):
    emulator = launch("test", frame_at=0)
    fs = mount(emulator)
    fs.write("ctl/pause", 1)
    return emulator, fs


def frames_run_by(emulator, action):
    before = emulator.frame()
    action()
    after = emulator.frame()
    emulator.wait_polls(4)
    assert emulator.frame() == after, "a frame ran after the write had returned"
    return after - before


def start_writer(fs, emulator, name, text):
    """Returns a shell that is in the middle of its write."""
    emulator.real_time()
    before = emulator.frame()
    shell = subprocess.Popen(["sh", "-c", f'echo "$0" > {name}', text], cwd=fs.path)
    wait_until(lambda: emulator.frame() > before + 3, "the first frames")
    return shell


def test_pause_resume_and_toggle(launch, mount):
    emulator = launch("gambatte")
    fs = mount(emulator)
    for word, state in [("1", True), ("ON\r\n", True), ("0", False), ("no", False),
                        ("toggle", True), ("toggle", False)]:
        fs.write("ctl/pause", word)
        assert emulator.paused() == state
        assert fs.read("ctl/pause") == f"{state:d}\n"


def test_steps_are_exact(launch, mount):
    emulator = launch("gambatte")
    fs = mount(emulator)
    fs.write("ctl/step", 1)
    assert emulator.paused()
    for text, frames in [("1", 1), ("\n", 1), ("2", 2), ("0", 0), ("60", 60), ("600", 600)]:
        assert frames_run_by(emulator, lambda: fs.write("ctl/step", text)) == frames
    twenty = "for i in {1..20}; do echo 1 > ctl/step; done"
    assert frames_run_by(emulator, lambda: fs.sh(twenty)) == 20


def test_memory_shows_the_stepped_frame_at_once(paused):
    emulator, fs = paused
    start = emulator.frame()
    for done in range(1, 11):
        fs.write("ctl/step", 1)
        assert int.from_bytes(fs.pread("ram", 0, 4), "little") == start + done


def test_a_game_whose_memory_stands_still_is_stepped(launch, mount):
    emulator = launch("test")
    fs = mount(emulator)
    fs.write("ctl/pause", 1)
    assert frames_run_by(emulator, lambda: fs.sh("echo 1 > ctl/step; echo 5 > ctl/step")) == 6


def test_steps_are_exact_while_the_emulator_is_starved(paused):
    emulator, fs = paused
    with ThreadPoolExecutor() as pool:
        start = emulator.frame()
        stepping = pool.submit(fs.write, "ctl/step", 60)
        while not stepping.done():
            emulator.freeze()
            time.sleep(0.013)
            emulator.thaw()
            time.sleep(0.0003)
        stepping.result()
    assert emulator.frame() == start + 60


def test_two_mounts_and_their_shells_never_merge_presses(paused, mount):
    emulator, fs = paused
    other = mount(emulator, state_home=fs.state_home)
    line = "for i in {1..4}; do echo 3 > ctl/step; done"
    with ThreadPoolExecutor(4) as pool:
        assert frames_run_by(
            emulator, lambda: list(pool.map(lambda each: each.sh(line), [fs, other] * 2))) == 48


@pytest.mark.parametrize("core", ["test", "gambatte"])
def test_a_paused_reset_always_ends_on_the_same_frame(launch, mount, core):
    emulator = launch(core)
    fs = mount(emulator)
    emulator.wait_frames(20)
    fs.write("ctl/pause", 1)
    frames = []
    for _ in range(3):
        fs.sh("echo > ctl/reset; echo > ctl/reset")
        assert emulator.paused()
        fs.write("ctl/step", 0 if core == "test" else 25)
        frames.append(emulator.frame())
    first = {"retroarch": 1, "bizhawk": 0, "libretro": 0}[emulator.backend]
    assert frames == [first if core == "test" else frames[0]] * 3
    assert frames[0] <= 26


def test_a_playing_game_is_reset_and_plays_on(launch, mount):
    emulator = launch("test", frame_at=0)
    fs = mount(emulator)
    for _ in range(2):
        resets = emulator.value("resets")
        fs.write("ctl/reset", "\n")
        assert emulator.value("resets") > resets
        assert not emulator.paused()


@pytest.mark.parametrize("state", ["paused", "playing"])
@pytest.mark.parametrize("name", ["ctl/step", "ctl/reset", "ctl/play", "pad/1"])
def test_with_the_menu_open_nothing_is_claimed(retroarch, mount, state, name):
    emulator = retroarch("test", frame_at=0)
    fs = mount(emulator)
    emulator.pause(state == "paused")
    emulator.press("MENU_TOGGLE")
    before = emulator.counters()
    with fails_with(errno.ETIMEDOUT):
        fs.write(name, {"ctl/play": "a 2", "pad/1": "a"}.get(name, 2))
    assert "menu" in fs.error()
    # Had A reached the menu it would have closed it, and this frame would run.
    emulator.step()
    assert emulator.counters() == before
    assert fs.read("pad/1") == "\n"


def test_with_no_game_every_action_says_so(launch, mount):
    fs = mount(launch(None))
    for name, text in [("ctl/pause", 1), ("ctl/step", 1), ("ctl/save", 1), ("ctl/load", 1),
                       ("ctl/reset", 1), ("ctl/screenshot", 1), ("ctl/play", "a 1"),
                       ("slot", 1), ("pad/1", "a")]:
        with fails_with(errno.ENOMEDIUM):
            fs.write(name, text)
        assert "no game" in fs.error()
    with fails_with(errno.ENOMEDIUM):
        fs.read("screen.png")


@pytest.mark.once
def test_bad_text_sends_nothing(retroarch, relay, mount):
    link = relay(retroarch("test"))
    fs = mount(link)
    for name, text, code in [
        ("ctl/pause", "maybe", errno.EINVAL), ("ctl/step", "x", errno.EINVAL),
        ("ctl/step", "-1", errno.ERANGE), ("ctl/step", "36001", errno.ERANGE),
        ("ctl/save", "1000", errno.ERANGE), ("ctl/load", "-2", errno.ERANGE),
        ("slot", "\n", errno.EINVAL), ("pad/1", "a jump", errno.EINVAL),
        ("ctl/play", "a 1\njump", errno.EINVAL), ("ctl/play", "a 0", errno.ERANGE),
        ("ctl/play", "a 36000\nb 1", errno.ERANGE), ("ctl/message", "a\rRESET", errno.EINVAL),
    ]:
        with fails_with(code):
            fs.write(name, text)
    assert link.commands() == []


@pytest.mark.once
def test_each_line_of_a_message_is_only_a_message(retroarch, relay, mount):
    emulator = retroarch("test")
    link = relay(emulator)
    mount(link).write("ctl/message", "héllo\nRESET\n")
    assert [line for line in link.commands() if b"llo" in line or b"RESET" in line] == [
        "SHOW_MSG héllo".encode(), b"SHOW_MSG RESET"]
    assert emulator.value("resets") == 0


@pytest.mark.parametrize("name, text", [("ctl/step", "30000"), ("ctl/play", "a+left 30000")])
def test_a_long_action_can_be_interrupted_and_lets_memory_be_read(paused, name, text):
    emulator, fs = paused
    shell = start_writer(fs, emulator, name, text)
    assert fs.pread("mem", testcore.BIG, 16) == testcore.pattern(testcore.BIG, 16)
    shell.send_signal(signal.SIGTERM)
    assert shell.wait(10) == -signal.SIGTERM
    assert "interrupted" in fs.error()
    assert frames_run_by(emulator, lambda: fs.write("ctl/step", 1)) == 1
    assert emulator.value("pads") == (0, 0, 0, 0)


def test_ending_the_daemon_in_mid_script_releases_the_buttons(paused):
    emulator, fs = paused
    shell = start_writer(fs, emulator, "ctl/play", "a+left 30000")
    fs.process.terminate()
    assert shell.wait(10) != 0
    assert fs.process.wait(10) == 0
    emulator.step()
    assert emulator.value("pads") == (0, 0, 0, 0)


def test_a_menu_that_opens_in_mid_step_fails_it(retroarch, mount):
    emulator = retroarch("test", frame_at=0)
    fs = mount(emulator)
    fs.write("ctl/pause", 1)
    start = emulator.frame()
    with ThreadPoolExecutor() as pool:
        stepping = pool.submit(fs.write, "ctl/step", 1000)
        wait_until(lambda: emulator.frame() > start + 3, "the first frames")
        # 1.22.2 can miss the menu key among frame advances.
        fs.process.send_signal(signal.SIGSTOP)
        try:
            emulator.wait_polls(5)
            emulator.press("MENU_TOGGLE")
        finally:
            fs.process.send_signal(signal.SIGCONT)
        with fails_with(errno.ETIMEDOUT):
            stepping.result()
    assert "menu" in fs.error()
    claimed = re.search(r"after (\d+) of", fs.error())
    assert 0 <= emulator.frame() - start - int(claimed[1]) < 30


def test_another_programs_use_of_the_core_is_not_taken_for_a_frame(retroarch, mount):
    emulator = retroarch("test")
    fs = mount(emulator)
    fs.write("ctl/pause", 1)
    emulator.press("MENU_TOGGLE")
    start, done = emulator.frame(), threading.Event()

    def load_core():
        with open(emulator.core_file, "rb") as file:
            core = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
        assert core.read()
        return core

    def come_and_go():
        while not done.wait(0.07):
            load_core().close()

    with load_core(), ThreadPoolExecutor() as pool:
        others = pool.submit(come_and_go)
        try:
            for _ in range(6):
                with fails_with(errno.ETIMEDOUT):
                    fs.write("ctl/step", 1)
        finally:
            done.set()
        others.result()
    assert emulator.frame() == start


@pytest.mark.once
@pytest.mark.parametrize("shell", ["bash", "dash"])
def test_a_shells_child_ending_does_not_cut_a_step_short(paused, shell):
    emulator, fs = paused
    line = f"{shell} -ec 'sleep 0.2 & echo 40 > ctl/step'"
    assert frames_run_by(emulator, lambda: fs.sh(line)) == 40


@pytest.mark.once
def test_a_press_of_unknown_fate_is_not_sent_again(retroarch, relay, mount):
    emulator = retroarch("test", frame_at=0)
    link = relay(emulator, drop_request=lambda request: b"FRAMEADVANCE" in request)
    fs = mount(link, "--timeout", "700")
    emulator.pause()
    with fails_with(errno.ETIMEDOUT):
        fs.write("ctl/step", 5)
    assert "not sent again" in fs.error()
    assert link.commands().count(b"FRAMEADVANCE") == 1


@pytest.mark.once
def test_lost_replies_never_double_a_press(retroarch, relay, mount):
    emulator = retroarch("test", frame_at=0)
    link = relay(emulator)
    fs = mount(link, "--timeout", "700")
    fs.write("ctl/pause", 1)
    # Of the two replies that prove a press, one is lost now and then, never both.
    link.drop_reply = lambda reply: len(link.replies) % 17 == 0
    start = emulator.frame()
    fs.write("ctl/step", 10)
    assert link.commands().count(b"FRAMEADVANCE") == 10
    assert start < emulator.frame() <= start + 10


@pytest.mark.parametrize("core", ["mgba", "mgba-gba", "nestopia", "bsnes"])
def test_other_cores_step_save_load_and_reset(launch, mount, core):
    emulator = launch(core)
    fs = mount(emulator)
    emulator.wait_frames(10)
    fs.write("ctl/pause", 1)
    saved = emulator.frame()
    fs.sh("echo 1 > ctl/save; echo 10 > ctl/step")
    assert emulator.frame() == saved + 10
    fs.write("ctl/load", 1)
    assert emulator.frame() == saved
    fs.sh("echo > ctl/reset; echo 8 > ctl/step")
    assert emulator.frame() < saved
    assert fs.pread("screen.png", 0, 4) == b"\x89PNG"
