"""at/, vars/ and ctl/until: typed values, their names, and stepping until one passes a test."""
import errno
import os
import struct

import pytest

from rig import fails_with, testcore, wait_until

FREE = 0xC900  # RAM that game.gb never touches

# type, text, bytes
TYPED = [
    ("u8", "200", b"\xc8"), ("s8", "-2", b"\xfe"), ("u16", "4660", b"\x34\x12"),
    ("s16be", "-2", b"\xff\xfe"), ("u24", "197121", b"\1\2\3"), ("u32be", "1", b"\0\0\0\1"),
    ("s32", "-2147483648", b"\0\0\0\x80"), ("f32", "-1.5", struct.pack("<f", -1.5)),
    ("bcd8", "42", b"\x42"), ("bcd24be", "13450", b"\x01\x34\x50"), ("bit0", "0", b"\x54"),
    ("bit7", "1", b"\xd5"), ("hex3", "00ab07", b"\0\xab\7"), ("str6", "Hi yo", b"Hi yo\0"),
]


@pytest.fixture
def game(launch, mount):
    emulator = launch("gambatte")
    return emulator, mount(emulator)


def test_each_type_is_written_and_read_and_touches_no_other_byte(game):
    emulator, m = game
    for name, text, stored in TYPED:
        emulator.write(FREE, b"\x55" * 9)
        m.write(f"at/{name}@{FREE + 1:#x}", f" {text}\r\n")
        assert emulator.read(FREE, 9) == (b"\x55" + stored).ljust(9, b"\x55"), name
        assert m.read(f"at/{name}@{FREE + 1:#x}") == text + "\n"
    assert not emulator.paused()


def test_every_way_to_spell_a_place(game):
    emulator, m = game
    emulator.write(FREE, b"\x07\x00\xc9\xc9\x01\x01\xc9")
    places = ["0xC900", "$c900", "51456", "0xc8ff+2-1", "wram:0x900", "WRAM:$900", "ram:0x900",
              "[0xc901]", "[wram:0x901]+4-4", "[[0xc905]]", "[u16be@0xc903]-1"]
    assert m.read("at/" + ",".join(f"u8@{place}" for place in places)).split() == ["7"] * 11
    assert os.listdir(m / "at") == os.listdir(m / "watch") == []


def test_a_pointer_is_followed_at_every_access(game):
    emulator, m = game
    emulator.write(FREE, b"\x10\xc9".ljust(0x10, b"\0") + bytes(range(32)))
    value = f"at/u8@[{FREE}]+2"
    assert m.read(value) == "2\n"
    emulator.write(FREE, b"\x20")
    assert m.read(value) == "18\n"
    m.write(value, 99)
    assert emulator.read(FREE + 0x10, 32) == bytes([*range(18), 99, *range(19, 32)])
    emulator.write(FREE, b"\0\0")
    for access in m.read, lambda name: m.write(name, 1):
        with fails_with(errno.EIO):
            access(value)
        assert "the pointer is null" in m.error()
    assert not emulator.paused()


def test_a_bad_write_names_its_cause_and_changes_nothing(game):
    emulator, m = game
    before = emulator.read(FREE, 8)
    for name, text, code, cause in [
        ("u8@0xc900", "256", errno.ERANGE, "from 0 to 255"),
        ("u8@0xc900", "nine", errno.EINVAL, "whole number"),
        ("u8@0xc900", "\n", errno.EINVAL, "write 1 value"),
        ("u8@0xc900,s8@0xc901", "1 128", errno.ERANGE, "s8@0xc901: "),
        ("u8@0xc900,u8@0xc901", "1", errno.EINVAL, "write 2 value"),
        ("u8@0xc900,u8@0x100", "1 1", errno.EROFS, "u8@0x100: "),
        ("u8@0xc900,u8@0x900000", "1 1", errno.EIO, "u8@0x900000: "),
        ("u8@0xc900,u16@wram:0x1fff", "1 1", errno.EIO, "do not fit in wram"),
        ("u8@0xc900,livs", "1 1", errno.ENOENT, 'no variable "livs"'),
        ("u8@ewram:0", "1", errno.ENOENT, 'no region "ewram"'),
        ("u9@0xc900", "1", errno.EINVAL, "is no type"),
        ("0xc900", "1", errno.EINVAL, "TYPE@PLACE"),
    ]:
        with fails_with(code):
            m.write(f"at/{name}", text)
        assert cause in m.error()
    assert emulator.read(FREE, 8) == before


def test_several_values_are_read_in_one_frame(launch, mount):
    emulator = launch("test")
    m = mount(emulator)
    values = ",".join(f"u32@{testcore.STAMPED + 16384 * i:#x}" for i in range(60))
    frames = []
    for _ in range(20):
        frames.append(set(m.read(f"at/{values}").split()))
        emulator.wait_frames(1)
    assert {len(seen) for seen in frames} == {1} and frames[0] != frames[-1]


@pytest.mark.once
@pytest.mark.parametrize("count", [4, 60])
def test_several_values_are_written_in_one_frame(retroarch, mount, relay, count):
    ra = retroarch("test")
    wire = relay(ra)
    m = mount(wire)
    m.write("at/" + ",".join(f"u32@{testcore.BIG + 8 * i}" for i in range(count)), "7 " * count)
    assert struct.unpack(f"<{2 * count}I", ra.read(testcore.BIG, 8 * count))[::2] == (7,) * count
    writes = [i for i, request in enumerate(wire.requests) if b"WRITE_CORE" in request]
    toggles = [i for i, request in enumerate(wire.requests) if b"PAUSE_TOGGLE" in request]
    if count == 4:
        assert len({wire.requests[i] for i in writes}) == 1 and not toggles
    else:
        assert toggles[0] < writes[0] and writes[-1] < toggles[-1] and not ra.paused()


def test_variables_are_links_that_the_usual_tools_manage(game):
    emulator, m = game
    lives = f"u8@{emulator.symbols['lives']:#x}"
    m.sh(f"ln -s {lives} vars/lives; echo 7 > vars/lives; ln -s ../at/bit1@lives vars/two")
    assert emulator.value("lives") == 7
    assert m.sh("cat vars/lives vars/two at/lives,hex1@lives+0") == "7\n1\n7 07\n"
    assert os.readlink(m / "vars/lives") == f"../at/{lives}"
    assert os.lstat(m / "vars/lives").st_size == len(f"../at/{lives}")
    assert m.sh("mv vars/two vars/flag; ls vars") == "flag\nlives\n"
    assert m.error() == ""

    with fails_with(errno.EEXIST):
        os.symlink("u8@0xc000", m / "vars/lives")
    for target, name, code in [("u8@0xc000", "a b", errno.EINVAL), ("u8", "x", errno.ENOENT),
                               ("u8@x", "x", errno.EINVAL), ("u8@wram:0x2000", "x", errno.EIO)]:
        with fails_with(code):
            os.symlink(target, m / "vars" / name)
    with fails_with(errno.ENOENT):
        m.write("vars/livs", 1)
    assert "ln -s" in m.error()
    for line, cause in [("ln -s u9@0 vars/y", "is no type"), ("ln -s lives vars/9", "be a name"),
                        ("mv vars/flag vars/a,b", "be a name"), ("cat vars/y", "no variable"),
                        ("mkdir snap/a; mv snap/a snap/b", "only variables can be renamed")]:
        assert m.sh(line, check=False).returncode != 0 and cause in m.error()

    assert m.sh(f"ln -sf u8@{FREE} vars/flag; rm vars/lives; ls vars") == "flag\n"
    assert os.readlink(m / "vars/flag") == f"../at/u8@{FREE}" and emulator.value("lives") == 7


def test_variables_belong_to_a_game_and_outlive_the_mount(game, mount):
    emulator, m = game
    other = mount(emulator, "--read-only", state_home=m.state_home) \
        if emulator.backend == "retroarch" else m
    assert os.listdir(other / "vars") == []
    os.symlink(f"u8@{emulator.symbols['lives']}", m / "vars/lives")
    assert other.read("vars/lives") == "3\n"
    m.unmount()
    m.start()
    assert m.read("vars/lives") == "3\n"
    emulator.restart("nestopia")
    wait_until(lambda: "system: nes" in m.read("status"))
    assert os.listdir(m / "vars") == []
    emulator.restart("gambatte")
    wait_until(lambda: os.listdir(m / "vars") == ["lives"])


def test_until_stops_on_the_first_frame_that_passes(game):
    emulator, m = game
    for name, kind in ("frame", "u32"), ("score", "u16"):
        os.symlink(f"{kind}@{emulator.symbols[name]}", m / "vars" / name)
    emulator.pause()
    start = emulator.frame()
    for condition, frames in [(f"frame >= {start + 5}", 5), (f"frame=={start + 5} within 0", 5),
                              ("frame CHANGED\r\n", 6), ("frame increased 3 within 3", 9)]:
        m.write("ctl/until", condition)
        assert emulator.frame() == start + frames
    for condition, code in [("frame", errno.EINVAL), ("score = 65536", errno.ERANGE),
                            ("livs = 1", errno.ENOENT), ("score = 1 within x", errno.EINVAL),
                            ("score text A", errno.EINVAL), ("score > 0 within 4", errno.ETIME)]:
        with fails_with(code):
            m.write("ctl/until", condition)
    assert "4 frames" in m.error() and emulator.frame() == start + 13

    emulator.resume()
    emulator.write(emulator.symbols["player_x"], bytes([60]))
    m.sh("echo 1 > ctl/pause; echo right > pad/1; echo 'score changed' > ctl/until")
    assert (emulator.value("score"), emulator.value("player_x")) == (10, 66) and emulator.paused()


@pytest.mark.once
def test_read_only_and_no_status_refuse_what_they_must(retroarch, mount):
    ra = retroarch("gambatte")
    lives = f"u8@{ra.symbols['lives']}"
    m = mount(ra, "--read-only")
    m.sh(f"ln -s {lives} vars/lives; mkdir snap/a search/s; echo '= 3' > search/s/filter")
    for name, text in [("vars/lives", 9), ("freeze/lives", 9), ("ctl/restore", "a"),
                       ("ctl/until", "lives changed"), ("regions/wram", "x")]:
        with fails_with(errno.EROFS):
            m.write(name, text)
    assert ra.value("lives") == 3 and not ra.paused()

    m = mount(ra, "--no-status", "--system", "game_boy")
    m.sh(f"echo 9 > at/{lives}; mkdir search/s; echo '= 9' > search/s/filter")
    assert f"u8@wram:{ra.symbols['lives'] - 0xC000:#x} 9 9\n" in m.read("search/s/results")
    for line in f"ln -s {lives} vars/lives", "mkdir snap/a", f"echo 1 > freeze/{lives}":
        assert "not supported" in m.sh(line, check=False).stderr


def test_walking_the_whole_tree_ends_and_changes_nothing(game):
    emulator, m = game
    m.sh(f"ln -s u8@{FREE} vars/x; echo 5 > freeze/x; mkdir snap/a search/s")
    emulator.pause()

    def everything():
        stored = {path: path.read_bytes() for path in m.state_home.glob("emufs/games/**/*")
                  if path.is_file()}
        return (emulator.read(0x8000, 0x6000), emulator.paused(), stored,
                list(emulator.screenshot_dir.iterdir()), list(emulator.state_dir.glob("**/*.*")),
                m.sh("cat search/s/history freeze/*"))

    before = everything()
    assert "vars/x" in m.sh("ls -lR > /dev/null; du -a > /dev/null; find .")
    assert int(m.sh("du -sk").split()[0]) < 1024
    assert "./search/s/type:u8" in m.sh("grep -rsx u8 .", check=False).stdout
    assert everything() == before
