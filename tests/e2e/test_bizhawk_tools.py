"""The 22 bizhawk_* tools: their texts, their effects as seen from outside, and their failures."""
import base64
import struct
from concurrent.futures import ThreadPoolExecutor

import pytest

from rig import testcore
from rig.mcp import mask, text_of
from rig.testcore import BIG, COUNTERS, pad_log

pytestmark = pytest.mark.once

RAM_SIZE = testcore.SYSTEM_RAM_SIZE + testcore.SAVE_RAM_SIZE
A, B, UP = "RetroPad A", "RetroPad B", "RetroPad Up"
FRAME = {"address": COUNTERS, "width": "u32"}


class Tools:
    """A server's bizhawk_* tools, without the prefix."""

    def __init__(self, server):
        self.server = server

    def __call__(self, tool, /, **arguments):
        return self.server.call(f"bizhawk_{tool}", **arguments)

    def error(self, tool, /, **arguments):
        return self.server.error(f"bizhawk_{tool}", **arguments)


@pytest.fixture
def paused(bizhawk, mcp):
    def make(*args, **options):
        emulator = bizhawk(*args, **options)
        emulator.pause()
        return emulator, Tools(mcp(emulator))
    return make


def use_information(call, emulator):
    assert call("ping") == "pong"
    assert call("pause") == "Emulation paused" and emulator.paused()
    assert call("get_info") == (
        f"ROM:        test\nROM hash:   {emulator.hash()}\nFramecount: {emulator.framecount()}\n\n"
        "Memory domains: RAM, System Bus\n"
        "Active domain (used when 'domain' is omitted): System Bus")
    assert call("list_memory_domains") == "Memory domains:\n  RAM\n  System Bus"


def use_memory(call, emulator):
    assert call("write8", address=4, value=255, domain="RAM") == "Wrote 255 (0xFF) → 0x0004 (RAM)"
    assert call("write16", address=5, value=0x107, domain="RAM") == (
        "Wrote 263 (0x107) → 0x0005 (RAM)")
    assert call("write32", address=BIG, value=0xFEDCBA98) == (
        "Wrote 4275878552 (0xFEDCBA98) → 0x1000000")
    assert emulator.read_ram(4, 4) == b"\xFF\7\1" + testcore.ram_pattern(7, 1)
    assert emulator.read(BIG, 4) == b"\x98\xBA\xDC\xFE"
    assert call("read8", address=5, domain="RAM") == "0x0005: 7 (0x7)"
    assert call("read16", address=4, domain="RAM") == "0x0004: 2047 (0x7FF)"
    assert call("read32", address=BIG, domain="") == "0x1000000: 4275878552 (0xFEDCBA98)"

    data = bytes(range(256)) * 16
    assert call("write_range", address=16, bytes=list(data), domain="RAM") == (
        "Wrote 4096 bytes → 0x0010 (RAM)")
    assert emulator.read_ram(16, 4096) == data
    assert call("read_range", address=16, length=4096, domain="RAM") == (
        f"0x0010 [4096 bytes, RAM]:\n{data.hex(' ').upper()}")
    assert call("read_range", address=BIG, length=1) == "0x1000000 [1 bytes]:\n98"
    assert call("search_memory", value=0x100, start=16, length=512, domain="RAM") == (
        "2 match(es) for 256 (0x100) (u16) in RAM [scanned 512 bytes]. Showing all 2.\n"
        "0x0010 0x0110")


def use_input(call, emulator):
    start, count = emulator.frame(), emulator.framecount()
    assert call("press_buttons", buttons={UP: True, B: False, A: True}) == f"Set joypad 1: {UP}+{A}"
    assert call("frame_advance", count=2) == f"Advanced 2 frame(s). Framecount: {count + 2}"
    assert call("press_buttons_multi", players=[
        {"player": 2, "buttons": {B: True}}, {"player": 1, "buttons": {}}
    ]) == f"Set 2 controller(s) for next frame — P2: {B}; P1: (none)"
    call("frame_advance")
    assert call("play_input_sequence", frames=[
        {"buttons": {A: True}}, {}, {"buttons": {UP: True}, "player": 2}
    ]) == f"Played 3 frames. Final framecount: {count + 6}.\nCaptured 0 observations."
    assert emulator.paused() and emulator.frame() == start + 6
    assert pad_log(emulator, start + 1, 6) == [mask("up", "a"), 0, 0, mask("a"), 0, 0]
    assert pad_log(emulator, start + 1, 6, player=2) == [0, 0, mask("b"), 0, 0, mask("up")]


def use_files(call, emulator, folder):
    picture, state, frame = folder / "new/é.png", folder / "a b.State", emulator.frame()
    assert call("screenshot", path=str(picture)) == f"Screenshot saved: {picture}"
    assert testcore.frame_in_picture(picture.read_bytes()) == frame
    assert call("save_state", path=str(state)) == f"Saved state to {state}"
    assert call("reset") == "Core reset"
    assert (emulator.value("resets"), emulator.framecount(), emulator.frame()) == (1, 0, 0)
    assert call("load_state", path=str(state)) == f"Loaded state from {state}"
    assert emulator.frame() == frame and emulator.paused()
    assert call("unpause") == "Emulation resumed"
    emulator.wait_frames(2)


@pytest.mark.parametrize("profile", ["new", "old"])
def test_every_tool_through_the_official_clients(official, bizhawk, tmp_path, profile):
    emulator = bizhawk("test", profile=profile)
    server = official(emulator, "--tools", "compat")
    for use in (use_information, use_memory, use_input):
        use(Tools(server), emulator)
    use_files(Tools(server), emulator, tmp_path)
    assert server.called == set(server.tools()) and len(server.called) == 22


def test_the_names_their_order_and_the_environment(bizhawk, mcp):
    server = mcp(None, "--tools", "compat", env={
        "EMUFS_BACKEND": "bizhawk", "BIZHAWK_HOST": "localhost",
        "BIZHAWK_PORT": str(bizhawk("gambatte").port)})
    assert list(server.tools()) == [f"bizhawk_{name}" for name in """
        ping get_info list_memory_domains read8 read16 read32 read_range write8 write16 write32
        write_range search_memory press_buttons press_buttons_multi play_input_sequence pause
        unpause frame_advance reset screenshot save_state load_state""".split()]
    assert server.call("bizhawk_ping") == "pong"


def test_what_does_not_fit_or_hold_fails(paused):
    emulator, call = paused("mgba-gba")
    end = emulator.read(0x3007FFC, 4)
    assert call("read32", address=0x7FFC, domain="IWRAM").startswith(
        f"0x7FFC: {int.from_bytes(end, 'little')} ")
    for tool, arguments in [("read32", {}), ("read_range", {"length": 4}),
                            ("write32", {"value": 1}), ("write_range", {"bytes": [1] * 4})]:
        assert "pass the end of IWRAM" in call.error(tool, address=0x7FFD, domain="IWRAM",
                                                     **arguments)
        assert "unknown memory domain: iwram" in call.error(tool, address=0, domain="iwram",
                                                            **arguments)
        assert "pass the end" in call.error(tool, address=0xFFFFFFFF, **arguments)
    assert emulator.read(0x3007FFC, 4) == end
    assert "read-only" in call.error("write32", address=0, value=0x55AA55AA, domain="BIOS")
    assert "read-only" in call.error("write8", address=0x8000000, value=1)
    call("write8", address=0xBC, value=0x5A, domain="ROM")
    assert call("read8", address=0xBC, domain="ROM") == "0x00BC: 90 (0x5A)"


def test_searching(paused):
    emulator, call = paused("test")
    # The value lies across the first MiB's end, where the scan takes its next piece.
    places = [BIG + 2, BIG + 0xFFFFE, BIG + 0x100004]
    for place in places:
        emulator.write(place, struct.pack("<I", 0xFEEDF00D))
    wanted, head = {"value": 0xFEEDF00D, "width": "u32"}, "4277006349 (0xFEEDF00D) (u32)"
    area = {**wanted, "start": BIG, "length": 0x200000}
    assert call("search_memory", **area) == (
        f"1 match(es) for {head} [scanned 2097152 bytes]. Showing all 1.\n0x1100004")
    assert call("search_memory", **area, aligned=False, max_results=2) == (
        f"3 match(es) for {head} [scanned 2097152 bytes]. Showing first 2 — raise max_results or "
        "narrow the search to see the rest.\n0x1000002 0x10FFFFE")
    assert call("search_memory", **wanted, addresses=[places[2], *[BIG] * 5000, places[0]]) == (
        f"2 of 5002 candidate(s) still equal {head}. Showing all 2.\n0x1100004 0x1000002")
    assert call("search_memory", **wanted, addresses=[], domain="RAM") == (
        f"0 of 0 candidate(s) still equal {head} in RAM.")
    assert call("search_memory", **wanted, domain="RAM") == (
        f"0 match(es) for {head} in RAM [scanned {RAM_SIZE} bytes].")
    for arguments, words in [
        ({"value": 256, "width": "u8"}, "value 256 out of range for width u8 (0..255)"),
        ({"value": 1}, "exceeds the per-call cap of 16777216 bytes"),
        ({"value": 1, "domain": "RAM", "start": RAM_SIZE - 1}, "smaller than one u16 value"),
        ({"value": 1, "domain": "ram"}, "unknown memory domain: ram"),
    ]:
        assert words in call.error("search_memory", **arguments)


def test_a_sequence_is_observed_and_stopped(paused, tmp_path):
    emulator, call = paused("test")
    start, count = emulator.frame(), emulator.framecount()
    result = call.server.result(
        "bizhawk_play_input_sequence", frames=[{}] * 5, screenshot_every=2,
        screenshot_dir=str(tmp_path), observe_memory=[
            {"name": "frame", **FRAME},
            {"name": "byte", "domain": "RAM", "address": 3, "width": "u8"}])
    offsets, byte = (2, 4, 5), testcore.ram_pattern(3, 1)[0]
    assert text_of(result).split("\n") == [
        f"Played 5 frames. Final framecount: {count + 5}.", "Captured 3 observations.",
        *(f"  obs[{index}] frame_offset={offset} memory={{frame={start + offset}, byte={byte}}} "
          f"(image {index + 1})" for index, offset in enumerate(offsets))]
    pictures = [base64.b64decode(block["data"]) for block in result["content"][1:]]
    assert pictures == [(tmp_path / f"obs-{offset:04}.png").read_bytes() for offset in offsets]
    assert [testcore.frame_in_picture(data) - start for data in pictures] == list(offsets)

    pad = {"address": testcore.SYMBOLS["pads"], "width": "u16"}
    assert call("play_input_sequence", frames=[{}, {}, {"buttons": {B: True}}, {}],
                stop_on_memory_change=pad, observe_memory=[{"name": "pad", **pad}]) == (
        f"Played 3 frames. Final framecount: {count + 8}.\n"
        "Stopped early — reason: memory_changed.\nCaptured 1 observation.\n"
        "  obs[0] frame_offset=3 memory={pad=1}")

    for arguments, words in [
        ({"stop_on_memory_change": {**FRAME, "domain": "RAM"}}, "pass the end"),
        ({"screenshot_every": 1, "screenshot_prefix": "../up"}, "`screenshot_prefix`"),
        ({"screenshot_every": 1, "frames": [{}] * 65}, "at most 64"),
        ({"frames": [{"buttons": {"Jump": True}}]}, A),
    ]:
        assert words in call.error("play_input_sequence", **{"frames": [{}], **arguments})
    assert emulator.frame() == start + 8


def test_a_playing_game_gets_a_press_for_one_frame_and_plays_on(bizhawk, mcp):
    emulator = bizhawk("test")
    call, start = Tools(mcp(emulator)), emulator.frame()
    call("press_buttons", buttons={A: True})
    emulator.wait_frames(2)
    call("play_input_sequence", frames=[{"buttons": {B: True}}] * 3)
    call("frame_advance", count=2)
    assert not emulator.paused()
    emulator.wait_frames(2)
    log = pad_log(emulator, start + 1, emulator.frame() - start)
    assert [buttons for buttons in log if buttons] == [mask("a")] + [mask("b")] * 3


def test_false_takes_a_button_from_the_player_and_the_rest_stay(paused):
    emulator, call = paused("test")
    emulator.button("a")
    emulator.button("b")
    start = emulator.frame()
    assert call("press_buttons", buttons={A: False}) == "Set joypad 1: (all released)"
    call("frame_advance", count=2)
    assert pad_log(emulator, start + 1, 2) == [mask("b"), mask("a", "b")]


@pytest.mark.parametrize("core", ["gambatte", "mgba-gba", "nestopia", "bsnes"])
def test_player_1_works_whether_or_not_buttons_have_a_player(paused, core):
    emulator, call = paused(core)
    call("play_input_sequence", frames=[{"buttons": {"B": True}}] * 2 + [{}] * 2)
    assert emulator.value("lives") == 2


@pytest.mark.parametrize("profile", ["new", "old"])
def test_a_failed_load_or_save_fails_and_no_other_file_is_replaced(paused, tmp_path, profile):
    emulator, call = paused("gambatte", profile=profile)
    state, cut, movie = tmp_path / "a.State", tmp_path / "cut.State", tmp_path / "run.bk2"
    for _ in range(2):
        call("save_state", path=str(state))
    header = state.read_bytes().split(b"\n")[0] + b"\n"
    cut.write_bytes(header + b"damaged")
    movie.write_bytes(header)
    emulator.step(2)
    frame, rom = emulator.frame(), emulator.rom.read_bytes()

    for path, words in [(tmp_path / "none", "no readable file"), (cut, "could not load"),
                        (movie, "not a BizHawk state"), (emulator.rom, "not a BizHawk state")]:
        assert words in call.error("load_state", path=str(path))
    assert "could not save" in call.error("save_state", path=str(tmp_path / "none/a.State"))
    for tool, path in [("save_state", emulator.rom), ("save_state", movie),
                       ("screenshot", emulator.rom), ("screenshot", state)]:
        assert "choose another path" in call.error(tool, path=str(path))
    assert (emulator.frame(), emulator.rom.read_bytes(), movie.read_bytes()) == (frame, rom, header)
    call("load_state", path=str(state))
    assert emulator.frame() == frame - 2


def test_without_a_game_or_an_emulator_or_leave_nothing_is_claimed(bizhawk, mcp, tmp_path):
    emulator, path = bizhawk("gambatte"), {"path": str(tmp_path / "file")}
    changers = {
        "write8": {"address": 0xC900, "value": 1}, "press_buttons": {"buttons": {"B": True}},
        "play_input_sequence": {"frames": [{}]}, "pause": {}, "frame_advance": {}, "reset": {},
        "screenshot": path, "save_state": path, "load_state": path}
    lookers = {"list_memory_domains": {}, "read8": {"address": 0}, "search_memory": {"value": 1}}

    def assert_all_fail(call, tools, words):
        for tool, arguments in tools.items():
            assert words in call.error(tool, **arguments), tool

    assert_all_fail(Tools(mcp(emulator, "--read-only")), changers, "--read-only")
    call = Tools(mcp(emulator))
    emulator.open_rom(None)
    assert call("get_info").startswith("ROM:        (unavailable)\nROM hash:   (unavailable)\n")
    assert_all_fail(call, changers | lookers, "no game is loaded")
    emulator.kill()
    assert_all_fail(call, changers | lookers | {"ping": {}}, "--lua=")
    assert not list(tmp_path.iterdir())


def test_a_mount_and_the_server_work_at_once(bizhawk, mcp, mount):
    emulator = bizhawk("test")
    emulator.pause()
    files = mount(emulator)
    call, start = Tools(mcp(emulator, state_home=files.state_home)), emulator.frame()
    files.write(f"freeze/u8@{BIG}", 9)

    def through_the_mount():
        for _ in range(10):
            files.write("ctl/play", "up 3")
            assert files.pread("mem", BIG + 8, 4096) == testcore.pattern(BIG + 8, 4096)

    with ThreadPoolExecutor() as pool:
        other = pool.submit(through_the_mount)
        for _ in range(10):
            call("play_input_sequence", frames=[{"buttons": {A: True}}] * 2)
            assert call("read8", address=BIG) == "0x1000000: 9 (0x9)"
        other.result()
    assert emulator.frame() == start + 50
    assert sorted(pad_log(emulator, start + 1, 50)) == [mask("up")] * 30 + [mask("a")] * 20

    files.unmount()
    call("write8", address=BIG, value=1)
    call("frame_advance")
    assert emulator.read(BIG, 1) == b"\1"
