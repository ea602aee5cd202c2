"""The emu_* tools that see and steer the emulator."""
import pytest

from rig.mcp import frame_shown, mask


def test_status(mcp, launch):
    emulator = launch("nestopia")
    server = mcp(emulator)
    status = server.data("emu_status")
    own = {"retroarch": {"slot": 0, "memory_map": False},
           "bizhawk": {"slot": 1, "memory_map": True},
           "libretro": {"slot": 0, "memory_map": False}}[emulator.backend]
    assert status.items() >= {"state": "playing", "system": "nes", "game": "counter",
                              "byte_order": "little", **own}.items()
    assert {"name": "wram", "bus": "0x0", "size": 2048, "writable": True} in status["regions"]
    checks = server.data("emu_status", check=True)["checks"]
    assert any(check.split()[:2] == ["ok", "pad:"] for check in checks)

    if emulator.backend == "retroarch":
        emulator.restart("test")
        assert "--system" in server.data("emu_status")["hint"]
    emulator.restart(None)
    assert server.data("emu_status") == {"state": "contentless", **emulator.identity(), **(
        {"speed": "1"} if emulator.backend == "libretro" else {})}


@pytest.mark.counts_resets
def test_controls(mcp, launch):
    emulator = launch("test")
    server = mcp(emulator)
    for _ in range(2):
        assert server.call("emu_control", action="pause") == "Paused" and emulator.paused()
    frame = emulator.frame()
    assert server.call("emu_control", action="save", slot=2) == "Saved to slot 2"
    assert server.call("emu_control", action="step", frames=7) == "Ran 7 frames; paused"
    server.call("emu_control", action="step")
    assert emulator.frame() == frame_shown(server.result("emu_screenshot")) == frame + 8
    assert not list(emulator.screenshot_dir.iterdir())

    server.call("emu_control", action="select", slot=3)
    server.call("emu_control", action="save")
    assert [slot for slot in range(5) if emulator.state_file(slot).exists()] == [2, 3]
    server.call("emu_control", action="load", slot=2)
    assert emulator.frame() == frame
    server.call("emu_control", action="reset")
    assert emulator.value("resets") == 1 and emulator.paused()
    assert server.call("emu_control", action="resume") == "Playing" and not emulator.paused()


@pytest.mark.parametrize("ending", ["input", "signal"])
def test_held_buttons_are_released_at_the_end(mcp, launch, ending):
    emulator = launch("test")
    server = mcp(emulator)
    assert server.call("emu_control", action="hold", buttons="A+right", player=2) == (
        "Player 2 holds right a")
    emulator.wait_frames(2)
    assert emulator.value("pads") == (0, mask("a", "right"), 0, 0)
    assert server.data("emu_status")["held"] == {"2": "right a"}
    if ending == "signal":
        server.process.terminate()
        server.process.wait(20)
    server.finish()
    emulator.wait_frames(2)
    assert emulator.value("pads") == (0, 0, 0, 0)


@pytest.mark.once
def test_buttons_that_a_mount_holds_outlast_the_server(mcp, mount, retroarch):
    emulator = retroarch("test")
    files = mount(emulator)
    files.write("pad/2", "x")
    server = mcp(emulator, state_home=files.state_home)
    server.call("emu_control", action="hold", buttons="a")
    assert server.data("emu_status")["held"] == {"1": "a", "2": "x"}
    server.finish()
    emulator.wait_frames(2)
    assert emulator.value("pads") == (0, mask("x"), 0, 0)


def test_progress_rises_and_comes_only_when_asked_for(mcp, launch):
    emulator = launch("test")
    emulator.real_time()
    server = mcp(emulator)
    server.call("emu_control", action="step", frames=20)
    assert not server.inbox
    server.reply(server.begin("emu_control", {"progressToken": "t"}, action="step", frames=40))
    for note in server.inbox:
        server.check(note, "ProgressNotification")
    reports = [note["params"] for note in server.inbox]
    done = [report["progress"] for report in reports]
    assert len(done) > 1 and done == sorted(set(done)) and done[-1] <= 40
    assert {(report["progressToken"], report["total"]) for report in reports} == {("t", 40)}
