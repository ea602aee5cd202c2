"""The built-in emulator: a shared game that stands in for a separate emulator, and a plain one."""
import functools
import hashlib
import os
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from .checks import wait_until
from .client import BUTTONS
from .games import GAMES
from .host import BUILD
from .mcp import Mcp
from .release import Release
from .retroarch import RetroArch
from .tap import Tap

POLL = 1 / 60


class Builtin(RetroArch):
    """A playing game under --share, which mounts and servers join. It has RetroArch's methods.

    An emufs-mcp of its own, `owner`, loads, pauses and steps the game. What is judged never passes
    through emufs: memory, buttons and the count of frames go through a Tap.
    """

    backend = name = "libretro"
    backend_args = ("--share", "rig")
    version = None

    def __init__(self, *args, **options):
        self.owner = self._tap = None
        super().__init__(*args, **options)
        self.port = self.config = None

    def __exit__(self, *exception):
        try:
            self.thaw()
            self.owner.finish()
        finally:
            self.close()

    def close(self):
        if self.owner:
            self.owner.discard()
        super().close()

    @property
    def state_home(self):
        """Programs find a share through their XDG_STATE_HOME."""
        return self.home / "state-home"

    @property
    def client_env(self):
        return {"LIBRETRO_DIRECTORY": str(self._folder("cores"))}

    def _choose(self, core, *args, **options):
        super()._choose(core, *args, **options)
        self._tap = core and Tap(self.core_file)

    def _install_info(self, source, wanted, systemid):
        super()._install_info(source, wanted, systemid)
        beside = self.core_file.with_suffix(".info")
        beside.unlink(missing_ok=True)
        if wanted:
            (self.home / "info" / source.name).replace(beside)

    def start(self):
        if not self.owner:
            self._start_owner()
        elif self.core:
            self.owner.call("emu_game", action="load", path=str(self.rom))
        else:
            self.owner.call("emu_game", action="close")
        if self.core:
            self.resume()
            self.pid = self._tap.view.pid
            self._wait_for_game()

    def _start_owner(self):
        self.screenshot_dir = self.state_home / "emufs/screenshots"
        self.screenshot_dir.mkdir(parents=True)
        self.state_dir = self.state_home / "emufs/slots"
        options = ["--bios", self._folder("system")]
        if self.core:
            options += ["--game", self.rom]
        # Any other core is left to be chosen by the ROM, so that restart() can change it.
        if self.core == "mgba":
            options += ["--core", "mgba"]
        self.owner = Mcp(None, *self.backend_args, *options, state_home=self.state_home,
                         env=self.client_env, validate=False)

    def real_time(self):
        self._tap.view.delay = int(POLL * 1e6)

    def write_paused(self, address, data):
        """Only another program of the share can change a paused game."""
        self.owner.call("emu_write", address=address, hex=data.hex())

    def alive(self):
        return bool(self._tap and self._tap.view.pid) and self._process_state() not in "ZX"

    def _process_state(self):
        try:
            return Path(f"/proc/{self._tap.view.pid}/stat").read_text().rpartition(") ")[2][0]
        except (FileNotFoundError, ProcessLookupError):
            return "X"

    def _signal(self, number):
        if self.alive():
            os.kill(self._tap.view.pid, number)

    def kill(self):
        """Crashes the core."""
        self._signal(signal.SIGKILL)
        wait_until(lambda: not self.alive(), "the core to end")

    def freeze(self):
        self._signal(signal.SIGSTOP)
        wait_until(lambda: self._process_state() == "T", "the core to stop")

    def thaw(self):
        self._signal(signal.SIGCONT)

    def read(self, address, size):
        return self._tap.read(self._tap.bus(), address, size)

    def write(self, address, data):
        self._tap.write(self._tap.bus(), address, data)

    def read_ram(self, address, size):
        return self._tap.read(self._tap.ram(), address, size)

    def write_ram(self, address, data):
        self._tap.write(self._tap.ram(), address, data)

    def runs(self):
        """How often the core has been told to run a frame."""
        return self._tap.view.runs

    def wait_polls(self, count=1):
        time.sleep(count * POLL)

    def paused(self):
        """What emufs says, once the core has borne it out."""
        def agreed():
            paused, runs = self.owner.data("emu_status")["state"] == "paused", self.runs()
            self.wait_polls(2)
            return [paused] if paused == (self.runs() == runs) else None

        return wait_until(agreed, "the core to do as the status says")[0]

    def pause(self, paused=True):
        self.owner.call("emu_control", action="pause" if paused else "resume")

    def step(self, frames=1):
        self.owner.call("emu_control", action="step", frames=frames)

    def button(self, name, down=True, player=1):
        bit, pads = 1 << BUTTONS.index(name), self._tap.view.pads
        pads[player - 1] = pads[player - 1] & ~bit | bit * down
        runs = self.runs()
        wait_until(lambda: self.runs() > runs + 2 or self.paused(), "the game to see the button")

    def state_file(self, slot):
        core = self.core_file.name.removesuffix("_libretro.so")
        suffix = {-1: ".auto", 0: ""}.get(slot, slot)
        file = hashlib.sha256(bytes(self.rom.parent.resolve() / self.rom.name)).hexdigest()[:16]
        return self.state_home / f"emufs/slots/{core}/{file}/{self.rom.stem}.state{suffix}"


@functools.cache
def _folder_for(name):
    """One with that game and not its symbol file, so that a test starts with no names."""
    folder = tempfile.TemporaryDirectory()
    os.chmod(folder.name, 0o755)
    shutil.copy(BUILD / "tests" / name, folder.name)
    return folder


class Rom:
    """One of GAMES as users run it, with --game: for Mount or Mcp, and paused at power-on."""

    port = None

    def __init__(self, core, path=None):
        self.game = GAMES[core]
        self.path = path or Path(_folder_for(self.game.rom).name, self.game.rom)
        self.core_file = Release(None).core(self.game.core)
        self.symbols = self.game.symbols()
        self.backend_args = ("--game", str(self.path), "--core", str(self.core_file))

    def alone(self, frames, *dump):
        """Runs the core without emufs, and returns its milliseconds and peak memory in KiB."""
        output = subprocess.run(
            [BUILD / "tests/bench/bench_alone", self.core_file, self.path, str(frames), *dump],
            capture_output=True, check=True).stdout
        took, peak = output.split()[-2:]
        return float(took), int(peak)
