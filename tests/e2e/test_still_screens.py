"""A game whose RAM stands still is stepped, played and reset, and no state is ever loaded."""
import contextlib
import errno
import mmap
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from rig import fails_with, testcore, wait_until
from rig.states import all_states, save_as_player, saves_by, wait_for_guardian

# Hardcore mode is configured, but nobody is logged in: the rhythm of a pause then proves nothing.
DOUBTFUL = {"cheevos_enable": True, "cheevos_custom_host": "http://127.0.0.1:9"}


@pytest.mark.parametrize("settings", [{}, {"pause_nonactive": True}, DOUBTFUL],
                         ids=["plain", "pause_nonactive", "doubtful"])
def test_no_action_on_a_still_screen_loads_a_state(retroarch, mount, settings):
    emulator = retroarch("test", settings=settings)
    emulator.pause()
    save_as_player(emulator)
    fs, files, frame = mount(emulator), all_states(emulator), emulator.frame()
    fs.sh("""echo 1 > ctl/step; echo 1 > ctl/step; echo 35 > ctl/step
             echo 'a 2; b 1' > ctl/play; echo up > pad/1""")
    with fails_with(errno.ETIME):
        fs.write("ctl/until", "u8@ram:0 changed within 3")
    assert emulator.frame() == frame + 43
    fs.write("ctl/reset", 1)
    assert emulator.value("resets") > 0
    assert (emulator.value("loads"), saves_by(emulator)) == (0, 1)
    assert all_states(emulator) == files


def test_a_press_on_a_game_that_the_player_paused_loads_nothing(retroarch, mount):
    emulator = retroarch("test")
    emulator.pause()
    save_as_player(emulator)
    emulator.resume()
    emulator.pause()
    files, frame = all_states(emulator), emulator.frame()
    mount(emulator).write("pad/1", "a")
    assert (emulator.value("loads"), emulator.frame()) == (0, frame)
    assert all_states(emulator) == files


def with_the_slot_moved(emulator, key, slot):
    """Pauses a game whose player has a state in that slot, and has gone there unseen."""
    emulator.pause()
    save_as_player(emulator)
    emulator.state_file(0).rename(emulator.state_file(slot))
    os.utime(emulator.state_file(slot), (1000, 1000))
    emulator.resume()
    emulator.press(key)
    emulator.pause()
    return all_states(emulator)


def test_the_trial_save_of_a_press_spares_the_auto_slot(retroarch, mount):
    emulator = retroarch("test")
    files = with_the_slot_moved(emulator, "STATE_SLOT_MINUS", -1)
    mount(emulator).write("pad/1", "a")
    assert all_states(emulator) == files


def test_the_trial_save_of_a_step_spares_a_slot_that_was_moved(retroarch, relay, mount):
    emulator = retroarch("test", settings=DOUBTFUL)
    files = with_the_slot_moved(emulator, "STATE_SLOT_PLUS", 1)
    mount(relay(emulator)).write("ctl/step", 5)
    assert saves_by(emulator) == 2 and all_states(emulator) == files


def test_all_of_ram_is_looked_at_before_any_save(retroarch, relay, mount):
    emulator = retroarch("test", frame_at=0x3210, settings=DOUBTFUL)
    emulator.pause()
    frame = emulator.frame()
    mount(relay(emulator)).sh("echo 1 > ctl/step; echo 5 > ctl/step; echo 1 > ctl/step")
    assert (emulator.frame(), saves_by(emulator)) == (frame + 7, 0)


@pytest.mark.parametrize("auto_index", [False, True])
def test_where_only_a_save_can_tell_it_is_made_within_the_step(retroarch, relay, mount,
                                                               auto_index):
    emulator = retroarch("test", settings={**DOUBTFUL, "savestate_auto_index": auto_index})
    fs = mount(relay(emulator))
    fs.sh("echo 1 > ctl/pause; echo 0 > ctl/save; echo 1 > ctl/save; echo 1 > slot")
    files, before, saves = all_states(emulator), emulator.counters(), saves_by(emulator)
    fs.sh("echo 3 > ctl/step; echo 2 > ctl/step; echo 5 > ctl/step")
    wait_for_guardian(emulator)
    assert (emulator.frame(), emulator.value("loads")) == (before.frame + 10, before.loads)
    assert saves_by(emulator) > saves and all_states(emulator) == files
    fs.write("ctl/save", 4)
    assert (emulator.frame(), fs.read("slot")) == (before.frame + 10, "1\n")


@pytest.mark.once
def test_a_menu_that_is_said_to_be_closed_proves_no_step(retroarch, relay, mount):
    emulator = retroarch("test")
    link = relay(emulator)
    link.rewrite_reply = lambda reply: reply.replace(b"menu_active unsupported",
                                                     b"menu_active false")
    emulator.pause()
    emulator.press("MENU_TOGGLE")
    with fails_with(errno.ETIMEDOUT):
        mount(link).write("ctl/step", 1)
    assert b"GET_CONFIG_PARAM menu_active" in link.commands()


@pytest.mark.once
@pytest.mark.parametrize("menu", [False, True])
def test_the_mounts_own_readers_do_not_drown_the_rhythm_of_a_pause(retroarch, mount, menu):
    emulator = retroarch("test")
    fs = mount(emulator)
    fs.write("ctl/pause", 1)
    if menu:
        emulator.press("MENU_TOGGLE")
    start, reads, done = emulator.frame(), [0] * 24, threading.Event()

    def read(reader):
        while not done.is_set():
            fs.pread("mem", testcore.BIG + 8192 * reader, 8192)
            reads[reader] += 1

    # While another process has the core loaded, the rhythm is the only evidence for one frame.
    with (open(emulator.core_file, "rb") as file,
          mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as core,
          ThreadPoolExecutor(len(reads)) as pool):
        assert core.read()
        readers = pool.map(read, range(len(reads)))
        try:
            wait_until(lambda: all(reads), "every reader")
            with fails_with(errno.ETIMEDOUT) if menu else contextlib.nullcontext():
                fs.write("ctl/step", 1)
        finally:
            done.set()
        list(readers)
    assert emulator.frame() == start + (not menu)
