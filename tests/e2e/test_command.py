"""The emufs command: its options, and the daemon's life."""
import contextlib
import errno
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from backends import with_a_port
from rig import BUILD, fails_with, free_port, wait_until
from rig.mount import ASAN_NOTICE
from rig.testcore import BIG, pattern

pytestmark = pytest.mark.once


def mounted(path):
    escaped = str(path).replace(" ", r"\040")
    return f" {escaped} " in Path("/proc/self/mountinfo").read_text()


@pytest.fixture
def point(tmp_path):
    path = tmp_path / "mount, point"
    path.mkdir()
    yield path
    if mounted(path):
        subprocess.run(["fusermount3", "-uz", path], check=True)


@pytest.fixture
def emufs(tmp_path):
    def run(*args, redirect="", **env):
        """Returns only once nothing holds the pipes of stdout and stderr."""
        result = subprocess.run(
            ["sh", "-c", f'exec "$@" {redirect}', "sh", BUILD / "emufs", *map(str, args)],
            env={"PATH": os.environ["PATH"], "HOME": str(tmp_path), **env}, cwd=tmp_path,
            stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=20)
        return result.returncode, result.stdout, ASAN_NOTICE.sub("", result.stderr)
    return run


def daemon_of(path):
    """The process that this test's command left behind, known by its arguments."""
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            words = (folder / "cmdline").read_text().split("\0")
            if words[0] == str(BUILD / "emufs") and str(path) in words:
                found.append(int(folder.name))
    return found


def test_help_and_version(emufs):
    status, text, _ = emufs("--help")
    assert status == 0
    for option in "backend host port timeout read-only config system no-status check".split():
        assert f"--{option}" in text
    status, text, _ = emufs("--version")
    assert status == 0 and re.fullmatch(r"emufs \d+\.\d+\.\d+\n", text)


@pytest.mark.parametrize("args, cause", [
    ("", "mount point"), ("a b", "mount point"), ("--check a", "mount point"),
    ("--frobnicate a", "--frobnicate"), ("a --port", "--port"), ("--port 0 a", "1 to 65535"),
    ("--port 65536 a", "1 to 65535"), ("--port 12x a", "12x"), ("--timeout 0 a", "--timeout"),
    ("--timeout=soon a", "soon"), ("--backend mame a", "mame"), ("-o nonsense a", "nonsense"),
    ("--host= a", "host")])
def test_usage_errors(emufs, args, cause):
    status, out, err = emufs(*args.split())
    assert (status, out) == (2, "")
    assert err.startswith("emufs: ") and cause in err and err.count("\n") == 1


def test_a_bad_mount_point_is_named(emufs, tmp_path, mount):
    (tmp_path / "file").touch()
    for path, cause in ((tmp_path / "missing", "No such file"), (tmp_path / "file", "not a folder"),
                        (mount(free_port()).path, "already")):
        status, _, err = emufs(path)
        assert status == 1 and str(path) in err and cause in err


def test_an_empty_name_is_not_the_current_folder(emufs):
    assert emufs("") == (2, "", "emufs: the mount point's name is empty\n")


def test_a_mount_never_covers_files_that_the_daemon_opens(emufs, point):
    for env in {"HOME": str(point)}, {"XDG_STATE_HOME": str(point / "a/b")}:
        status, _, err = emufs(point, **env)
        assert status == 1 and f"keeps its data in {point}/" in err
    (point / ".config").mkdir()
    status, _, err = emufs(point)
    assert status == 1 and "not empty" in err and not mounted(point)


@pytest.mark.parametrize("name", ["links/point", "links/point/", "links/point/../mount, point"])
def test_the_mount_point_may_be_reached_through_a_link(emufs, point, tmp_path, name):
    (tmp_path / "links").mkdir()
    (tmp_path / "links/point").symlink_to(point)
    assert emufs("--port", free_port(), name) == (0, "", "")
    assert mounted(point)


@pytest.mark.parametrize("redirect", ["", "<&- >&- 2>&-"], ids=["pipes", "closed"])
@with_a_port
def test_it_returns_with_a_usable_mount_and_ends_with_it(emufs, point, launch, redirect):
    ra = launch("test")
    assert emufs("--backend", ra.backend, "--port", ra.port, point, redirect=redirect) == (
        0, "", "")
    with open(point / "mem", "rb", buffering=0) as file:
        assert os.pread(file.fileno(), 4, BIG) == pattern(BIG, 4)
    assert len(daemon_of(point)) == 1
    subprocess.run(["fusermount3", "-u", point], check=True)
    wait_until(lambda: not daemon_of(point), "the daemon to end")


@with_a_port
def test_options_come_before_the_environment(emufs, point, launch):
    ra = launch("test")
    port, host = f"{ra.backend.upper()}_PORT", f"{ra.backend.upper()}_HOST"
    for args, env in [((), {port: str(ra.port), host: "localhost", "EMUFS_BACKEND": ra.backend}),
                      (("--port", ra.port, "--host", "127.0.0.1", "--backend", ra.backend),
                       {port: "x", host: "", "EMUFS_BACKEND": "x"})]:
        assert emufs(*args, point.name, **env) == (0, "", "")
        assert (point / "status").read_text().startswith("state: playing\n")
        subprocess.run(["fusermount3", "-u", point], check=True)
    assert emufs(point, EMUFS_BACKEND="x")[0] == 2


@pytest.mark.parametrize("args, port", [((), 55355), (("--backend", "bizhawk"), 8766)])
def test_the_default_address(emufs, point, args, port):
    assert emufs(*args, point)[0] == 0
    assert f"127.0.0.1:{port}" in (point / "status").read_text()


@pytest.mark.parametrize("sent", [signal.SIGKILL, signal.SIGTERM], ids=lambda sent: sent.name)
def test_killing_the_daemon_leaves_no_dead_mount(emufs, point, sent):
    assert emufs("--port", free_port(), point)[0] == 0
    fd = os.open(point / "mem", os.O_RDONLY)
    try:
        daemon, = daemon_of(point)
        os.kill(daemon, sent)
        wait_until(lambda: not mounted(point), "the mount to go")
    finally:
        with contextlib.suppress(OSError):
            os.close(fd)
    assert os.listdir(point) == []


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM], ids=lambda sent: sent.name)
def test_a_signal_unmounts_though_a_reader_waits(relay, mount, cleanup, sent):
    wire = relay(free_port(), drop=1)
    m = mount(wire, "--timeout", "60000")
    reader = cleanup.enter_context(subprocess.Popen(["cat", m / "mem"], stderr=subprocess.DEVNULL))
    wait_until(lambda: wire.requests, "the request")
    m.process.send_signal(sent)
    assert (m.process.wait(10), reader.wait(10), m.mounted()) == (0, 1, False)


@pytest.mark.parametrize("attempt", range(5))
def test_a_kill_leaves_no_mount_though_fusermount3_looks_at_once(mount, attempt):
    """It gets the processor as soon as it is woken, while the daemon is still closing its files."""
    m = mount(free_port())
    children = Path(f"/proc/{m.pid}/task").glob("*/children")
    helper = int("".join(path.read_text() for path in children))
    for pid in m.pid, helper:
        os.sched_setaffinity(pid, {min(os.sched_getaffinity(0))})
    try:
        os.sched_setscheduler(helper, os.SCHED_FIFO, os.sched_param(1))
    except PermissionError:
        pytest.skip("this user may not give real-time priority")
    m.kill()
    wait_until(lambda: not m.mounted(), "the dead mount to go")


def test_nohup_is_respected(point, cleanup):
    daemon = cleanup.enter_context(subprocess.Popen(
        ["env", "--ignore-signal=HUP", BUILD / "emufs", "-f", "--port", str(free_port()), point]))
    cleanup.callback(daemon.terminate)
    wait_until(lambda: (point / "status").exists(), "the mount")
    daemon.send_signal(signal.SIGHUP)
    with pytest.raises(subprocess.TimeoutExpired):
        daemon.wait(0.3)


def test_only_the_owner_has_access_unless_asked(mount):
    def options(m):
        return next(line for line in Path("/proc/self/mounts").read_text().splitlines()
                    if f" {m.path} " in line).split()[3].split(",")

    private = options(mount(free_port()))
    assert f"user_id={os.getuid()}" in private and "allow_other" not in private
    if os.getuid() == 0:
        assert "allow_other" in options(mount(free_port(), "-oallow_other"))


def test_verbose_logs_each_failure(mount):
    m = mount(free_port(), "-v")
    with fails_with(errno.ECONNREFUSED):
        m.pread("mem", 0, 1)
    assert m.take_stderr() == f"emufs: {m.error()}\n"
