"""The shipped bridge, in the stand-in, as any client of its protocol meets it."""
import random
import socket
import struct
from pathlib import Path

import pytest

import rig
from rig import testcore
from rig.bridge import GREETING, Bridge, operation, place, read, step, text, write

pytestmark = pytest.mark.once

BUS = "System Bus"
INFO = operation("info")


@pytest.fixture
def connect(cleanup):
    return lambda *args, **options: cleanup.enter_context(Bridge(*args, **options))


def answers(client):
    return client.ask(INFO)[0][0] == "ok"


def test_it_listens_on_loopback_only(bizhawk):
    emulator = bizhawk("gambatte")
    rows = [row.split() for row in Path("/proc/self/net/tcp").read_text().splitlines()]
    assert [row[1] for row in rows if row[1].endswith(f":{emulator.port:04X}") and row[3] == "0A"
            ] == [f"0100007F:{emulator.port:04X}"]


def test_without_luasocket_it_says_what_to_install(bizhawk):
    emulator = bizhawk("gambatte", lacks=["luasocket"])
    assert "install the package lua-socket" in emulator.log()


def test_it_waits_for_a_taken_port(bizhawk, connect):
    port = rig.free_port()
    with socket.create_server(("127.0.0.1", port)):
        emulator = bizhawk("gambatte", port=port)
        assert f"cannot listen on port {port}" in emulator.log()
    rig.wait_until(lambda: "listening on" in emulator.log())
    assert answers(connect(emulator))


def test_a_wrong_greeting_ends_the_connection(bizhawk, connect):
    emulator = bizhawk("gambatte")
    poke = Bridge.request(write(BUS, emulator.symbols["lives"], b"\x09"))
    for first, reply in [(b"POST / HTTP/1.1\r\n\r\n" + GREETING + poke, b""), (b"G", b""),
                         (poke, b""), (b"EMUFS-BRIDGE 2\n", GREETING)]:
        client = connect(emulator, greet=False)
        client.socket.sendall(first)
        assert client.rest() == reply
    assert emulator.value("lives") == 3
    assert connect(emulator, greet=False).rest() == b"", "silence is not waited out for ever"


@pytest.mark.parametrize("profile", ["new", "old"])
def test_every_byte_passes_and_a_batch_shows_one_frame(bizhawk, connect, profile):
    emulator = bizhawk("test", profile=profile)
    client = connect(emulator)
    data = bytes(range(256)) + random.Random(1).randbytes(70000)
    assert client.ask(write(BUS, testcore.TOP + 1, data), read(BUS, testcore.TOP + 1, len(data))
                      ) == [("ok", struct.pack("<BI", 0, len(data))), ("ok", b"\0" + data)]
    assert emulator.read(testcore.TOP + 1, len(data)) == data

    results = client.ask(*(read(BUS, testcore.STAMPED + at, 0x4000)
                           for at in range(0, testcore.STAMPED_SIZE, 0x4000)))
    assert len(results) == 64
    assert len(testcore.stamps(b"".join(body[1:] for _, body in results))) == 1


def test_what_bizhawk_passes_over_is_an_error(bizhawk, connect):
    emulator = bizhawk("mgba-gba")
    emulator.pause()
    client = connect(emulator)
    before = emulator.read(0x3007FFE, 2)
    for request, code in [
        (read("iwram", 0, 1), "not_found"), (write("", 0, b"x"), "not_found"),
        (read("IWRAM", 0x7FFE, 4, whole=True), "past_end"),
        (write("IWRAM", 0x7FFE, b"abcd", whole=True), "past_end"),
        (write("BIOS", 0, b"\xAA\x55", whole=True), "read_only"),
        (write(BUS, 0x8000000, b"x", whole=True), "read_only"),
        (read(BUS, 0, 2 ** 20 + 1), "too_big"), (step(601), "range"),
        (operation("read", b"\3"), "invalid"), (b"\x63\0\0\0\0", "unsupported"),
    ]:
        assert [result[0] for result in client.ask(request, INFO)] == [code], request
    assert emulator.read(0x3007FFE, 2) == before
    assert client.ask(read("IWRAM", 0x7FFE, 4)) == [("ok", b"\5" + before)]


def test_a_write_that_is_refused_half_way_leaves_the_rest_alone(bizhawk, connect):
    emulator = bizhawk("test")
    start, size = testcore.READ_ONLY - 2, testcore.READ_ONLY_SIZE + 4
    data = bytes(byte ^ 0xFF for byte in testcore.pattern(start, size))
    assert connect(emulator).ask(write(BUS, start, data)) == [("ok", struct.pack("<BI", 6, 2))]
    assert emulator.read(start, size) == data[:2] + testcore.pattern(start + 2, size - 2)


def test_operations_after_a_step_see_its_last_frame(bizhawk, connect):
    emulator = bizhawk("test")
    counter = read(BUS, testcore.SYMBOLS["frame"], 4)
    before, _, after = (body for _, body in connect(emulator).ask(counter, step(7), counter))
    assert int.from_bytes(before[1:], "little") + 7 == int.from_bytes(after[1:], "little")
    assert emulator.paused() and emulator.frame() == int.from_bytes(after[1:], "little")


def test_a_step_outlasts_the_pause_key_but_not_a_load(bizhawk, connect):
    emulator = bizhawk("test")
    emulator.pause()
    emulator.press("SAVE_STATE")
    client, start = connect(emulator), emulator.frame()
    client.send(step(40))
    emulator.wait_frames(1)
    emulator.press("PAUSE_TOGGLE")
    assert client.receive()[0][0] == "ok" and emulator.frame() == start + 40

    client.send(step(600))
    emulator.wait_frames(1)
    assert connect(emulator).ask(step(1))[0][0] == "busy"
    emulator.press("LOAD_STATE")
    assert client.receive()[0][0] == "busy" and emulator.paused()


def test_a_request_that_has_waited_too_long_is_not_run(bizhawk, connect):
    emulator = bizhawk("gambatte")
    client = connect(emulator)
    poke = write(BUS, emulator.symbols["lives"], b"\x09")
    assert [code for code, _ in client.ask(poke, expires=client.clock - 1)] == ["expired"]
    assert emulator.value("lives") == 3


def test_a_dead_client_leaves_nothing_held(bizhawk, connect):
    emulator = bizhawk("test")
    client, scratch = connect(emulator), testcore.SYMBOLS["scratch"]
    pin = text("test") + text(emulator.hash()) + place(BUS, scratch) + b"\x0F\1\0\0\0\x05"
    assert client.ask(operation("hold", b"\1\0\1"), operation("pin", pin)) == [("ok", b"")] * 2
    emulator.write(scratch, b"\xFF")
    emulator.wait_frames(2)
    assert (emulator.read(scratch, 1), emulator.value("pads")[0]) == (b"\xF5", 0x100)

    client.send(step(600))
    emulator.wait_frames(2)
    client.close()
    rig.wait_until(emulator.paused, "the step to end", timeout=5)
    emulator.write(scratch, b"\xFF")
    emulator.step(2)
    assert (emulator.read(scratch, 1), emulator.value("pads")[0]) == (b"\xFF", 0)


def test_slow_and_broken_clients_hold_nobody_up(bizhawk, connect):
    emulator = bizhawk("test")
    half, deaf, huge = connect(emulator), connect(emulator), connect(emulator)
    request = Bridge.request(INFO)
    half.socket.sendall(request[:7])
    for _ in range(40):
        deaf.send(read(BUS, testcore.BIG, 2 ** 20))
    huge.socket.sendall(struct.pack("<I", 2 ** 31))
    assert huge.rest() == b""

    emulator.wait_frames(10)
    assert answers(connect(emulator))
    half.socket.sendall(request[7:])
    assert half.receive()[0][0] == "ok"
    assert all(len(deaf.receive()[0][1]) == 2 ** 20 + 1 for _ in range(40))


def test_sixteen_clients_and_no_more(bizhawk, connect):
    emulator = bizhawk("gambatte")
    clients = [connect(emulator) for _ in range(16)]
    assert connect(emulator, greet=False).rest() == b""
    clients.pop().close()
    emulator.wait_frames(2)
    assert all(map(answers, [*clients, connect(emulator)]))


def test_damaged_batches_get_a_reply_and_no_more(bizhawk, connect):
    emulator = bizhawk("test")
    client, chance = connect(emulator), random.Random(2)
    bodies = [place("RAM", 16) + b"\1\2\0\0\0ab", b"\1" + text("A") + b"\1", b"\1\0\1"]
    for _ in range(600):
        body = bytearray(chance.choice(bodies)[:chance.randrange(1, 20)])
        body[chance.randrange(len(body))] = chance.randrange(256)
        name = chance.choice(["read", "write", "slot", "hold", "held", "press", "pin"])
        client.send(operation(name, bytes(body)))
    for _ in range(600):
        (_, body), = client.receive()
        assert b"BizHawk raised" not in body
    assert answers(client)
