"""Slots, saves and loads, judged by the game's frame counter and the files on disk."""
import contextlib
import errno
import mmap
import os
import random
import shutil
import signal
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from rig import fails_with, testcore, wait_until
from rig.states import frame_in, saved_frame, without


def on_disk(emulator):
    """Every file of the state folder, hidden ones too."""
    return {path: (path.read_bytes(), path.stat().st_mtime_ns)
            for path in emulator.state_dir.rglob("*") if path.is_file()}


def wait_for_tidy(emulator):
    wait_until(lambda: not list(emulator.state_dir.glob(".emufs*")), "the files to be put back")


def press_as_player(emulator, key, times=1):
    for _ in range(times):
        emulator.press("FRAMEADVANCE", key)
        emulator.step()


def slot_that_retroarch_saves_to(emulator):
    before = on_disk(emulator)
    press_as_player(emulator, "SAVE_STATE")

    def written(slot):
        path = emulator.state_file(slot)
        return path.exists() and path.stat().st_mtime_ns != before.get(path, (0, 0))[1]
    slot, = wait_until(lambda: list(filter(written, range(-1, 10))), "the player's state")
    return slot


@pytest.fixture
def game(retroarch, mount):
    """Makes a paused game with the given slots filled, each on a frame of its own."""
    def make(*slots, **options):
        emulator = retroarch("test", frame_at=0, **options)
        fs = mount(emulator)
        fs.write("ctl/pause", 1)
        for slot in slots:
            fs.sh(f"echo {slot} > ctl/save; echo 1 > ctl/step")
        return emulator, fs
    return make


def test_pause_save_step_load(launch, mount):
    emulator = launch("gambatte")
    fs = mount(emulator)
    show = f"od -An -tu4 -j {emulator.symbols['frame']} -N4 mem"
    frames = fs.sh(f"echo 1 > ctl/pause; {show}; echo 3 > ctl/save; {show};"
                   f"echo 60 > ctl/step; {show}; echo 3 > ctl/load; {show}").split()
    start = emulator.frame()
    assert list(map(int, frames)) == [start, start, start + 60, start]
    assert emulator.paused()
    assert emulator.state_file(3).exists()
    assert without(on_disk(emulator), emulator, 3) == {}
    assert "states: verified" in fs.read("status")


@pytest.mark.parametrize("options", [
    {},
    {"name": "Dr. X, The (v1.1) [a=b] 100%.state1"},
    {"settings": {"savestate_file_compression": False, "savestate_thumbnail_enable": True}},
    {"settings": {"sort_savestates_enable": True, "sort_savestates_by_content_enable": True}},
    {"settings": {"savestate_auto_index": True, "savestate_max_keep": 2}},
], ids=["plain", "odd-name", "uncompressed", "sorted", "auto-index"])
def test_saves_and_loads_back_to_back(game, options):
    emulator, fs = game(**options)
    frames = {}
    for slot in (0, 2, 999, 2):
        fs.write("ctl/step", 2)
        frames[slot] = emulator.frame()
        others = without(on_disk(emulator), emulator, slot)
        fs.write("ctl/save", slot)
        assert saved_frame(emulator, slot) == frames[slot] == emulator.frame()
        assert without(on_disk(emulator), emulator, slot) == others
    files = on_disk(emulator)
    for text, slot in [("999", 999), ("2", 2), ("2", 2), ("\n", 0), ("\n", 0)]:
        fs.write("ctl/load", text)
        assert emulator.frame() == frames[slot]
    assert on_disk(emulator) == files
    assert emulator.paused()
    assert fs.read("slot") == "0\n"


def test_actions_straight_after_a_pause_leave_the_game_on_its_frame(game):
    emulator, fs = game(0)
    for name, text in [("ctl/save", 0), ("ctl/load", "\n"), ("slot", 1), ("ctl/save", "\n")] * 2:
        fs.sh("echo 0 > ctl/pause; echo 1 > ctl/pause")
        loads = name == "ctl/load"
        frame = saved_frame(emulator, int(fs.read("slot"))) if loads else emulator.frame()
        fs.write(name, text)
        assert (emulator.paused(), emulator.frame()) == (True, frame)


def test_a_thumbnail_goes_with_its_state(game):
    emulator, fs = game(0, settings={"savestate_thumbnail_enable": True})
    fs.sh("echo 5 > ctl/step; echo 4 > ctl/save")
    for slot in (0, 4):
        picture = Path(f"{emulator.state_file(slot)}.png").read_bytes()
        # The picture is taken during the two frames that a save runs.
        assert testcore.frame_in_picture(picture) - saved_frame(emulator, slot) in (0, 1, 2)


def test_a_save_after_the_slot_was_moved_behind_our_back(game):
    emulator, fs = game(0, 1, 2, 3)
    press_as_player(emulator, "STATE_SLOT_PLUS", 2)
    frame, others = emulator.frame(), without(on_disk(emulator), emulator, 3)
    fs.write("ctl/save", 3)
    assert saved_frame(emulator, 3) == frame == emulator.frame()
    assert without(on_disk(emulator), emulator, 3) == others
    assert fs.read("slot") == "2\n"

    press_as_player(emulator, "STATE_SLOT_MINUS")
    fs.write("ctl/load", "\n")
    assert emulator.frame() == saved_frame(emulator, 1)
    assert fs.read("slot") == "1\n"


def test_selecting_a_slot_moves_retroarchs_and_nothing_else(game, mount):
    emulator, fs = game(0, 3)
    other = mount(emulator, state_home=fs.state_home)
    for slot in (5, 1):
        press_as_player(emulator, "STATE_SLOT_PLUS")
        frame, files = emulator.frame(), on_disk(emulator)
        fs.write("slot", slot)
        assert (emulator.frame(), on_disk(emulator)) == (frame, files)
        assert other.read("slot") == f"{slot}\n"
        fs.write("ctl/save", "\n")
        assert saved_frame(emulator, slot) == frame
    assert slot_that_retroarch_saves_to(emulator) == 1


def test_the_slot_starts_from_the_config_and_follows_the_players_saves(game):
    emulator, fs = game(settings={"state_slot": 4})
    start = int(fs.read("slot"))
    assert start == (0 if emulator.version == "1.22.2" else 4)
    press_as_player(emulator, "STATE_SLOT_PLUS", 2)
    assert slot_that_retroarch_saves_to(emulator) == start + 2
    assert fs.read("slot") == f"{start + 2}\n"


def test_an_empty_or_cut_slot_is_refused(game):
    emulator, fs = game(1)
    emulator.state_file(2).write_bytes(emulator.state_file(1).read_bytes()[:-9])
    frame, files = emulator.frame(), on_disk(emulator)
    for text, code in [("7", errno.ENOENT), ("\n", errno.ENOENT), ("2", errno.EINVAL)]:
        with fails_with(code):
            fs.write("ctl/load", text)
        assert (emulator.frame(), on_disk(emulator)) == (frame, files)


def test_retroarch_does_not_tidy_away_the_state_that_it_is_saving(game):
    """With these slots it deletes slot 1 at each save, which is where that save goes."""
    emulator, fs = game(0, 2, 999, settings={"savestate_auto_index": True, "savestate_max_keep": 2})
    # On one processor, the thread that writes the file tends to get there first.
    one = {min(os.sched_getaffinity(0))}
    for thread in os.listdir(f"/proc/{emulator.pid}/task"):
        os.sched_setaffinity(int(thread), one)
    others = on_disk(emulator)
    for _ in range(4):
        fs.write("ctl/step", 1)
        frame = emulator.frame()
        fs.write("ctl/save", 7)
        assert saved_frame(emulator, 7) == frame == emulator.frame()
        assert without(on_disk(emulator), emulator, 7) == others


def test_a_playing_game_plays_on(launch, mount):
    emulator = launch("test")
    fs = mount(emulator)
    for slot in (1, 2):
        before = emulator.frame()
        fs.write("ctl/save", slot)
        assert before <= saved_frame(emulator, slot) <= emulator.frame()
        emulator.wait_frames(2)
    fs.write("ctl/load", 1)
    counters = emulator.counters()
    assert counters.loads == 1 and counters.frame < counters.runs
    fs.write("slot", 2)
    assert not emulator.paused()


@pytest.mark.parametrize("state", ["paused", "playing"])
def test_with_the_menu_open_no_state_is_claimed(game, state):
    emulator, fs = game(0, 1)
    emulator.pause(state == "paused")
    emulator.press("MENU_TOGGLE")
    frame, files = emulator.frame(), on_disk(emulator)
    for name in ("ctl/save", "slot", "ctl/load"):
        if name == "ctl/load" and emulator.version != "1.14.0":
            # A load by number is a command, not a key, and the menu does not stop it.
            fs.write(name, 1)
            frame = saved_frame(emulator, 1)
        else:
            with fails_with(errno.ETIMEDOUT):
                fs.write(name, 1)
            assert "menu" in fs.error()
        wait_for_tidy(emulator)
        assert (emulator.frame(), on_disk(emulator)) == (frame, files)
        assert emulator.paused() == (state == "paused")


@pytest.fixture
def small_disk(retroarch, mount, cleanup):
    """A paused game whose states are on a disk of their own, and a way to fill that."""
    def make(core, *slots, **options):
        emulator = retroarch(core, **options)
        disk = emulator.state_dir
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", disk], check=True)
        cleanup.callback(subprocess.run, ["umount", "--lazy", disk], check=True)
        emulator.restart()
        fs = mount(emulator, "--timeout", "1000")
        fs.write("ctl/pause", 1)
        for slot in slots:
            fs.sh(f"echo {slot} > ctl/save; echo 1 > ctl/step")
        ballast = cleanup.enter_context(tempfile.TemporaryFile(dir=disk))

        def leave(room):
            ballast.truncate(0)
            os.posix_fallocate(ballast.fileno(), 0, shutil.disk_usage(disk).free - room)
        return emulator, fs, leave
    return make


def test_on_a_full_disk_a_save_is_refused_and_nothing_changes(small_disk):
    emulator, fs, leave = small_disk("test", 0, 1, frame_at=0)
    leave(0)
    frame, files = emulator.frame(), on_disk(emulator)
    for name, text in [("ctl/save", 1), ("ctl/save", 5), ("ctl/save", "\n"), ("slot", 1)]:
        with fails_with(errno.ENOSPC):
            fs.write(name, text)
        assert "no room" in fs.error()
        assert (emulator.paused(), emulator.frame(), on_disk(emulator)) == (True, frame, files)


def test_copies_of_the_other_slots_leave_room_for_the_save(small_disk):
    emulator, fs, leave = small_disk("test", 1, 2, 3, 4, frame_at=0)
    leave(4 * mmap.PAGESIZE)
    frame, others = emulator.frame(), without(on_disk(emulator), emulator, 1)
    fs.write("ctl/save", 1)
    assert saved_frame(emulator, 1) == frame == emulator.frame()
    assert without(on_disk(emulator), emulator, 1) == others


def test_a_disk_that_fills_during_a_save_harms_no_slot(small_disk):
    emulator, fs, leave = small_disk("gambatte", 0)
    # A compressed state grows with what is in it.
    emulator.write(0xA000, random.Random(0).randbytes(0x2000))
    emulator.write(0xC800, random.Random(1).randbytes(0x1400))
    files = on_disk(emulator)
    leave(max(path.stat().st_blocks * 512 for path in files))
    with fails_with(errno.ENOSPC):
        fs.write("ctl/save", 0)
    assert "did not finish" in fs.error()
    wait_for_tidy(emulator)
    assert on_disk(emulator) == files


@pytest.mark.once
def test_a_release_that_saves_by_number_is_sent_no_key(game, relay, mount):
    emulator, _ = game(0)
    state = emulator.state_file(0).read_bytes()

    def save_by_number(request):
        if b"SAVE_STATE_SLOT 7" in request:
            emulator.state_file(7).write_bytes(state)
        return request.replace(b"SAVE_STATE_SLOT 7", b"GET_CONFIG_PARAM saved")
    link = relay(emulator)
    link.rewrite_request = save_by_number
    link.rewrite_reply = lambda reply: b"SAVE_STATE_SLOT 7" if b" saved " in reply else reply
    others = on_disk(emulator)
    mount(link).write("ctl/save", 7)
    assert emulator.state_file(7).read_bytes() == state
    assert without(on_disk(emulator), emulator, 7) == others
    assert not {b"SAVE_STATE", b"FRAMEADVANCE"} & set(link.commands())


def guardians_of(fs):
    """The daemon's own helpers, which keep its command line."""
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if (entry / "cmdline").read_bytes().endswith(f"\0{fs.path}\0".encode()):
                found += [int(entry.name)] * (os.readlink(entry / "exe").endswith("/emufs"))
    return [pid for pid in found if pid != fs.pid]


def kill_during(emulator, fs, name, delay, guardian):
    with ThreadPoolExecutor() as pool:
        writing = pool.submit(fs.write, name, 3 if name != "ctl/load" else "\n")
        wait_until(lambda: list(emulator.state_dir.glob(".emufs*")) or writing.done())
        time.sleep(delay)
        os.kill(fs.pid, signal.SIGSTOP)
        for pid in guardians_of(fs) if guardian else []:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        fs.kill()


DELAYS = [step / 1000 for step in range(0, 300, int(os.environ.get("EMUFS_KILL_EVERY_MS", 65)))]


@pytest.mark.parametrize("name", ["ctl/save", "ctl/load", "slot"])
def test_a_kill_at_any_moment_harms_no_slot(game, mount, name):
    emulator, first = game(0, 1, 2, 3)
    for delay in DELAYS:
        fs = mount(emulator)
        fs.write("ctl/step", 1)
        frame, files = emulator.frame(), on_disk(emulator)
        kill_during(emulator, fs, name, delay, guardian=False)
        wait_until(lambda: not guardians_of(fs), "the guardian to end")
        now = on_disk(emulator)
        if now != files:
            assert name == "ctl/save" and saved_frame(emulator, 3) == frame
            assert without(now, emulator, 3) == without(files, emulator, 3)
    first.write("ctl/save", 5)
    assert saved_frame(emulator, 5) == emulator.frame()


def test_after_a_kill_of_the_guardian_too_the_next_action_mends(game, mount):
    emulator, first = game(0, 1, 3)
    files = without(on_disk(emulator), emulator, 3)
    for delay in DELAYS:
        kill_during(emulator, mount(emulator), "ctl/save", delay, guardian=True)
        emulator.wait_polls(10)
        first.sh("echo 1 > ctl/step; echo 0 > ctl/load")
        assert emulator.frame() == frame_in(files[emulator.state_file(0)][0])
        now = without(on_disk(emulator), emulator, 3)
        assert {path: now[path] for path in now if path.suffix != ".emufs-displaced"} == files
        assert saved_frame(emulator, 3) > 0


def test_a_save_that_a_stopped_retroarch_makes_later_harms_no_slot(game, relay, mount):
    emulator, _ = game(0, 1)
    link = relay(emulator)
    link.drop_request = lambda request: b"SAVE_STATE\n" in request and emulator.freeze()
    fs = mount(link, "--timeout", "500")
    files = on_disk(emulator)
    with fails_with(errno.ETIMEDOUT):
        fs.write("ctl/save", 1)
    assert "may or may not" in fs.error()
    emulator.thaw()
    wait_until(lambda: emulator.state_file(0).stat().st_mtime_ns > files[emulator.state_file(0)][1],
               "the late save")
    wait_for_tidy(emulator)
    assert on_disk(emulator) == files
    fs = mount(emulator)
    fs.write("ctl/step", 1)
    fs.write("ctl/save", 1)
    assert saved_frame(emulator, 1) == emulator.frame()


def test_on_another_host_states_are_unverified(retroarch, mount, cleanup):
    address = ["192.0.2.7/32", "dev", "lo"]
    env = {"PATH": os.environ["PATH"] + ":/usr/sbin:/sbin"}
    subprocess.run(["ip", "address", "add", *address], check=True, env=env)
    cleanup.callback(subprocess.run, ["ip", "address", "del", *address], check=True, env=env)
    emulator = retroarch("test", frame_at=0)
    fs = mount(emulator, "--host", "192.0.2.7")
    assert "states: unverified" in fs.read("status")
    fs.sh("echo 1 > ctl/pause; echo 3 > ctl/save; echo 3 > ctl/save; echo 5 > ctl/step")
    assert without(on_disk(emulator), emulator, 3) == {}
    assert fs.read("slot") == "3\n"
    for _ in range(2):
        fs.write("ctl/load", 3)
        assert emulator.frame() == saved_frame(emulator, 3)
    with fails_with(errno.EOPNOTSUPP):
        fs.read("screen.png")


@pytest.mark.once
def test_states_beside_a_game_whose_folder_is_unknown_are_unverified(retroarch, relay, mount):
    emulator = retroarch("test", frame_at=0, settings={"savestates_in_content_dir": True})
    fs = mount(relay(emulator))
    fs.sh("echo 1 > ctl/pause; echo 2 > ctl/save; echo 1 > ctl/step")
    assert "states: unverified" in fs.read("status")
    assert [path.name for path in emulator.rom.parent.glob("*.state*")] == ["test.state2"]
    emulator.press("MENU_TOGGLE")
    for name, slot in [("ctl/save", 2), ("ctl/load", 2), ("slot", 3)]:
        with fails_with(errno.ETIMEDOUT):
            fs.write(name, slot)
        assert "menu" in fs.error()
    assert fs.read("slot") == "2\n"
