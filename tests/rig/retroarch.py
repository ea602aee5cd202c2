"""A real, headless RetroArch in a scratch home."""
import os
import re
import shutil
import signal
import tempfile
from pathlib import Path

from . import testcore
from .checks import wait_until
from .client import Client
from .games import GAMES, SIZES
from .host import BUILD, SOURCE, free_port, isolated, spawn
from .release import Release

SETTINGS = {
    "video_driver": "null", "audio_driver": "null", "input_driver": "null",
    "input_joypad_driver": "null", "menu_driver": "rgui", "vrr_runloop_enable": True,
    "pause_nonactive": False, "config_save_on_exit": False, "history_list_enable": False,
    "core_info_cache_enable": False, "gamemode_enable": False,
    "suspend_screensaver_enable": False, "network_cmd_enable": True, "network_remote_enable": True,
    **{f"network_remote_enable_user_p{player}": True for player in (1, 2, 3, 4)},
}


def config_text(settings):
    return "".join(f'{key} = "{str(value).lower() if isinstance(value, bool) else value}"\n'
                   for key, value in settings.items() if value is not None)


class RetroArch(Client):
    """Runs from its making until close(); as a Client, it gives the truth from outside.

    core      a key of GAMES, "test", or None for no content
    rom       a file to run instead of the core's usual game
    name      the game's name, if not its file's
    info      False to run without the core's .info file
    systemid  replaces the one in the .info file
    settings  for retroarch.cfg; a value of None leaves the setting out
    rom_dir   the name of the game's folder
    prepare   a function of the emulator, called before each start, to add files or `arguments`
    poses_as  a version, as long as the real one, for a copy of the program to report instead
    installed_cores  True for this system's cores, which emufs can run too, not the release's own
    options   the test core's; see testcore.game_text()
    """

    backend, name = "retroarch", "RetroArch"

    def __init__(self, core, rom=None, *, port=None, settings=None, rom_dir="roms", prepare=None,
                 poses_as=None, installed_cores=False, **game):
        assert isolated(), "RetroArch is open to the whole network: use scripts/isolate"
        self._release = Release(os.environ.get("EMUFS_RETROARCH"))
        self._cores = Release(None) if installed_cores else self._release
        super().__init__(port or free_port(), free_port())
        self.home = Path(tempfile.mkdtemp(prefix="emufs-retroarch-"))
        self.config = self.home / "retroarch.cfg"
        self.state_dir = self.home / "states"
        self.screenshot_dir = self.home / "screenshots"
        self.settings = dict(settings or {})
        self.arguments, self.wrapper = ["-c", self.config], []
        self.core_file = self.rom_argument = None
        self.env = {"HOME": str(self.home), "TMPDIR": str(self.home), "PATH": os.environ["PATH"],
                    "LC_ALL": "C.UTF-8"}
        self._rom_dir, self._prepare = rom_dir, prepare
        self._process = None
        try:
            if poses_as:
                self._release.pose_as(poses_as, self.home)
            self._choose(core, rom, **game)
            self.start()
        except BaseException:
            self.close()
            raise

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()

    def close(self):
        self.kill()
        shutil.rmtree(self.home)

    def _folder(self, name):
        (self.home / name).mkdir(exist_ok=True)
        return self.home / name

    def _choose(self, core, rom=None, *, name=None, info=True, systemid=None, **options):
        assert core == "test" or not options, f"only the test core takes {options}"
        self.core, self._options = core, options
        self._game = None if rom else GAMES.get(core)
        self.rom, self.symbols = None, {}
        if core is None:
            return

        if core == "test":
            library = BUILD / "tests/emufs_test_libretro.so"
            info_file = SOURCE / "tests/core/emufs_test_libretro.info"
            source = Path(rom or "test.txt")
            content = source.read_bytes() if rom else testcore.game_text(**options).encode()
            self.symbols = testcore.SYMBOLS
        else:
            library = self._cores.core(GAMES[core].core)
            info_file = self._release.info(GAMES[core].core)
            source = Path(rom or BUILD / "tests" / GAMES[core].rom)
            content = source.read_bytes()
            self.symbols = self._game.symbols() if self._game else {}
        self.rom = self._folder(self._rom_dir) / ((name or source.stem) + source.suffix)
        self.rom.write_bytes(content)

        # A copy, since emufs takes other evidence of a frame where another process has the core.
        self.core_file = self._folder("cores") / library.name
        self.core_file.unlink(missing_ok=True)
        shutil.copy(library, self.core_file)
        self._install_info(info_file, info, systemid)

    def _install_info(self, source, wanted, systemid):
        text, target = source.read_text(), self._folder("info") / source.name
        if systemid is not None:
            text = re.sub(r"(?m)^systemid = .*", f'systemid = "{systemid}"', text)
        target.unlink(missing_ok=True)
        if wanted:
            target.write_text(text)

    def _write_config(self):
        folders = {
            "libretro_directory": "cores", "libretro_info_path": "info",
            "savestate_directory": self.state_dir.name, "savefile_directory": "saves",
            "screenshot_directory": self.screenshot_dir.name, "system_directory": "system",
        }
        settings = {
            **SETTINGS, **{key: self._folder(name) for key, name in folders.items()},
            "network_cmd_port": self.port, "network_remote_base_port": self.pad_port,
            **self.settings,
        }
        self.config.write_text(config_text(settings))

    def _command(self):
        game = ["-L", self.core_file, self.rom_argument or self.rom] if self.core else ["--menu"]
        return [*self.wrapper, *self._release.command, "-v", *self.arguments, *game]

    def start(self):
        """Returns once the game is running. Sends nothing but VERSION and memory reads."""
        assert not self.alive()
        self._write_config()
        if self._prepare:
            self._prepare(self)
        with open(self.home / "log", "wb") as log:
            self._process = spawn(self._command(), "KILL", env=self.env, cwd=self.home, stdout=log,
                                  stderr=log)
        self.pid = self._process.pid
        self.version = wait_until(self._answer, "RetroArch to answer", timeout=30)
        self._wait_for_game()

    def _wait_for_game(self):
        if self._game:
            wait_until(lambda: self.value("lives") == 3 and self.frame() > 1, "the game to start")
        elif self.core == "test":
            # 1.22.2 ignores hotkeys in its first poll.
            wait_until(lambda: self.frame() > 2, "the first frames")

    def _answer(self):
        assert self.alive(), f"RetroArch exited with {self.returncode}:\n{self.log()}"
        try:
            return self.ask("VERSION", timeout=1)[0]
        except (ConnectionRefusedError, TimeoutError):
            return None

    def write_file(self, name, settings):
        """Writes settings to a file below its home."""
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(config_text(settings))
        return path

    def log(self):
        return (self.home / "log").read_text(errors="replace")

    def alive(self):
        return self._process is not None and self._process.poll() is None

    @property
    def returncode(self):
        return self._process.poll()

    def stop(self):
        """Quits in good order, which writes the save RAM to disk."""
        if self.alive():
            self._process.terminate()
            self._process.send_signal(signal.SIGCONT)
            self._process.wait(10)

    def kill(self):
        if self.alive():
            self._process.kill()
            self._process.wait()

    def restart(self, *core_and_rom, **game):
        """Kills and starts again on the same ports: the same game, or the one that is described."""
        self.kill()
        if core_and_rom or game:
            self._choose(*(core_and_rom or [self.core]), **game)
        self.start()

    def freeze(self):
        """Stops the process: requests queue up and get no answer until thaw()."""
        assert self.alive(), f"RetroArch exited with {self.returncode}:\n{self.log()[-2000:]}"
        self._process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, self.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)

    def thaw(self):
        self._process.send_signal(signal.SIGCONT)

    def real_time(self):
        """Keeps steps from running faster than the console, for a test that acts in mid-step."""

    def write_paused(self, address, data):
        """Changes a paused game's memory, as something that shares the emulator could."""
        self.write(address, data)

    def identity(self):
        """What a status says of the emulator."""
        return {"emulator": self.name, **({"version": self.version} if self.version else {})}

    def ram_joints(self):
        if self.core != "test":
            return ()
        system = self._options.get("system_ram", testcore.SYSTEM_RAM_SIZE)
        return system, system + self._options.get("save_ram", testcore.SAVE_RAM_SIZE)

    def counters(self):
        """The test core's counters, from a file: any layout, frozen or not, in no time."""
        return testcore.Counters.unpack((self.home / "system/counters").read_bytes())

    def value(self, name):
        """A variable of the game, or one of the test core's counters."""
        if self.core == "test":
            return getattr(self.counters(), name)
        read = self.read if self._game.mapped else self.read_ram
        return int.from_bytes(read(self.symbols[name], SIZES.get(name, 1)), "little")

    def frame(self):
        return self.value("frame")

    def wait_frames(self, count):
        goal = self.frame() + count
        wait_until(lambda: self.frame() >= goal, f"{count} frames", timeout=10 + count / 30)

    def state_file(self, slot):
        """Where this release keeps the slot's state (-1 is "auto"), whether it exists or not."""
        suffix = {-1: ".auto", 0: ""}.get(slot, slot)
        # Whether states are sorted by core depends on the release and the settings; the log says.
        redirect = re.findall(r'Redirecting save ?state to "(.*)"', self.log())
        base = redirect[-1] if redirect else self.state_dir / f"{self.rom.stem}.state"
        return Path(f"{base}{suffix}")
