"""What is stored outlives a kill and a full disk, and a file that cannot be read is left alone."""
import errno
import os
import signal
import subprocess

import pytest

from rig import fails_with, wait_until

pytestmark = pytest.mark.once


def symbols(*names):
    return "".join(f"00:{0xC800 + at:04x} {name}\n" for at, name in enumerate(names))


ADDITIONS = {
    "variable": lambda m: os.symlink("u8@0xC000", m / "vars/added"),
    "import": lambda m: m.sh(f"printf '{symbols('added')}' > ~/more.sym; cp ~/more.sym labels"),
    "snapshot": lambda m: os.mkdir(m / "snap/added"),
}
each_addition = pytest.mark.parametrize("kind", ADDITIONS)


def stored(m):
    return {path: path.read_bytes() for path in m.state_home.glob("emufs/games/**/*")
            if path.is_file()}


def has_addition(m):
    """Fails if it is there but not whole."""
    if "added" in os.listdir(m / "snap"):
        return len((m / "snap/added/wram").read_bytes()) == 0x2000
    return "added" in os.listdir(m / "vars") and int(m.read("vars/added")) >= 0


@pytest.fixture
def disk(tmp_path):
    """A small filesystem, seen only in the run's mount namespace."""
    folder = tmp_path / "disk"
    folder.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1M", "tmpfs", folder], check=True)
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.fixture
def m(disk, retroarch, mount):
    """A mount that has stored one thing of each kind."""
    ra = retroarch("gambatte")
    ra.write(0xC800, b"\x2a")
    m = mount(ra, state_home=disk / "state")
    m.sh(f"""ln -s u8@0xC006 vars/mine; mkdir snap/first
             printf '{symbols("wAnswer", "wOther")}' > ~/game.sym; cp ~/game.sym labels""")
    return m


def assert_whole(m):
    assert (m.read("vars/mine"), m.read("vars/wAnswer")) == ("3\n", "42\n")
    assert m.pread("snap/first/wram", 0x800, 1) == b"\x2a"


def kill_at(m, call, count, cleanup):
    """Has SIGKILL sent to the daemon as it enters that system call for the count-th time."""
    tracer = subprocess.Popen(["strace", "-o", os.devnull, "-p", str(m.pid), "-e", f"trace={call}",
                               "-e", f"inject={call}:signal=KILL:when={count}"],
                              stderr=subprocess.PIPE, text=True)
    cleanup.callback(tracer.communicate)
    cleanup.callback(tracer.terminate)
    assert "attached" in tracer.stderr.readline()


@each_addition
@pytest.mark.parametrize("call, count, lands", [
    ("write", 1, False), ("fsync", 1, False), ("/^rename", 1, False), ("fsync", 2, True)])
def test_a_kill_in_the_middle_loses_nothing(m, kind, call, count, lands, cleanup):
    kill_at(m, call, count, cleanup)
    with pytest.raises((OSError, AssertionError)):
        ADDITIONS[kind](m)
    assert m.process.wait(20) == -signal.SIGKILL
    assert any(path.name.startswith(".draft") for path in stored(m)) != lands
    wait_until(lambda: not m.mounted(), "the dead mount to go")
    m.start()
    assert_whole(m)
    assert has_addition(m) == lands
    if not lands:
        ADDITIONS[kind](m)
        assert has_addition(m)


def test_a_draft_left_by_a_kill_is_cleared_away_later(m):
    old, = (path.with_name(".draft-old") for path in stored(m) if path.name == "variables")
    recent = old.with_name(".draft-recent")
    old.touch()
    recent.touch()
    os.utime(old, (0, 0))
    ADDITIONS["variable"](m)
    assert not old.exists() and recent.exists()


@each_addition
def test_a_full_disk_loses_nothing(m, kind, disk):
    before = stored(m)
    with fails_with(errno.ENOSPC):
        (disk / "ballast").write_bytes(bytes(1 << 20))
    with pytest.raises((OSError, AssertionError), match="No space left"):
        ADDITIONS[kind](m)
    assert "No space left" in m.error()
    assert stored(m) == before and not has_addition(m)
    assert_whole(m)

    (disk / "ballast").unlink()
    ADDITIONS[kind](m)
    assert has_addition(m)


SPOILERS = {
    "empty": (lambda data: b"", "damaged"),
    "zeroed": (lambda data: bytes(len(data)), "damaged"),
    "cut short": (lambda data: data[:-3], "damaged"),
    "garbled": (lambda data: data[:-8] + b"\xff\0\xff\0\xff\0\xff\0", "damaged"),
    "newer": (lambda data: data.replace(b" 1\n", b" 99\n", 1), "newer"),
}
# How to tell the file, then what needs it, and what would write over it.
VICTIMS = {
    "variables": (b"mine", "cat vars/mine", "ln -s u8@0xC000 vars/added"),
    "import": (b"wAnswer", "cat vars/wAnswer", "cp ~/game.sym labels"),
    "snapshot": (b"emufs-snapshot", "echo first > ctl/restore", "mkdir snap/first"),
}


@pytest.mark.parametrize("victim", VICTIMS)
def test_a_damaged_or_newer_file_is_named_and_left_alone(m, victim):
    mark, use, overwrite = VICTIMS[victim]
    (path, good), = (item for item in stored(m).items() if mark in item[1])
    for how, (spoil, word) in SPOILERS.items():
        path.write_bytes(spoil(good))
        m.unmount()
        m.start()
        assert m.sh(use, check=False).returncode != 0, how
        assert word in m.error() and path.name in m.error(), how
        assert m.sh(overwrite, check=False).returncode != 0, how
        assert path.read_bytes() == spoil(good), how
    path.write_bytes(good)
    assert_whole(m)
