"""An ordinary user, in a fresh clone of their own. Run by scripts/test-install, as root."""
import os
import pwd
import stat
import subprocess

import pytest

from rig import wait_until
from rig.host import PROGRAMS

CLONE = PROGRAMS.parent


def as_user(name, line):
    user = pwd.getpwnam(name)
    return subprocess.run(
        ["bash", "-ec", line], user=user.pw_uid, group=user.pw_gid, extra_groups=[], cwd=CLONE,
        env={"HOME": str(CLONE), "PATH": f"{PROGRAMS}:/usr/bin:/bin"}, stdin=subprocess.DEVNULL,
        capture_output=True, text=True, timeout=900)


def succeeds(line):
    result = as_user("nobody", line)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module", autouse=True)
def own_fuse_device(tmp_path_factory):
    """The machine's may be root's alone. This one is seen only in the run's mount namespace."""
    folder = tmp_path_factory.mktemp("dev")
    subprocess.run(["mount", "-t", "tmpfs", "tmpfs", folder], check=True)
    os.mknod(folder / "fuse", stat.S_IFCHR, os.stat("/dev/fuse").st_rdev)
    (folder / "fuse").chmod(0o666)
    subprocess.run(["mount", "--bind", folder / "fuse", "/dev/fuse"], check=True)
    yield
    subprocess.run(["umount", "--lazy", "/dev/fuse", folder], check=True)


@pytest.fixture(scope="module")
def tour():
    """The demo's output. It also builds the programs."""
    return succeeds("scripts/demo")


def test_the_demo_runs(tour):
    assert "state: playing" in tour and "0000c006: 09" in tour


def test_a_mount_through_fusermount3_is_the_users_alone(tour, retroarch, cleanup):
    ra = retroarch("gambatte")
    succeeds(f"mkdir mnt; emufs --port {ra.port} mnt")
    cleanup.callback(as_user, "nobody", "fusermount3 -uz mnt")
    succeeds(f"printf '\\x09' | dd of=mnt/mem bs=1 seek={ra.symbols['lives']}")
    assert ra.value("lives") == 9

    for other in "daemon", "root":
        assert as_user(other, "cat LICENSE").returncode == 0
        for line in "ls mnt", "cat mnt/status", "head -c 1 mnt/mem", "echo 1 > mnt/ctl/pause":
            assert "Permission denied" in as_user(other, line).stderr, (other, line)
    assert not ra.paused()

    succeeds("fusermount3 -u mnt")
    wait_until(lambda: not os.listdir(CLONE / "mnt"), "the mount to go")
