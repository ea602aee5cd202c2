"""Running commands as another user, which needs root, and finding what they left running."""
import pwd
import subprocess
from pathlib import Path

from .host import PROGRAMS


def run_as(name, line, home):
    user = pwd.getpwnam(name)
    return subprocess.run(
        ["bash", "-ec", line], user=user.pw_uid, group=user.pw_gid, extra_groups=[], cwd=home,
        env={"HOME": str(home), "PATH": f"{PROGRAMS}:/usr/bin:/bin"}, stdin=subprocess.DEVNULL,
        capture_output=True, text=True, timeout=900)


def running_with(home):
    """The programs that have this HOME, by process id."""
    found = {}
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if f"HOME={home}".encode() in (process / "environ").read_bytes().split(b"\0"):
                found[int(process.name)] = (process / "exe").readlink()
        except OSError:
            continue
    return found
