"""Finds a RetroArch release's program, cores and .info files."""
import os
import shutil
from pathlib import Path

from .host import Missing


class Release:
    """The installed RetroArch if version is empty, else one that scripts/releases has set up."""

    def __init__(self, version):
        if version:
            cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
            self.root = cache / "emufs" / f"retroarch-{version}"
            if not self.root.is_dir():
                raise Missing(f"no RetroArch {version}: run scripts/releases")
            self.command = self._through_own_loader()
        else:
            self.root = Path("/")
            self.command = [shutil.which("retroarch")]
            if not self.command[0]:
                raise Missing("RetroArch is not installed")

    def _through_own_loader(self):
        libraries = next(self.root.glob("usr/lib/*/libretro")).parent
        folders = (libraries / name for name in ("", "pulseaudio", "libproxy", "blas", "lapack"))
        return [next(libraries.glob("ld-linux*")), "--library-path", ":".join(map(str, folders)),
                self.root / "usr/bin/retroarch"]

    def pose_as(self, version, folder):
        """Runs a copy of the program that reports another version."""
        program = Path(self.command[-1]).read_bytes()
        real = self.root.name.removeprefix("retroarch-").encode()
        assert len(real) == len(version) and real + b"\0" in program
        self.command[-1] = folder / "retroarch"
        self.command[-1].write_bytes(program.replace(real + b"\0", version.encode() + b"\0"))

    def core(self, name):
        for folder in ("usr/lib/*/libretro", "usr/lib*/libretro"):
            for path in self.root.glob(f"{folder}/{name}_libretro.so"):
                return path
        raise Missing(f"the {name} core is not installed")

    def info(self, name):
        path = self.root / f"usr/share/libretro/info/{name}_libretro.info"
        if not path.exists():
            raise Missing(f"{path} is not installed")
        return path
