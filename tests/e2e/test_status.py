"""status, error and config/, and an emulator that comes, stalls, changes and goes."""
import errno
import json
import os
import signal
import subprocess
import time
import zlib

import pytest

from backends import with_a_port
from backends import with_libretro_memory
from rig import fails_with, free_port, testcore, wait_until
from rig.testcore import BIG, pattern, ram_pattern


def status(m):
    fields = dict(line.split(": ", 1) for line in m.read("status").splitlines())
    assert fields.items() <= json.loads(m.read("status.json")).items()
    return fields


def assert_memory_fails(m, code, cause):
    for name in ("mem", "ram"):
        for access in (lambda: m.pread(name, 0, 4), lambda: m.pwrite(name, 0, b"x"),
                       lambda: m.pwrite(name, 0, bytes(1000))):
            with fails_with(code):
                access()
            assert m.error().startswith(f"{name}: ") and cause in m.error()


def test_status_and_pause(retroarch, mount):
    ra = retroarch("gambatte")
    m = mount(ra)
    assert status(m).items() >= {
        "state": "playing", "emulator": "RetroArch", "version": ra.version, "system": "game_boy",
        "game": "game", "crc32": f"{zlib.crc32(ra.rom.read_bytes()):08x}"}.items()
    m.sh("echo 1 > ctl/pause")
    assert ra.paused() and status(m)["state"] == "paused"


def test_a_name_with_commas_quotes_and_odd_bytes(launch, mount):
    m = mount(launch("test", name='Zelda, The "é" (USA),crc32=1\t\udcff'))
    assert status(m)["game"] == 'Zelda, The "é" (USA),crc32=1 \ufffd'


def test_settings(retroarch, mount):
    ra = retroarch("test", settings={"netplay_nickname": "two words"})
    m = mount(ra)
    assert m.read("config/netplay_nickname") == "two words\n"
    assert m.read("config/system_directory") == f"{ra.home}/system\n"
    names = os.listdir(m / "config")
    assert "savestate_directory" in names
    assert all(m.read(f"config/{name}").endswith("\n") for name in names)
    with fails_with(errno.ENOENT):
        m.read("config/no_such_setting")
    assert "no_such_setting" in m.error()
    with fails_with(errno.EACCES):
        m.write("config/netplay_nickname", "other")


@pytest.mark.once
@with_libretro_memory
def test_error_holds_the_last_failure_in_one_line(launch, mount):
    m = mount(launch("test"))
    assert m.read("error") == ""
    with fails_with(errno.EIO):
        m.pread("mem", testcore.UNMAPPED, 1)
    line = "mem: nothing is mapped at 0x80000000 in mem\n"
    m.pread("mem", 0, 1)
    m.sh("ls -l; test ! -e .git")
    assert m.read("error") == m.read("error") == line
    with fails_with(errno.EINVAL):
        m.write("ctl/pause", "per\x1bhaps" * 300)
    assert m.read("error").count("\n") == 1 and "\x1b" not in m.error()


@with_a_port
def test_the_mount_follows_an_emulator_that_comes_changes_and_goes(launch, backend, mount):
    port = free_port()
    m = mount(port, "--backend", backend)
    with open(m / "mem", "rb", buffering=0) as mem, open(m / "ram", "rb", buffering=0) as ram:
        def assert_absent():
            assert status(m)["state"] == "offline"
            assert "mem" in m.sh("ls -l . config ctl")
            assert_memory_fails(m, errno.ECONNREFUSED,
                                {"retroarch": "network_cmd_enable", "bizhawk": "--lua="}[backend])

        def assert_shows(name, size, seed):
            assert os.pread(mem.fileno(), 9000, BIG) == pattern(BIG, 9000, seed)
            assert os.pread(ram.fileno(), 1 << 20, 0) == ram_pattern(0, size, seed)
            assert os.fstat(ram.fileno()).st_size == size
            assert status(m)["game"] == name

        assert_absent()
        ra = launch("test", port=port, name="small", system_ram=0x800, save_ram=0)
        assert_shows("small", 0x800, 0)
        ra.restart("test", name="large", system_ram=0x8000, save_ram=0x800, seed=1)
        assert_shows("large", 0x8800, 1)
        ra.kill()
        assert_absent()
        ra.restart("test", name="between", system_ram=0x1000, save_ram=0, seed=2)
        assert_shows("between", 0x1000, 2)


def test_no_game(launch, mount):
    ra = launch(None)
    m = mount(ra)
    assert status(m) == {"state": "contentless", **ra.identity()}
    assert os.stat(m / "ram").st_size == 0
    assert_memory_fails(m, errno.ENOMEDIUM, "no game")
    ra.restart("test")
    assert m.pread("ram", 0, 4) == ram_pattern(0, 4)


@with_libretro_memory
def test_a_core_that_shows_no_memory(launch, mount):
    m = mount(launch("test", map=False, system_ram=0, save_ram=0))
    assert_memory_fails(m, errno.ENOMEDIUM, "does not expose")


@pytest.mark.once
def test_a_stopped_emulator_times_out_and_comes_back(launch, mount):
    ra = launch("test")
    m = mount(ra, "--timeout", "400")
    ra.freeze()
    assert_memory_fails(m, errno.ETIMEDOUT, "--timeout")
    assert m.read("status").startswith("state: offline\n")
    ra.thaw()
    ra.wait_polls(2)
    assert m.pread("mem", BIG, 4) == pattern(BIG, 4)


@pytest.mark.once
def test_listing_does_not_wait_out_the_timeout(launch, mount):
    ra = launch("test")
    m = mount(ra, "--timeout", "60000")
    size = os.stat(m / "ram").st_size
    ra.freeze()
    time.sleep(0.2)
    m.sh("ls -lR", timeout=20)
    assert os.stat(m / "ram").st_size == size


@pytest.mark.once
def test_an_idle_mount_sends_nothing(retroarch, relay, mount):
    wire = relay(retroarch("test"))
    m = mount(wire)
    time.sleep(0.5)
    assert wire.requests == []
    with open(m / "mem", "rb", buffering=0) as file:
        file.read(4), file.read(4)
        m.sh("cat status ram > /dev/null; echo 1 > ram")
        time.sleep(0.2)
        sent = len(wire.requests)
        time.sleep(1.5)
        assert len(wire.requests) == sent


@pytest.mark.once
@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGKILL], ids=lambda sent: sent.name)
@pytest.mark.parametrize("ends", ["if={} of=/dev/null", "if=/dev/zero of={}"], ids=["in", "out"])
def test_a_signal_frees_whoever_waits(relay, mount, cleanup, sent, ends):
    wire = relay(free_port(), drop=1)
    m = mount(wire, "--timeout", "60000")
    dd = cleanup.enter_context(subprocess.Popen(
        ["dd", "count=1", *ends.format(m / "mem").split()],
        stderr=subprocess.DEVNULL))
    wait_until(lambda: wire.requests, "the request")
    dd.send_signal(sent)
    assert dd.wait(10) == -sent
    time.sleep(0.1)
    count = len(wire.requests)
    time.sleep(0.7)
    assert len(wire.requests) == count


def test_read_only_refuses_writes_and_actions(launch, mount):
    ra = launch("test")
    m = mount(ra, "--read-only")
    for name in ("mem", "ram", "at/u8@0", "freeze/u8@0", "ctl/pause", "ctl/step", "ctl/reset"):
        with fails_with(errno.EROFS):
            m.write(name, "1")
    assert (m.pread("mem", 0, 4), ra.read_ram(0, 4)) == (pattern(0, 4), ram_pattern(0, 4))
    assert not ra.paused() and ra.value("resets") == 0


def test_read_only_changes_nothing(retroarch, relay, mount):
    wire = relay(retroarch("test"))
    m = mount(wire, "--read-only")
    assert m.pread("mem", BIG, 4) == pattern(BIG, 4)
    for name in ("mem", "ram", "ctl/pause"):
        with fails_with(errno.EROFS):
            m.write(name, "1")
        assert "--read-only" in m.error()
    assert all(line.startswith((b"READ_", b"GET_", b"VERSION")) for line in wire.commands())
