"""emufs-mcp as a JSON-RPC and MCP server, whatever the emulator does."""
import json
import signal
import subprocess
import threading

import jsonschema
import pytest

import rig
from rig.mcp import META, REVISIONS, STATELESS, text_of

pytestmark = pytest.mark.once
MIB = 1024 * 1024
PING = b'{"jsonrpc":"2.0","id":%s,"method":"ping"}\n'


@pytest.fixture
def silent(relay):
    """An emulator's port that records what it gets, and never answers."""
    return relay(rig.free_port(), drop=1)


def code(reply):
    return reply["error"]["code"]


def assert_serving(server):
    assert server.request("ping")["result"] == {}
    assert not server.inbox


@pytest.mark.parametrize("revision", REVISIONS)
def test_each_revision_gets_its_own_shapes(mcp, retroarch, revision):
    server = mcp(retroarch("test"), revision=revision)
    assert server.revision == revision
    results = [server.request(method)["result"]
               for method in ("tools/list", "resources/list", "resources/templates/list")]
    tools, resources, _ = results
    assert all(("annotations" in tool) == (revision >= "2025-03-26") for tool in tools["tools"])

    results += [server.request("resources/read", uri=resource["uri"])["result"]
                for resource in resources["resources"]]
    assert json.loads(results[-2]["contents"][0]["text"])["state"] == "playing"
    assert results[-1]["contents"][0]["blob"].startswith("iVBORw0KGgo")

    status = server.result("emu_status")
    assert status.get("structuredContent") == (
        json.loads(text_of(status)) if revision >= "2025-06-18" else None)
    results += [status, server.result("emu_screenshot"), server.result("emu_status", bad=1)]
    assert all(("resultType" in result) == (revision == STATELESS) for result in results)
    assert code(server.request("resources/read", uri="emufs://nothing")) == (
        -32602 if revision == STATELESS else -32002)


@pytest.mark.parametrize("asked", ["2024-10-07", STATELESS, "next"])
def test_an_unknown_version_gets_the_newest_with_a_handshake(mcp, silent, asked):
    server = mcp(silent, revision=None)
    server.initialize(asked)
    assert server.revision == "2025-11-25"
    assert "CHEEVOS" in server.introduction["instructions"]


def test_both_eras_in_one_process(mcp, silent):
    server = mcp(silent, revision=None)
    assert code(server.request("tools/list")) == -32602
    assert server.request("ping")["result"] == {}

    modern = {META + "protocolVersion": STATELESS, META + "clientCapabilities": {}}
    assert server.request("tools/list", modern)["result"]["resultType"] == "complete"
    server.initialize("2025-06-18")
    assert server.request("tools/list", modern)["result"]["resultType"] == "complete"
    assert set(server.request("tools/list", {"progressToken": 1})["result"]) == {"tools"}


def test_stateless_requests_are_checked(mcp, silent):
    server = mcp(silent, revision=STATELESS)
    found = server.request("server/discover")["result"]
    assert sorted(found["supportedVersions"]) == list(REVISIONS)
    assert found["_meta"][META + "serverInfo"]["name"] == "emufs-mcp"

    refused = server.request("tools/list", {META + "protocolVersion": "2031-01-01"})
    server.check(refused, "UnsupportedProtocolVersionError")
    assert (code(refused), refused["error"]["data"]) == (
        -32022, {"supported": found["supportedVersions"], "requested": "2031-01-01"})
    assert code(server.request("tools/list", {META + "clientCapabilities": None})) == -32602
    assert code(server.request("ping")) == -32601


def test_starting_has_no_side_effects(mcp, silent):
    server = mcp(silent)
    assert server.tools()
    server.finish()
    assert not silent.requests and not server.state_home.exists()


@pytest.mark.parametrize("backend, count", [("retroarch", 29), ("bizhawk", 34), ("libretro", 13)])
def test_the_tool_list_is_small_and_valid(mcp, backend, count):
    listed = mcp(rig.free_port(), "--backend", backend).request("tools/list")
    assert len(listed["result"]["tools"]) == count
    assert len(json.dumps(listed, separators=(",", ":"))) <= 24000
    for tool in listed["result"]["tools"]:
        jsonschema.Draft202012Validator.check_schema(tool["inputSchema"])
        assert tool["inputSchema"]["additionalProperties"] is False


def test_choosing_the_tools(mcp, silent):
    everything = list(mcp(silent).tools())
    compat, own = mcp(silent, "--tools", "compat"), mcp(silent, "--tools", "emu")
    assert list(compat.tools()) + list(own.tools()) == everything
    assert [name.split("_")[0] for name in compat.tools()] == ["retroarch"] * 17
    assert code(own.request("tools/call", name="retroarch_ping")) == -32602


@pytest.mark.parametrize("args, word", [
    (["--tools", "some"], "--tools"), (["extra"], "extra"), (["--port", "0"], "port")])
def test_usage_errors(args, word):
    done = subprocess.run([rig.BUILD / "emufs-mcp", *args], stdin=subprocess.DEVNULL,
                          capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "") and word in done.stderr


@pytest.mark.parametrize("closing", ["<&-", ">&-"])
def test_a_closed_stream_is_a_usage_error(closing):
    done = subprocess.run(["sh", "-c", f'exec "$0" {closing}', rig.BUILD / "emufs-mcp"],
                          stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=20)
    assert done.returncode == 2 and "must be open" in done.stderr


def test_malformed_lines_get_their_error_and_the_server_goes_on(mcp, silent):
    server = mcp(silent)
    for line, wanted in [
        (b"hello", -32700), (b'{"jsonrpc":"2.0"', -32700), (b"{} junk", -32700),
        (b'{"a":01}', -32700), (b'"\xff"', -32700), (b'"a\0b"', -32700), (b'"\\uZZZZ"', -32700),
        (b"7", -32600), (b"{}", -32600), (b"[]", -32600), (b"[" * 100000, -32600),
        (b'{"jsonrpc":"1.0","method":"ping"}', -32600),
        (b'{"JSONRPC":"2.0","METHOD":"ping"}', -32600),
        (b"[" + PING.strip() % b"1" + b"]", -32600),
        *((PING.strip() % bad, -32600) for bad in (b"null", b"1.5", b"[]", b"true", b"1e99")),
    ]:
        server.send_bytes(line + b"\n")
        reply = server.receive()
        server.check(reply, "JSONRPCMessage")
        assert (code(reply), "id" in reply) == (wanted, False), line[:50]

    assert code(server.request("prompts/list")) == -32601
    assert code(server.request("tools/list", cursor="2")) == -32602
    for params in ({}, {"name": 1}, {"name": "nothing"}, {"name": "emu_status", "arguments": []},
                   {"name": "emu_status\0x"}):
        assert code(server.request("tools/call", **params)) == -32602
    assert_serving(server)
    assert not silent.requests


def test_what_needs_no_answer_gets_none(mcp, silent):
    server = mcp(silent)
    server.send_bytes(b"\n \r\n")
    server.notify("tools/call", name="retroarch_reset")
    server.notify("notifications/cancelled", requestId=99)
    server.notify("notifications/cancelled")
    server.send({"jsonrpc": "2.0", "id": 5, "result": {}})
    assert_serving(server)
    assert not silent.requests


def test_ids_come_back_as_they_went(mcp, silent):
    server = mcp(silent)
    for sent in (0, -1, 2**53 - 1, 10**15, "", "1", "listen:0", "é\n\0\\u0000"):
        server.send({"jsonrpc": "2.0", "id": sent, "method": "ping"})
        assert repr(server.receive()["id"]) == repr(sent)


def test_batches_where_the_revision_has_them(mcp, silent):
    server = mcp(silent, "--timeout", 50, revision="2025-03-26")
    note = {"jsonrpc": "2.0", "method": "notifications/initialized"}
    call, ping = server.message("tools/call", name="retroarch_ping"), server.message("ping")
    again = server.message("initialize", protocolVersion="2025-03-26")
    server.send([note], [call, note, ping, again])
    replies = server.receive()
    server.check(replies, "JSONRPCBatchResponse")
    by_id = {reply["id"]: reply for reply in replies}
    assert len(replies) == 3 and by_id[call["id"]]["result"]["isError"]
    assert (by_id[ping["id"]]["result"], code(by_id[again["id"]])) == ({}, -32600)
    for batch in ([], [ping] * 129):
        server.send(batch)
        reply = server.receive()
        assert (code(reply), reply["id"]) == (-32600, None)
    assert_serving(server)


def test_a_long_line_is_refused_without_being_held(mcp, silent):
    server = mcp(silent)
    server.send_bytes((PING.strip() % b"77").ljust(MIB) + b"\n")
    assert server.reply(77)["result"] == {}
    before = server.memory_kib()
    server.send_bytes(b" " * 64 * MIB + PING % b"78")
    error = server.receive()["error"]
    assert error["code"] == -32600 and str(MIB) in error["message"]
    assert_serving(server)
    assert server.memory_kib() - before < 8192


def test_overlapping_calls_are_limited(mcp, silent):
    server = mcp(silent, "--timeout", 60000)
    running = [server.begin("retroarch_ping") for _ in range(128)]
    assert "128" in server.request("tools/call", name="retroarch_ping")["error"]["message"]
    server.send({"jsonrpc": "2.0", "id": running[0], "method": "ping"})
    assert code(server.reply(running[0])) == -32600

    for number in running:
        server.notify("notifications/cancelled", requestId=number)
    rig.wait_until(lambda: "result" in server.request("tools/call", name="emu_status",
                                                      arguments={"bad": 1}))
    server.finish()
    assert not server.inbox


def test_unread_output_stops_the_input_and_nothing_is_lost(mcp, silent):
    server = mcp(silent, revision=STATELESS, listen=False)
    requests = [server.message("tools/list") for _ in range(2500)]
    sender = threading.Thread(target=server.send, args=requests)
    sender.start()
    sender.join(2)
    held_back = sender.is_alive()
    ids = [json.loads(server.process.stdout.readline())["id"] for _ in requests]
    sender.join()
    assert held_back and ids == [request["id"] for request in requests]


def test_unread_output_does_not_stop_running_calls(mcp, retroarch):
    emulator = retroarch("test")
    emulator.pause()
    goal = emulator.frame() + 10
    server = mcp(emulator, revision=STATELESS, listen=False)
    server.send(*(server.message("tools/list") for _ in range(20)),
                *(server.message("tools/call", name="retroarch_frame_advance") for _ in range(10)))
    rig.wait_until(lambda: emulator.frame() == goal, "the steps")


def test_the_end_of_input_answers_what_was_asked(mcp, silent):
    server = mcp(silent, "--timeout", 60000)
    stuck = server.begin("retroarch_ping")
    server.send_bytes(PING.strip() % b"77")
    server.finish()
    assert server.reply(77)["result"] == {}
    assert text_of(server.reply(stuck)["result"]) == "interrupted"


def test_a_client_that_stops_reading_cannot_keep_the_server_alive(mcp, silent):
    server = mcp(silent, revision=None, listen=False)
    server.send(server.message("initialize", protocolVersion="2025-11-25"),
                *(server.message("tools/list") for _ in range(800)))
    server.finish()

    server = mcp(silent, revision=None, listen=False)
    server.process.stdout.close()
    server.send_bytes(PING % b"1")
    assert server.process.wait(20) == 0


def test_a_signal_ends_it_in_good_order(mcp, silent):
    server = mcp(silent, "--timeout", 60000)
    server.begin("retroarch_ping")
    rig.wait_until(lambda: silent.requests)
    server.process.send_signal(signal.SIGTERM)
    assert server.process.wait(20) == 0
