"""Pictures over MCP: scale, crop and grid, and whether they are current."""
import pytest

from rig import png, testcore
from rig.mcp import frame_shown, pictures_in, size_of, text_of


def files_in(result):
    assert not result.get("isError"), text_of(result)
    return pictures_in(result)


def pixels(result):
    file, = files_in(result)
    return png.decode(file)


def size(result):
    file, = files_in(result)
    return size_of(file)


def enlarged(rows, x, y, width, height, scale):
    return [[pixel for pixel in row[x:x + width] for _ in range(scale)]
            for row in rows[y:y + height] for _ in range(scale)]


def test_scale_and_crop_repeat_the_games_pixels(mcp, launch):
    server = mcp(launch("gambatte"))
    server.call("emu_control", action="step", frames=2)
    plain = server.result("emu_screenshot")
    whole = pixels(plain)
    assert (size(plain), text_of(plain)) == ((160, 144), "")
    part = server.result("emu_screenshot", scale=3, crop=[3, 1, 60, 20])
    assert pixels(part) == enlarged(whole, 3, 1, 60, 20, 3) and text_of(part) == ""
    assert len({pixel for row in pixels(part) for pixel in row}) > 1


@pytest.mark.once
def test_a_grid_and_the_bounds(mcp, rom):
    server = mcp(rom("gambatte"))
    assert "NO PICTURE YET" in text_of(server.result("emu_screenshot"))
    server.call("emu_control", action="step", frames=120)
    whole = pixels(server.result("emu_screenshot"))

    ruled = pixels(server.result("emu_screenshot", scale="2", crop="5,3,40,30", grid="8"))
    inside = [row[-80:] for row in ruled[-60:]]
    for y, (row, plain) in enumerate(zip(inside, enlarged(whole, 5, 3, 40, 30, 2))):
        assert [ours != theirs for ours, theirs in zip(row, plain)] == [
            (x + 10) % 16 == 0 or (y + 6) % 16 == 0 for x in range(80)]

    assert size(server.result("emu_screenshot", scale=8, grid=False, crop=None)) == (1280, 1152)
    cut = server.result("emu_screenshot", crop=[150, 140, 99, 99])
    assert size(cut) == (10, 4) and "only 10x4" in text_of(cut)
    for bad, words in [({"crop": [160, 0, 1, 1]}, "outside the 160x144"), ({"scale": 9}, "`scale`"),
                       ({"crop": [0, 0, 0, 1]}, "`crop`"), ({"crop": [1, 2]}, "`crop`"),
                       ({"grid": 1}, "`grid`")]:
        assert words in server.error("emu_screenshot", **bad)


@pytest.mark.once
def test_a_window_gives_the_games_own_pixels(mcp, desktop):
    server = mcp(desktop("gambatte"), config=False)
    server.call("emu_control", action="pause")
    assert size(server.result("emu_screenshot")) == (480, 432)
    for scale in (1, 2):
        result = server.result("emu_screenshot", scale=scale)
        assert size(result) == (160 * scale, 144 * scale)
        assert text_of(result).startswith("The emulator's own messages may cover")


@pytest.mark.once
def test_a_picture_of_the_window_has_none_of_the_last_ones_flash(mcp, desktop):
    emulator = desktop("gambatte", settings={"menu_show_load_content_animation": False})
    server = mcp(emulator, config=False)
    another = mcp(emulator, config=False, state_home=server.state_home)
    server.call("emu_play", script="wait 30")
    first, *later = [pixels(taker.result("emu_screenshot", crop=[0, 40, 160, 60]))
                     for taker in (server, server, another)]
    assert later == [first, first]


@pytest.mark.once
def test_any_scale_asks_a_play_for_a_picture(mcp, rom):
    server = mcp(rom("gambatte"))
    assert size(server.result("emu_play", script="wait 1", scale=1)) == (160, 144)
    assert not files_in(server.result("emu_play", script="wait 1", scale=1, screenshot=False))


def test_retroarchs_picture_after_a_load_is_not_passed_off(mcp, mount, retroarch):
    emulator = retroarch("test", settings={"savestate_thumbnail_enable": False})
    server = mcp(emulator)
    files = mount(emulator, state_home=server.state_home)
    server.call("emu_control", action="step")
    server.call("emu_control", action="save", name="here")
    saved = emulator.frame()
    assert "few frames later" in text_of(server.result("emu_screenshot"))
    server.call("emu_control", action="save", slot=1)

    for state in ("here", 1):
        server.call("emu_control", action="step", frames=10)
        assert text_of(server.result("emu_screenshot")) == ""
        files.write("ctl/load", state)
        assert emulator.frame() == saved
        assert text_of(server.result("emu_screenshot")).startswith("NOT CURRENT")
    png.decode((files / "screen.png").read_bytes())
    assert "NOT CURRENT" in files.error()
    _, caveat = server.request("resources/read", uri="emufs://screen.png")["result"]["contents"]
    assert "NOT CURRENT" in caveat["text"]

    # To emufs, a write looks the same as frames that the player has run.
    emulator.write_ram(0, b"changed")
    assert text_of(server.result("emu_screenshot")).startswith("PERHAPS NOT CURRENT")
    server.call("emu_control", action="resume")
    server.call("emu_control", action="pause")
    result = server.result("emu_screenshot")
    assert (text_of(result), frame_shown(result)) == ("", emulator.frame())


def test_a_slots_thumbnail_stands_in(mcp, retroarch):
    emulator = retroarch("test", settings={"savestate_thumbnail_enable": True})
    server = mcp(emulator)
    server.call("emu_control", action="step")
    server.call("emu_control", action="save", slot=2)
    thumbnail = testcore.frame_in_picture(
        emulator.state_file(2).with_suffix(".state2.png").read_bytes())
    server.call("emu_control", action="step", frames=10)
    server.call("emu_control", action="load", slot=2)
    result = server.result("emu_screenshot")
    assert frame_shown(result) == thumbnail < emulator.frame() + 10
    assert "thumbnail" in text_of(result)


@pytest.mark.once
def test_retroarch_shows_the_picture_in_a_state_of_the_built_in_emulator(mcp, retroarch):
    emulator = retroarch("gambatte")
    outside = mcp(emulator)
    inside = mcp(None, "--game", emulator.rom, state_home=outside.state_home)
    inside.call("emu_play", script="- 120; right 30")
    inside.call("emu_control", action="save", name="there")
    outside.call("emu_control", action="pause")
    outside.call("emu_control", action="load", name="there")
    result = outside.result("emu_screenshot")
    assert "stored in the loaded state" in text_of(result)
    assert pixels(result) == pixels(inside.result("emu_screenshot"))

    outside.call("emu_control", action="save", name="bare")
    inside.call("emu_control", action="load", name="bare")
    assert "NO PICTURE YET" in text_of(inside.result("emu_screenshot"))
