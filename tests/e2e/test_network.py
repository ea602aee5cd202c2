"""A link that loses, repeats and delays datagrams, and a host that is not loopback."""
import contextlib
import errno
import mmap
import os
import random
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import pytest

import rig
from rig import fails_with, testcore, wait_until
from rig.testcore import BIG, pattern, ram_pattern

pytestmark = pytest.mark.once

FAULTS = {"drop": 0.05, "duplicate": 0.1, "delay": 0.04}
ETHERNET_PAYLOAD = 1472


@contextlib.contextmanager
def slowed(ra, stopped, running):
    """RetroArch as on a busy machine: kept off the processor, and let on, for so many seconds."""
    done = threading.Event()

    def busy():
        return int(Path(f"/proc/{ra.pid}/schedstat").read_text().split()[0]) / 1e9

    def wants_the_processor():
        return "State:\tR" in Path(f"/proc/{ra.pid}/status").read_text()

    def cycle():
        while not done.is_set():
            before = busy()
            time.sleep(running)
            # A machine that is busy already must not take more from it.
            while wants_the_processor() and busy() - before < running * 0.8:
                time.sleep(0.001)
            ra.freeze()
            time.sleep(stopped)
            ra.thaw()

    with ThreadPoolExecutor(1) as pool:
        cycling = pool.submit(cycle)
        try:
            yield
        finally:
            done.set()
        cycling.result()


def test_1000_reads_of_a_changing_value_are_never_wrong_or_stale(retroarch, relay, mount):
    ra = retroarch("test")
    m = mount(relay(ra, **FAULTS))

    def read(_):
        before = ra.frame()
        try:
            data = m.pread("mem", testcore.STAMPED, 64)
        except TimeoutError:
            return False
        frame, = testcore.stamps(data)
        # The counter moves a moment before the stamps, but no request is served in between.
        assert len(data) == 64 and before <= frame <= ra.frame()
        return True

    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(read, range(1000))) > 990


@pytest.mark.parametrize("where", ["local", "remote"])
def test_bulk_transfers_survive_the_faults(remote, retroarch, relay, mount, where):
    ra = retroarch("test")
    host = remote if where == "remote" else "127.0.0.1"
    m = mount(relay(ra, **FAULTS, host=host), "--host", host, "--timeout", "10000")
    assert m.pread("mem", BIG + 1, 200_000) == pattern(BIG + 1, 200_000)
    assert m.pread("ram", 1, 100_000) == ram_pattern(1, 100_000)
    data = random.Random(0).randbytes(30_000)
    assert m.pwrite("mem", BIG, data) == m.pwrite("ram", 0, data) == len(data)
    assert ra.read(BIG, 40_000) == data + pattern(BIG + 30_000, 10_000)
    assert ra.read_ram(0, 40_000) == data + ram_pattern(30_000, 10_000)


def test_a_lost_piece_does_not_mix_two_frames(retroarch, relay, mount):
    wire = relay(retroarch("test"))
    m = mount(wire)
    for piece in (0, 5, 15):
        lost = len(wire.replies) + piece + 1
        wire.drop_reply = lambda _, lost=lost: len(wire.replies) == lost
        assert len(testcore.stamps(m.pread("mem", testcore.STAMPED, 128 * 1024))) == 1


def test_a_small_read_is_never_joined_from_several_tries(retroarch, relay, mount):
    wire = relay(retroarch("test", stamp_ram=1))
    m = mount(wire, "--timeout", "20000")
    assert len(m.pread("ram", 0, 16)) == 16
    losses = iter(range(8))
    wire.drop_reply = lambda reply: reply.startswith(b"READ_CORE_RAM 4 ") and next(losses, 9) < 9
    assert len(testcore.stamps(m.pread("ram", 0, 16))) == 1
    assert next(losses, None) is None


@pytest.mark.parametrize("where", ["local", "remote"])
@pytest.mark.parametrize("name, start, truth", [("mem", BIG, pattern), ("ram", 0, ram_pattern)])
def test_a_read_of_several_tries_is_of_one_game(remote, retroarch, relay, mount, where, name, start,
                                                truth):
    ra = retroarch("test")
    host = remote if where == "remote" else "127.0.0.1"
    wire = relay(ra, host=host)
    m = mount(wire, "--host", host, "--timeout", "20000")
    assert m.pread(name, start, 32) == truth(start, 32)
    first = f"READ_CORE_{'MEMORY' if name == 'mem' else 'RAM'} {start:x} ".encode()

    def is_first_piece(datagram):
        return datagram.startswith(first) and len(datagram) > 100

    def times_asked():
        return sum(first in request for request in list(wire.requests))

    before = times_asked()
    wire.drop_reply = is_first_piece
    with ThreadPoolExecutor(1) as pool:
        read = pool.submit(m.pread, name, start, 100_000)
        # By then it has stopped trying for one frame, and has all pieces but the first.
        wait_until(lambda: times_asked() > before + 5, "several tries")
        ra.restart(seed=1)
        wire.drop_reply = None
        assert read.result() == truth(start, 100_000, 1)


@pytest.mark.parametrize("cut", [128 * 1024, 1024 * 1024])
def test_a_read_of_several_pieces_is_of_one_game(retroarch, relay, mount, cut):
    """emufs reads 128 KiB at a time, and the kernel asks it for 1 MiB at a time."""
    ra = retroarch("test")
    wire = relay(ra, drop_request=lambda request: f" {BIG + cut:x} ".encode() in request)
    m = mount(wire, "--timeout", "20000")
    with (ThreadPoolExecutor(1) as pool, open(m / "mem", "rb", buffering=0) as file,
          mmap.mmap(-1, cut + 8192) as aligned):
        read = pool.submit(os.preadv, file.fileno(), [aligned], BIG)
        wait_until(lambda: any(map(wire.drop_request, list(wire.requests))), "the second piece")
        ra.restart(seed=1)
        wire.drop_request = None
        data = aligned[:read.result()]
    # What the kernel has been given cannot be taken back, so that read ends early.
    assert data == (pattern(BIG, cut + 8192, 1) if cut < 1024 * 1024 else pattern(BIG, cut))
    assert b"GET_STATUS" not in wire.commands()


def test_a_link_that_holds_datagrams_back_does_not_hide_a_restart(retroarch, relay, mount):
    ra = retroarch("test")
    wire = relay(ra)

    def hold_back(request):
        if f" {BIG + 128 * 1024:x} ".encode() in request:
            wire.rewrite_request = None
            ra.restart(seed=1)
        return request

    wire.rewrite_request = hold_back
    assert mount(wire, "--timeout", "20000").pread("mem", BIG, 200_000) == pattern(BIG, 200_000, 1)


def test_a_long_read_outlasts_a_stall(retroarch, mount):
    ra = retroarch("test")
    m = mount(ra, "--timeout", "20000")
    with ThreadPoolExecutor(1) as pool:
        read = pool.submit(m.pread, "mem", BIG, 4 << 20)
        while not read.done():
            ra.freeze()
            time.sleep(0.15)
            ra.thaw()
            wait([read], 0.2)
    assert read.result() == pattern(BIG, 4 << 20)


@pytest.mark.parametrize("stopped, running", [(0.024, 0.004), (0.15, 0.02)])
def test_a_long_read_waits_for_a_slow_retroarch_that_still_answers(retroarch, mount, stopped,
                                                                   running):
    ra = retroarch("test")
    m = mount(ra)
    m.sh("mkdir search/s")
    with slowed(ra, stopped, running):
        m.write("search/s/scope", f"{testcore.STAMPED}..{testcore.STAMPED + 288 * 1024 - 1}")
        assert m.pread("mem", BIG, 512 * 1024) == pattern(BIG, 512 * 1024)


@pytest.mark.parametrize("frames, slow", [(40, False), (10, True)])
def test_a_step_goes_ahead_of_readers_who_still_get_their_turn(retroarch, mount, frames, slow):
    ra = retroarch("test", frame_at=0)
    m = mount(ra)
    m.write("ctl/pause", 1)
    goal, reads, stop = ra.frame() + frames, [0] * 24, threading.Event()

    def read(reader):
        address = BIG + 8192 * reader
        truth = pattern(address, 8192)
        while not stop.is_set():
            assert m.pread("mem", address, 8192) == truth
            reads[reader] += 1

    with ThreadPoolExecutor(len(reads)) as pool:
        readers = pool.map(read, range(len(reads)))
        try:
            wait_until(lambda: all(reads), "every reader")
            before = list(reads)
            with slowed(ra, 0.04, 0.002) if slow else contextlib.nullcontext():
                m.write("ctl/step", frames)
            during = [now - then for now, then in zip(reads, before)]
        finally:
            stop.set()
        list(readers)
    assert ra.frame() == goal
    assert min(during) > 1
    # With no ration, each would be served in both of the polls that a frame takes. A slow RetroArch
    # has a new ration in every poll.
    assert sum(during) < frames * len(reads) * (2 if slow else 1)


def test_a_key_press_that_loses_one_reply_does_not_wait_for_the_timeout(retroarch, relay, mount):
    ra = retroarch("test")
    wire = relay(ra)
    m = mount(wire, "--timeout", "30000")
    lost = []

    def is_status_after_press(reply):
        if lost or not reply.startswith(b"GET_STATUS") or b"PAUSE_TOGGLE" not in wire.commands():
            return False
        lost.append(reply)
        return True

    wire.drop_reply = is_status_after_press
    began = time.monotonic()
    m.write("ctl/pause", 1)
    assert lost and time.monotonic() - began < 15
    assert "PAUSED" in ra.ask("GET_STATUS")[0]


def test_replies_to_a_read_that_gave_up_are_not_taken_for_the_next(retroarch, mount):
    ra = retroarch("test")
    m = mount(ra, "--timeout", "1000")
    ra.freeze()
    with fails_with(errno.ETIMEDOUT):
        m.pread("mem", BIG, 4)
    ra.ask(f"WRITE_CORE_MEMORY {BIG:x} 6e 65 77 21", replies=0)
    with ThreadPoolExecutor(1) as pool:
        fresh = pool.submit(m.pread, "mem", BIG, 4)
        ra.thaw()
        assert fresh.result() == b"new!"


@pytest.mark.parametrize("size", [1, 2000])
def test_a_write_that_never_arrives_is_not_called_done(retroarch, relay, mount, size):
    ra = retroarch("test")
    m = mount(relay(ra, drop_request=lambda request: b"WRITE" in request), "--timeout", "500")
    for name in ("mem", "ram"):
        with fails_with(errno.ETIMEDOUT):
            m.pwrite(name, 0, bytes(size))


def test_a_write_to_ram_that_does_not_take_fails(retroarch, relay, mount):
    ra = retroarch("test")
    wire = relay(ra)
    m = mount(wire)
    wire.rewrite_request = lambda request: b"\n".join(
        line for line in request.split(b"\n") if not line.startswith(b"WRITE"))
    for size in (4, 2000):
        with fails_with(errno.EIO):
            m.pwrite("ram", 0, bytes(size))
        assert "did not take" in m.error()


def test_nothing_to_or_from_a_remote_host_needs_fragments(remote, retroarch, relay, mount):
    ra = retroarch("test")
    wire = relay(ra, host=remote)
    m = mount(wire, "--host", remote)
    data = random.Random(1).randbytes(50_000)
    for name, address in (("mem", testcore.TOP), ("ram", 0x10001)):
        assert m.pwrite(name, address, data) == len(data)
        assert m.pread(name, address, len(data)) == data
    assert ra.read(testcore.TOP, len(data)) == ra.read_ram(0x10001, len(data)) == data
    assert max(map(len, wire.requests + wire.replies)) <= ETHERNET_PAYLOAD


def test_a_small_remote_read_shows_one_frame_whatever_the_delays(remote, retroarch, relay, mount):
    wire = relay(retroarch("test", stamp_ram=True), host=remote, delay=0.03)
    m = mount(wire, "--host", remote)
    for name, start, size in [("mem", testcore.STAMPED + 0x1234, 16384), ("ram", 0, 4096),
                              ("ram", 0xF804, 4096)] * 4:
        assert len(testcore.stamps(m.pread(name, start, size))) == 1


def test_a_host_without_a_route_fails_at_once(mount):
    m = mount(55355, "--host", rig.REMOTE)
    with fails_with(errno.ECONNREFUSED):
        m.pread("mem", 0, 1)
    assert rig.REMOTE in m.error() and "unreachable" in m.error()


def test_a_game_that_has_just_gone_is_not_taken_for_a_core_without_a_map(retroarch, relay, mount):
    def as_with_no_game(reply):
        reply = re.sub(rb"(READ_CORE_MEMORY \w+) .*", rb"\1 -1 no memory map defined", reply)
        return re.sub(rb"(READ_CORE_RAM \w+) .*", rb"\1 -1", reply)

    wire = relay(retroarch("test"))
    m = mount(wire)
    assert m.pread("ram", 0, 64) == ram_pattern(0, 64)
    wire.rewrite_reply = as_with_no_game
    with fails_with(errno.ENOMEDIUM):
        m.pread("mem", BIG, 1)


def test_the_end_of_ram_is_asked_for_like_any_other_place(retroarch, mount):
    ra = retroarch("nestopia")
    with open(mount(ra) / "ram", "rb", buffering=0) as file:
        assert len(file.read(4096)) == 2048
        ra.kill()
        with fails_with(errno.ECONNREFUSED):
            file.read(1)
