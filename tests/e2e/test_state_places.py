"""Wherever the player's settings put states, only the slot that was named changes."""
import errno
import json
import os
import subprocess
from pathlib import Path

import pytest
from rig import fails_with
from rig.states import (all_states, replaced, save_as_player, saved_frame, saves_by,
                        wait_for_guardian, without)

BESIDE = {"savestates_in_content_dir": True}
OVERRIDES = ".config/retroarch/config/emufs-test"


def in_override(name):
    return {"prepare": lambda ra: ra.write_file(f"{OVERRIDES}/{name}.cfg", BESIDE)}


def included(ra):
    ra.write_file("more/beside.cfg", BESIDE)
    ra.config.write_text('#include "more/beside.cfg"\n' + ra.config.read_text())


def appended(ra):
    ra.write_file("beside.cfg", BESIDE)
    ra.arguments = ["--config=retroarch.cfg", "--appendconfig", "beside.cfg"]


def in_home(ra):
    usual = ra.write_file(".config/retroarch/retroarch.cfg", BESIDE)
    usual.write_text(usual.read_text() + ra.config.read_text())
    ra.config.unlink()
    ra.arguments = []


SET_UPS = {
    "given-by-c": {"settings": BESIDE},
    "core-override": in_override("emufs-test"),
    "hidden-folder": {"rom_dir": ".roms", "settings": {"sort_savestates_by_content_enable": True}},
    "folder-override": in_override("roms"),
    "game-override": in_override("test"),
    "included": {"prepare": included},
    "appended": {"prepare": appended},
    "its-own-home": {"prepare": in_home},
    "beside-and-sorted": {"rom_dir": ".roms", "settings": {
        **BESIDE, "sort_savestates_by_content_enable": True, "sort_savestates_enable": True}},
}


def with_players_state(emulator):
    emulator.pause()
    save_as_player(emulator)
    return all_states(emulator)


@pytest.mark.parametrize("name", SET_UPS)
def test_the_players_slot_survives_wherever_it_is(retroarch, mount, name):
    emulator = retroarch("test", **SET_UPS[name])
    files = with_players_state(emulator)
    assert emulator.state_file(0).parent != emulator.state_dir
    fs = mount(emulator, config=False)
    assert "states: verified" in fs.read("status")

    frame = emulator.frame()
    fs.sh("echo 3 > ctl/save; echo 2 > slot; echo 4 > ctl/step")
    assert (saved_frame(emulator, 3), emulator.frame()) == (frame, frame + 4)
    fs.write("ctl/load", 3)
    assert emulator.frame() == frame
    assert without(all_states(emulator), emulator, 3) == files
    assert str(emulator.state_file(0).parent) in fs.check()


def test_a_setting_that_no_file_shows_is_covered_too(retroarch, mount):
    emulator = retroarch("test", **in_override("emufs-test"))
    (emulator.home / OVERRIDES / "emufs-test.cfg").unlink()
    files = with_players_state(emulator)
    mount(emulator).write("ctl/save", 3)
    assert saved_frame(emulator, 3) == emulator.frame()
    assert without(all_states(emulator), emulator, 3) == files


def test_a_game_that_only_the_history_names_is_found(retroarch, mount):
    """As one loaded from the menu, which the command line does not lead to."""
    emulator = retroarch("test", settings={**BESIDE, "history_list_enable": True})
    history = next(emulator.home.rglob("content_history.lpl"))
    elsewhere = emulator.home / "elsewhere"
    emulator.rom.parent.rename(elsewhere)
    fs = mount(emulator)
    assert "states: unverified" in fs.read("status")
    history.write_text(json.dumps({"items": [{"path": f"{elsewhere}/all.zip#test.txt"}]}))
    fs.sh("sleep 0.3")
    assert "states: verified" in fs.read("status")


@pytest.mark.parametrize("beside", [True, False])
def test_a_game_whose_folder_is_unknown_is_not_verified_on_settings_alone(retroarch, mount, beside):
    """As one loaded from the menu with the history off, after a change there that no file shows."""
    def by_link(ra):
        (ra.home / "gone").symlink_to(ra.rom.parent)
        ra.rom_argument = ra.home / "gone" / ra.rom.name
    emulator = retroarch("test", frame_at=0, prepare=by_link, settings=BESIDE if beside else {})
    with_players_state(emulator)
    state = emulator.state_file(0).resolve()
    players = state.read_bytes()
    for file in state.parent.glob(f"{state.name}*"):  # with its thumbnail
        os.utime(file, (1000, 1000))
    emulator.config.write_text(emulator.config.read_text().replace("in_content_dir", "unknown"))
    os.utime(emulator.config, (1000, 1000))
    (emulator.home / "gone").unlink()

    fs = mount(emulator)
    assert "states: unverified" in fs.read("status")
    fs.sh("echo 2 > ctl/step")
    assert state.read_bytes() == players
    if not beside:
        fs.write("ctl/save", "\n")
        assert replaced(fs) == [players] and "states: verified" in fs.read("status")


@pytest.mark.once
def test_an_override_that_may_apply_unseen_makes_states_unverified(retroarch, relay, mount):
    emulator = retroarch("test", frame_at=0, **in_override("emufs-test"))
    files = with_players_state(emulator)
    fs = mount(relay(emulator), env={"HOME": str(emulator.home)})
    assert "states: unverified" in fs.read("status")
    fs.write("ctl/step", 3)
    assert all_states(emulator) == files


@pytest.fixture
def other_disk(tmp_path):
    subprocess.run(["mount", "-t", "tmpfs", "tmpfs", tmp_path], check=True)
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


@pytest.mark.parametrize("link", ["alias", "folder"])
def test_saves_through_a_linked_folder(retroarch, mount, other_disk, link):
    def prepare(ra):
        cores = ra.state_dir / "emufs-test"
        if link == "folder":
            cores.symlink_to(other_disk)
            return
        for alias in ("GB", "zz"):
            (ra.state_dir / alias).symlink_to(cores.name)
    emulator = retroarch("test", prepare=prepare, settings={"sort_savestates_enable": True})
    emulator.pause()
    save_as_player(emulator)
    players = emulator.state_file(0).read_bytes()
    fs = mount(emulator)
    for slot in (1, 1, 2, 1):
        fs.sh(f"echo 1 > ctl/step; echo {slot} > ctl/save")
        assert saved_frame(emulator, slot) == emulator.frame()
    assert emulator.state_file(0).read_bytes() == players


def test_slots_that_are_links_stay_links(retroarch, mount, other_disk):
    emulator = retroarch("test")
    with_players_state(emulator)
    players = emulator.state_file(0).read_bytes()
    for slot in (0, 1, 2):
        (other_disk / f"kept{slot}").write_bytes(players)
        emulator.state_file(slot).unlink(missing_ok=True)
    for slot in (0, 1):
        emulator.state_file(slot).symlink_to(other_disk / f"kept{slot}")
    twin = emulator.home / "twin"
    twin.write_bytes(players)
    os.link(twin, emulator.state_file(2))

    fs = mount(emulator)
    fs.sh("echo 1 > ctl/save; echo 2 > ctl/save")
    assert emulator.state_file(0).is_symlink() and emulator.state_file(1).is_symlink()
    assert (other_disk / "kept0").read_bytes() == players
    assert saved_frame(emulator, 1) == saved_frame(emulator, 2) == emulator.frame()
    assert twin.samefile(emulator.state_file(2))
    fs.write("ctl/load", 0)
    assert emulator.frame() == saved_frame(emulator, 0)


def as_ordinary_user(ra):
    """Root writes any file."""
    if os.geteuid() == 0:
        ra.wrapper = ["setpriv", "--bounding-set=-dac_override"]


@pytest.mark.parametrize("state", ["paused", "playing"])
def test_write_protection_is_respected(retroarch, mount, state):
    emulator = retroarch("test", prepare=as_ordinary_user)
    with_players_state(emulator)
    emulator.state_file(2).write_bytes(emulator.state_file(0).read_bytes())
    for slot in (0, 2):
        emulator.state_file(slot).chmod(0o444)
    files = all_states(emulator)
    emulator.pause(state == "paused")
    frame, fs = emulator.frame(), mount(emulator)

    fs.write("ctl/save", 1)
    assert frame <= saved_frame(emulator, 1) <= emulator.frame()
    for text in ("2", "\n"):
        with fails_with(errno.EACCES):
            fs.write("ctl/save", text)
        assert "write-protected" in fs.error()
    assert state == "playing" or emulator.frame() == frame
    assert without(all_states(emulator), emulator, 1) == files

    emulator.state_file(0).chmod(0o644)
    emulator.wait_polls(30)
    assert emulator.state_file(0).read_bytes() == files[emulator.state_file(0)][0]


def test_a_folder_that_cannot_be_written_is_refused_before_any_key(retroarch, mount):
    emulator = retroarch("test", prepare=as_ordinary_user)
    emulator.state_file(0).parent.chmod(0o555)
    fs = mount(emulator)
    with fails_with(errno.EACCES):
        fs.write("ctl/save", 1)
    assert saves_by(emulator) == 0
    emulator.state_file(0).parent.chmod(0o755)


@pytest.mark.once
def test_replaced_states_are_kept_up_to_a_limit(retroarch, mount):
    emulator = retroarch("test")
    with_players_state(emulator)
    players, fs = emulator.state_file(0).read_bytes(), mount(emulator)
    fs.sh("echo 2 > slot; echo 0 > slot; echo 1 > ctl/save")
    assert replaced(fs) == []
    fs.sh("echo 0 > ctl/save; echo 0 > ctl/pause")
    versions = []
    for _ in range(10):
        versions.append(emulator.state_file(1).read_bytes())
        fs.write("ctl/save", 1)
    assert replaced(fs) == [players, *versions[-8:]]


@pytest.mark.once
def test_saving_needs_no_store(retroarch, mount):
    emulator = retroarch("test")
    files = with_players_state(emulator)
    mount(emulator, state_home=Path(os.devnull) / "none").write("ctl/save", 1)
    wait_for_guardian(emulator)
    assert saved_frame(emulator, 1) == emulator.frame()
    assert without(all_states(emulator), emulator, 1) == files
