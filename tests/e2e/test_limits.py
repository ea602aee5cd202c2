"""Past each limit comes a refusal that names it, with the program's memory capped."""
import errno
import os
import resource
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

import pytest

from rig import fails_with, testcore

pytestmark = pytest.mark.once

MIB = 1 << 20


def cap(program, mib):
    """ASan reserves terabytes, so under it only the refusals are tried."""
    if "libasan" not in Path(f"/proc/{program.pid}/maps").read_text():
        resource.prlimit(program.pid, resource.RLIMIT_DATA, (mib * MIB, mib * MIB))
    return program


def nested(depth):
    return "u8@" + "[" * depth + "0" + "]" * depth


# A command that has to fail, and what `error` then says.
TOO_MUCH = [
    ("cat at/hex4097@0", "4096"),
    (f"cat 'at/{nested(9)}'", "8 pointers"),
    ("cat at/" + ",".join(["hex4096@0"] * 65), "262144"),
    ("cat at/u8@0x100000000", "4294967295"),
    ("ln -s u8@0 vars/" + "n" * 129, "128 bytes"),
    ("ln -s u8@0" + "+0" * 600 + " vars/long", "1024 bytes"),
    ("ln -s u8@0 vars/v0; for n in {1..9}; do ln -s v$((n - 1)) vars/v$n; done", "8 variables"),
    ("cat watch/hex65@0", "64 bytes"),
    ("echo > freeze/hex17@0", "16 bytes"),
    ("for n in {0..16}; do mkdir search/s$n; done", "16 searches"),
    ("echo 0..0xffffffff > search/s0/scope", "32 MiB"),
    ("echo " + " ".join(f"{2 * n}..{2 * n}" for n in range(65)) + " > search/s0/scope", "64"),
    ("echo bytes" + " 00" * 65 + " > search/s0/filter", "64"),
    ("echo 36001 > ctl/step", "36000"),
    ("echo 'a 36000; b 1' > ctl/play", "36000"),
    ("echo 'u8@0 changed within 36001' > ctl/until", "36000"),
    ("echo 1000 > ctl/save", "999"),
    ("echo " + "m" * 1001 + " > ctl/message", "1000"),
    ("yes | tr -d '\\n' | dd of=ctl/play bs=8K iflag=fullblock", "65536"),
    ("yes | tr -d '\\n' | dd of=at/u8@0 bs=1M iflag=fullblock", "whole number"),
    ("yes 00:c000 name | cat > labels/endless", "16777216"),
    ("echo x | dd of=labels/sparse bs=1 seek=100G", "16777216"),
    ("yes 0:c000 a | head -n 1800000 | cat > labels/many", "500000"),
    ("{ echo [; yes 0, | head -n 5000000; } | cat > labels/wide", "200000"),
    ("yes [ | head -n 5000000 | cat > labels/deep", "32 deep"),
    ("echo cheats = 4000000000 | cat > labels/cheats", "100000"),
]


def test_the_mount_refuses_and_goes_on(retroarch, mount):
    ra = retroarch("test")
    m = cap(mount(ra), 192)
    for command, limit in TOO_MUCH:
        assert m.sh(command, check=False).returncode != 0, command
        assert limit in m.error(), command
    assert not ra.paused() and m.pread("mem", 0, 64) == testcore.pattern(0, 64)


def test_the_counts_of_stored_things_are_limited(retroarch, mount):
    m = cap(mount(retroarch("nestopia")), 192)
    m.sh("mkdir snap/first")
    folder, = m.state_home.glob("emufs/games/*")
    rows = "".join(f"v{number}\tu8@0\n" for number in range(10000))
    (folder / "variables").write_text(f"emufs-variables 1\n{rows}end\n")
    for number in range(999):
        os.link(folder / "snapshots/first", folder / f"snapshots/s{number}")
    for command, limit in ("ln -s u8@0 vars/more", "10000"), ("mkdir snap/more", "1000"):
        assert m.sh(command, check=False).returncode != 0 and limit in m.error()

    for file, command in [("variables", "cat vars/v1"), ("snapshots/s1", "cat snap/s1/diff")]:
        os.truncate(folder / file, 100 << 30)
        assert m.sh(command, check=False).returncode != 0 and "over the limit" in m.error()


def test_the_number_of_waiting_requests_is_limited(retroarch, mount):
    ra = retroarch("test")
    m = cap(mount(ra, "--timeout", "60000"), 768)
    with open(m / "mem", "rb", buffering=0) as file, ThreadPoolExecutor(1025) as pool:
        ra.freeze()
        reads = [pool.submit(os.pread, file.fileno(), 4, 8 * index) for index in range(1025)]
        try:
            refused = next(as_completed(reads, 50))
        finally:
            ra.thaw()
        with fails_with(errno.EBUSY):
            refused.result()
        for index, read in enumerate(reads):
            assert read is refused or read.result() == testcore.pattern(8 * index, 4)
    assert "1024 requests" in m.error()


def test_the_server_refuses_and_goes_on(retroarch, mcp, tmp_path):
    server = cap(mcp(retroarch("test")), 96)
    huge = tmp_path / "huge.sym"
    huge.touch()
    os.truncate(huge, 100 << 30)
    for line in b"[" * 500000, b"[" + b"0," * 400000 + b"0]", b" " * (200 * MIB) + b"{}":
        server.send_bytes(line + b"\n")
        assert server.receive()["error"]["code"] == -32600
    for tool, arguments, limit in [
            ("emu_read", {"address": 0, "length": 4097}, "4096"),
            ("emu_read", {"values": ["u8@0"] * 1025}, "1024"),
            ("emu_read", {"values": [nested(400)]}, "8 pointers"),
            ("emu_write", {"address": 0, "hex": "00" * 400000}, "4096"),
            ("retroarch_write_memory", {"address": 0, "bytes": [0] * 100000}, "4096"),
            ("emu_vars", {"action": "import", "path": str(huge)}, "16777216")]:
        assert limit in server.error(tool, **arguments), tool
    assert server.data("emu_read", values=["u8@0"])["values"] == {
        "u8@0": testcore.pattern(0, 1)[0]}


def test_an_oversized_configuration_is_refused_unread(retroarch, mount, tmp_path):
    huge = tmp_path / "retroarch.cfg"
    huge.touch()
    os.truncate(huge, 100 << 30)
    m = cap(mount(retroarch("test"), "--config", huge, config=False), 192)
    with fails_with(errno.EFBIG):
        m.read("screen.png")
    assert "limit of 4194304 bytes" in m.error()
