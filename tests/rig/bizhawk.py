"""The stand-in for BizHawk, running the shipped bridge on a real core. See tests/standin/."""
import hashlib
import json
import re

from .host import BUILD, SOURCE
from .retroarch import RetroArch

BRIDGE = SOURCE / "nci/backends/bizhawk/bridge.lua"
SYSTEMS = {".gb": "GB", ".gba": "GBA", ".nes": "NES", ".sfc": "SNES", ".txt": "Libretro"}
PROFILES = {
    "new": {"version": "2.11", "binary": True, "results": True, "config": True, "luasocket": True,
            "luanet": True, "sync": True},
    "old": {"version": "2.9.1", "binary": False, "results": False, "config": False,
            "luasocket": True, "luanet": True, "sync": False},
}
PROFILES["developer"] = {**PROFILES["new"], "developer": True}


def as_lua(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {as_lua(item)}" for key, item in value.items()) + "}"
    if value is None:
        return "nil"
    return json.dumps(value) if isinstance(value, int) else f"[==[{value}]==]"


class BizHawk(RetroArch):
    """Has RetroArch's methods, which reach the host by UDP and never pass through the bridge.

    profile  a key of PROFILES
    lacks    keys of the profile to turn off
    bus      False for a core without a system bus
    system   BizHawk's id of a console for the test core to imitate: see machine.lua
    bridge   another script to run
    """

    backend, name = "bizhawk", "BizHawk"
    backend_args = ("--backend", backend)

    def __init__(self, *args, profile="new", lacks=(), bus=True, system=None, bridge=BRIDGE,
                 **options):
        self._bridge = bridge
        self._profile = {**PROFILES[profile], **dict.fromkeys(lacks, False)}
        self._bus, self._system, self.expects_warnings = bus, system, False
        super().__init__(*args, **options)
        self.config = None

    def __exit__(self, *exception):
        """What BizHawk would have passed over in silence is a fault of the bridge."""
        warnings = re.findall(r"(?m)^Warning: .*", self.log())
        self.close()
        assert self.expects_warnings or not warnings, warnings

    def _write_config(self):
        game = self.rom and {
            "library": self.core_file, "rom": self.rom, "hash": self.hash(), "bus": self._bus,
            "system": self._system or SYSTEMS[self.rom.suffix]}
        (self.home / "settings.lua").write_text("return " + as_lua({
            "source": SOURCE / "tests/standin", "script": self._bridge, "profile": self._profile,
            "port": self.port, "pad_port": self.pad_port, "game": game,
            "system": self._folder("system"), "states": self._folder(self.state_dir.name),
            "screenshots": self._folder(self.screenshot_dir.name)}), errors="surrogateescape")

    def _command(self):
        return ["env", f"BIZHAWK_PORT={self.port}", BUILD / "tests/standin/standin",
                SOURCE / "tests/standin/host.lua", self.home / "settings.lua"]

    def hash(self):
        return hashlib.sha1(self.rom.read_bytes()).hexdigest().upper()

    def open_rom(self, core, **game):
        """As from the menu, which restarts the script. A core of None closes the ROM."""
        self._choose(core, **game)
        self._write_config()
        self.press("OPEN_ROM")
        self._wait_for_game()

    def ram_joints(self):
        return ()

    def framecount(self):
        """The emulator's count, which unlike the game's starts at power-on."""
        return int(self.ask("FRAMECOUNT")[0].split()[1])

    def dialogs(self):
        """The subject of each dialog that has opened."""
        return re.findall(r"(?m)^Warning: a dialog is open: (.*)", self.log())

    def slot(self):
        return int(self.ask("SLOT")[0].split()[1])

    def state_file(self, slot):
        return self.state_dir / f"{self.rom.stem}.QuickSave{slot % 10}.State"
