"""The built-in emulator's own processes: crashes, hangs, lifetime, shares, and long runs."""
import errno
import os
import signal
import stat
import struct
import subprocess
from pathlib import Path

import pytest

from rig import BUILD, fails_with, testcore, wait_until
from rig.host import PROGRAMS

pytestmark = pytest.mark.once

CORE = BUILD / "tests/emufs_test_libretro.so"
FRAME = f"u32@{testcore.SYMBOLS['frame']}"
LONGEST = 10_000_000
YEAR_2000 = 946684800


@pytest.fixture
def start(mount, tmp_path):
    """Mounts the test core's game with these keys."""
    def make(*args, **keys):
        (tmp_path / "game.txt").write_text(testcore.game_text(**keys))
        (tmp_path / "scratch").mkdir(exist_ok=True)
        return mount(None, "--game", tmp_path / "game.txt", "--core", CORE, "--bios", tmp_path,
                     *args, state_home=tmp_path / "state",
                     env={"TMPDIR": str(tmp_path / "scratch")})
    return make


@pytest.fixture
def join(mount, tmp_path):
    return lambda: mount(None, "--share", "both", state_home=tmp_path / "state")


def counters(tmp_path):
    """From the core's own file, not through emufs."""
    return testcore.Counters.unpack((tmp_path / "counters").read_bytes())


def hosts(m, role=""):
    """The living emufs-host processes that have this mount's state folder."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if (f"emufs-host\0{role}".encode() in (process / "cmdline").read_bytes()
                    and f"={m.state_home}\0".encode() in (process / "environ").read_bytes()):
                found.append(int(process.name))
        except OSError:
            pass
    return found


def long_step(m, cleanup, text=LONGEST, path="ctl/step"):
    writer = subprocess.Popen(["bash", "-c", f"exec /bin/echo '{text}' > {m / path}"],
                              stderr=subprocess.DEVNULL)
    cleanup.callback(writer.wait)
    cleanup.callback(writer.kill)
    wait_until(lambda: int(m.read("frame")) > 0, "the run to begin")
    return writer


def test_a_crash_is_told_with_its_last_words_and_the_game_starts_again(start, tmp_path):
    m = start(crash_at=30)
    m.write("freeze/u8@0x10", 7)
    with fails_with(errno.ECONNREFUSED):
        m.write("ctl/step", 100)
    for words in "after 29 of 100 frames", "crashed (Aborted)", "test core: lost at frame 30":
        assert words in m.error()
    with fails_with(errno.ECONNREFUSED):
        m.pread("mem", 0, 1)
    assert "state: offline\ncause: the core crashed" in m.read("status")
    assert m.read("ctl/game") == f"{tmp_path / 'game.txt'}\n"

    m.write("ctl/game", "\n")
    m.write("ctl/step", 29)
    assert (counters(tmp_path).frame, m.pread("mem", 0x10, 1)) == (29, b"\7")
    assert len(hosts(m)) == 2


def test_a_hang_is_ended_and_told(start, tmp_path):
    m = start(hang_at=3)
    with fails_with(errno.ECONNREFUSED):
        m.write("ctl/play", "a 10")
    assert "hung for 5 seconds" in m.error() and "lost at frame 3" in m.error()
    assert not hosts(m, "--core")
    m.write("ctl/game", "\n")
    m.write("ctl/step", 2)
    assert (counters(tmp_path).frame, counters(tmp_path).pads[0]) == (2, 0)


def test_a_state_that_would_crash_the_core_is_refused(start, tmp_path):
    m = start(crash_at=1000)
    m.write("ctl/step", 5)
    memory = struct.pack("<I252x", 1000)
    m.write("states/bad", b"RASTATE\1MEM " + struct.pack("<I", len(memory)) + memory
            + b"END \0\0\0\0")
    with fails_with(errno.EINVAL):
        m.write("ctl/load", "bad")
    assert "would crash" in m.error()
    m.write("ctl/step", 1)
    assert counters(tmp_path).frame == 6


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_the_game_starts_again_after_its_keeper_was_ended(start, tmp_path, number):
    m = start()
    os.kill(*hosts(m, "--keeper"), number)
    wait_until(lambda: not hosts(m), "the core to end with its keeper")
    assert "state: offline" in m.read("status")
    m.write("ctl/game", "\n")
    m.write("ctl/step", 3)
    assert counters(tmp_path).frame == 3


@pytest.mark.parametrize("end", ["unmount", "kill"])
def test_nothing_outlives_the_last_client(start, tmp_path, cleanup, end):
    m = start()
    m.write("ctl/game", "\n")
    assert len(hosts(m)) == 2
    if end == "kill":
        long_step(m, cleanup)
    getattr(m, end)()
    wait_until(lambda: not hosts(m), "both processes to end")
    assert not list((tmp_path / "scratch").iterdir())


def test_its_only_sockets_are_unix_sockets(start):
    m = start("--share", "both")
    unix = {line.split()[6] for line in Path("/proc/net/unix").read_text().splitlines()}
    links = [os.readlink(fd) for pid in hosts(m) for fd in Path(f"/proc/{pid}/fd").iterdir()]
    sockets = {link[8:-1] for link in links if link.startswith("socket:")}
    assert sockets and sockets <= unix


def test_memory_is_readable_in_a_long_run_and_a_signal_ends_it(start, tmp_path, cleanup):
    m = start()
    writer = long_step(m, cleanup, f"right {LONGEST}", "ctl/play")
    seen = [testcore.stamps(m.pread("mem", testcore.STAMPED, 128 * 1024)) for _ in range(20)]
    assert all(len(frames) == 1 for frames in seen)
    wait_until(lambda: int(m.read(f"at/{FRAME}")) > max(seen[-1]), "the run to go on")
    writer.send_signal(signal.SIGINT)
    writer.wait(10)
    m.write("ctl/step", 1)
    assert int(m.read("frame")) == counters(tmp_path).frame < LONGEST
    assert counters(tmp_path).pads[0] == 0
    with fails_with(errno.ERANGE):
        m.write("ctl/step", LONGEST + 1)


def test_watches_freezes_and_conditions_see_every_frame_of_a_run(start, tmp_path):
    m = start(system_ram=64, frame_at=0)
    with open(m / "watch" / FRAME, buffering=1) as watch:
        m.write("ctl/until", f"{FRAME} = 777 within 50000")
        assert [int(watch.readline().split()[1]) for _ in range(778)] == list(range(778))
    assert counters(tmp_path).frame == 777

    # The core makes each hash from the one before, so only a freeze in the last frame gives this.
    m.write(f"freeze/u32@{testcore.SYMBOLS['input_hash']}", 1)
    m.write("ctl/step", 500)
    assert counters(tmp_path).input_hash == 31 ** 4


def test_the_cores_clock_goes_by_the_frame_count(start):
    m = start(clock=1, map=0)

    def after(frames):
        m.write("ctl/step", frames)
        return {seconds - YEAR_2000 for seconds in struct.unpack("<2I", m.pread("ram", 0, 8))}

    assert after(1) == {0}
    m.write("ctl/save", 1)
    assert after(630) == {10}
    m.write("ctl/load", 1)
    assert after(90) == {1}


def test_a_share_lasts_until_its_last_client_has_gone(start, join, tmp_path):
    first, second = start("--share", "both"), join()
    first.write("ctl/step", 4)
    first.write("pad/1", "a")
    first.write("freeze/u8@0x10", 7)
    assert (second.read("frame"), second.read("pad/1")) == ("4\n", "a\n")
    shares = tmp_path / "state/emufs/shares"
    assert stat.S_IMODE(shares.stat().st_mode) == 0o700

    first.kill()
    second.pwrite("mem", 0x10, b"\1")
    second.write("ctl/step", 1)
    assert (counters(tmp_path).frame, counters(tmp_path).pads[0]) == (5, 0)
    assert second.pread("mem", 0x10, 1) == b"\1"
    second.unmount()
    wait_until(lambda: not hosts(second), "the share to end")
    assert not list(shares.iterdir())


def test_each_client_follows_what_the_other_does(start, join):
    first, second = start("--share", "both"), join()
    with open(second / "mem", "rb", buffering=0) as memory:
        # Reading forwards gets read-ahead, which the other's step has to drop.
        memory.seek(testcore.STAMPED)
        assert memory.read(4) + memory.read(4) == bytes(8)
        first.write("ctl/step", 9)
        assert testcore.stamps(memory.read(4)) == {9}
        first.write("ctl/game", "\n")
        assert testcore.stamps(memory.read(4)) == {0}
    assert second.read("frame") == "0\n"


def test_a_killed_clients_run_ends(start, join, tmp_path, cleanup):
    first, second = start("--share", "both"), join()
    long_step(first, cleanup)
    first.kill()
    second.write("ctl/step", 1)
    assert int(second.read("frame")) == counters(tmp_path).frame < LONGEST


def test_a_share_refuses_another_game_other_options_and_an_open_folder(start, tmp_path):
    m = start("--share", "both")
    m.write("ctl/step", 2)

    def refusal(*args):
        result = subprocess.run([PROGRAMS / "emufs-mcp", "--share", "both", *args], env=m.env,
                                stdin=subprocess.DEVNULL, capture_output=True, text=True)
        assert bool(result.returncode) == bool(result.stderr.count("emufs-mcp:"))
        return result.stderr if result.returncode else ""

    assert refusal("--game", tmp_path / "game.txt") == ""
    assert "runs another game" in refusal("--game", BUILD / "tests/game.gb")
    assert "with another --core" in refusal("--core", "gambatte")
    (tmp_path / "state/emufs/shares").chmod(0o755)
    assert "mode 0700" in refusal()
    assert m.read("frame") == "2\n"


def test_core_options_are_set_and_listed(mount, rom):
    key = "gambatte_gb_colorization"
    assert mount(rom("gambatte")).read(f"config/{key}") == "disabled\n"
    m = mount(rom("gambatte"), "--core-option", f"{key}=auto",
              "--core-option", "gambatte_gb_hwmode=GBA")
    assert key in os.listdir(m / "config")
    assert m.read(f"config/{key}") + m.read("config/gambatte_gb_hwmode") == "auto\nGBA\n"


def test_banks_that_the_bus_does_not_show_are_regions(mount, rom, tmp_path):
    colour = bytearray((BUILD / "tests/game.gb").read_bytes())
    colour[0x143], colour[0x149] = 0x80, 3  # for the Game Boy Color, with 32 KiB of save RAM
    (tmp_path / "colour.gbc").write_bytes(colour)
    m = mount(rom("gambatte", tmp_path / "colour.gbc"))
    for region, in_ram in ("wramx", 0x2000), ("sramx", 0xA000):
        assert (m / "regions" / region).stat().st_size == 0x6000
        m.pwrite(f"regions/{region}", 0x5FFC, region[:4].encode())
        assert m.pread("ram", in_ram + 0x5FFC, 4) == region[:4].encode()


def test_a_frozen_value_reads_as_frozen_after_a_step(mount, rom):
    game = rom("gambatte")
    m = mount(game)
    m.write("ctl/step", 60)
    m.write(f"freeze/u8@{game.symbols['frame']}", 50)
    m.write("ctl/step", 3)
    assert m.pread("mem", game.symbols["frame"], 1) == bytes([50])
