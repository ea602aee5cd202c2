"""The rig does what the other tests rely on."""
import os
import signal
import socket
import time

import pytest

from rig import BUTTONS, Client, Refused, png, testcore, wait_until
from rig.games import GAMES


@pytest.mark.parametrize("core", GAMES)
def test_game_counts_frames_and_b_costs_a_life(retroarch, core):
    ra = retroarch(core)
    ra.pause()
    start = ra.frame()
    for frames in range(1, 6):
        ra.step()
        assert ra.frame() == start + frames
    ra.resume()
    for lives in (2, 1, 3):
        ra.tap("b")
        assert ra.value("lives") == lives


@pytest.mark.parametrize("core", ["gambatte", "mgba"])
def test_game_boy_game_plays_and_leaves_the_spare_ram_alone(retroarch, core):
    ra = retroarch(core)
    spare = testcore.pattern(0, 0x1400)
    ra.write(0xC800, spare)
    ra.button("right")
    wait_until(lambda: ra.value("score") == 10, "the first coin")
    ra.button("right", False)
    ra.write(ra.symbols["player_x"], bytes([72, 52]))
    ra.button("up")
    wait_until(lambda: ra.value("lives") == 2, "the spikes")
    assert ra.value("player_x") == 40
    assert ra.read(0xC800, len(spare)) == spare


def test_release_is_the_one_asked_for_and_runs_without_content(retroarch):
    ra = retroarch(None)
    assert ra.version.startswith(os.environ.get("EMUFS_RETROARCH") or "1.")
    assert ra.status() == "CONTENTLESS"


def test_default_map(retroarch):
    ra = retroarch("test")
    for digits, address in testcore.BY_DIGITS.items():
        assert len(f"{address:x}") == digits
        assert ra.read(address + 100_000, 9) == testcore.pattern(address + 100_000, 9)
    for end in (testcore.BIG + testcore.BIG_SIZE, testcore.HOLE, 1 << 32, *testcore.JOINTS):
        reply, = ra.ask(f"READ_CORE_MEMORY {end - 3:x} 8")
        assert bytes.fromhex(reply.split(" ", 2)[2]) == testcore.pattern(end - 3, 3)
    whole = testcore.ADJACENT, testcore.ADJACENT_SIZE
    assert ra.read(*whole) == testcore.pattern(*whole)
    with pytest.raises(Refused, match="no descriptor"):
        ra.read(testcore.HOLE, 1)
    with pytest.raises(Refused, match="no data"):
        ra.read(testcore.NO_DATA, 1)
    with pytest.raises(Refused, match="readonly"):
        ra.write(testcore.READ_ONLY, b"x")


def test_stamps_pad_log_and_picture_agree_with_the_counter(retroarch):
    ra = retroarch("test")
    ra.pause()
    ra.button("a")
    ra.button("up", player=4)
    ra.step(2)
    frame = ra.frame()
    a, up = (1 << BUTTONS.index(name) for name in ("a", "up"))
    assert testcore.pad_log(ra, frame - 2, 4) == [0, a, a, 0]
    assert testcore.pad_log(ra, frame, 1, player=4) == [up]
    assert ra.read(ra.symbols["frame"], 4) == frame.to_bytes(4, "little")
    assert testcore.stamps(ra.read(testcore.STAMPED + testcore.STAMPED_SIZE - 64, 64)) == {frame}
    assert testcore.frame_in_picture(screenshot(ra)) == frame


def screenshot(ra):
    ra.press("SCREENSHOT")
    path = wait_until(lambda: next(ra.screenshot_dir.rglob("*.png"), None), "the screenshot")
    wait_until(lambda: b"IEND" in path.read_bytes()[-8:], "its end")
    return path.read_bytes()


def test_game_boy_game_draws_in_four_shades(retroarch):
    rows = png.decode(screenshot(retroarch("gambatte")))
    assert (len(rows[0]), len(rows)) == (160, 144)
    assert len({pixel for row in rows for pixel in row}) == 4


def test_state_goes_to_its_slot_and_comes_back(retroarch):
    ra = retroarch("test")
    ra.write(ra.symbols["scratch"], b"saved")
    ra.press("STATE_SLOT_PLUS")
    ra.press("SAVE_STATE")
    wait_until(lambda: ra.state_file(1).exists() and ra.state_file(1).stat().st_size, "the state")
    ra.write(ra.symbols["scratch"], b"later")
    ra.press("LOAD_STATE")
    wait_until(lambda: ra.counters().loads == 1, "the load")
    assert ra.read(ra.symbols["scratch"], 5) == b"saved"


def test_achievements_space_has_two_blocks_and_an_overrun_is_fatal(retroarch):
    ra = retroarch("test", map=False, system_ram=512, save_ram=100, swap=2, seed=7, info=False)
    assert ra.read_ram(0, 612) == testcore.ram_pattern(0, 612, seed=7, swap=2)
    ra.write_ram(510, b"abcd")
    assert ra.read_ram(510, 4) == b"abcd"
    with pytest.raises(Refused):
        ra.read_ram(612, 1)
    with pytest.raises(Refused, match="no memory map"):
        ra.read(0, 1)
    ra.ask("READ_CORE_RAM 1ff 2", replies=0)
    wait_until(lambda: not ra.alive(), "the crash")
    assert ra.returncode == -signal.SIGSEGV


@pytest.mark.parametrize("options, size", [
    ({"system_ram": 0, "save_ram": 512}, 512),
    (testcore.standard_layout("game_boy_advance"), 0x58000),
])
def test_achievements_space_can_be_one_stamped_block(retroarch, options, size):
    ra = retroarch("test", stamp_ram=True, **options)
    ra.pause()
    assert testcore.stamps(ra.read_ram(0, size)) == {ra.frame()}
    with pytest.raises(Refused):
        ra.read_ram(size, 1)


def test_restart_on_another_game_with_a_map_of_its_own(retroarch):
    ra = retroarch("gambatte")
    ra.restart("test", name="Other, The", systemid="nes", frame_at=8,
               regions=[(0x123, 0x100, "ram"), (0x8000, 0x100, "system", 8)])
    ra.pause()
    assert ra.status().startswith("PAUSED nes,Other, The,")
    assert ra.read(0x123, 0x100) == testcore.pattern(0x123, 0x100)
    assert ra.read(0x8000, 8) == ra.frame().to_bytes(4, "little") + testcore.ram_pattern(12, 4)


def test_freeze_and_stop(retroarch):
    ra = retroarch("test")
    ra.freeze()
    with pytest.raises(TimeoutError):
        ra.ask("VERSION", timeout=0.1)
    ra.thaw()
    assert ra.ask("VERSION") == [ra.version]
    ra.stop()
    assert not ra.alive()


@pytest.mark.once
def test_relay_records_and_drops_what_is_chosen(retroarch, relay):
    ra = retroarch("test")
    faulty = relay(ra, drop_reply=lambda reply: b"lost" in reply)
    client = Client(faulty.port)
    assert client.ask("GET_CONFIG_PARAM lost", "VERSION", replies=1) == [ra.version]
    faulty.drop = 1
    with pytest.raises(TimeoutError):
        client.ask("VERSION", timeout=0.1)
    assert faulty.commands() == [b"GET_CONFIG_PARAM lost", b"VERSION", b"VERSION"]


@pytest.mark.once
def test_relay_duplicates_and_reorders(relay):
    with socket.socket(type=socket.SOCK_DGRAM) as server, \
            socket.socket(type=socket.SOCK_DGRAM) as client:
        server.bind(("127.0.0.1", 0))
        server.settimeout(5)
        faulty = relay(server.getsockname()[1], duplicate=1, delay=0.05)
        for number in range(20):
            client.sendto(bytes([number]), ("127.0.0.1", faulty.port))
        arrived = [server.recv(1)[0] for _ in range(40)]
    assert arrived != sorted(arrived) == sorted(2 * list(range(20)))


@pytest.mark.once
def test_relay_outlasts_many_source_ports(retroarch, relay):
    ra = retroarch("test")
    client = Client(relay(ra).port)
    for _ in range(1500):
        client.ask("NOTHING", replies=0)
        time.sleep(0.0002)
    ra.wait_polls(2)
    assert client.ask("VERSION") == [ra.version]
    assert len(os.listdir("/proc/self/fd")) < 1000


@pytest.mark.once
def test_mount_fails_a_test_whose_daemon_died_and_leaves_nothing(retroarch, mount, cleanup):
    ra = retroarch("test")
    m = mount(ra)
    assert m.pread("mem", testcore.BIG, 8) == testcore.pattern(testcore.BIG, 8)
    m.process.kill()
    with pytest.raises(AssertionError, match="exited with -9"):
        cleanup.close()
    assert not m.mounted() and not m.path.exists()
