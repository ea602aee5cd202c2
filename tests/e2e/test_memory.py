"""mem and ram on the test core, whose every byte is known."""
import errno
import os
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from backends import only_on, with_libretro_memory
from rig import fails_with, testcore, wait_until
from rig.testcore import BIG, pattern, ram_pattern

SIZES = (1, 673, 674, 675, 4096, 100_000)
KIB = 1024
RAM_SIZE = testcore.SYSTEM_RAM_SIZE + testcore.SAVE_RAM_SIZE

# For what is paced by RetroArch's polls, or counted in datagrams.
retroarch_only = only_on("retroarch")


@pytest.fixture
def emu(launch):
    return launch("test")


@pytest.fixture
def m(mount, emu):
    return mount(emu)


def write_each_size(m, name, read, address, start, end):
    """After each write, all of [start, end) is as a model of it says."""
    model = bytearray(read(start, end - start))
    for size in SIZES:
        data = random.Random(size).randbytes(size)
        assert m.pwrite(name, address, data) == size
        model[address - start:address - start + size] = data
        near = min(end, address + size + 4096)
        assert read(start, near - start) == model[:near - start], f"{size} bytes at {address:x}"
    assert read(start, end - start) == model


@pytest.mark.parametrize("address", testcore.BY_DIGITS.values(), ids=hex)
def test_writes_to_mem_land_whole_and_change_nothing_else(emu, m, address):
    start = address & ~0x3FFFF
    write_each_size(m, "mem", emu.read, address, start, start + 256 * KIB)


@pytest.mark.parametrize("digits", range(1, 9))
def test_writes_to_ram_land_whole_and_change_nothing_else(retroarch, mount, digits):
    address = testcore.BY_DIGITS[digits]
    # The joint between the two blocks lies within the largest write.
    joint = (address + 50_000) & ~0x7FF
    emu = retroarch("test", map=False, system_ram=joint, save_ram=64 * KIB)
    write_each_size(mount(emu), "ram", emu.read_ram, address, max(0, address - 4096),
                    joint + 64 * KIB)


def test_reads_at_any_offset_and_size(m):
    rng = random.Random(1)
    for size in (1, 2, 3, 4095, 4096, 8191, 8193, 16385, 128 * KIB, 128 * KIB + 1, 1500 * KIB):
        address = BIG + rng.randrange(1 << 20)
        assert m.pread("mem", address, size) == pattern(address, size)
        offset = rng.randrange(RAM_SIZE)
        assert m.pread("ram", offset, size) == ram_pattern(offset, min(size, RAM_SIZE - offset))


def test_sizes_and_blocks(m):
    mem, ram = os.stat(m / "mem"), os.stat(m / "ram")
    assert (mem.st_size, mem.st_blksize) == (1 << 32, 4096)
    assert (ram.st_size, ram.st_blksize) == (RAM_SIZE, 4096)
    assert mem.st_blocks > 0 and ram.st_blocks * 512 >= RAM_SIZE


def test_reads_and_writes_go_on_across_adjacent_regions(emu, m):
    whole = testcore.ADJACENT, testcore.ADJACENT_SIZE
    assert m.pread("mem", *whole) == pattern(*whole)
    model = bytearray(pattern(*whole))
    for joint in testcore.JOINTS:
        for reach in (1, 300, 3000):
            data = random.Random(joint + reach).randbytes(2 * reach)
            assert m.pwrite("mem", joint - reach, data) == len(data)
            assert m.pread("mem", joint - reach, len(data)) == data
            model[joint - reach - whole[0]:joint + reach - whole[0]] = data
    assert emu.read(*whole) == model


@pytest.mark.parametrize("hole, size", [(testcore.HOLE, testcore.HOLE_SIZE),
                                        (testcore.NO_DATA, testcore.NO_DATA_SIZE)])
@with_libretro_memory
def test_a_hole_cuts_short_and_fails_only_the_first_byte(emu, m, hole, size):
    assert m.pread("mem", hole - 5, 8192) == pattern(hole - 5, 5)
    for address in (hole, hole + size - 1):
        with fails_with(errno.EIO):
            m.pread("mem", address, 4096)
        assert f"{address:#x}" in m.error()
        for length in (2, 2000):
            with fails_with(errno.EIO):
                m.pwrite("mem", address, bytes(length))
    for length in (40, 6000):
        data = random.Random(length).randbytes(length)
        assert m.pwrite("mem", hole - 5, data) == 5
        assert emu.read(hole - 6, 6) == pattern(hole - 6, 1) + data[:5]
    assert m.pread("mem", hole + size, 2048) == pattern(hole + size, 2048)


def test_rom_reads_and_stops_a_write(emu, m):
    rom, size = testcore.READ_ONLY, testcore.READ_ONLY_SIZE
    for length in (8, 8000):
        with fails_with(errno.EROFS):
            m.pwrite("mem", rom, bytes(length))
        assert "read-only" in m.error()
        assert m.pwrite("mem", rom - 3, bytes(length)) == 3
    assert m.pread("mem", rom - 3, 3 + 2 * size) == bytes(3) + pattern(rom, 2 * size)
    assert emu.read(rom, 2 * size) == pattern(rom, 2 * size)


@pytest.mark.parametrize("name, end", [("mem", 1 << 32), ("ram", RAM_SIZE)])
def test_the_end_of_a_space_does_not_wrap(emu, m, name, end):
    read = emu.read if name == "mem" else emu.read_ram
    first = read(0, 4096)
    assert m.pread(name, end - 3, 4096) == read(end - 3, 3)
    for length in (10, 3000):
        data = random.Random(length).randbytes(length)
        assert m.pwrite(name, end - 3, data) == 3
        assert read(end - 3, 3) == data[:3]
        for offset in (end, end + 1, 1 << 32, (1 << 32) + 5, 1 << 62):
            assert m.pread(name, offset, length) == b""
            with fails_with(errno.ENOSPC):
                m.pwrite(name, offset, data)
    assert read(0, 4096) == first


def test_a_read_of_128_kib_shows_one_frame(launch, mount):
    emu = launch("test", stamp_ram=True)
    m = mount(emu)
    seen = set()
    for name, start in [("mem", testcore.STAMPED), ("mem", testcore.STAMPED + 0x1234),
                        ("ram", 0), ("ram", 0x1234)] * 8:
        before = emu.frame()
        data = m.pread(name, start, 128 * KIB)
        frame, = testcore.stamps(data)
        assert len(data) == 128 * KIB and before - 1 <= frame <= emu.frame()
        seen.add(frame)
        wait_until(lambda: emu.frame() > frame, "the next frame")
    assert len(seen) > 8


@pytest.mark.parametrize("size", [4096, 40_000, 128 * KIB])
def test_each_read_of_a_forward_reader_shows_one_frame(m, size):
    with open(m / "mem", "rb", buffering=0) as file:
        file.seek(testcore.STAMPED + 0x1234)
        for _ in range(900 * KIB // size):
            assert len(testcore.stamps(file.read(size))) == 1


def test_many_readers_and_writers_each_get_their_own_bytes(emu, m):
    def work(index):
        address, size = BIG + index * 0x10000, 1 + index * 997 % 20_000
        assert m.pread("mem", address, size) == pattern(address, size)
        assert m.pread("mem", BIG - 0xF00000, 1 + index) == pattern(BIG - 0xF00000, 1 + index)
        assert m.pread("ram", 7, size) == ram_pattern(7, size)
        if index % 4 == 0:
            assert m.pwrite("mem", address, bytes([index]) * size) == size
            assert emu.read(address, size + 1) == bytes([index]) * size + pattern(address + size, 1)

    with ThreadPoolExecutor(64) as pool:
        list(pool.map(work, range(64)))


@retroarch_only
def test_a_flood_of_large_reads_is_paced_and_right(emu, m):
    def read(index):
        return m.pread("mem", BIG + index * 128 * KIB, 128 * KIB)

    before = emu.frame()
    with ThreadPoolExecutor(32) as pool:
        assert b"".join(pool.map(read, range(32))) == pattern(BIG, 4096 * KIB)
    assert emu.frame() - before >= 4


def test_a_paused_game_reads_and_writes(emu, m):
    emu.pause()
    frame = emu.frame()
    assert m.pwrite("mem", BIG, b"paused") == m.pwrite("ram", 3, b"paused") == 6
    assert emu.read(BIG, 6) == emu.read_ram(3, 6) == m.pread("mem", BIG, 6) == b"paused"
    assert emu.frame() == frame


@pytest.mark.once
@retroarch_only
def test_a_chunk_costs_a_steady_reader_one_datagram(emu, relay, mount):
    wire = relay(emu)
    m = mount(wire)

    def cost_of_20(name, offset):
        with open(m / name, "rb", buffering=0) as file:
            wire.requests.clear()
            for _ in range(20):
                assert len(os.pread(file.fileno(), 4096, offset)) == 4096
        return len(wire.requests)

    # A stall of the machine costs a retry, or a fresh look at the size of ram.
    for place in (("mem", BIG + 0x1F00), ("ram", 0x1F00)):
        assert any(cost_of_20(*place) == 20 for _ in range(10))


@pytest.mark.once
@retroarch_only
class TestReadAhead:
    @pytest.fixture
    def wire(self, relay, emu):
        return relay(emu)

    @pytest.fixture
    def m(self, mount, wire):
        return mount(wire)

    @pytest.fixture
    def file(self, m):
        """A handle that has read forwards up to BIG + 8, and so has bytes in hand."""
        with open(m / "mem", "r+b", buffering=0) as file:
            file.seek(BIG)
            assert file.read(4) + file.read(4) == pattern(BIG, 8)
            yield file

    def test_it_spares_a_bytewise_reader_most_requests(self, m, wire):
        assert m.sh(f"dd if=mem bs=1 skip={BIG} count=2000 status=none | xxd -p -c 2000") == \
            pattern(BIG, 2000).hex() + "\n"
        assert len(wire.requests) < 200

    def test_a_freeze_leaves_it_on(self, m, wire):
        m.write(f"freeze/u8@{BIG + 0x10000}", 9)
        assert m.sh(f"dd if=mem bs=1 skip={BIG} count=600 status=none | wc -c") == "600\n"
        assert sum(b"READ_CORE_MEMORY" in request for request in wire.requests) < 200

    def test_the_same_offset_is_asked_for_again(self, wire, file):
        for _ in range(5):
            asked = len(wire.requests)
            assert os.pread(file.fileno(), 4, BIG + 4) == pattern(BIG + 4, 4)
            assert b"READ_CORE_MEMORY %x 4" % (BIG + 4) in wire.requests[asked:]

    def test_a_reader_that_jumps_is_asked_for_exactly(self, wire, file):
        asked = len(wire.requests)
        assert os.pread(file.fileno(), 4, BIG + 9) == pattern(BIG + 9, 4)
        assert b"READ_CORE_MEMORY %x 4" % (BIG + 9) in wire.requests[asked:]

    def test_another_handle_gets_none_of_it(self, m, wire, file):
        asked = len(wire.requests)
        m.pread("mem", BIG + 8, 4)
        assert len(wire.requests) > asked

    def test_it_expires(self, emu, file):
        emu.write(BIG + 8, b"new!")
        emu.wait_frames(5)
        assert file.read(4) == b"new!"

    def test_a_write_drops_it(self, m, file):
        m.pwrite("mem", BIG + 8, b"new!")
        assert file.read(4) == b"new!"

    def test_a_control_action_drops_it(self, m, wire, file):
        m.write("ctl/pause", "1")
        asked = len(wire.requests)
        file.read(4)
        assert len(wire.requests) > asked

    def test_it_stops_at_a_hole_as_plain_reads_do(self, file):
        file.seek(testcore.HOLE - 10)
        assert [len(file.read(4)) for _ in range(3)] == [4, 4, 2]
        with fails_with(errno.EIO):
            file.read(4)


@pytest.mark.once
class TestTools:
    def test_xxd_shows_and_patches(self, emu, m):
        address = BIG + 0x1234
        assert m.sh(f"xxd -p -s {address} -l 16 mem") == pattern(address, 16).hex() + "\n"
        m.sh(f"echo '{address:x}: 010a 02' | xxd -r - mem")
        assert emu.read(address, 4) == b"\1\n\2" + pattern(address + 3, 1)

    def test_xxd_reads_a_region_that_starts_in_mid_block(self, m):
        start = testcore.HOLE + testcore.HOLE_SIZE
        assert m.sh(f"xxd -p -s {start + 1} -l 8 mem") == pattern(start + 1, 8).hex() + "\n"

    def test_dd_and_redirection_truncate_nothing(self, emu, m):
        m.sh(r"printf abc | dd of=ram bs=1 seek=100 status=none; printf '\x01\x0a\x02' > ram")
        m.sh("truncate -s 0 ram mem; touch ram")
        model = bytearray(ram_pattern(0, RAM_SIZE))
        model[:3], model[100:103] = b"\1\n\2", b"abc"
        assert emu.read_ram(0, RAM_SIZE) == model
        assert os.stat(m / "ram").st_size == RAM_SIZE

    def test_appending_is_refused(self, emu, m):
        for name in ("mem", "ram"):
            assert m.sh(f"echo x >> {name}", check=False).returncode != 0
            assert "append" in m.error()
        assert emu.read_ram(0, 4) == ram_pattern(0, 4) and emu.read(0, 4) == pattern(0, 4)

    def test_cp_takes_a_copy_that_cp_and_cat_put_back(self, emu, m, tmp_path):
        copy = tmp_path / "copy"
        emu.write_ram(0x3000, bytes(0x2000))
        model = emu.read_ram(0, RAM_SIZE)
        m.sh(f"cp ram {copy}; cmp ram {copy}")
        assert copy.read_bytes() == model
        for command in (f"cp {copy} ram", f"cat {copy} > ram"):
            emu.write_ram(0x3800, b"changed")
            m.sh(command)
            assert emu.read_ram(0, RAM_SIZE) == model

    def test_too_long_a_file_fills_ram_and_says_so(self, emu, m):
        result = m.sh(f"head -c {RAM_SIZE + 1} /dev/zero > ram", check=False)
        assert result.returncode != 0 and "No space left" in result.stderr
        assert emu.read_ram(0, RAM_SIZE) == bytes(RAM_SIZE)

    @with_libretro_memory
    def test_cat_and_cp_of_mem_stop_at_the_first_hole_with_an_error(self, m, tmp_path):
        for command in (f"cat mem > {tmp_path}/copy", f"cp mem {tmp_path}/copy"):
            result = m.sh(command, check=False)
            assert result.returncode != 0 and "Input/output error" in result.stderr
            assert (tmp_path / "copy").read_bytes() == pattern(0, testcore.LOW_SIZE)

    def test_all_of_8_mib(self, m, tmp_path):
        m.sh(f"dd if=mem of={tmp_path}/big bs=1M skip=16 count=8 status=none")
        assert (tmp_path / "big").read_bytes() == pattern(BIG, testcore.BIG_SIZE)
