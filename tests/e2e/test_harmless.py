"""The five ways in which RetroArch's commands can destroy a game, tried from the mount."""
import contextlib
import errno
import os
import random
import re

import pytest

from rig import fails_with, testcore
from rig.testcore import BIG, pattern, ram_pattern

SAFE_WRITE = re.compile(rb"WRITE_CORE_(MEMORY|RAM) [0-9a-f]{1,8}( [0-9a-f]{2})+")


@pytest.fixture
def watched(retroarch, relay, mount):
    ra = retroarch("test")
    wire = relay(ra)
    return ra, wire, mount(wire)


def test_no_datagram_is_long_enough_to_be_cut(watched):
    ra, wire, m = watched
    ra.pause()
    for size in (*range(636, 644), *range(668, 684), 1024, 1281, 20_000):
        data = random.Random(size).randbytes(size)
        assert m.pwrite("mem", testcore.TOP, data) == m.pwrite("ram", 0x10800, data) == size
    assert max(map(len, wire.requests)) <= 2047
    assert ra.read(testcore.TOP, 0x10000) == data + pattern(testcore.TOP + size, 0x10000 - size)
    assert ra.read_ram(0x10800, 0x8000) == data + ram_pattern(0x10800 + size, 0x8000 - size)


def test_every_write_ends_in_a_hex_digit(watched):
    ra, wire, m = watched
    for data in (b"", b" ", b"\r", b"\n", b"\0", b"1 \r\n", b"zz \r\n" * 400):
        assert m.pwrite("mem", BIG, data) == m.pwrite("ram", 0, data) == len(data)
    writes = [line for request in wire.requests for line in request.split(b"\n")
              if line.startswith(b"WRITE")]
    assert writes and all(map(SAFE_WRITE.fullmatch, writes))
    size = len(data)
    assert ra.read(BIG, 0x10000) == data + pattern(BIG + size, 0x10000 - size)
    assert ra.read_ram(0, 0x10000) == data + ram_pattern(size, 0x10000 - size)


# The test core crashes on any access past the end of either block.
@pytest.mark.parametrize("system, save", [
    (0x2000, 0x2000), (0x800, 0), (0x80, 0x800), (0x400, 0x200), (0x1800, 1), (0x20000, 0x1235),
    (0x150, 0x1000), (0x2008, 0x100), (0xFEA0, 0x160), (0xFFFF, 1), (1, 0)], ids=hex)
def test_no_request_runs_past_a_block_of_ram(retroarch, mount, system, save):
    ra = retroarch("test", map=False, system_ram=system, save_ram=save)
    m = mount(ra)
    size = system + save
    model = bytearray(ram_pattern(0, size))
    assert (m / "ram").read_bytes() == model
    for edge in {system, size}:
        for reach in (1, 8, 1000):
            start = max(0, edge - reach)
            data = random.Random(reach).randbytes(2 * reach)
            fits = data[:size - start]
            assert m.pwrite("ram", start, data) == len(fits)
            model[start:start + len(fits)] = fits
            assert m.pread("ram", start, len(data)) == fits
    assert ra.read_ram(0, size) == model


@pytest.mark.parametrize("first", ["small read", "large read", "small write", "large write"])
def test_an_open_file_does_not_run_past_the_smaller_ram_of_the_next_game(retroarch, mount, first):
    ra = retroarch("test")
    m = mount(ra)
    with open(m / "ram", "r+b", buffering=0) as file:
        assert file.read(4096) == ram_pattern(0, 4096)
        ra.restart("test", system_ram=0x800, save_ram=0x123, seed=1)
        ra.wait_frames(8)
        if first == "small read":
            assert os.pread(file.fileno(), 16, 0x920) == ram_pattern(0x920, 3, seed=1)
        elif first == "large read":
            assert os.pread(file.fileno(), 8192, 0) == ram_pattern(0, 0x923, seed=1)
        else:
            data = b"x" * (16 if first == "small write" else 4000)
            assert os.pwrite(file.fileno(), data, 0x920) == 3
            assert ra.read_ram(0x91F, 4) == ram_pattern(0x91F, 1, seed=1) + b"xxx"
    ra.wait_frames(2)


@pytest.mark.parametrize("options", [{}, {"map": False}, {"system_ram": 0, "save_ram": 0}],
                         ids=["both", "no map", "no ram"])
def test_memory_and_listing_never_ask_for_the_status(retroarch, relay, mount, options):
    ra = retroarch("test", info=False, **options)
    wire = relay(ra)
    m = mount(wire)
    m.sh("ls -la . config ctl; stat mem ram; cat error config/log_dir")
    for name in ("mem", "ram"):
        for offset in (0, testcore.READ_ONLY, testcore.UNMAPPED, 1 << 32):
            for size in (1, 5000):
                with contextlib.suppress(OSError):
                    m.pread(name, offset, size)
                with contextlib.suppress(OSError):
                    m.pwrite(name, offset, bytes(size))
    assert wire.requests and b"GET_STATUS" not in wire.commands()
    ra.wait_frames(2)


def test_no_status_keeps_it_from_every_file(retroarch, relay, mount):
    ra = retroarch("test", info=False)
    wire = relay(ra)
    m = mount(wire, "--no-status")
    assert m.read("status").startswith("state: unknown\n")
    m.sh("ls -lR; cat status.json ctl/pause slot screen.png; echo 1 > ctl/pause; true", check=False)
    m.sh("find . -type f ! -name mem -exec head -c 1 {} +", check=False)
    assert b"GET_STATUS" not in wire.commands()
    ra.wait_frames(2)


def test_text_never_becomes_a_command(watched):
    ra, wire, m = watched
    for name in ("log_dir\nRESET", "log_dir\rRESET", "log_dir RESET", "\nRESET", "log_dir\n"):
        with fails_with(errno.ENOENT):
            m.read(f"config/{name}")
    for message in ("hello\nRESET", "hello\rRESET", "hello\r\nRESET\n", "x" * 2040 + "\nRESET"):
        with contextlib.suppress(OSError):
            m.write("ctl/message", message)
    assert {line.split()[0] for line in wire.commands()} <= {b"SHOW_MSG", b"VERSION", b"GET_STATUS"}
    ra.wait_frames(4)
    assert ra.counters().resets == 0
