"""The emu_* tools for values, play, searches, snapshots, variables and freezes."""
import json
import random
import re
import struct

import pytest

from backends import with_libretro_memory
import rig
from rig import testcore
from rig.mcp import frame_shown, mask, text_of

FREE = 0xC900  # work RAM that game.gb never touches


def test_typed_values_both_ways(mcp, launch):
    emulator = launch("gambatte")
    server = mcp(emulator)
    values = {"s16@0xC900": -2, "u16be@wram:0x902": 0x1234, "f32@0xC904": 0.5, "bcd16@0xC908": 1234,
              "hex2@0xC90A": "beef", "str2@0xC90C": "Hi", "u16@0xC90E": 0xC910}
    assert server.call("emu_write", values=values) == "Wrote 7 values"
    server.call("emu_write", values={"u8@[0xC90E]+1": "0x7E", "u8@0xC910": 0})
    server.call("emu_write", values={"bit7@0xC910": 1})
    assert emulator.read(FREE, 18) == (
        b"\xfe\xff\x12\x34" + struct.pack("<f", 0.5) + b"\x34\x12\xbe\xefHi\x10\xc9\x80\x7e")
    result = server.result("emu_read", values=[*values, "str2@0xC90C"])
    assert result["structuredContent"] == {"values": values}

    emulator.write(FREE, b"\xff" * 4)
    assert server.data("emu_read", values=["f32@0xC900", "bcd8@0xC900", "str1@0xC900"]) == {
        "values": {"f32@0xC900": "nan", "bcd8@0xC900": "0xff", "str1@0xC900": "\\xff"}}


def test_a_variable_serves_the_calls_that_are_sent_along_after_its_definition(mcp, launch):
    emulator = launch("gambatte")
    emulator.write(FREE, b"\x01\x02")
    server = mcp(emulator)
    calls = [server.message("tools/call", name=tool, arguments=arguments) for tool, arguments in (
        ("emu_vars", {"action": "define", "name": "low", "value": "u8@0xC900"}),
        ("emu_vars", {"action": "define", "name": "both", "value": "u16@low"}),
        ("emu_vars", {"action": "list"}),
        ("emu_read", {"values": ["both"]}))]
    server.send(*calls)
    *_, listed, read = (text_of(server.reply(call["id"])["result"]) for call in calls)
    assert json.loads(listed)["vars"] == {"low": "u8@0xC900", "both": "u16@low"}
    assert json.loads(read) == {"values": {"both": 0x0201}}


def test_values_come_from_one_frame(mcp, launch):
    server = mcp(launch("test"))
    stamps = [f"u32@{testcore.STAMPED + 0x4000 * index}" for index in range(64)]
    for _ in range(5):
        values = server.data("emu_read", values=stamps)["values"]
        assert list(values) == stamps and len(set(values.values())) == 1


def test_ranges_of_bytes(mcp, launch):
    emulator = launch("gambatte")
    server = mcp(emulator)
    data = random.Random(1).randbytes(4096)
    assert server.call("emu_write", address="0xC900", hex=data.hex()) == "Wrote 4096 bytes"
    assert emulator.read(FREE, 4096) == data
    rows = server.call("emu_read", address=FREE, length=4096).split("\n")
    assert rows == [f"0x{FREE + at:X}: {data[at:at + 16].hex(' ').upper()}"
                    for at in range(0, 4096, 16)]
    assert server.call("emu_read", address="$C900") == "\n".join(rows[:4])

    server.call("emu_write", address="wram:0x900", hex="0x02, 0xc9 0A0b")
    server.call("emu_write", address=0x904, space="ram", hex="0c")
    assert emulator.read(FREE, 6) == b"\x02\xc9\x0a\x0b\x0c" + data[5:6]
    assert server.call("emu_read", address="wram:0x902", length=2) == "wram:0x0902: 0A 0B"
    assert server.call("emu_read", address="[0xC900]+1", length=2) == "+0x0000: 0B 0C"
    emulator.pause()  # the stack is there
    assert server.call("emu_read", address="wram:0x1FF5") == (
        f"wram:0x1FF5: {emulator.read(0xDFF5, 11).hex(' ').upper()}\n"
        "This stretch of memory ends after 11 of 64 bytes")


@with_libretro_memory
def test_the_edges_of_memory(mcp, launch):
    emulator = launch("test")
    server = mcp(emulator)
    edge = testcore.HOLE - 2
    before = testcore.pattern(edge, 2)
    assert f"{testcore.HOLE:#x}" in server.error("emu_read", address=edge + 2)
    assert f"{testcore.HOLE:#x}" in server.error("emu_read", values=[f"hex3@{edge}"])
    assert f"{testcore.HOLE:#x}" in server.error("emu_write", address=edge, hex="010203")
    assert emulator.read(edge, 2) == before
    for arguments in ({"length": 3, "space": "mem"}, {"length": 3}, {"length": 4096}):
        assert server.call("emu_read", address=edge, **arguments) == (
            f"0x{edge:X}: {before.hex(' ').upper()}\n"
            f"This stretch of memory ends after 2 of {arguments['length']} bytes")
    assert server.call("emu_read", address=2**32 - 1).endswith(" 1 of 64 bytes")
    assert "first 2 of 3" in server.error("emu_write", address=edge, space="mem", hex="010203")
    assert "read-only" in server.error("emu_write", address=testcore.READ_ONLY, hex="01")


def test_64_reads_at_once_get_their_own_bytes(mcp, launch):
    server = mcp(launch("test"))
    addresses = [testcore.BIG + 4099 * index for index in range(64)]
    calls = [server.begin("emu_read", values=[f"hex256@{address}"]) for address in addresses]
    for address, call in zip(addresses, calls):
        assert server.reply(call)["result"]["structuredContent"] == {
            "values": {f"hex256@{address}": testcore.pattern(address, 256).hex()}}


def test_play_is_exact_and_looks_at_its_last_frame(mcp, launch):
    emulator = launch("test")
    emulator.pause()
    server, start = mcp(emulator), emulator.frame()
    counter = f"u32@{testcore.COUNTERS}"
    result = server.result("emu_play", script="right+a 3; - 2\nb 1", player=2, values=[counter],
                           screenshot=True)
    assert json.loads(text_of(result)) == {"frames": 6, "values": {counter: start + 6}}
    assert "structuredContent" not in result, "some clients would show it instead of the picture"
    assert frame_shown(result) == emulator.frame() == start + 6 and emulator.paused()
    emulator.step()
    assert testcore.pad_log(emulator, start + 1, 7, player=2) == (
        [mask("right", "a")] * 3 + [0, 0, mask("b"), 0])


def test_play_stops_at_its_condition(mcp, launch):
    emulator = launch("test")
    emulator.pause()
    server, start = mcp(emulator), emulator.frame()
    counter = f"u32@{testcore.COUNTERS}"
    for arguments, frames, met in [
        ({"script": "a 50", "until": f"{counter} = {start + 4}"}, 4, True),
        ({"script": "a 50", "until": f"{counter} = {start + 4}"}, 0, True),
        ({"script": "a 3", "until": f"{counter} = 0"}, 3, False),
        ({"until": f"{counter} increased 2"}, 2, True),
        ({"until": f"{counter} decreased within 3"}, 3, False),
    ]:
        before = emulator.frame()
        assert server.data("emu_play", **arguments) == {"frames": frames, "met": met}
        assert emulator.frame() == before + frames


def test_play_reports_progress_and_can_be_cancelled(mcp, launch):
    emulator = launch("test")
    emulator.real_time()
    server = mcp(emulator)
    call = server.begin("emu_play", {"progressToken": 7}, script="left 3; a 29997")
    report = server.receive(lambda note: note["params"]["progress"] > 4)["params"]
    assert (report["progressToken"], report["total"]) == (7, 30000)
    assert emulator.value("pads")[0] == mask("a")

    server.notify("notifications/cancelled", requestId=call)
    server.call("emu_control", action="step", frames=2)
    assert emulator.value("pads") == (0, 0, 0, 0) and emulator.paused()
    server.finish()
    assert not any("id" in message for message in server.inbox)


@pytest.mark.once
@with_libretro_memory
def test_a_play_that_breaks_off_says_how_far_it_got(mcp, launch):
    emulator = launch("test")
    server = mcp(emulator)
    emulator.write(testcore.BIG, testcore.HOLE.to_bytes(4, "little"))
    assert server.error("emu_play", script="- 2", values=[f"u8@[{testcore.BIG}]"]).startswith(
        "2 frames were played, but then: `values`")

    emulator.real_time()
    start = emulator.frame()
    call = server.begin("emu_play", script="left 3; a 29997")
    rig.wait_until(lambda: emulator.value("pads")[0] == mask("a"))
    emulator.kill()
    result = server.reply(call)["result"]
    # RetroArch vouches for whole lines of a script, and the built-in emulator for each frame.
    most = {"retroarch": 3, "libretro": emulator.frame() - start}[emulator.backend]
    played = re.match(r"at least (\d+) frames were played, but", text_of(result))
    assert result["isError"] and 3 <= int(played[1]) <= most


def test_searching(mcp, launch):
    emulator = launch("gambatte")
    server = mcp(emulator)

    def search(action, **arguments):
        return server.data("emu_search", action=action, **arguments)

    emulator.write(FREE, struct.pack("<32H", *[500] * 32))
    assert search("start", name="other", scope="wram") == {"count": 0x2000}
    found = search("start", type="u16", scope="0xC900..0xC93F", filter="= 500")
    assert (found["count"], len(found["results"])) == (32, 20)
    assert search("results", offset=31, limit=5)["results"] == ["u16@0xc93e 500 500"]

    emulator.write(FREE + 6, struct.pack("<H", 490))
    narrowed = {"count": 1, "results": ["u16@0xc906 490 500"]}
    assert search("filter", filter="decreased 10") == narrowed
    assert "undo" in search("filter", filter="changed")["hint"]
    assert search("undo") == narrowed
    for bad in ("= 256", "changed", "unchanged", "increased", "decreased 1"):
        assert "`filter`" in server.error("emu_search", action="start", filter=bad)
    assert [step["count"] for step in search("history")["history"]][1:] == [32, 1]

    server.call("emu_search", action="end")
    assert "no search" in server.error("emu_search", action="results")
    assert search("results", name="other", limit=0) == {"count": 0x2000, "results": []}

    emulator.restart("nestopia")
    rig.wait_until(lambda: server.data("emu_status").get("system") == "nes")
    assert 'the filter "reset"' in server.error("emu_search", action="filter", name="other",
                                                filter="changed")
    assert search("filter", name="other", filter="reset")["count"] == 0x800


def test_variables_and_snapshots_are_shared_with_a_mount(mcp, mount, launch):
    emulator = launch("gambatte")
    emulator.pause()
    files = mount(emulator)
    server = mcp(emulator, state_home=files.state_home)

    server.call("emu_control", action="select", slot=2)
    assert files.read("slot") == "2\n"
    files.write("slot", 5)
    assert server.data("emu_status")["slot"] == 5

    server.call("emu_vars", action="define", name="ours", value="u8@0xC900")
    files.sh("ln -s u8@0xC901 vars/theirs; echo 1 > vars/ours")
    server.call("emu_write", values={"theirs": 2})
    assert emulator.read(FREE, 2) == b"\1\2"
    assert server.data("emu_vars", action="list") == {
        "count": 2, "vars": {"ours": "u8@0xC900", "theirs": "u8@0xC901"}}
    assert server.data("emu_vars", action="list", match="EIR")["vars"] == {"theirs": "u8@0xC901"}
    assert "`replace`" in server.error("emu_vars", action="define", name="theirs", value="u8@0")
    server.call("emu_vars", action="define", name="theirs", value="u16@0xC900", replace=True)
    server.call("emu_vars", action="remove", name="ours")
    assert files.sh("ls vars; cat vars/theirs") == "theirs\n513\n"

    server.call("emu_snapshot", action="take", name="first")
    emulator.write(FREE, b"\7")
    files.sh("mkdir snap/second")
    assert server.data("emu_snapshot", action="list")["snapshots"] == ["first", "second"]
    assert server.data("emu_snapshot", action="diff", name="first") == {
        "count": 1, "results": ["u8@wram:0x900 7 1"]}
    files.write("ctl/restore", "first")
    assert emulator.read(FREE, 1) == b"\1"
    server.call("emu_snapshot", action="restore", name="second")
    assert emulator.read(FREE, 1) == b"\7"
    server.call("emu_snapshot", action="delete", name="second")
    assert files.sh("ls snap") == "first\n"

    emulator.restart("nestopia")
    assert server.data("emu_vars", action="list")["count"] == 0
    assert "another game" in server.error("emu_snapshot", action="restore", name="first")


def test_freezes_hold_until_released(mcp, launch):
    emulator = launch("gambatte")
    server = mcp(emulator)

    def after_a_poke():
        emulator.write(FREE, bytes(3))
        server.call("emu_control", action="step", frames=3)
        return emulator.read(FREE, 3)

    emulator.write(FREE + 1, b"\5")
    server.call("emu_freeze", action="hold", value="u8@0xC900", to="0x10")
    server.call("emu_freeze", action="hold", value="u8@0xC901")
    held = server.data("emu_freeze", action="hold", value="hex1@0xC902", to="10")
    assert held == server.data("emu_freeze", action="list") == {
        "frozen": {"u8@0xC900": 16, "u8@0xC901": 5, "hex1@0xC902": "10"}}
    assert after_a_poke() == b"\x10\5\x10" and server.data("emu_status")["freezes"] == 3
    server.call("emu_freeze", action="release", value="u8@0xC901")
    assert after_a_poke() == b"\x10\0\x10"
    assert server.data("emu_freeze", action="release") == {"frozen": {}}
    assert after_a_poke() == bytes(3)


@pytest.mark.once
def test_bad_arguments_are_named_and_change_nothing(mcp, retroarch, relay):
    between = relay(retroarch("gambatte"))
    server = mcp(between)
    server.call("emu_vars", action="define", name="raw", value="hex1@0xC900")
    for tool, arguments, word in [
        ("read", {}, "`values`"), ("read", {"values": []}, "`values`"),
        ("read", {"values": ["raw"], "length": 1}, "either"),
        ("read", {"values": ["raw", "u7@0"]}, "`values`: u7@0"),
        *(("read", {"address": bad}, "`address`")
          for bad in (-1, 0.5, 2**32, "0x100000000", "u8@0xC900", "", "C000", "hram:0", None)),
        ("read", {"address": "wram:0", "space": "mem"}, "`address`"),
        ("write", {"address": FREE}, "`hex`"),
        *(("write", {"address": FREE, "hex": bad}, "`hex`")
          for bad in ("", "1", "0x", "01 zz", "00" * 4097, [1], "01\nRESET")),
        *(("write", {"values": {"u8@0xC901": 1, "u8@0xC900": bad}}, "`values")
          for bad in (256, -1, 1.5, 1e300, "", "1\nRESET", True)),
        ("write", {"values": {"hex1@0xC900": 10}}, "string"),
        ("write", {"values": {"raw": 10}}, "string"),
        ("write", {"values": {"u8@0x100": 1}}, "read-only"),
        ("play", {}, "`script`"), ("play", {"script": "a 1; jump 1"}, "`script`"),
        ("play", {"script": "none 1"}, "- for none"),
        ("play", {"script": "a 1", "values": ["nothing"]}, "`values`"),
        ("play", {"script": "a 1", "until": "raw changed within 5"}, "`until`"),
        ("play", {"until": "u8@0xC900 = 256"}, "`until`"),
        ("control", {"action": "jump"}, "`action`"),
        ("control", {"action": "select"}, "`slot`"),
        ("control", {"action": "reset", "slot": 1}, "`slot`"),
        ("control", {"action": "hold", "buttons": "jump"}, "`buttons`"),
        ("control", {"action": "message", "message": "hi\nRESET"}, "message"),
        ("search", {"action": "start", "type": "u7"}, "`type`"),
        ("search", {"action": "start", "type": "hex2"}, "`type`"),
        ("search", {"action": "start", "scope": "hram"}, "`scope`"),
        ("search", {"action": "start", "name": "a b"}, "`name`"),
        ("search", {"action": "filter"}, "`filter`"),
        ("snapshot", {"action": "take", "name": "../up"}, "`name`"),
        ("vars", {"action": "define", "name": "a/b", "value": "u8@0"}, "`name`"),
        ("vars", {"action": "define", "name": "a", "value": "u7@0"}, "`value`"),
        ("vars", {"action": "remove", "name": "nothing"}, "`name`"),
        ("freeze", {"action": "hold", "value": "u7@0", "to": 1}, "`value`"),
        ("freeze", {"action": "hold", "value": "raw", "to": 10}, "string"),
        ("freeze", {"action": "hold", "value": "u8@0xC900", "to": 256}, "`to`"),
        ("freeze", {"action": "release", "value": "raw"}, "`value`"),
    ]:
        assert word in server.error(f"emu_{tool}", **arguments), (tool, arguments)
    assert_only_looked(between)


def assert_only_looked(between):
    verbs = {command.split()[0] for command in between.commands()}
    assert verbs <= {b"VERSION", b"GET_STATUS", b"GET_CONFIG_PARAM", b"READ_CORE_MEMORY",
                     b"READ_CORE_RAM"}


CHANGERS = [("emu_write", {"address": FREE, "hex": "01"}), ("emu_control", {"action": "pause"}),
            ("emu_play", {"script": "a 1"}),
            ("emu_freeze", {"action": "hold", "value": "u8@0xC900"})]
LOOKERS = [("emu_read", {"address": FREE}), ("emu_search", {"action": "start"}),
           ("emu_snapshot", {"action": "take", "name": "now"}),
           ("emu_notes", {"action": "list"}), ("emu_achievements", {"action": "list"}),
           ("emu_vars", {"action": "define", "name": "free", "value": "u8@0xC900"})]


@pytest.mark.once
def test_read_only_can_look_but_not_touch(mcp, retroarch, relay):
    between = relay(retroarch("gambatte"))
    server = mcp(between, "--read-only", "--tools", "emu")
    tools = server.tools()
    assert set(tools) == {"emu_status", "emu_screenshot", *dict(LOOKERS)}
    assert server.data("emu_status")["read_only"] is True
    for tool, arguments in LOOKERS:
        server.call(tool, **arguments)
    for tool, arguments in CHANGERS:
        assert "--read-only" in server.error(tool, **arguments)
        assert tool not in server.introduction["instructions"]
    assert "restore" not in str(tools["emu_snapshot"])
    assert "`action`" in server.error("emu_snapshot", action="restore", name="now")
    assert_only_looked(between)


@pytest.mark.once
@pytest.mark.parametrize("gone", ["kill", "freeze"])
def test_no_success_with_the_emulator_gone(mcp, launch, gone):
    emulator = launch("gambatte")
    server = mcp(emulator, "--timeout", 300)
    rig.wait_until(lambda: "isError" not in server.result("emu_read", address=FREE))
    getattr(emulator, gone)()
    assert server.data("emu_status")["state"] == "offline"
    # A name is ours to store, and goes to the game that was seen a moment ago.
    rig.wait_until(lambda: "isError" in server.result("emu_vars", action="list"))
    subject = "the core|built-in emulator" if emulator.backend == "libretro" else emulator.name
    for tool, arguments in [*CHANGERS, *LOOKERS, ("emu_screenshot", {})]:
        assert re.search(subject, server.error(tool, **arguments))


@pytest.mark.once
def test_annotations_and_instructions(mcp):
    server = mcp(rig.free_port(), "--tools", "emu")
    hints = {name[4:]: tool["annotations"] for name, tool in server.tools().items()}
    assert {name for name in hints if hints[name]["readOnlyHint"]} == {
        "status", "screenshot", "read"}
    assert {name for name in hints if hints[name].get("destructiveHint")} == {
        "write", "control", "play", "snapshot", "vars", "freeze", "notes", "achievements"}
    assert len(hints) == 12 and "TYPE@PLACE" in server.introduction["instructions"]
