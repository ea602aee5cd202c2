"""Many requests waiting at once, under limits on memory and descriptors."""
import errno
import os
import resource
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

import pytest

from rig import testcore, wait_until

pytestmark = pytest.mark.once

MIB = 1 << 20


def cap_address_space(program, mib):
    if "libasan" in Path(f"/proc/{program.pid}/maps").read_text():
        pytest.skip("ASan reserves terabytes")
    resource.prlimit(program.pid, resource.RLIMIT_AS, (mib * MIB, mib * MIB))


@pytest.mark.parametrize("size", [4, 16384])
def test_reads_that_find_no_memory_are_refused(retroarch, mount, size):
    ra = retroarch("test")
    m = mount(ra, "--timeout", "60000")
    cap_address_space(m, 256)
    places = [testcore.BIG + size * index for index in range(512)]
    with open(m / "mem", "rb", buffering=0) as file, ThreadPoolExecutor(512) as pool:
        ra.freeze()
        try:
            reads = [pool.submit(os.pread, file.fileno(), size, place) for place in places]
            next(as_completed(reads, 50))
        finally:
            ra.thaw()
        refused = [read.exception().errno for read in reads if read.exception()]
        assert set(refused) == {errno.EBUSY} and len(refused) < 256
        for place, read in zip(places, reads):
            assert read.exception() or read.result() == testcore.pattern(place, size)
    assert "no memory for another request" in m.error()


def test_tool_calls_that_find_no_memory_are_refused(retroarch, mcp):
    ra = retroarch("test")
    server = mcp(ra, "--timeout", "60000")
    cap_address_space(server, 64)
    ra.freeze()
    try:
        for _ in range(128):
            server.begin("emu_read", address=0, length=16)
        replies = [server.receive()]
    finally:
        ra.thaw()
    replies += [server.receive() for _ in range(127)]
    refusals = [reply["error"]["message"] for reply in replies if "error" in reply]
    assert 0 < len(refusals) < 128 and all("busy: there is no memory" in why for why in refusals)
    assert not any(reply["result"].get("isError") for reply in replies if "result" in reply)
    assert server.data("emu_read", values=["u8@0"])["values"] == {
        "u8@0": testcore.pattern(0, 1)[0]}


def test_more_calls_than_descriptors_can_wait_for_bizhawk(bizhawk, mount):
    emulator = bizhawk("test")
    m = mount(emulator, "--timeout", "60000")
    resource.prlimit(m.pid, resource.RLIMIT_NOFILE, (64, 64))
    with open(m / "mem", "rb", buffering=0) as file, ThreadPoolExecutor(100) as pool:
        def read(index):
            return os.pread(file.fileno(), 4, 8 * index)

        def waiting_for_the_mount():
            threads = Path("/proc/self/task").glob("*/syscall")
            return sum(path.read_text().split()[1:2] == [hex(file.fileno())] for path in threads)

        read(0)
        emulator.freeze()
        try:
            reads = [pool.submit(read, index) for index in range(100)]
            wait_until(lambda: waiting_for_the_mount() >= 100, "the reads to wait")
            assert m.sh("ls pad", timeout=10) == "1\n2\n3\n4\n"
        except BaseException:
            m.kill()
            raise
        finally:
            emulator.thaw()
        assert [each.result() for each in reads] == [testcore.pattern(8 * index, 4)
                                                     for index in range(100)]
