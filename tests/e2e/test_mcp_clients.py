"""Every tool on real RetroArch: through the official clients, and under each revision's schema."""
import base64
import json

import pytest

from rig import testcore
from rig.mcp import REVISIONS, SCHEMAS, frame_shown, mask

PLACE = 0x2000  # in the achievements space, which is what snapshots of an unknown console hold


def use_retroarch_tools(server, emulator):
    def call(tool, /, **arguments):
        return server.call(f"retroarch_{tool}", **arguments)

    assert call("ping") == f"OK — RetroArch {emulator.version}"
    assert call("get_status").startswith("State:  playing\n")
    assert call("get_config", name="system_directory").endswith(f"= {emulator.home}/system")
    assert call("show_message", message="Héllo") == "Showed: Héllo"

    data = bytes(range(256)) * 16
    call("write_memory", address=testcore.BIG, bytes=list(data))
    call("write_ram", address=1, bytes=list(data[::-1]))
    assert (emulator.read(testcore.BIG, 4096), emulator.read_ram(1, 4096)) == (data, data[::-1])
    assert call("read_memory", address=testcore.BIG + 10, length=2).endswith(":\n0A 0B")
    assert call("read_ram", address=1, length=2).endswith(":\nFF FE")

    call("pause_toggle")
    assert emulator.paused()
    frame = emulator.frame()
    call("state_slot_plus")
    call("save_state_current")
    call("frame_advance")
    assert emulator.frame() == frame + 1
    call("state_slot_minus")
    call("save_state_current")
    assert [slot for slot in range(4) if emulator.state_file(slot).exists()] == [0, 1]
    call("load_state_slot", slot=1)
    assert emulator.frame() == frame
    call("load_state_current")
    assert emulator.frame() == frame + 1
    call("reset")
    assert emulator.value("resets") == 1
    call("screenshot")
    assert len(list(emulator.screenshot_dir.glob("*.png"))) == 1


def use_emu_tools(server, emulator):
    assert server.data("emu_status")["state"] == "paused"
    server.call("emu_vars", action="define", name="it", value=f"u16@ram:{PLACE}")
    server.call("emu_write", values={"it": 0x1234})
    assert emulator.read_ram(PLACE, 2) == b"\x34\x12"
    assert "`length`" in server.error("emu_read", address=0, length=0.5)

    server.call("emu_search", action="start", type="u16")
    server.call("emu_snapshot", action="take", name="before")
    emulator.write_ram(PLACE, b"\x30\x12")
    assert server.data("emu_read", values=["it"]) == {"values": {"it": 0x1230}}
    # BizHawk's main memory is a region even on an unknown console.
    space = {"retroarch": "ram", "bizhawk": "wram", "libretro": "ram"}[emulator.backend]
    assert server.data("emu_search", action="filter", filter="decreased 4") == {
        "count": 1, "results": [f"u16@{space}:{PLACE:#x} {0x1230} {0x1234}"]}
    server.call("emu_snapshot", action="restore", name="before")
    assert emulator.read_ram(PLACE, 2) == b"\x34\x12"

    server.call("emu_freeze", action="hold", value="it", to=7)
    emulator.write_ram(PLACE, bytes(2))
    frame = emulator.frame()
    assert frame_shown(server.result("emu_play", script="a 2; - 1", screenshot=True)) == frame + 3
    server.call("emu_control", action="step", frames=2)
    assert emulator.frame() == frame_shown(server.result("emu_screenshot")) == frame + 5
    assert testcore.pad_log(emulator, frame + 1, 4) == [mask("a"), mask("a"), 0, 0]
    assert emulator.read_ram(PLACE, 2) == b"\7\0"

    server.call("emu_notes", action="write", name="plan", text="Go left.")
    assert server.call("emu_notes", action="read", name="plan").strip() == "Go left."
    assert "console" in server.error("emu_achievements", action="set", name="x", trigger="1=1.3.")
    assert server.call("emu_achievements", action="list").startswith("0 in all")


@pytest.mark.counts_resets
def test_an_official_client_uses_everything(official, launch):
    emulator = launch("test")
    emulator.real_time()
    if emulator.backend == "retroarch":
        client = official(emulator)
        use_retroarch_tools(client, emulator)
    else:  # test_bizhawk_tools.py uses its other tools
        client = official(emulator, "--tools", "emu")
        emulator.pause()
    if emulator.backend == "libretro":
        client.call("emu_game", action="reload")
    use_emu_tools(client, emulator)
    assert client.called == set(client.tools())

    status, screen = (client.ask("readResource", uri=resource["uri"])["contents"][0]
                      for resource in client.ask("listResources")["resources"])
    assert json.loads(status["text"])["state"] == "paused"
    assert testcore.frame_in_picture(base64.b64decode(screen["blob"])) == emulator.frame()

    client.call("emu_control", action="step", frames=20)
    assert {report["total"] for report in client.progress} == {20}

    client.call("emu_control", action="hold", buttons="start")
    client.call("emu_control", action="resume")
    emulator.wait_frames(2)
    assert emulator.value("pads")[0] == mask("start")
    client.finish()
    emulator.wait_frames(2)
    assert emulator.value("pads")[0] == 0


@pytest.mark.once
@pytest.mark.skipif(not SCHEMAS, reason="the official schemas are not beside the project")
@pytest.mark.parametrize("revision", REVISIONS)
@pytest.mark.counts_resets
def test_every_reply_fits_the_schema(mcp, retroarch, revision):
    emulator = retroarch("test")
    server = mcp(emulator, revision=revision)
    use_retroarch_tools(server, emulator)
    use_emu_tools(server, emulator)

    server.reply(server.begin("emu_play", {"progressToken": 1}, script="- 10"))
    assert server.inbox
    for note in server.inbox:
        server.check(note, "JSONRPCMessage")
        server.check(note, "ProgressNotification")
