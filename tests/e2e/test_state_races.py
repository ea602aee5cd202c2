"""What others do while a state is being saved, and what earlier crashes have left."""
import errno
import hashlib
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from rig import BUILD, SOURCE, fails_with, testcore, wait_until
from rig.states import (all_states, replaced, save_as_player, saved_frame, wait_for_guardian,
                        without)

# The first bytes of the test core's scratch area, which a state holds.
SCRATCH = testcore.SYMBOLS["scratch"]


@pytest.fixture
def game(retroarch):
    def make(**options):
        emulator = retroarch("test", **options)
        emulator.pause()
        save_as_player(emulator)
        return emulator
    return make


def bring(emulator, slot, data, how):
    draft = emulator.state_dir / ".sync.tmp" if how == "renamed" else emulator.state_file(slot)
    draft.write_bytes(data)
    draft.rename(emulator.state_file(slot))


def on_key(link, key, action):
    """Runs `action` once, as that key is on its way to RetroArch."""
    def intercept(request):
        if key in request.split():
            link.drop_request = None
            action()
    link.drop_request = intercept


@pytest.mark.parametrize("how", ["renamed", "written"])
@pytest.mark.parametrize("slot", [20, 1])
def test_a_file_that_arrives_during_a_save_is_left_alone(game, relay, mount, how, slot):
    emulator = game()
    foreign = emulator.state_file(0).read_bytes()
    emulator.state_file(1).write_bytes(foreign[:-1])
    files, link = all_states(emulator), relay(emulator)
    on_key(link, b"SAVE_STATE", lambda: bring(emulator, slot, foreign, how))
    frame = emulator.frame()
    mount(link).write("ctl/save", 3)
    assert saved_frame(emulator, 3) == frame == emulator.frame()
    assert emulator.state_file(slot).read_bytes() == foreign
    assert without(without(all_states(emulator), emulator, 3), emulator, slot) == without(
        files, emulator, slot)


@pytest.mark.parametrize("how, slot", [("renamed", 20), ("written", 20), ("written", 0)])
def test_a_file_that_arrives_while_no_key_is_heard_is_not_taken(game, relay, mount, how, slot):
    emulator = game()
    foreign, link = emulator.state_file(0).read_bytes(), relay(emulator)
    emulator.state_file(0).unlink()
    on_key(link, b"SAVE_STATE", lambda: bring(emulator, slot, foreign, how))
    emulator.press("MENU_TOGGLE")
    with fails_with(errno.ETIMEDOUT):
        mount(link).write("ctl/save", 3)
    wait_for_guardian(emulator)
    assert emulator.state_file(slot).read_bytes() == foreign
    assert not emulator.state_file(3).exists()


@pytest.mark.parametrize("how", ["renamed", "written"])
def test_a_file_that_arrives_over_the_trial_save_stays(game, relay, mount, how):
    emulator = game()
    foreign, link = emulator.state_file(0).read_bytes(), relay(emulator)
    save_as_player(emulator)
    players, fs = emulator.state_file(0).read_bytes(), mount(link)
    on_key(link, b"STATE_SLOT_PLUS", lambda: bring(emulator, 0, foreign, how))
    fs.write("slot", 2)
    assert (emulator.state_file(0).read_bytes(), replaced(fs)) == (foreign, [players])


@pytest.mark.once
def test_a_state_that_cannot_be_kept_is_not_replaced(game, mount):
    emulator = game()
    files, fs = all_states(emulator), mount(emulator)
    (fs.state_home / "emufs").mkdir(parents=True, exist_ok=True)
    (fs.state_home / "emufs/replaced").touch()
    with pytest.raises(OSError):
        fs.write("ctl/save", 0)
    assert "replaced" in fs.error() and all_states(emulator) == files


@pytest.mark.parametrize("key", [b"SAVE_STATE", b"LOAD_STATE"])
def test_the_auto_save_of_a_quit_during_a_save_stays(game, relay, mount, key):
    emulator = game(frame_at=0, settings={"savestate_auto_save": True})
    files, link = all_states(emulator), relay(emulator)
    fs = mount(link, "--timeout", "500")
    fs.write("ctl/step", 1)
    on_key(link, key, emulator.stop)
    with pytest.raises(OSError):
        fs.write("ctl/save", 3)
    link.refuse()
    wait_for_guardian(emulator)
    assert saved_frame(emulator, -1) == emulator.frame()
    assert without(all_states(emulator), emulator, -1) == files


@pytest.mark.parametrize("name, text", [("ctl/save", 1), ("slot", 3)])
def test_no_write_is_taken_back_with_the_hidden_frames(game, mount, name, text):
    emulator = game()
    fs, other = mount(emulator), mount(emulator)
    for count, writer in enumerate([fs, other] * 2, 1):
        fs.sh("echo 0 > slot; echo 1 > ctl/step")
        frame, runs = emulator.frame(), emulator.value("runs")
        with ThreadPoolExecutor() as pool:
            acting = pool.submit(fs.write, name, text)
            wait_until(lambda: emulator.value("runs") > runs, "the hidden frames")
            writer.pwrite("mem", SCRATCH, bytes([count]))
            acting.result()
        assert (emulator.read(SCRATCH, 1)[0], emulator.frame()) == (count, frame)


def test_a_write_during_a_still_step_lasts(game, mount):
    emulator = game(settings={"pause_nonactive": True})
    fs, frame = mount(emulator), emulator.frame()
    with ThreadPoolExecutor() as pool:
        stepping = pool.submit(fs.sh, "for i in 1 2 3 4; do echo 1 > ctl/step; done")
        for at in range(100):
            fs.pwrite("mem", SCRATCH + at, b"\x07")
            if stepping.done():
                break
        stepping.result()
    assert emulator.read(SCRATCH, at + 1) == b"\x07" * (at + 1)
    assert (emulator.frame(), emulator.value("loads")) == (frame + 4, 0)


def counting_in_save_ram(tmp_path):
    """A Game Boy game with a battery, which adds one to its first saved byte each frame."""
    rom = bytearray(0x8000)
    rom[0x40] = 0xD9  # reti
    rom[0x100:0x104] = bytes.fromhex("00 c3 50 01")
    rom[0x104:0x134] = (BUILD / "tests/game.gb").read_bytes()[0x104:0x134]
    rom[0x147:0x14A] = bytes([3, 0, 2])
    rom[0x14D] = -(sum(rom[0x134:0x14D]) + 25) & 0xFF
    # Enable the RAM and the vertical blank; then for ever: halt, inc (A000), inc (C000).
    program = bytes.fromhex("3e0a ea0000 3e01 e0ff fb 76 00 2100a0 34 2100c0 34 18f4")
    rom[0x150:0x150 + len(program)] = program
    (tmp_path / "battery.gb").write_bytes(rom)
    return tmp_path / "battery.gb"


@pytest.mark.parametrize("core, settings", [
    ("mgba", {}), ("gambatte", {"block_sram_overwrite": True})], ids=["mgba", "blocked"])
def test_hidden_frames_leave_nothing_in_the_battery_save(retroarch, mount, tmp_path, core,
                                                         settings):
    emulator = retroarch(core, counting_in_save_ram(tmp_path), settings=settings)
    wait_until(lambda: emulator.read(0xC000, 1) != emulator.read(0xC000, 1), "the game to count")
    fs = mount(emulator)
    fs.write("ctl/step", 1)
    saved = emulator.read(0xA000, 1)[0]
    fs.write("ctl/step", 3)
    saved = (saved + 3) % 256
    for name, text in [("ctl/save", 1), ("slot", 1), ("ctl/load", "\n")]:
        fs.write(name, text)
        assert emulator.read(0xA000, 1)[0] == saved
    emulator.stop()
    assert next(emulator.home.rglob("battery.srm")).read_bytes()[0] == saved


@pytest.mark.once
def test_taking_frames_back_writes_nothing_to_a_super_nes_work_ram(retroarch, relay, mount):
    """bsnes runs on a little as it saves, which is not to be mixed with the RAM from before."""
    link = relay(retroarch("bsnes"))
    mount(link).sh("for i in 1 2 3; do echo 1 > ctl/step; echo 1 > ctl/save; done")
    assert b"LOAD_STATE" in link.commands()
    assert not [command for command in link.commands() if command.startswith(b"WRITE")]


def test_a_folder_that_the_first_release_left_is_recovered(game, mount):
    emulator = game()
    state = emulator.state_file(0)
    held = emulator.state_dir / f".emufs-held-{hashlib.sha1(b'test').hexdigest()[:12]}"
    held.mkdir()
    below = "" if state.parent == emulator.state_dir else f"{state.parent.name}%2F"
    players, frame = state.read_bytes(), saved_frame(emulator, 0)
    for suffix in (".state", ".state4"):
        (held / f"{below}={suffix}").write_bytes(players)
    (held / ".ready").touch()
    time.sleep(0.02)
    save_as_player(emulator)

    mount(emulator).write("ctl/load", 4)
    assert emulator.frame() == frame
    assert state.read_bytes() == players and not held.exists()


@pytest.mark.once
def test_the_sample_of_a_backup_is_put_back(game, mount):
    """After a power cut in the middle of a save to slot 1, with slot 0 selected."""
    emulator = game()
    fs = mount(emulator)
    fs.write("ctl/save", 1)
    folder, = fs.state_home.glob("emufs/backup/*")
    shutil.copytree(SOURCE / "tests/samples/backup-1", folder, dirs_exist_ok=True)
    journal = (folder / "journal").read_text()
    (folder / "journal").write_text(journal.replace("/states", str(emulator.state_file(0).parent)))
    ours = emulator.state_file(0).read_bytes()
    os.utime(emulator.state_file(0), (1_700_000_001, 1_700_000_001))
    emulator.state_file(2).with_suffix(".state2.emufs-aside").write_text("protected\n")

    fs.write("ctl/load", 1)
    assert emulator.state_file(0).read_text() == "the player's slot 0\n"
    assert emulator.state_file(2).read_text() == "protected\n"
    assert replaced(fs) == [ours]
