"""The retroarch_* tools keep mcp-retroarch's interface, and tell the truth."""
import concurrent.futures
import random
import zlib

import pytest

import rig
from rig import testcore
from rig.mcp import text_of

# In the order of mcp-retroarch's list, with arguments that are in order.
TOOLS = {
    "ping": {}, "get_status": {}, "get_config": {"name": "savestate_directory"},
    "read_memory": {"address": 0, "length": 1}, "read_ram": {"address": 0, "length": 1},
    "write_memory": {"address": 0, "bytes": [1]}, "write_ram": {"address": 0, "bytes": [1]},
    "pause_toggle": {}, "frame_advance": {}, "reset": {}, "screenshot": {},
    "show_message": {"message": "hello"}, "save_state_current": {}, "load_state_current": {},
    "load_state_slot": {"slot": 1}, "state_slot_plus": {}, "state_slot_minus": {},
}
READERS = list(TOOLS)[:5]


def as_hex(data):
    return data.hex(" ").upper()


@pytest.mark.once
def test_names_and_arguments(mcp):
    tools = mcp(rig.free_port(), "--tools", "compat").tools()
    assert list(tools) == [f"retroarch_{name}" for name in TOOLS]
    for (name, arguments), tool in zip(TOOLS.items(), tools.values()):
        schema = tool["inputSchema"]
        assert list(schema["properties"]) == schema.get("required", []) == list(arguments)
        assert tool["annotations"]["readOnlyHint"] == (name in READERS)


def test_status_and_settings_found_through_the_environment(mcp, retroarch):
    emulator = retroarch("gambatte", name="Coins, Spikes")
    server = mcp(None, env={"RETROARCH_HOST": "localhost", "RETROARCH_PORT": str(emulator.port)})
    assert server.call("retroarch_ping") == f"OK — RetroArch {emulator.version}"
    system = emulator.status().split(" ", 1)[1].split(",")[0]
    assert server.call("retroarch_get_status") == (
        f"State:  playing\nSystem: {system}\nGame:   Coins, Spikes\n"
        f"CRC32:  {zlib.crc32(emulator.rom.read_bytes()):x}")
    assert server.call("retroarch_get_config", name="system_directory") == (
        f"system_directory = {emulator.home}/system")
    assert "nonsense" in server.error("retroarch_get_config", name="nonsense")

    emulator.restart(None)
    assert server.call("retroarch_get_status") == "No content loaded"
    for name in ("read_memory", "write_ram", "frame_advance", "reset", "save_state_current"):
        assert "no game" in server.error(f"retroarch_{name}", **TOOLS[name])


def test_ping_and_memory_never_ask_for_the_status(mcp, retroarch, relay):
    between = relay(retroarch("test", info=False))
    server = mcp(between)
    for name in ("ping", "read_memory", "read_ram", "write_memory", "write_ram"):
        server.call(f"retroarch_{name}", **TOOLS[name])
    assert b"GET_STATUS" not in between.commands()


def test_4096_bytes_land_whole(mcp, retroarch):
    emulator = retroarch("test")
    server = mcp(emulator)
    data = random.Random(1).randbytes(4096)
    assert server.call("retroarch_write_memory", address=0xFFFC0001, bytes=list(data)) == (
        "Wrote 4096 bytes → 0xFFFC0001")
    assert emulator.read(0xFFFC0000, 4098) == (
        testcore.pattern(0xFFFC0000, 1) + data + testcore.pattern(0xFFFC1001, 1))
    assert server.call("retroarch_read_memory", address=0xFFFC0001, length=4096) == (
        f"0xFFFC0001 [4096 bytes]:\n{as_hex(data)}")

    assert server.call("retroarch_write_ram", address=4, bytes=list(data)) == (
        "Wrote 4096 bytes → 0x0004 (CHEEVOS, no ack)")
    assert emulator.read_ram(4, 4096) == data
    assert server.call("retroarch_read_ram", address=4, length=1) == (
        f"0x0004 [1 bytes, CHEEVOS]:\n{data[0]:02X}")


def test_the_edges_of_memory(mcp, retroarch):
    emulator = retroarch("test")
    server = mcp(emulator)
    edge = testcore.HOLE - 2
    assert server.call("retroarch_read_memory", address=edge, length=9) == (
        f"0x{edge:X} [2 bytes]:\n{as_hex(testcore.pattern(edge, 2))}")
    assert "first 2 of 3" in server.error("retroarch_write_memory", address=edge, bytes=[1, 2, 3])
    assert emulator.read(edge, 2) == b"\1\2"
    assert "nothing is mapped" in server.error("retroarch_read_memory", address=edge + 2, length=1)
    assert "read-only" in server.error("retroarch_write_memory", address=testcore.READ_ONLY,
                                       bytes=[1])
    assert "past the end" in server.error("retroarch_read_ram", address=1 << 24, length=1)
    assert "past the end" in server.error("retroarch_write_ram", address=1 << 24, bytes=[1])


def test_a_write_that_loses_its_game_halfway_blames_no_memory(mcp, retroarch, relay):
    emulator = retroarch("test")
    wire = relay(emulator)
    server = mcp(wire, "--timeout", "30000")
    first = f"WRITE_CORE_MEMORY {testcore.BIG:x} ".encode()
    wire.drop_request = lambda request: (
        b"WRITE_CORE_MEMORY" in request and first.lower() not in request.lower())
    with concurrent.futures.ThreadPoolExecutor() as pool:
        error = pool.submit(server.error, "retroarch_write_memory", address=testcore.BIG,
                            bytes=[7] * 1000)
        rig.wait_until(lambda: any(first.lower() in reply.lower() for reply in wire.replies))
        emulator.restart(None)
        wire.drop_request = None
        assert error.result() == (
            "only the first 640 of 1000 bytes were written: the game changed meanwhile")


def test_without_a_memory_map_the_way_out_is_named(mcp, retroarch):
    emulator = retroarch("nestopia")
    server, lives = mcp(emulator), emulator.symbols["lives"]
    assert "retroarch_read_ram" in server.error("retroarch_read_memory", address=lives, length=1)
    assert "retroarch_write_ram" in server.error("retroarch_write_memory", address=lives, bytes=[9])
    assert server.call("retroarch_read_ram", address=lives, length=1).endswith(":\n03")


def test_64_reads_at_once_get_their_own_bytes(mcp, retroarch):
    server = mcp(retroarch("test"))
    addresses = [testcore.BIG + 4099 * index for index in range(64)]
    calls = [server.message("tools/call", name="retroarch_read_memory",
                            arguments={"address": address, "length": 4096})
             for address in addresses]
    server.send(*calls)
    for address, call in zip(addresses, calls):
        assert text_of(server.reply(call["id"])["result"]) == (
            f"0x{address:X} [4096 bytes]:\n{as_hex(testcore.pattern(address, 4096))}")


@pytest.mark.counts_resets
def test_controls_have_happened_when_they_return(mcp, retroarch):
    emulator = retroarch("test")
    server = mcp(emulator)
    assert server.call("retroarch_frame_advance") == "Advanced one frame"
    frame = emulator.frame()
    for step in (1, 2, 3):
        server.call("retroarch_frame_advance")
        assert emulator.frame() == frame + step
    for paused in (False, True):
        assert server.call("retroarch_pause_toggle") == "Pause toggled"
        assert emulator.paused() == paused
    assert server.call("retroarch_reset") == "Game reset"
    assert emulator.value("resets") == 1
    assert server.call("retroarch_screenshot") == (
        "Screenshot saved to RetroArch's configured screenshot directory")
    assert len(list(emulator.screenshot_dir.glob("*.png"))) == 1


def test_states_and_slots_are_shared_with_a_mount(mcp, mount, retroarch):
    emulator = retroarch("test")
    files = mount(emulator)
    server = mcp(emulator, state_home=files.state_home)
    scratch = emulator.symbols["scratch"]

    assert server.call("retroarch_state_slot_plus") == "Incremented current slot"
    assert files.read("slot") == "1\n"
    emulator.write(scratch, b"\1")
    files.write("ctl/save", "\n")
    files.write("slot", 4)
    assert server.call("retroarch_state_slot_minus") == "Decremented current slot"
    emulator.write(scratch, b"\3")
    assert server.call("retroarch_save_state_current") == "Saved to current slot"
    assert [slot for slot in range(6) if emulator.state_file(slot).exists()] == [1, 3]

    assert server.call("retroarch_load_state_slot", slot=1) == "Loaded from slot 1"
    assert (emulator.read(scratch, 1), files.read("slot")) == (b"\1", "3\n")
    assert server.call("retroarch_load_state_current") == "Loaded from current slot"
    assert emulator.read(scratch, 1) == b"\3"
    assert "slot 5" in server.error("retroarch_load_state_slot", slot=5)

    emulator.pause()
    frame = emulator.frame()
    calls = [server.begin("retroarch_frame_advance") for _ in range(5)]
    files.write("ctl/step", 5)
    assert [text_of(server.reply(call)["result"]) for call in calls] == ["Advanced one frame"] * 5
    assert emulator.frame() == frame + 10


def test_text_never_becomes_a_command(mcp, retroarch, relay):
    emulator = retroarch("test")
    between = relay(emulator)
    server = mcp(between)
    for text in ("hi\nRESET", "hi\rRESET", "hi\0\nRESET"):
        assert "message" in server.error("retroarch_show_message", message=text)
        assert "name" in server.error("retroarch_get_config", name=text)
    assert not between.requests
    assert server.call("retroarch_show_message", message="Héllo; RESET") == "Showed: Héllo; RESET"
    assert "SHOW_MSG Héllo; RESET".encode() in between.commands()
    emulator.wait_polls(3)
    assert emulator.value("resets") == 0


@pytest.mark.once
def test_output_is_utf8_whatever_the_name(mcp, retroarch):
    server = mcp(retroarch("test", name='caf\udce9 "\\\t\udcc0\udc80'))
    printable = 'caf\ufffd "\\ \ufffd\ufffd'
    assert f"Game:   {printable}\n" in server.call("retroarch_get_status")
    assert server.data("emu_status")["game"] == printable


@pytest.mark.once
@pytest.mark.parametrize("gone", ["kill", "freeze"])
def test_no_success_with_the_emulator_gone(mcp, retroarch, gone):
    emulator = retroarch("test")
    server = mcp(emulator, "--timeout", 100)
    getattr(emulator, gone)()
    for name, arguments in TOOLS.items():
        assert "RetroArch" in server.error(f"retroarch_{name}", **arguments)
    emulator.restart()
    rig.wait_until(lambda: "isError" not in server.result("retroarch_ping"))


@pytest.mark.once
def test_bad_arguments_are_named_and_nothing_is_sent(mcp, relay):
    silent = relay(rig.free_port(), drop=1)
    server = mcp(silent)
    for name, key, values in [
        ("read_memory", "address", [1.5, -1, 2**32, 1e300, "0x10", None, True, [0]]),
        ("read_ram", "length", [0, 4097, 0.5, "1"]),
        ("write_memory", "bytes", [[], [256], [1, -1], [1.5], ["1"], [[1]], 1, {}, [0] * 4097]),
        ("show_message", "message", ["", 7, "x" * 1001]),
        ("load_state_slot", "slot", [-1, 1000]),
        ("reset", "hard", [True]),
        ("read_memory", "Address", [0]),
    ]:
        for value in values:
            assert f"`{key}" in server.error(f"retroarch_{name}", **{**TOOLS[name], key: value})
    assert "`length` is required" in server.error("retroarch_read_memory", address=0)
    assert "`address`" in server.error("retroarch_write_memory", address=2**32 - 1, bytes=[1, 2])
    assert not silent.requests


@pytest.mark.once
def test_read_only_hides_and_refuses(mcp, relay):
    silent = relay(rig.free_port(), drop=1)
    server = mcp(silent, "--read-only", "--tools", "compat")
    assert list(server.tools()) == [f"retroarch_{name}" for name in READERS]
    for name in TOOLS.keys() - READERS:
        assert "--read-only" in server.error(f"retroarch_{name}", **TOOLS[name])
    assert not silent.requests
