"""A real mount, served by the emufs under test."""
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from .checks import wait_until
from .host import PROGRAMS, Missing, invocation, spawn

ASAN_NOTICE = re.compile(r"==\d+==WARNING: ASan doesn't fully support makecontext/swapcontext.*\n")


class Mount:
    """Mounted from its making until close(), which asserts a clean and silent exit.

    emulator    an emulator, a Rom, a Relay or a port; None to leave it to `args`
    args        more options for emufs
    config      False to leave out --config
    state_home  an XDG_STATE_HOME to share, instead of a scratch one
    env         more environment variables
    path        a mount point to make, instead of a scratch one
    """

    def __init__(self, emulator, *args, config=True, state_home=None, env=None, path=None):
        if not os.access("/dev/fuse", os.R_OK | os.W_OK) or not shutil.which("fusermount3"):
            raise Missing("FUSE is not usable here")
        self._home = Path(tempfile.mkdtemp(prefix="emufs-mount-")).resolve()
        self.path = path or self._home / "mnt"
        self.path.mkdir()
        options, self.env = invocation(emulator, config, self._home, state_home, env)
        self.state_home = Path(self.env["XDG_STATE_HOME"])
        self._command = [PROGRAMS / "emufs", "-f", *options, *args, self.path]
        self.process = None
        try:
            self.start()
        except BaseException:
            self._discard()
            raise

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()

    def __truediv__(self, name):
        return self.path / name

    def __fspath__(self):
        return str(self.path)

    def start(self):
        """Mounts; again after unmount() or kill(), with the same stored data."""
        self._stderr_taken = 0
        self._killed = False
        with open(self._home / "stderr", "wb") as stderr:
            self.process = spawn(self._command, "TERM", env=self.env, stderr=stderr)
        self.pid = self.process.pid
        wait_until(lambda: self.mounted() or self.process.poll() is not None, "the mount")
        assert self.mounted(), f"emufs exited with {self.process.returncode}: {self.take_stderr()}"

    def mounted(self):
        return f" {self.path} " in Path("/proc/self/mountinfo").read_text()

    def take_stderr(self):
        """What the daemon has written since the last call; taken output does not fail the test."""
        data = (self._home / "stderr").read_bytes()[self._stderr_taken:]
        self._stderr_taken += len(data)
        return ASAN_NOTICE.sub("", data.decode(errors="replace"))

    def _fusermount(self, options):
        return subprocess.run(["fusermount3", options, self.path], capture_output=True).returncode

    def unmount(self):
        """Asserts that the daemon then exits with 0, having written nothing to stderr."""
        # A file that a test left open keeps the mount busy.
        if self.process.poll() is None and self._fusermount("-u") != 0:
            self.process.terminate()
        status = self.process.wait(20)
        stderr = self.take_stderr()
        assert (status, stderr) == (0, ""), f"emufs exited with {status}:\n{stderr}"

    def kill(self):
        """SIGKILL, on purpose: close() then expects nothing of this daemon."""
        self._killed = True
        self.process.kill()
        self.process.wait()

    def close(self):
        try:
            if not self._killed:
                self.unmount()
        finally:
            self._discard()

    def _discard(self):
        if self.process:
            self.kill()
        if self.mounted():
            self._fusermount("-uz")
        # Not rmtree: were this still a mount, that would delete things inside it.
        self.path.rmdir()
        shutil.rmtree(self._home)

    def pread(self, name, offset, size):
        """One read() on a new handle, so it can be short."""
        with open(self / name, "rb", buffering=0) as file:
            return os.pread(file.fileno(), size, offset)

    def pwrite(self, name, offset, data):
        """One write() on a new handle; returns its count."""
        fd = os.open(self / name, os.O_WRONLY)
        try:
            return os.pwrite(fd, data, offset)
        finally:
            os.close(fd)

    def read(self, name):
        return (self / name).read_bytes().decode(errors="surrogateescape")

    def write(self, name, text):
        """As the shell's > does, in one write(). Adds no newline."""
        data = text if isinstance(text, bytes) else str(text).encode()
        with open(self / name, "wb", buffering=0) as file:
            assert file.write(data) == len(data)

    def error(self):
        return self.read("error").rstrip("\n")

    def check(self):
        """The report of --check, with this mount's options."""
        return subprocess.run([*map(str, self._command[:-1]), "--check"], env=self.env, timeout=60,
                              capture_output=True, text=True).stdout

    def sh(self, line, cwd=None, check=True, timeout=60):
        """Runs bash -e -o pipefail, in the mount by default, and returns its stdout.

        With check=False it may fail, and the CompletedProcess is returned instead.
        """
        result = subprocess.run(
            ["bash", "-e", "-o", "pipefail", "-c", line], cwd=cwd or self.path, timeout=timeout,
            env={**self.env, "LC_ALL": "C.UTF-8"}, stdin=subprocess.DEVNULL, capture_output=True,
            encoding="utf-8", errors="surrogateescape")
        if not check:
            return result
        assert result.returncode == 0, f"{line!r} exited with {result.returncode}: {result.stderr}"
        return result.stdout
