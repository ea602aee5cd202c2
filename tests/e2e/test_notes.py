"""notes/ and emu_notes."""
import errno
import os
import shutil

import pytest
import rig
from rig import fails_with
from test_everyday_tools import edit

LIMIT = 1 << 20


@pytest.fixture
def fs(mount, rom):
    return mount(rom("gambatte"))


def stored(fs, name):
    path, = fs.state_home.glob(f"emufs/games/*/notes/{name}")
    return path


def test_the_mount_and_the_tools_share_a_games_notes(launch, mount, mcp):
    emulator = launch("test")
    fs = mount(emulator)
    server = mcp(emulator, state_home=fs.state_home)
    fs.sh("printf '\\nGo left\\nthen up' > notes/Plan; ln -s u8@0x10 vars/hp")
    server.call("emu_notes", action="append", name="Plan", text="and jump")
    server.call("emu_notes", action="write", name="hp", text="Hearts ♥")
    assert fs.read("notes/Plan") == "\nGo left\nthen up\nand jump\n"
    assert fs.read("notes/hp") == server.call("emu_notes", action="read", name="hp") == "Hearts ♥"
    assert server.data("emu_notes", action="list") == {
        "count": 2, "notes": {"Plan": "Go left", "hp": "Hearts ♥"}}
    assert server.data("emu_vars", action="list")["notes"] == {"hp": "Hearts ♥"}
    server.call("emu_notes", action="remove", name="hp")
    assert os.listdir(fs / "notes") == ["Plan"]

    emulator.restart("test", name="other")
    rig.wait_until(lambda: "game: other" in fs.read("status"), "the other game")
    assert os.listdir(fs / "notes") == []


@pytest.mark.once
def test_everyday_tools(fs, tmp_path):
    fs.sh("echo one > notes/a; echo two >> notes/a; echo new >> notes/b; touch notes/c notes/a")
    assert fs.sh("cat notes/a notes/b notes/c; stat -c %s notes/*") == "one\ntwo\nnew\n8\n4\n0\n"
    fs.sh("sed -i s/two/2/ notes/a")
    edit(fs, "notes/a", "first")
    fs.sh(f"cp notes/a notes/c; mv notes/c notes/b; mv notes/b {tmp_path}/out")
    fs.sh(f"echo last >> {tmp_path}/out; mv {tmp_path}/out notes/d; truncate -s 6 notes/a")
    assert fs.sh("grep -r . notes") == "notes/a:first\nnotes/d:first\nnotes/d:2\nnotes/d:last\n"
    assert (fs / "notes/a").stat().st_mtime_ns == stored(fs, "a").stat().st_mtime_ns

    data = bytes(range(256)) + b"\r\n"
    fs.write("notes/a", data)
    assert (fs / "notes/a").read_bytes() == data


@pytest.mark.once
def test_two_appenders_lose_no_line_and_a_renamed_note_stays_open(fs):
    fs.sh("exec 3>> notes/log 4>> notes/log; echo 1 >&3; echo 2 >&4; mv notes/log notes/old;"
          "echo 3 >&3; exec 3>&- 4>&-; echo 4 > notes/log")
    assert fs.sh("grep -r . notes") == "notes/log:4\nnotes/old:1\nnotes/old:2\nnotes/old:3\n"
    with open(fs / "notes/draft", "wb", buffering=0) as draft:
        draft.write(b"5\n")
        os.rename(fs / "notes/draft", fs / "notes/log")
    assert fs.sh("ls notes; cat notes/log") == "log\nold\n5\n"


@pytest.mark.once
def test_names_and_limits(fs):
    for name in "a b", "12", ".hidden":
        with fails_with(errno.EINVAL):
            fs.write(f"notes/{name}", "x")
    (fs / "notes/big").write_bytes(b"x" * LIMIT)
    with fails_with(errno.EFBIG), open(fs / "notes/big", "ab", buffering=0) as file:
        file.write(b"x")
    assert str(LIMIT) in fs.error() and (fs / "notes/big").stat().st_size == LIMIT

    for number in range(999):
        stored(fs, "big").with_name(f"n{number}").write_text("emufs-notes 1\n")
    with fails_with(errno.EFBIG):
        fs.write("notes/more", "x")
    assert "1000 notes" in fs.error()
    fs.write("notes/big", "small")


@pytest.mark.once
@pytest.mark.parametrize("command", ["cat {} > notes/plan", 'echo "$(<{})" > notes/plan',
                                     "cp {} notes/plan", "tee notes/plan < {} > /dev/null"])
def test_a_refused_text_leaves_the_note_as_it_was(fs, tmp_path, command):
    (tmp_path / "big").write_bytes(b"x" * (LIMIT + 1))
    fs.write("notes/plan", "keep me\n")
    assert "File too large" in fs.sh(command.format(tmp_path / "big"), check=False).stderr
    assert fs.read("notes/plan") == "keep me\n" and str(LIMIT) in fs.error()
    assert fs.sh(": > notes/plan; cat notes/plan") == ""


@pytest.mark.once
def test_a_long_note_is_read_in_whole_characters(mcp, rom):
    server, text = mcp(rom("gambatte")), "♥" * 12000
    server.call("emu_notes", action="write", name="long", text=text)
    first, rest = server.call("emu_notes", action="read", name="long").split("\n")
    offset = int(rest.split()[-1].rstrip(")"))
    assert first + server.call("emu_notes", action="read", name="long", offset=offset) == text


@pytest.mark.once
def test_the_stored_format_and_one_that_is_too_new(fs):
    sample, = rig.SOURCE.glob("tests/samples/builds-1/games/*/notes/plan")
    fs.sh("echo 'Go left.' > notes/plan")
    assert stored(fs, "plan").read_bytes() == sample.read_bytes()
    newer = shutil.copy(sample, stored(fs, "plan").with_name("newer"))
    assert fs.read("notes/newer") == "Go left.\n"

    newer.write_text("emufs-notes 2\nlater")
    for line in "cat notes/newer", "cp notes/plan notes/newer", "mv notes/plan notes/newer":
        assert fs.sh(line, check=False).returncode != 0 and "newer emufs" in fs.error()
    assert newer.read_text() == "emufs-notes 2\nlater"
    fs.sh("rm notes/newer")
