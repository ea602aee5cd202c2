"""emu_play as an agent uses it, and the conversation that docs/mcp.md shows."""
import json
import shutil

import pytest

import rig
from rig import testcore, transcript
from rig.mcp import pictures_in, size_of, text_of

FIRST, SECOND = transcript.conversations("docs/mcp.md")["Playing"]
SHOWN_PATH = "/home/me/game.gb"
FRAME = f"u32@{testcore.COUNTERS:#x}"


@pytest.mark.once
def test_an_agent_plays_and_another_carries_on(official, rom, tmp_path):
    game = shutil.copy(rom("gambatte").path, tmp_path)
    first = official(None, "--backend", "libretro")
    results = transcript.converse(FIRST.replace(SHOWN_PATH, game), first)
    tries = [file for result in results[5:8] for file in pictures_in(result)]
    assert [size_of(file) for file in tries] == [(480, 432)] * 3 and len(set(tries)) == 3
    first.finish()
    second = official(None, "--backend", "libretro", state_home=first.state_home)
    transcript.converse(SECOND.replace(SHOWN_PATH, game), second)


def test_the_same_scripts_give_the_same_traces(mcp, launch):
    emulator = launch("gambatte")
    emulator.wait_frames(30)
    transcript.converse(FIRST[FIRST.index("> emu_vars"):], mcp(emulator))


def test_each_look_has_its_frames_values_and_picture(mcp, launch):
    emulator = launch("test")
    server = mcp(emulator)
    server.call("emu_control", action="step")
    start = emulator.frame()
    server.call("emu_control", action="save", name="start")
    server.call("emu_control", action="resume")
    emulator.wait_frames(3)
    result = server.result("emu_play", script="(a 2; look) 2; wait 1", values=FRAME,
                           screenshot="true", **{"from": "start"})
    assert json.loads(text_of(result)) == {
        "frames": 5, "values": {FRAME: start + 5},
        "looks": [{"frame": n, "values": {FRAME: start + n}} for n in (2, 4)]}
    assert [testcore.frame_in_picture(file) - start for file in pictures_in(result)] == [2, 4, 5]


def assert_refused_at_once(server, emulator, cases):
    frame = emulator.frame()
    for arguments, words in cases:
        assert words in server.error("emu_play", **{"script": "a 3", **arguments}), arguments
        assert emulator.frame() == frame, arguments


@pytest.mark.once
def test_all_is_checked_before_a_state_is_loaded_or_a_frame_runs(mcp, builtin):
    emulator = builtin("test")
    server = mcp(emulator)
    server.call("emu_play", script="wait 1", save_as="good")
    server.call("emu_play", script="wait 1", save_as="damaged")
    damaged, = server.state_home.rglob("states/damaged")
    damaged.write_bytes(damaged.read_bytes()[:-1])
    assert_refused_at_once(server, emulator, [({"from": "good", **bad}, words) for bad, words in [
        ({"from": "nowhere"}, "`from`"), ({"from": "damaged"}, "damaged"),
        ({"save_as": "a/b"}, "`save_as`"), ({"save_as": "damaged"}, "damaged"),
        ({"trace": ["nothing"]}, "`trace`"), ({"values": [f"u8@{testcore.HOLE}"]}, "`values`"),
        ({"crop": [4000, 0, 1, 1]}, "outside"), ({"seconds": 0}, "`seconds`"),
        ({"script": "(a 1; look) 17"}, "looks 17 times"),
        ({"script": "(a 1; look) 16", "screenshot": True}, "looks 16 times")]])


@pytest.mark.once
def test_what_retroarch_cannot_do_afterwards_costs_no_frames(mcp, retroarch, remote):
    emulator = retroarch("test")
    emulator.pause()
    server = mcp(emulator, "--host", remote)
    assert_refused_at_once(server, emulator, [
        ({"screenshot": True}, "its own machine"), ({"script": "a 1; look"}, "its own machine"),
        ({"save_as": "x"}, "states: verified")])


@pytest.mark.once
def test_a_long_play_is_bounded(mcp, builtin):
    emulator = builtin("test")
    server = mcp(emulator)
    data = server.data("emu_play", script="wait 1000", trace=FRAME)
    headings, first, *rows = data["trace"]
    assert headings == ["frame", FRAME] and data["rows_left_out_before_the_last"] == 801
    assert rows == [[n, first[1] + n] for n in (*range(1, 199), 1000)]

    emulator.real_time()
    start = emulator.frame()
    data = server.data("emu_play", script="a 30000", seconds="0.05", save_as="so_far")
    assert data["out_of_time"] and "a 30000" in data["stopped_at"] and data["saved"] == "so_far"
    assert data["frames"] == emulator.frame() - start < 30000


@pytest.mark.once
def test_the_values_of_many_looks_stay_within_a_clients_limit(mcp, builtin):
    server = mcp(builtin("test"))
    values = [f"hex4096@{start:#x}" for start in range(0, 25 * 4096, 4096)]
    data = server.data("emu_play", script="(wait 1; look) 4", values=values)
    assert [look.get("values") for look in data["looks"]] == [data["values"]] * 2 + [None] * 2
    assert ["values_left_out" in look for look in data["looks"]] == [False, False, True, True]


@pytest.mark.once
def test_a_condition_that_stays_false_shows_what_happened(mcp, rom):
    server = mcp(rom("gambatte"))
    result = server.result("emu_play", script="wait 60; left until u8@0xC006 = 0 within 2",
                           trace="u8@0xC007", save_as="never", scale=2)
    error, seen = text_of(result).splitlines()
    assert result["isError"] and "structuredContent" not in result
    assert error.startswith("62 frames were played") and error.endswith("nothing was saved")
    assert json.loads(seen)["trace"][-2:] == [[61, 39], [62, 38]]
    assert [size_of(file) for file in pictures_in(result)] == [(320, 288)]
    assert server.data("emu_control", action="states")["named_states"] == []


@pytest.mark.once
def test_with_no_game_each_tool_says_how_to_load_one(mcp):
    server = mcp(None, "--backend", "libretro")
    for tool, arguments in [("emu_notes", {"action": "list"}), ("emu_vars", {"action": "list"}),
                            ("emu_control", {"action": "states"}), ("emu_screenshot", {}),
                            ("emu_play", {"until": "u8@0 = 1"}), ("emu_read", {"address": 0})]:
        assert "emu_game" in server.error(tool, **arguments)


@pytest.mark.once
def test_a_named_state_can_be_deleted(mcp, rom):
    server = mcp(rom("gambatte"))
    server.call("emu_control", action="save", name="spare")
    assert server.call("emu_control", action="delete", name="spare") == 'Deleted state "spare"'
    assert "no state named" in server.error("emu_control", action="delete", name="spare")


@pytest.mark.once
def test_the_stored_list_of_recent_games(mcp, rom):
    server = mcp(None, "--backend", "libretro")
    stored = server.state_home / "emufs/recent"
    stored.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(rig.SOURCE / "tests/samples/recent-1", stored)
    earlier = ["/home/me/Spikes & Coins.gb", "/home/me/é.zip#a.nes"]
    assert server.data("emu_status")["recent_games"] == earlier
    game = str(rom("gambatte").path)
    for _ in range(2):
        server.call("emu_game", action="load", path=game)
    server.call("emu_game", action="close")
    assert server.data("emu_status")["recent_games"] == [game, *earlier]

    stored.write_text("emufs-recent 2\n")
    server.call("emu_game", action="load", path=game)
    assert stored.read_text() == "emufs-recent 2\n"


@pytest.mark.once
@pytest.mark.parametrize("backend_id", ["retroarch", "libretro"])
def test_the_tool_list_stays_small(mcp, backend_id):
    listed = mcp(None, "--backend", backend_id).request("tools/list")
    assert len(json.dumps(listed, separators=(",", ":"), ensure_ascii=False).encode()) < 24000
