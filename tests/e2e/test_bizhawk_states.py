"""A state that BizHawk would meet with a dialog is refused first, and any other still loads."""
import errno
import re
import struct
import subprocess
import zipfile
from pathlib import Path

import pytest

import rig
from rig import fails_with, wait_until
from rig.bizhawk import BRIDGE
from rig.bridge import Bridge, operation, text

pytestmark = pytest.mark.once

RELEASE, SETTINGS = "BizVersion.txt", "SyncSettings.json"
SLOT = 10  # its file is numbered 0


class Game:
    """A paused game, a mount and an MCP server, and a state in SLOT that is some frames old."""

    def __init__(self, emulator, mount, mcp):
        emulator.pause()
        self.emulator, self.fs, self.server = emulator, mount(emulator), mcp(emulator)
        self.fs.write("slot", SLOT)
        self.fs.write("ctl/save", SLOT)
        self.path, self.saved = emulator.state_file(SLOT), emulator.frame()
        with zipfile.ZipFile(self.path) as state:
            self.members = {name: state.read(name) for name in state.namelist()}
        emulator.step(2)

    def rewrite(self, changes, compression=zipfile.ZIP_DEFLATED, comment=b""):
        """Writes the saved state again with other members; None leaves one out."""
        with zipfile.ZipFile(self.path, "w", compression) as state:
            state.comment = comment
            for name, data in {**self.members, **changes}.items():
                if data is not None:
                    state.writestr(name, data)

    def assert_refused(self, *words):
        before = self.emulator.frame(), self.path.read_bytes()
        messages = [self.server.error("emu_control", action="load", slot=SLOT),
                    self.server.error("bizhawk_load_state", path=str(self.path))]
        for slot in (SLOT, "\n"):
            with fails_with(errno.EINVAL):
                self.fs.write("ctl/load", slot)
            messages.append(self.fs.error())
        for message in messages:
            assert all(word in message for word in words), message
        assert (self.emulator.frame(), self.path.read_bytes()) == before
        assert self.emulator.dialogs() == []

    def assert_loads(self):
        for load in (lambda: self.fs.write("ctl/load", SLOT),
                     lambda: self.server.call("emu_control", action="load", slot=SLOT),
                     lambda: self.server.call("bizhawk_load_state", path=str(self.path))):
            assert self.emulator.frame() != self.saved
            load()
            assert self.emulator.frame() == self.saved
            self.emulator.step(1)

    def check(self):
        return subprocess.run(
            [rig.BUILD / "emufs", "--check", *self.emulator.backend_args, "--port",
             str(self.emulator.port)], text=True, capture_output=True, check=True).stdout


@pytest.fixture
def start(bizhawk, mount, mcp):
    return lambda **options: Game(bizhawk("gambatte", **options), mount, mcp)


@pytest.mark.parametrize("profile, ours", [("new", "Version 2.11"), ("old", "Version 2.9.1")])
def test_another_release(start, profile, ours):
    game = start(profile=profile)
    for compression in (zipfile.ZIP_DEFLATED, zipfile.ZIP_STORED):
        game.rewrite({RELEASE: ours + ".1\r\n"}, compression, comment=b"a comment")
        game.assert_refused("another release", f"({ours}.1)", f"({ours})")
    game.rewrite({RELEASE: None})
    game.assert_refused("does not name", ours)
    game.rewrite({RELEASE: b"\xff\x1b" * 500})
    game.assert_refused("another release", ours)
    game.rewrite({})
    game.assert_loads()


def test_another_core(start):
    game = start()
    game.emulator.pause(False)
    game.emulator.open_rom("nestopia", name=game.emulator.rom.stem)
    game.emulator.pause()
    game.assert_refused("another core", "gambatte_libretro", "nestopia_libretro")


def test_other_sync_settings(start):
    game = start()
    game.assert_loads()
    game.emulator.press("BIOS_TOGGLE")
    game.assert_refused("EnableBIOS is false in it, and true in the running core")
    game.emulator.press("BIOS_TOGGLE")
    game.assert_loads()

    settings = game.members[SETTINGS]
    for changed, words in [(None, "(sync settings: none)"), (b"[", "(sync settings: none)"),
                           (settings.replace(b',"RTCOffset":0', b""), "RTCOffset is not set in it"),
                           (settings.replace(b":0", b": 0"), "spells its sync settings")]:
        game.rewrite({SETTINGS: changed})
        game.assert_refused(words)


def test_a_core_without_sync_settings(start):
    game = start(lacks=["sync"])
    game.rewrite({SETTINGS: '{"o":{"$type":"Cores.NES+NESSyncSettings, Cores"}}'})
    game.assert_refused("another core", "NES+NESSyncSettings", "(none)")


def test_a_state_from_windows_loads_and_no_trial_file_stays(start):
    game = start()
    game.rewrite({name: game.members[name].replace(b"\n", b"\r\n") for name in (RELEASE, SETTINGS)})
    game.assert_loads()
    trials = re.findall(r"(?m)^Saved quietly: (.*)", game.emulator.log())
    assert len(trials) == 3 and not any(Path(trial).exists() for trial in trials)
    assert list(game.emulator.state_dir.iterdir()) == [game.path]


def test_a_developer_build_takes_any_release_but_not_any_settings(start):
    game = start(profile="developer")
    game.rewrite({RELEASE: "Version 2.10\n"})
    game.assert_loads()
    game.emulator.press("BIOS_TOGGLE")
    game.assert_refused("EnableBIOS")


def test_a_damaged_state_fails_as_one(start):
    game = start()
    whole = game.path.read_bytes()
    garbled = whole.index(RELEASE.encode()) + len(RELEASE)
    for damaged in (b"", whole[:-30], whole[:-6] + b"\xff" * 6,
                    whole[:garbled] + b"\xff" + whole[garbled + 1:]):
        game.path.write_bytes(damaged)
        with fails_with(errno.ENOENT):
            game.fs.write("ctl/load", SLOT)


def test_a_movie_of_another_release_is_still_called_no_state(start, tmp_path):
    game, movie = start(), tmp_path / "run.bk2"
    game.rewrite({RELEASE: "Version 2.10\n", "Core.bin": None})
    movie.write_bytes(game.path.read_bytes())
    assert "not a BizHawk state" in game.server.error("bizhawk_load_state", path=str(movie))


def test_tastudio_is_given_no_trial_save(start):
    game = start()
    game.emulator.press("TASTUDIO_TOGGLE")
    game.fs.write("ctl/load", SLOT)
    assert "TAStudio took a save" not in game.emulator.log()


def test_check_names_the_slots_and_hardcore_mode(start):
    game = start()
    report = game.check()
    assert str(game.path).replace("Save0", "Save*") in report
    assert re.search("Lua Console.* ends RetroAchievements' hardcore mode", report)


def test_a_bizhawk_that_hides_its_slots(start):
    game = start(lacks=["luanet"])
    assert "does not show where its slots lie" in game.check()
    game.assert_loads()
    game.rewrite({RELEASE: "Version 2.10\n"})
    assert "Version 2.10" in game.server.error("bizhawk_load_state", path=str(game.path))


def test_an_older_bridge_still_loads(start, tmp_path):
    older = tmp_path / "bridge.lua"
    older.write_text(re.sub(r"op_examine, [^}]*}", "}", BRIDGE.read_text()))
    game = start(bridge=older)
    assert "load the bridge.lua that came with this emufs" in game.check()
    game.assert_loads()


def test_an_older_client_loads_unexamined_and_meets_the_dialogs(start):
    game = start()
    emulator, load = game.emulator, operation("load", struct.pack("<H", SLOT) + text(""))
    emulator.expects_warnings = True
    with Bridge(emulator) as client:
        assert client.ask(load) == [("ok", b"")]
        for count, (changes, button, code) in enumerate([
                ({SETTINGS: None}, "OK", "not_found"),
                ({RELEASE: "Version 2.10\n"}, "CANCEL", "not_found"),
                ({RELEASE: "Version 2.10\n"}, "OK", "ok")], 1):
            game.rewrite(changes)
            client.send(load)
            wait_until(lambda: len(emulator.dialogs()) == count, "the dialog")
            emulator.press(f"CLICK_{button}")
            assert client.receive()[0][0] == code
    assert emulator.dialogs() == ["sync settings", "version", "version"]
