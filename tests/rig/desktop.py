"""RetroArch as people have it: in a window, with the configuration that it makes for itself."""
import os
import shutil
import subprocess

from .checks import wait_until
from .host import Missing, spawn
from .retroarch import RetroArch, config_text


class Display:
    """A virtual X display without a window manager."""

    def __init__(self):
        if not shutil.which("Xvfb") or not shutil.which("xdotool"):
            raise Missing("Xvfb or xdotool is not installed")
        number, writer = os.pipe()
        # Its socket file would be shared with other runs; the abstract socket is this network's.
        self._process = spawn(["Xvfb", "-displayfd", writer, "-screen", "0", "800x600x24",
                               "-nolisten", "unix", "-nolock", "-noreset"], "KILL",
                              pass_fds=[writer], stderr=subprocess.DEVNULL)
        os.close(writer)
        with open(number) as file:
            self.name = f":{int(file.readline())}"

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._process.kill()
        self._process.wait()

    def xdotool(self, *arguments):
        return subprocess.run(["xdotool", *arguments], env={**os.environ, "DISPLAY": self.name},
                              capture_output=True, text=True, timeout=20).stdout.split()

    def focus(self, on_retroarch=True):
        """Gives the keyboard to RetroArch's window, or takes it away."""
        root = ["--maxdepth", "0", ""]
        which = ["--onlyvisible", "--name", "RetroArch"] if on_retroarch else root
        window = wait_until(lambda: self.xdotool("search", *which), "the window")[0]
        self.xdotool("windowfocus", "--sync", window)


class DesktopRetroArch(RetroArch):
    """Has only the distribution's defaults, network commands, its core's folder and `settings`."""

    def __init__(self, display, core, rom=None, settings=None):
        self.display = display
        super().__init__(core, rom, port=55355, settings=settings)

    def _write_config(self):
        self.pad_port, self.arguments = 55400, []
        self.env["DISPLAY"] = self.display.name
        self.config = self.home / ".config/retroarch/retroarch.cfg"
        self.config.parent.mkdir(parents=True, exist_ok=True)
        defaults = (self._release.root / "etc/retroarch.cfg").read_text()
        chosen = config_text({"network_cmd_enable": True,
                              "libretro_directory": self.core_file.parent, **self.settings})
        self.config.write_text(chosen + defaults)

    def _wait_for_game(self):
        self.display.focus()
        super()._wait_for_game()
