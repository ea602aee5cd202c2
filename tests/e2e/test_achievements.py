"""achievements/: triggers, leaderboards and rich presence, judged against the games' own rules.

In each game a press of B costs one of three lives, and the last loss gives three again.
"""
import errno
import json
import os
import select
import shutil

import pytest
import rig
from backends import only_on
from rig import fails_with, wait_until
from rig.achievements import fields, rows

SAMPLES = rig.SOURCE / "tests/samples"

# Where the standard layout has `lives`, and some RAM that is left alone, with its bus address.
GAMES = {
    "gambatte": (0xC006, 0xC800, 0xC800),
    "nestopia": (0x14, 0x400, 0x400),
    "mgba-gba": (0x8014, 0x8400, 0x02000400),
}


def settled(emulator, mount, *args, **options):
    """A mount of the game, paused once it has started."""
    fs = mount(emulator, *args, **options)
    wait_until(lambda: emulator.value("lives") == 3 and emulator.frame() > 2, "the game's start")
    fs.write("ctl/pause", 1)
    return fs


@pytest.fixture
def fs(rom, mount):
    """The demo game on the built-in emulator, 30 frames in."""
    made = mount(rom("gambatte"))
    made.write("ctl/step", 30)
    return made


class Events:
    """The stream, read without waiting. Frames count from `origin`."""

    def __init__(self, fs, origin=0):
        self.fd = os.open(fs / "achievements/events", os.O_RDONLY | os.O_NONBLOCK)
        self.origin = origin

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        os.close(self.fd)

    def take(self):
        lines = []
        while select.select([self.fd], [], [], 0)[0]:
            frame, *rest = os.read(self.fd, 4096).decode().removesuffix("\n").split("\t")
            lines.append((int(frame) - self.origin, *rest))
        return lines


def frame_of(fs, backend):
    """RetroArch counts no frames, so those of achievements start at 0."""
    return 0 if backend == "retroarch" else int(fs.read("frame"))


@pytest.mark.parametrize("core", GAMES)
@only_on("retroarch", "libretro")
def test_all_logic_comes_true_on_the_same_frames(launch, mount, backend, core):
    check_all_logic(launch(core), mount, backend, core)


@pytest.mark.once
def test_all_logic_on_bizhawk(bizhawk, mount):
    check_all_logic(bizhawk("gambatte"), mount, "bizhawk", "gambatte")


def check_all_logic(emulator, mount, backend, core):
    at, spare, spare_on_bus = GAMES[core]
    lives, fs = f"0xH{at:x}", settled(emulator, mount)
    # A pointer to a pointer, which leads to 4 bytes before `lives`.
    fs.write(f"at/u16@{spare_on_bus}", spare + 0x100)
    fs.write(f"at/u16@{spare_on_bus + 0x100}", at - 4)
    lost = f"{lives}<d{lives}"
    triggers = {
        "delta": f"{lives}=2_d{lives}=3",
        "hits": f"{lost}.3.",
        "reset": f"{lost}.2._R:{lives}=1",
        "pause": f"1=1.8._P:{lives}=2",
        "either": f"{lost}S{lives}=0S{lives}=1",
        "pointer": f"I:0x {spare:x}_I:0x 0_0xH4=1",
        "primed": f"{lives}!=3_T:{lives}=1",
    }
    for name, trigger in triggers.items():
        fs.write(f"achievements/{name}", trigger)
    fs.write("achievements/sets/1.json", json.dumps({
        "Achievements": [],
        "Leaderboards": [{"ID": 7, "Title": "Short life", "Format": "VALUE",
                          "Mem": f"STA:{lives}=2_d{lives}=3::CAN:0=1::SUB:{lives}=1::VAL:M:1=1"}],
        "RichPresencePatch": f"Lookup:Mood\n2=wary\n3=fresh\n\nDisplay:\n?{lives}=1?Last life\n"
                             f"@Mood({lives}) with @Number({lives})"}))
    assert fs.read("achievements/presence") == "fresh with 3\n"

    # B goes down on frames 3, 7, 11 and 15.
    with Events(fs, frame_of(fs, backend)) as events:
        fs.write("ctl/play", "- 2; b 2; - 2; b 2")
        assert fs.read("achievements/presence") == "Last life\n"
        fs.write("ctl/play", "- 2; b 2; - 2; b 2")
        seen = events.take()
    assert fs.read("achievements/presence") == "wary with 2\n"
    assert sorted(seen) == sorted([
        *((1, "active", name, "") for name in [*triggers, "Short life"]),
        (3, "triggered", "delta", ""), (3, "paused", "pause", ""), (3, "primed", "primed", ""),
        (3, "started", "Short life", "1"),
        (7, "triggered", "either", ""), (7, "triggered", "pointer", ""), (7, "reset", "reset", ""),
        (7, "triggered", "primed", ""), (7, "active", "pause", ""),
        (7, "submitted", "Short life", "5"), (8, "active", "Short life", ""),
        (12, "triggered", "pause", ""),
        (15, "triggered", "hits", ""), (15, "started", "Short life", "1"),
    ])
    assert "approximate" not in fields(fs, "hits")
    assert rows(fs, "reset") == [["core", f"{lost}.2.", "2", "2", "false", "hits 1/2"],
                                 ["core", f"R:{lives}=1", "2", "1", "false", "hits 0"]]


def test_a_named_state_keeps_progress_and_a_reset_does_not(launch, mount, backend):
    fs = settled(launch("gambatte"), mount)
    fs.write("achievements/twice", "0xHc006<d0xHc006.2.")
    origin = frame_of(fs, backend)
    fs.sh("echo '- 1; b 1; - 1' > ctl/play; echo once > ctl/save")
    for _ in range(2):
        fs.write("ctl/play", "b until achievement twice within 5")
        assert fs.read("ctl/play") == "1\n"
        assert int(fields(fs, "twice")["frame"]) == origin + 4
        fs.sh("echo won > ctl/save; echo once > ctl/load")
        assert (fields(fs, "twice")["state"], rows(fs, "twice")[0][5]) == ("active", "hits 1/2")
    fs.write("ctl/load", "won")
    assert int(fields(fs, "twice")["frame"]) == origin + 4
    fs.write("ctl/reset", 1)
    assert (fields(fs, "twice")["state"], rows(fs, "twice")[0][5]) == ("waiting", "hits 0/2")


def test_a_playing_game_is_followed(launch, mount, backend):
    emulator = launch("gambatte")
    fs = settled(emulator, mount)
    fs.sh("echo 0xHc006=9 > achievements/nine; echo 1 > ctl/step")
    assert "approximate" not in fields(fs, "nine")
    fs.write("ctl/pause", 0)
    emulator.write(emulator.symbols["lives"], b"\x09")
    wait_until(lambda: fields(fs, "nine")["state"] == "triggered", "the trigger")
    assert fields(fs, "nine").get("approximate") == (None if backend == "libretro" else "yes")
    fs.sh("echo 1 > ctl/pause; echo 0xHc006=8 > achievements/nine; echo 1 > ctl/step")
    assert fields(fs, "nine") == {"state": "active", "trigger": "0xHc006=8"}


def test_what_cannot_be_reached_is_never_zero(launch, mount):
    fs = settled(launch("mgba-gba"), mount)
    fs.sh("""echo 0x100000 > at/u32@0x02000400; echo 0 > at/u8@0x02000500
             echo '0xH100000=0_0xH8014=2' > achievements/fixed
             echo 'I:0xX8400_0xH0=0_0xH8014=2' > achievements/pointed
             echo '- 1; b 2' > ctl/play""")
    for name in "fixed", "pointed":
        assert fields(fs, name)["state"] == "disabled"
        assert fields(fs, name)["reason"] == "0x100000 cannot be reached"
    assert rows(fs, "fixed")[0][2] == "?"
    with fails_with(errno.EIO):
        fs.write("ctl/until", "achievement fixed within 5")
    assert "0x100000" in fs.error()
    fs.sh("echo 0x8500 > at/u32@0x02000400; echo 1 > ctl/step")
    assert fields(fs, "pointed")["state"] == "triggered"


def test_retroarch_itself_unlocks_on_the_same_frame(retroarch, mount, cleanup):
    """Logged in, it also shows `ram` in the standard layout, which must make no difference."""
    trigger = "0xHc006<d0xHc006_0xHc006=1"
    # Which of these it unlocks spells out the low bits of the game's frame counter.
    witnesses = {10 + 2 * bit + value: f"{trigger}_0x{size}c000={value}"
                 for bit, size in enumerate("MNOP") for value in (0, 1)}
    server = cleanup.enter_context(rig.AchievementServer({2: trigger, **witnesses}))
    emulator = retroarch("gambatte",
                         settings={**server.settings, "cheevos_hardcore_mode_enable": False})
    wait_until(server.session_started, "the login")
    emulator.wait_frames(30)
    fs = settled(emulator, mount)
    fs.write("achievements/last", trigger)
    fs.write("ctl/play", "- 2; b 2; - 3; b until achievement last within 5")
    frame = emulator.frame()
    assert fields(fs, "last")["frame"] == "8"
    fs.write("ctl/pause", 0)
    wait_until(lambda: len(server.awarded) == 5, "RetroArch's unlocks")
    assert server.awarded == {2, *(10 + 2 * bit + (frame >> bit & 1) for bit in range(4))}


@pytest.mark.once
def test_a_mount_that_has_not_used_them_sends_nothing(retroarch, relay, mount):
    emulator = retroarch("gambatte")
    first = mount(emulator)
    first.write("achievements/x", "0xHc006=2")
    link = relay(emulator)
    fs = mount(link, state_home=first.state_home)
    fs.sh("ls -l > /dev/null; cat status > /dev/null; echo 1 > ctl/step; echo 0 > ctl/pause")

    del link.requests[:]
    emulator.wait_frames(20)
    assert not link.requests
    assert "x" in os.listdir(fs / "achievements")
    del link.requests[:]
    wait_until(lambda: len(link.requests) > 10, "sampling")


@pytest.mark.once
def test_a_condition_shows_its_values_and_variables(fs):
    fs.sh("""ln -s u8@0xC006 vars/lives; ln -s u16@0xC004 vars/score
             ln -s 'u8@[0xC800]+2' vars/behind; echo 0xC900 > at/u16@0xC800
             echo 0x42 > at/u8@0xC902; echo -1.5 > at/f32@0xC910""")
    fs.write("achievements/x", "A:0xHc005*2_0xHc006>d0x c004_I:0x c800_b0xH2=0xS2"
                               "SfFc910>f1.25SM:0xMc006=1.5.")
    fs.write("ctl/step", 2)
    assert fields(fs, "x")["measured"] == "2/5"
    assert rows(fs, "x") == [
        ["core", "A:0xHc005*2", "0", "2", "-", "hits 0", "score+0x1"],
        ["core", "0xHc006>d0x c004", "3", "0", "true", "hits 2", "lives,score"],
        ["core", "I:0x c800", "51456", "-", "-", "hits 0"],
        ["core", "b0xH2=0xS2", "42", "1", "false", "hits 0", "behind"],
        ["alt1", "fFc910>f1.25", "-1.5", "1.25", "false", "hits 0"],
        ["alt2", "M:0xMc006=1.5.", "1", "1", "true", "hits 2/5", "lives"],
    ]


@pytest.mark.once
def test_a_bad_trigger_is_refused_and_the_old_one_stays(fs):
    fs.write("achievements/x", "0xHc006=2\n")
    for trigger, cause in [("0xHc006=", "Invalid memory operand"),
                           ("0xHc006?2", "Invalid operator"),
                           ("0xHc006=2 _0xHc004=1", "ignore the end"), ("\n", "empty"),
                           ("0xHc006=2\n0xHc004=1", "ignore the end")]:
        with fails_with(errno.EINVAL):
            fs.write("achievements/x", trigger)
        assert cause in fs.error()
    assert fields(fs, "x")["trigger"] == "0xHc006=2"
    assert fs.sh("touch achievements/y || echo 0=1 > 'achievements/a b'", check=False).returncode
    with fails_with(errno.ENOENT):
        fs.write("ctl/until", "achievement y within 5")
    fs.sh("rm achievements/x")
    assert sorted(os.listdir(fs / "achievements")) == ["presence", "sets"]

    # A shell writes this in several pieces.
    fs.sh(f"echo {'_'.join(['0xHc006=3'] * 1000)} > achievements/long")
    assert len(rows(fs, "long")) == 1000


@pytest.mark.once
def test_a_set_is_taken_but_for_its_bad_entries(fs):
    text = ('1.3.0.0\r\n1943: The Demo\r\n'
            '111000001:"0xHc006=2_d0xHc006=3":"Ouch: \\"one\\"":Lose a life::::me:5:::::00000\r\n'
            '111000002:"0xHc006=":Broken:::::me:5:::::00000\r\n'
            'L111000001:"0xHc006=2":"0=1":"0xHc006=1":"M:0xHc006*60":FRAMES:Run:Down:1\r\n'
            'N0:0xc006:"Lives"\r\n')
    fs.write("achievements/sets/1-User.txt", text)
    assert 'line 4: "Broken" is left out: Invalid memory operand' in fs.error()
    assert fs.read("achievements/sets/1-User.txt") == text
    fs.write("ctl/play", "- 1; b until achievement 111000001; - 3; b 1")
    assert fs.read("achievements/sets/report").splitlines() == [
        '1-User.txt: line 4: "Broken" is left out: Invalid memory operand',
        "# 1-User.txt",
        'triggered\tOuch: "one"\tachievement 111000001\tframe: 32',
        "submitted\tRun\tleaderboard 111000001\tframe: 36\tsubmitted: 0:01.00",
    ]
    assert fields(fs, 'Ouch: "one"')["id"] == "111000001"
    with fails_with(errno.EINVAL):
        os.unlink(fs / "achievements/Run")
    assert "sets/1-User.txt" in fs.error()
    with fails_with(errno.EINVAL):
        fs.write("achievements/sets/notes.txt", '1.0\nDemo\nN0:0xc006:"Lives"\n')
    assert "labels/" in fs.error()
    fs.sh("rm achievements/sets/1-User.txt")
    assert fs.sh("ls achievements/sets; cat achievements/sets/report") == "report\n"


@pytest.mark.once
def test_they_stay_with_the_game_and_start_afresh(fs, rom):
    fs.sh("echo 0xHc006=2 > achievements/x; echo '- 1; b 1' > ctl/play")
    assert fields(fs, "x")["frame"] == "32"
    fs.write("ctl/game", rom("nestopia").path)
    assert not (fs / "achievements/x").exists()
    fs.write("ctl/game", rom("gambatte").path)
    fs.write("ctl/play", "- 40; b 1; - 5")
    assert fields(fs, "x")["frame"] == "41"


@pytest.mark.once
def test_progress_is_restored_in_a_new_mount_unless_the_trigger_changed(fs):
    fs.sh("""echo plain > ctl/save; echo 1=1.50. | tee achievements/{same,changed}
             echo 10 > ctl/step; echo ten > ctl/save; echo 1=1.60. > achievements/changed""")
    fs.unmount()
    fs.start()
    fs.write("ctl/load", "ten")
    assert [rows(fs, name)[0][5] for name in ("same", "changed")] == ["hits 10/50", "hits 0/60"]
    fs.write("ctl/load", "plain")
    assert rows(fs, "same")[0][5] == "hits 0/50"
    heads = {path.name: path.read_bytes().split(b"\n")[0]
             for path in fs.state_home.glob("emufs/games/*/states/*")}
    assert heads == {"plain": b"emufs-state 1", "ten": b"emufs-state 2"}


@pytest.mark.once
def test_the_variables_go_out_as_code_notes_and_come_back(fs):
    fs.sh("""ln -s u8@0xC006 vars/lives; ln -s s16be@0xC004 vars/score; ln -s str4@0xC810 vars/name
             ln -s 'bcd16@[0xC800]+0x12' vars/hp; echo 'Starts at "3"' > notes/lives""")
    notes = fs.read("export/code-notes.txt")
    assert notes.splitlines() == [
        r'N0:0xc004:"[16-bit BE signed] score"',
        r'N0:0xc006:"[8-bit] lives\r\nStarts at \"3\""',
        r'N0:0xc800:"[16-bit pointer]\r\n+0x12 | [16-bit BCD] hp"',
        r'N0:0xc810:"[4 bytes ASCII] name"',
    ]
    fs.sh("rm vars/*")
    fs.write("labels/1-User.txt", "1.0\nDemo\n" + notes)
    assert [os.readlink(fs / "vars" / name).rpartition("/")[2]
            for name in ("lives", "score", "name")
            ] == ["u8@0xc006", "s16be@0xc004", "str4@0xc810"]


@pytest.mark.once
def test_an_agent_does_the_same(rom, mcp, tmp_path):
    agent = mcp(rom("gambatte"))

    def use(action, **arguments):
        return agent.call("emu_achievements", action=action, **arguments)

    agent.call("emu_play", script="- 30")
    assert use("set", name="ouch", trigger="0xHc006=2").startswith("state: waiting\n")
    assert "Invalid" in agent.error("emu_achievements", action="set", name="x", trigger="0xH1=")
    (tmp_path / "1-Rich.txt").write_text("Display:\nLives: @Number(0xHc006)\n")
    assert use("import", path=str(tmp_path / "1-Rich.txt")).startswith("Took 1 from 1-Rich.txt")
    assert "left out" in use("import", name="mine", text='1:"0=1":Never\n2:"0=":Bad\n')
    agent.call("emu_play", script="- 1; b until achievement ouch")
    assert "frame: 32\n" in use("show", name="ouch")
    listed = use("list")
    assert "Presence: Lives: 2\n" in listed and "32\ttriggered\touch\t\n" in listed
    assert "\ttriggered\t" not in use("list")
    for name in "ouch", "mine", "1-Rich.txt":
        use("remove", name=name)
    assert use("list").startswith("0 in all")


@pytest.mark.once
def test_the_stored_samples_open(builtin, mount):
    fs = mount(builtin("test", SAMPLES / "sample.txt", systemid="nes"))
    shutil.copytree(SAMPLES / "achievements-1", fs.state_home / "emufs", dirs_exist_ok=True)
    fs.sh("echo 1 > ctl/pause; echo ten > ctl/load")
    assert rows(fs, "fifty") == [["core", "1=1.50.", "1", "1", "true", "hits 10/50"]]
    assert fields(fs, "Soon")["state"] == "triggered"
    fs.write("ctl/until", "achievement fifty")
    assert fs.read("ctl/until") == "40\n"


@pytest.mark.once
def test_long_rich_presence_is_whole_or_refused(fs):
    def show(times):
        script = f"Lookup:Long\n3={'x' * 255}\n\nDisplay:\n" + "@Long(0xHc006)" * times
        fs.write("achievements/sets/1.json",
                 json.dumps({"Achievements": [], "RichPresencePatch": script}))
        return fs.read("achievements/presence")

    assert show(257) == "x" * 65535 + "\n"
    with fails_with(errno.EFBIG):
        show(258)
    assert "rich presence is over 65535 bytes" in fs.error()


@pytest.mark.once
def test_a_term_that_would_overrun_librcheevos_is_refused(fs):
    def board(formulas):
        return {"Leaderboards": [{"ID": 7, "Title": "Time", "Format": "VALUE",
                                  "Mem": f"STA:0xHc006=2::CAN:0=1::SUB:0=1::{formulas}"}]}

    long = "0xH" + "0" * 200
    for part in [board(f"VAL:{long}"), board(f"VAL:0xH0::pro:0xH0_{long}"),
                 board("VAL:0xH0" + "*." * 25),
                 {"RichPresencePatch": f"Display:\n@Number(0xH0) @Number({long})"}]:
        with fails_with(errno.EINVAL):
            fs.write("achievements/sets/1.json", json.dumps({"Achievements": [], **part}))
        assert "at most 60 bytes" in fs.error()
    script = f"Display:\n@Number({'_'.join(['0xHc006*2'] * 20)}) ({'so ' * 30})"
    fs.write("achievements/sets/1.json",
             json.dumps({"Achievements": [], "RichPresencePatch": script}))
    assert fs.read("achievements/presence") == f"120 ({'so ' * 30})\n"


@pytest.mark.once
def test_a_macros_formula_is_right_before_any_frame_has_run(fs):
    script = "Display:\n@Number(0xHc006*2) @Number(A:0xHc006_M:0xHc006*10) @Number(M:0xHc006=3)"
    fs.write("achievements/sets/1.json",
             json.dumps({"Achievements": [], "RichPresencePatch": script}))
    assert fs.read("achievements/presence") == "6 33 0\n"
    fs.write("ctl/step", 4)
    assert fs.read("achievements/presence") == "6 33 4\n"


@pytest.mark.once
def test_macros_that_would_overrun_librcheevos_are_refused(fs):
    def show(line):
        fs.write("achievements/sets/1.json",
                 json.dumps({"Achievements": [], "RichPresencePatch": f"Display:\n{line}"}))
        return fs.read("achievements/presence")

    assert show("@Nmber(0xH0)") == "[Unknown macro]Nmber(0xH0)\n"
    assert show("@ASCIIChar(0xHc006)" * 255) == "?" * 255 + "\n"
    for line, cause in [(f"@Nmber({'0xH0_' * 50}0xH0)", "defines the macro @Nmber"),
                        ("@ASCIIChar(0xHc006)" * 256, "at most 255")]:
        with fails_with(errno.EINVAL):
            show(line)
        assert cause in fs.error()
