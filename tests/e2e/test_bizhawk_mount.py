"""What is BizHawk's own in a mount. Tests that take the `launch` fixture cover the rest."""
import errno
import os
import socket
import subprocess
import threading

import pytest

import rig
from rig import fails_with, testcore

pytestmark = pytest.mark.once


def status(mounted):
    return dict(line.split(": ", 1) for line in mounted.read("status").splitlines())


def check(port):
    return subprocess.run([rig.BUILD / "emufs", "--check"], text=True, capture_output=True, env={
        **os.environ, "EMUFS_BACKEND": "BizHawk", "BIZHAWK_PORT": str(port)})


def test_it_follows_the_menu_and_a_restart(bizhawk, mount):
    emulator = bizhawk("gambatte")
    mounted = mount(emulator)
    assert status(mounted) == {
        "state": "playing", "emulator": "BizHawk", "version": "2.11", "system": "game_boy",
        "game": "game", "hash": emulator.hash(), "states": "verified"}
    assert (mounted / "ram").stat().st_size == 0x2000

    emulator.open_rom("nestopia")
    assert status(mounted)["system"] == "nes"
    assert mounted.pread("ram", emulator.symbols["lives"], 1) == b"\3"
    assert len((mounted / "ram").read_bytes()) == 0x800

    emulator.open_rom(None)
    assert status(mounted)["state"] == "contentless"
    for name in ("mem", "ram"):
        with fails_with(errno.ENOMEDIUM):
            mounted.pread(name, 0, 1)
    for name in ("step", "reset", "save", "load", "screenshot"):
        with fails_with(errno.ENOMEDIUM):
            mounted.write(f"ctl/{name}", "1")

    emulator.kill()
    with fails_with(errno.ECONNREFUSED):
        mounted.pread("mem", 0, 1)
    assert "--lua=" in mounted.error() and status(mounted)["state"] == "offline"
    emulator.restart("gambatte")
    assert mounted.pread("mem", emulator.symbols["lives"], 1) == b"\3"


def test_the_ends_of_the_bus_and_its_rom(bizhawk, mount):
    emulator = bizhawk("gambatte")
    emulator.pause()
    mounted = mount(emulator)
    assert len(mounted.pread("mem", 0xFFF0, 32)) == 16
    with fails_with(errno.EIO):
        mounted.pread("mem", 0x10000, 1)
    rom = emulator.read(0x2000, 1)
    with fails_with(errno.EROFS):
        mounted.pwrite("mem", 0x2000, bytes([rom[0] ^ 1]))
    assert emulator.read(0x2000, 1) == rom
    assert mounted.pwrite("ram", 0x1FFF, b"ab") == 1
    with fails_with(errno.ENOSPC):
        mounted.pwrite("ram", 0x2000, b"a")


@pytest.mark.parametrize("system", ["GB", "SGB"])
def test_a_write_that_would_switch_banks_is_not_tried(bizhawk, mcp, system):
    server = mcp(bizhawk("gambatte", system=system))
    assert "nothing was written" in server.error("bizhawk_write8", address=0x2000, value=2)


def test_a_core_without_a_bus(bizhawk, mount):
    emulator = bizhawk("bsnes", bus=False)
    mounted = mount(emulator)
    with fails_with(errno.EOPNOTSUPP):
        mounted.pread("mem", 0, 1)
    assert mounted.pread("ram", emulator.symbols["lives"] - 0x7E0000, 1) == b"\3"


def test_a_write_that_timed_out_does_not_land_later(bizhawk, mount):
    emulator = bizhawk("test")
    mounted = mount(emulator, "--timeout", "500")
    before = mounted.pread("mem", testcore.BIG, 4)
    emulator.freeze()
    with fails_with(errno.ETIMEDOUT):
        mounted.pwrite("mem", testcore.BIG, b"late")
    assert "menu or dialog" in mounted.error()
    emulator.thaw()
    assert mounted.pread("mem", testcore.BIG, 4) == emulator.read(testcore.BIG, 4) == before


@pytest.mark.parametrize("profile", ["new", "old"])
def test_slots(bizhawk, mount, profile):
    emulator = bizhawk("gambatte", profile=profile)
    emulator.pause()
    mounted, saved = mount(emulator), emulator.frame()
    assert mounted.read("slot") == "1\n"
    mounted.write("slot", "0")
    assert mounted.read("slot") == "10\n"
    assert emulator.slot() == (10 if profile == "new" else 1)
    mounted.write("ctl/save", "\n")
    assert emulator.state_file(10).exists()
    assert status(mounted)["states"] == ("verified" if profile == "new" else "unverified")

    emulator.step(3)
    emulator.state_file(3).write_text("damaged")
    for slot in (2, 3):
        with fails_with(errno.ENOENT):
            mounted.write("ctl/load", slot)
    for name in ("slot", "ctl/save", "ctl/load"):
        with fails_with(errno.ERANGE):
            mounted.write(name, 11)
    assert emulator.frame() == saved + 3
    mounted.write("ctl/load", 10)
    assert emulator.frame() == saved and emulator.paused()


def test_a_failed_save_fails(bizhawk, mount):
    emulator = bizhawk("gambatte")
    emulator.state_file(4).mkdir()
    with fails_with(errno.EIO):
        mount(emulator).write("ctl/save", 4)


def test_buttons_that_the_console_lacks(bizhawk, mount):
    emulator = bizhawk("gambatte")
    mounted = mount(emulator)
    for name, buttons in [("pad/1", "a x"), ("pad/2", "a")]:
        with fails_with(errno.EOPNOTSUPP):
            mounted.write(name, buttons)
        assert "Select, Start" in mounted.error() and mounted.read(name) == "\n"


def test_messages_are_shown_and_never_run(bizhawk, mount):
    emulator = bizhawk("gambatte")
    line = '"); os.exit() --[[ %s é'
    mount(emulator).write("ctl/message", line)
    assert f"Message: {line}\n" in emulator.log()


@pytest.mark.parametrize("reply, code, words", [
    (b"HTTP/1.1 400 Bad Request\r\n", errno.ECONNREFUSED, "not the emufs bridge"),
    (b"EMUFS-BRIDGE 2\n", errno.EOPNOTSUPP, "another version"),
    (b"EMUFS-BRIDGE 1\n\xFF\xFF\xFF\xFF", errno.EIO, "makes no sense"),
    (b"", errno.ECONNREFUSED, "hung up"),
])
def test_something_else_on_the_port(mount, reply, code, words):
    port = rig.free_port()
    mounted = mount(port, "--backend", "bizhawk")
    with socket.create_server(("127.0.0.1", port)) as server:
        def answer():
            with server.accept()[0] as peer:
                peer.recv(100)
                peer.sendall(reply)
        thread = threading.Thread(target=answer, daemon=True)
        thread.start()
        with fails_with(code):
            mounted.pread("mem", 0, 1)
        thread.join()
    assert words in mounted.error()


def test_the_five_minute_check_as_the_docs_print_it(bizhawk, mount, tmp_path):
    emulator = bizhawk("gambatte")
    env = {**mount(emulator).env, "BIZHAWK_PORT": str(emulator.port),
           "PATH": f"{rig.BUILD}:{os.environ['PATH']}"}
    page = (rig.SOURCE / "docs/backends/bizhawk.md").read_text()
    script = page.split("## The five-minute check")[1].split("```")[1].removeprefix("sh\n")
    try:
        result = subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=env, text=True,
                                capture_output=True, timeout=60)
    finally:
        subprocess.run(["fusermount3", "-uz", tmp_path / "m"], capture_output=True)
    assert result.returncode == 0, result.stderr
    assert "\n77\n" in result.stdout and "Message: hello" in emulator.log()
    assert (tmp_path / "screen.png").read_bytes().startswith(b"\x89PNG")
    assert not emulator.paused()


def test_check(bizhawk):
    emulator = bizhawk("gambatte")
    report = check(emulator.port).stdout
    for words in ("BizHawk 2.11", "ram is WRAM; mem is System Bus", "Select, Start",
                  "game (game_boy), playing"):
        assert words in report
    assert "warning" not in report
    assert "whether a save" in check(bizhawk("gambatte", profile="old").port).stdout

    emulator.open_rom(None)
    for port, words in [(emulator.port, "no game is loaded"), (rig.free_port(), "bridge.lua")]:
        result = check(port)
        assert result.returncode == 1 and words in result.stdout
