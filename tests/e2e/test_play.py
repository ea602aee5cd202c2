"""Scripts, conditions and trace/, judged by the game's own counter and its log of the pads."""
import errno
import os
import select
import signal

import pytest
from backends import only_on
from rig import fails_with, testcore
from test_controls_io import mask

COUNTER = f"u32@{testcore.SYMBOLS['frame']}"


@pytest.fixture
def paused(launch, mount):
    emulator = launch("test", frame_at=0)
    fs = mount(emulator)
    fs.sh(f"echo 1 > ctl/pause; ln -s {COUNTER} vars/n")
    return emulator, fs


@pytest.fixture
def stream(cleanup):
    return lambda fs, name: cleanup.enter_context(open(fs / name, "rb", buffering=0))


def line(stream):
    assert select.select([stream], [], [], 60)[0], "no line came"
    return stream.read(65536).decode().rstrip("\n").split("\t")


def rows(stream, count):
    """The next lines, with frames counted from the first of them."""
    lines = [line(stream) for _ in range(count)]
    return [(int(frame) - int(lines[0][0]), *values) for frame, *values in lines]


def test_taps_groups_pads_and_conditions_press_on_exactly_their_frames(paused):
    emulator, fs = paused
    start = emulator.frame()
    fs.write("ctl/play", "start; wait 1; ((a 1; b+up 1) 2; - 1) 2; look\n"
                         "left+2:x until n increased 3 within 5; tap y # done")
    first = ["start"] * 2 + ["-"] * 3 + ["a", "b+up", "a", "b+up", "-"] * 2 + ["left"] * 3
    first += ["y", "y", "-", "-"]
    second = ["-"] * 15 + ["x"] * 3 + ["-"] * 4
    assert emulator.frame() - start == int(fs.read("ctl/play")) == 22
    assert testcore.pad_log(emulator, start + 1, 22) == list(map(mask, first))
    assert testcore.pad_log(emulator, start + 1, 22, player=2) == list(map(mask, second))


def test_a_condition_stops_on_its_first_frame_and_tells_how_many_ran(paused):
    emulator, fs = paused
    fs.sh(f"ln -s u32@{testcore.BIG} vars/goal")
    for text, frames in [("n >= goal", 3), ("n < goal", 0), ("n changed and not n < goal", 3),
                         ("(n = 0 or n increased 2) and goal unchanged within 2", 2)]:
        start = emulator.frame()
        fs.write("vars/goal", start + 3)
        fs.write("ctl/until", text)
        assert emulator.frame() - start == int(fs.read("ctl/until")) == frames, text


def test_a_condition_that_runs_out_ends_the_script_there(paused):
    emulator, fs = paused
    start = emulator.frame()
    with fails_with(errno.ETIME):
        fs.write("ctl/play", "b 1; a until n decreased within 3; x 5")
    assert 'step 2 ("a until n decreased within 3")' in fs.error()
    assert emulator.frame() - start == int(fs.read("ctl/play")) == 4
    fs.write("ctl/step", 1)
    assert testcore.pad_log(emulator, start + 1, 5) == list(map(mask, "baaa-"))


def test_a_mistake_shows_the_right_form_before_any_frame_runs(paused):
    emulator, fs = paused
    start = emulator.frame()
    # BizHawk's bus has no holes.
    hole = "u32@0xfffffffe" if emulator.backend == "bizhawk" else f"u8@{testcore.UNMAPPED}"
    for text, code, hint in [
        ("right 2, a 2", errno.EINVAL, '"right 2; a 2"'),
        ("(a 1; - 1", errno.EINVAL, '"(a 1; - 1) 30"'),
        ("5:a 1", errno.EINVAL, '"2:a 10"'),
        ("a until n = 1 n = 2", errno.EINVAL, '"a = 3 and b < c"'),
        ("a until livs = 1", errno.ENOENT, "livs"),
        (f"a until {hole} = 1", errno.EIO, ""),
        ("(" * 17 + "a" + ")" * 17, errno.EFBIG, "16 deep"),
        ("((a 9999) 9999) 9999", errno.ERANGE, "at most"),
    ]:
        with fails_with(code):
            fs.write("ctl/play", f"a 1; {text}")
        assert hint in fs.error(), text
    assert emulator.frame() == start


def test_a_pad_that_is_off_is_found_before_any_frame_runs(retroarch, mount):
    emulator = retroarch("test", frame_at=0, settings={"network_remote_enable_user_p2": False})
    fs = mount(emulator)
    fs.write("ctl/pause", 1)
    start = emulator.frame()
    with fails_with(errno.EOPNOTSUPP):
        fs.write("ctl/play", "a 3; 2:a 1")
    assert "network_remote_enable_user_p2" in fs.error() and emulator.frame() == start


@pytest.mark.once
def test_so_is_a_button_that_bizhawks_console_lacks(bizhawk, mount):
    emulator = bizhawk("gambatte")
    fs = mount(emulator)
    fs.sh("echo 1 > ctl/pause; echo up > pad/1")
    start = emulator.frame()
    with fails_with(errno.EOPNOTSUPP):
        fs.write("ctl/play", "a 3; l3 1")
    assert (emulator.frame(), fs.read("pad/1")) == (start, "up\n")


def test_a_trace_has_each_frame_that_is_stepped_or_played(paused, stream):
    emulator, fs = paused
    start = emulator.frame()
    trace = stream(fs, "trace/n")
    first = 0 if emulator.backend == "retroarch" else int(fs.read("frame"))
    fs.sh("echo 3 > ctl/step; echo 'a 2; b' > ctl/play; echo 'n increased 2' > ctl/until")
    assert [line(trace) for _ in range(12)] == [[str(first + i), str(start + i)] for i in range(12)]
    assert not select.select([trace], [], [], 0)[0] and os.listdir(fs / "trace") == []


def test_a_script_gives_the_same_trace_on_every_back_end(launch, mount, stream):
    emulator = launch("gambatte")
    emulator.wait_frames(30)
    fs = mount(emulator)
    fs.write("ctl/pause", 1)
    for name, kind in ("player_x", "u8"), ("score", "u16"), ("lives", "u8"):
        os.symlink(f"{kind}@{emulator.symbols[name]}", fs / "vars" / name)
    trace = stream(fs, "trace/score,lives")
    fs.write("ctl/play", "(b; wait 1) 2; right until score > 0 and lives < 3 within 60; b")
    assert rows(trace, 5) == [
        (0, "0", "3"), (1, "0", "2"), (6, "0", "1"), (36, "10", "1"), (37, "10", "3")]
    assert fs.read("ctl/play") == "40\n"


@only_on("retroarch", "bizhawk")
def test_only_the_built_in_emulator_tests_the_screen(paused):
    _, fs = paused
    with fails_with(errno.EOPNOTSUPP):
        fs.write("ctl/until", "screen changed")
    assert "built-in" in fs.error()


@pytest.mark.once
def test_the_screen_is_waited_for(rom, mount):
    fs = mount(rom("gambatte"))
    fs.sh("echo 140 > ctl/step; echo 'screen still 7' > ctl/until")
    assert fs.read("ctl/until") == "7\n"
    with fails_with(errno.ETIME):
        fs.write("ctl/until", "screen changed within 9")
    before = (fs / "screen.png").read_bytes()
    fs.sh("echo start > ctl/save; echo 'right until screen changed' > ctl/play")
    assert (fs / "screen.png").read_bytes() != before
    fs.sh(f"echo start > ctl/load; echo 'right {int(fs.read('ctl/play')) - 1}' > ctl/play")
    assert (fs / "screen.png").read_bytes() == before


@pytest.mark.once
def test_a_trace_misses_no_frame_at_full_speed(rom, mount, stream):
    game = rom("gambatte")
    fs = mount(game)
    fs.write("ctl/step", 60)
    trace = stream(fs, f"trace/u32@{game.symbols['frame']}")
    fs.sh("echo max > ctl/speed; echo 0 > ctl/pause")
    seen = rows(trace, 2000)
    assert seen == [(i, str(int(seen[0][1]) + i)) for i in range(2000)]


@pytest.mark.once
def test_a_sharer_that_stalled_is_told_of_the_gap_and_catches_up(builtin, mount, stream):
    emulator = builtin("test", frame_at=0)
    player, stalled = mount(emulator), mount(emulator)
    player.write("ctl/pause", 1)
    # Wide samples fill the emulator's queue for this client in few frames.
    wide = ",".join([f"hex64@{testcore.COUNTERS}"] * 12)
    for _ in range(20):
        stream(stalled, f"watch/{wide}")
    trace = stream(stalled, f"trace/{COUNTER}")
    start = int(line(trace)[1])
    stalled.process.send_signal(signal.SIGSTOP)
    try:
        player.write("ctl/step", 1000)
    finally:
        stalled.process.send_signal(signal.SIGCONT)
    kept = 0
    while len(row := line(trace)) == 2:
        kept += 1
        assert int(row[1]) == start + kept
    assert row == [f"# missed {1000 - kept}"] and int(line(trace)[1]) == start + 1000
