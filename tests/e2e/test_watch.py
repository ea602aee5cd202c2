"""watch/ and freeze/: what happens every frame."""
import errno
import os
import select
import signal
import subprocess

import pytest

from rig import fails_with, testcore, wait_until
from rig.slow import tampered

FREE = 0xC900  # RAM that game.gb never touches


@pytest.fixture
def watch(cleanup):
    return lambda m, *values: cleanup.enter_context(
        open(m / "watch" / ",".join(values), "rb", buffering=0))


def line(stream):
    assert select.select([stream], [], [], 10)[0], "no line came"
    return stream.read(65536).decode()


def values(stream):
    return line(stream).rstrip("\n").split("\t")[1:]


def skip_to(stream, *wanted):
    wait_until(lambda: values(stream) == list(wanted), f"{wanted} in the stream")


def returns(emulator, address, poked, held):
    emulator.write(address, poked)
    wait_until(lambda: emulator.read(address, len(held)) == held, "the freeze")


def stays(emulator, address, poked):
    emulator.write(address, poked)
    emulator.wait_frames(10)
    assert emulator.read(address, len(poked)) == poked


def test_a_watch_gives_a_line_at_once_and_one_for_each_change(launch, mount, watch):
    emulator = launch("gambatte")
    emulator.write(FREE, b"\1a\tb")
    m = mount(emulator)
    stream = watch(m, f"s8@{FREE}", f"str3@{FREE + 1}")
    assert line(stream) == "0\t1\ta\\x09b\n"
    emulator.wait_frames(10)
    os.set_blocking(stream.fileno(), False)
    assert not select.select([stream], [], [], 0)[0] and stream.read(99) is None
    emulator.write(FREE, b"\xffxyz")
    elapsed, *changed = line(stream).split()
    assert int(elapsed) > 0 and changed == ["-1", "xyz"]
    emulator.pause()
    emulator.write_paused(FREE, b"\2")
    assert values(stream) == ["2", "xyz"]

    # The first byte is waited for, and the rest is there already.
    os.set_blocking(stream.fileno(), True)
    emulator.write_paused(FREE, b"\3")
    assert b"".join(iter(lambda: stream.read(1), b"\n")).split()[1:] == [b"3", b"xyz"]

    for name, code in ("livs", errno.ENOENT), ("hex65@0", errno.EFBIG), ("u8@9999999", errno.EIO):
        with fails_with(code):
            watch(m, name)


def test_a_watch_works_in_a_pipe_and_ends_with_ctrl_c(launch, mount):
    emulator = launch("gambatte")
    m = mount(emulator)
    name = f"watch/u32@{emulator.symbols['frame']}"
    frames = [int(frame) for frame in m.sh(f"head -5 {name} | cut -f2").split()]
    assert len(frames) == 5 and frames == sorted(set(frames))
    with subprocess.Popen(["cat", m / f"watch/u8@{FREE}"], stdout=subprocess.PIPE) as cat:
        assert cat.stdout.readline().startswith(b"0\t")
        cat.send_signal(signal.SIGINT)
        assert cat.wait(10) == -signal.SIGINT
    assert m.error() == ""


def test_a_watch_follows_pointers_and_restarts_and_never_makes_up_a_value(launch, mount, watch):
    emulator = launch("gambatte")
    emulator.write(FREE, b"\x02\xc9\x07\x08")
    m = mount(emulator)
    os.symlink(f"u8@{emulator.symbols['lives']}", m / "vars/lives")
    stream = watch(m, "lives", f"u8@[{FREE}]")
    assert values(stream) == ["3", "7"]
    for pointer, value in (b"\x03\xc9", "8"), (b"\0\0", "?"), (b"\x02\xc9", "7"):
        emulator.write(FREE, pointer)
        assert values(stream) == ["3", value]
    emulator.kill()
    assert values(stream) == ["?", "?"]
    emulator.start()
    emulator.write(FREE, b"\x02\xc9\x09")
    skip_to(stream, "3", "9")
    emulator.restart(name="other")
    emulator.write(FREE, b"\x02\xc9\x0a")
    skip_to(stream, "?", "10")


@pytest.mark.once
def test_a_slow_reader_holds_nobody_up_and_is_told_what_it_missed(launch, mount, watch):
    m = mount(launch("test"))
    wide = [f"hex64@{testcore.STAMPED}"] * 40
    slow, quick = watch(m, *wide), watch(m, f"u32@{testcore.STAMPED}")
    for _ in range(100):
        newest, = values(quick)
    notice = line(slow).split()
    assert notice[:2] == ["#", "missed"] and int(notice[2]) >= 100 - 65536 // (40 * 129) - 1
    kept = wait_until(lambda: values(slow))
    assert len(kept) == 40 and len(set(kept)) == 1
    assert int.from_bytes(bytes.fromhex(kept[0][:8]), "little") > int(newest) - 50


@pytest.mark.once
def test_a_wake_up_that_the_kernel_refuses_is_no_error(retroarch, mount, watch, tmp_path):
    """Newer kernels refuse one that crosses an unmount."""
    emulator = retroarch("gambatte")
    emulator.write(FREE, b"\1")
    m = mount(emulator)
    stream, log = watch(m, f"u8@{FREE}"), tmp_path / "calls"
    assert values(stream) == ["1"]
    assert not select.select([stream], [], [], 0.05)[0]
    with tampered(m, "writev", "error=EINVAL:when=1", log):
        emulator.write(FREE, b"\2")
        wait_until(lambda: "INJECTED" in log.read_text(), "the wake-up")
    assert values(stream) == ["2"] and m.take_stderr() == ""


@pytest.mark.once
def test_an_unmount_that_crosses_a_request_is_no_error(retroarch, mount):
    # LeakSanitizer cannot check a process that ends under a tracer.
    m = mount(retroarch("test"), env={"ASAN_OPTIONS": "detect_leaks=0"})
    with tampered(m, "read", "error=ECONNABORTED:when=1"):
        with pytest.raises(OSError):
            os.listdir(m)
        assert (m.process.wait(20), m.take_stderr()) == (0, "")


@pytest.mark.once
def test_all_watches_and_freezes_share_one_batch_which_ends_with_them(
        retroarch, mount, relay, watch):
    ra = retroarch("test")
    wire = relay(ra)
    m = mount(wire)
    streams = [watch(m, f"u32@{testcore.STAMPED + 4096 * i}") for i in range(8)]
    m.sh(f"for i in 0 16 32 48; do echo 1 > freeze/u8@{testcore.BIG}+$i; done")
    ra.wait_frames(5)
    wire.requests.clear()
    ra.wait_frames(30)
    batches = [request for request in wire.requests if b"_CORE_MEMORY" in request]
    assert {(batch.count(b"WRITE_CORE_MEMORY"), batch.count(b"READ_CORE_MEMORY 3000"))
            for batch in batches} == {(4, 8)}

    for stream in streams:
        stream.close()
    m.sh("rm freeze/*")

    def is_quiet():
        wire.requests.clear()
        ra.wait_frames(10)
        return not wire.requests
    wait_until(is_quiet)


@pytest.mark.once
def test_the_most_watches_and_freezes_work_and_more_are_refused(launch, mount, watch):
    emulator = launch("test")
    m = mount(emulator)
    streams = [watch(m, *(f"u8@{128 * i + 2 * j}" for j in range(64))) for i in range(16)]
    with fails_with(errno.EFBIG):
        watch(m, "u8@0")
    emulator.write(2046, b"\1")
    wait_until(lambda: values(streams[-1])[-1] == "1")
    for stream in streams:
        stream.close()

    emulator.pause()
    m.sh(f"for i in {{0..255}}; do echo $i > freeze/u8@{testcore.BIG}+$i; done", timeout=200)
    with fails_with(errno.EFBIG):
        m.write("freeze/u8@0", 1)
    emulator.write_paused(testcore.BIG, bytes(256))
    wait_until(lambda: emulator.read(testcore.BIG, 256) == bytes(range(256)), "the freeze")


def test_a_freeze_holds_until_it_is_removed(launch, mount):
    emulator = launch("gambatte")
    emulator.write(FREE, b"\0\0\x21\x22")
    m = mount(emulator)
    m.sh(f"ln -s u16@{FREE} vars/x; echo 0x1234 > freeze/x")
    assert emulator.read(FREE, 2) == b"\x34\x12" and m.read("freeze/x") == "4660\n"
    returns(emulator, FREE, b"ab", b"\x34\x12")
    m.write("freeze/x", 7)
    assert emulator.read(FREE, 2) == b"\7\0"
    with fails_with(errno.ERANGE):
        m.write("freeze/x", 65536)
    returns(emulator, FREE, b"ab", b"\7\0")

    assert m.sh("echo > freeze/u8@x+2; touch freeze/u8@x+3 freeze/x; cat freeze/*") == "33\n34\n7\n"
    returns(emulator, FREE, b"abcd", b"\7\0\x21\x22")
    for name, text, code in [("u8@0x100", 1, errno.EROFS), ("livs", 1, errno.ENOENT),
                             ("u8@x", "nine", errno.EINVAL), ("str17@x", "a", errno.EFBIG)]:
        with fails_with(code):
            m.write(f"freeze/{name}", text)
    assert m.sh("ls freeze; rm freeze/*; ls freeze") == "u8@x+2\nu8@x+3\nx\n"
    stays(emulator, FREE, b"abcd")


def test_a_frozen_bit_leaves_the_others_and_a_frozen_pointer_moves_on(launch, mount):
    emulator = launch("gambatte")
    emulator.write(FREE, b"\x02\xc9\0\0\0")
    m = mount(emulator)
    m.sh(f"echo 1 | tee freeze/bit{{0,7}}@{FREE + 4}; echo 9 > 'freeze/u8@[{FREE}]'")
    returns(emulator, FREE + 2, b"\0\0\x30", b"\x09\0\xb1")
    stays(emulator, FREE + 4, b"\x8f")
    returns(emulator, FREE, b"\x03", b"\x03\xc9\x09\x09")
    stays(emulator, FREE + 2, b"\1")
    emulator.write(FREE, b"\0\0")
    emulator.wait_frames(10)
    stays(emulator, FREE + 2, b"\1\2")


def test_freezes_outlive_a_restart_but_never_reach_another_game(launch, mount):
    emulator = launch("gambatte")
    m = mount(emulator)
    m.write(f"freeze/hex4@{FREE}", "0badf00d")
    emulator.restart()
    returns(emulator, FREE, b"abcd", bytes.fromhex("0badf00d"))

    emulator.restart(name="other")
    wait_until(lambda: os.listdir(m / "freeze") == [])
    assert emulator.read(FREE, 4) != bytes.fromhex("0badf00d")
    emulator.restart("gambatte")
    wait_until(lambda: "game: game" in m.read("status"))
    stays(emulator, FREE, b"abcd")


def test_freezes_end_when_no_game_is_loaded(launch, mount):
    emulator = launch("gambatte")
    m = mount(emulator)
    m.write(f"freeze/hex4@{FREE}", "0badf00d")
    emulator.restart(None)
    wait_until(lambda: os.listdir(m / "freeze") == [])
    emulator.restart("gambatte")
    wait_until(lambda: "game: game" in m.read("status"))
    stays(emulator, FREE, b"abcd")


def test_a_freeze_removed_while_the_emulator_is_away_does_not_come_back(launch, mount):
    emulator = launch("gambatte")
    m = mount(emulator)
    m.sh(f"echo 0badf00d | tee freeze/hex4@{FREE}+{{0,4}}")
    emulator.kill()
    os.unlink(m / f"freeze/hex4@{FREE}+0")
    emulator.start()
    returns(emulator, FREE + 4, b"abcd", bytes.fromhex("0badf00d"))
    assert emulator.read(FREE, 4) != bytes.fromhex("0badf00d")


def test_freezes_end_with_the_mount(launch, mount):
    emulator = launch("gambatte")
    m = mount(emulator)
    m.write(f"freeze/u8@{FREE}", 1)
    m.unmount()
    emulator.wait_frames(5)
    stays(emulator, FREE, b"\2")
    m.start()
    assert os.listdir(m / "freeze") == []
