"""An ordinary user, in a fresh clone of their own. Run by scripts/test-install, as root."""
import os

import pytest

from rig import wait_until
from rig.host import PROGRAMS
from rig.user import run_as

CLONE = PROGRAMS.parent
pytestmark = pytest.mark.usefixtures("own_fuse_device")


def as_user(name, line):
    return run_as(name, line, CLONE)


def succeeds(line):
    result = as_user("nobody", line)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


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
