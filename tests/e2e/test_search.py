"""search/: from nothing to a named and frozen value, and each file on the way."""
import errno
import os
import signal
import subprocess

import pytest

from rig import fails_with, testcore, wait_until

HUNT = """
echo 1 > ctl/pause
mkdir search/hunt
echo '= 3' > search/hunt/filter
for lives in 2 1; do
    printf 'b 3\\n- 3\\n' > ctl/play
    echo "= $lives" > search/hunt/filter
done
read -r value now before < search/hunt/results
ln -s "$value" vars/lives
echo 9 > freeze/lives
for death in 1 2 3; do printf 'b 3\\n- 3\\n' > ctl/play; done
cat search/hunt/results vars/lives
"""


def results(m, name="s"):
    lines = m.read(f"search/{name}/results").splitlines()
    assert len(lines) == int(m.read(f"search/{name}/count"))
    return lines


@pytest.mark.parametrize("core, main_ram", [("gambatte", 0xC000), ("nestopia", 0)])
def test_the_lives_are_found_named_and_frozen_from_the_shell(launch, mount, core, main_ram):
    emulator = launch(core)
    m = mount(emulator)
    assert m.sh(HUNT) == f"u8@wram:{emulator.symbols['lives'] - main_ram:#x} 1 2\n9\n"
    assert emulator.value("lives") == 9 and m.error() == ""
    m.sh("rm freeze/lives; printf 'b 3\\n- 3\\n' > ctl/play")
    assert emulator.value("lives") == 8


def test_filters_undo_reset_and_history(launch, mount):
    emulator = launch("gambatte")
    emulator.write(0xC900, bytes([1, 0, 2, 0, 3, 0]) + b"Hi you")
    m = mount(emulator)
    m.sh("mkdir search/s")
    ram = sum(int(line.split()[3]) for line in m.read("map").splitlines()
              if line.split()[0] in ("vram", "sram", "wram", "wramx", "oam", "hram"))
    assert m.sh("cd search/s; cat type scope count") == f"u8\nall\n{ram}\n"

    m.sh("cd search/s; echo wram:0x900..0x90b > scope; echo U16 > type; echo 1..3 > filter")
    assert results(m) == ["u16@wram:0x900 1 1", "u16@wram:0x902 2 2", "u16@wram:0x904 3 3"]
    emulator.write(0xC900, bytes([6, 0, 1, 0, 4, 1]))
    m.write("search/s/filter", "changed\r\nincreased\r\n")
    assert results(m) == []
    m.write("search/s/filter", "undo\nundo\nincreased\n")
    assert results(m) == ["u16@wram:0x900 6 1", "u16@wram:0x904 260 3"]
    m.write("search/s/filter", "undo\nincreased 5")
    assert results(m) == ["u16@wram:0x900 6 1"]
    assert m.read("search/s/history") == "11\tstart\n3\t1..3\n1\tincreased 5\n"

    m.write("search/s/filter", "reset\ntext Hi you")
    assert [line.split()[0] for line in results(m)] == ["u16@wram:0x906"]
    m.sh("cd search/s; echo u8 > type; echo 0xc900..0xc905 > scope; echo 'bytes ?? 01' > filter")
    assert results(m) == ["u8@0xc901 0 0", "u8@0xc904 4 4"]
    assert m.sh("ls search; rmdir search/s; ls search") == "s\n" and not emulator.paused()


def test_what_is_refused_leaves_the_search_as_it_was(launch, mount):
    m = mount(launch("gambatte"))
    m.sh("mkdir search/s")
    with fails_with(errno.EINVAL):
        m.write("search/s/filter", "undo")
    m.write("search/s/filter", "= 3")
    before = m.sh("cd search/s; cat type scope history results")
    for name, text, code, cause in [
        ("filter", "bigger", errno.EINVAL, "is no filter"),
        ("filter", "= 300", errno.ERANGE, "from 0 to 255"),
        ("type", "str4", errno.EINVAL, "a number's"),
        ("scope", "ewram", errno.ENOENT, "this game has:"),
        ("scope", "wram:0..0x2000", errno.EIO, "do not fit"),
        ("scope", "wram wram:4..8", errno.EINVAL, "twice"),
        ("scope", "0..0xffffffff", errno.EFBIG, "32 MiB"),
        ("count", "1", errno.EACCES, "only be read"),
    ]:
        with fails_with(code):
            m.write(f"search/s/{name}", text)
        assert cause in m.error()
    assert m.sh("cd search/s; cat type scope history results") == before

    m.sh("mkdir search/s{2..16}")
    with fails_with(errno.EFBIG):
        os.mkdir(m / "search/more")


def test_a_search_follows_its_game_through_a_restart_but_not_into_another(launch, mount):
    emulator = launch("gambatte")
    m = mount(emulator)
    m.sh("mkdir search/s; echo '= 3' > search/s/filter")
    emulator.restart("nestopia")
    wait_until(lambda: "system: nes" in m.read("status"))
    with fails_with(errno.ENOMEDIUM):
        m.write("search/s/filter", "unchanged")
    assert "reset it" in m.error()
    emulator.restart("gambatte")
    wait_until(lambda: "system: game_boy" in m.read("status"))
    m.write("search/s/filter", "unchanged")
    assert f"u8@wram:{emulator.symbols['lives'] - 0xC000:#x} 3 3" in results(m)


@pytest.mark.once
def test_a_search_of_plain_ram_outlives_a_restart(launch, mount):
    emulator = launch("test", systemid="toaster")
    m = mount(emulator)
    m.sh("mkdir search/s")
    emulator.restart(name="other")
    wait_until(lambda: "game: other" in m.read("status"))
    emulator.restart(systemid="toaster")
    m.write("search/s/filter", "unchanged")
    assert int(m.read("search/s/count")) == testcore.SYSTEM_RAM_SIZE + testcore.SAVE_RAM_SIZE


@pytest.mark.parametrize("size", [64 * 1024, 288 * 1024, 1024 * 1024])
def test_a_capture_shows_one_frame_and_the_game_plays_on(launch, mount, size):
    emulator = launch("test")
    m = mount(emulator)
    m.sh(f"mkdir search/s; cd search/s; echo {testcore.STAMPED}..{testcore.STAMPED + size - 1} "
         "> scope; echo u16 > type")
    frames = set()
    for _ in range(3):
        m.write("search/s/filter", "reset\n>= 0")
        # Every fourth place is the frame number.
        seen = m.sh("awk 'NR % 4 == 1 { print $2 }' search/s/results | uniq").split()
        assert len(seen) == 1 and not emulator.paused()
        frames |= set(seen)
    assert len(frames) == 3


@pytest.mark.once
def test_a_large_search_bounds_its_undo_and_resumes_the_game_when_interrupted(launch, mount):
    emulator = launch("test")
    m = mount(emulator)
    m.sh(f"mkdir search/s; echo {testcore.BIG}..{testcore.BIG + testcore.BIG_SIZE - 1} "
         "> search/s/scope")
    with subprocess.Popen(["sh", "-c", "echo changed > search/s/filter"], cwd=m) as writer:
        wait_until(lambda: emulator.paused() or writer.poll() is not None)
        writer.send_signal(signal.SIGINT)
    wait_until(lambda: not emulator.paused())
    if m.read("search/s/count") == "0\n":  # the signal came too late
        m.write("search/s/filter", "undo")
    assert m.read("search/s/history") == f"{testcore.BIG_SIZE}\tstart\n"

    m.write("search/s/filter", "unchanged\n" * 4 + "undo\nundo")
    with fails_with(errno.EINVAL):
        m.write("search/s/filter", "undo")
    assert "no further back" in m.error()
    first = testcore.pattern(testcore.BIG, 1)[0]
    assert m.pread("search/s/results", 0, 99).startswith(f"u8@0x1000000 {first} {first}\n".encode())


@pytest.mark.once
def test_results_can_be_read_at_any_offset_and_stay_as_they_were_opened(launch, mount):
    m = mount(launch("gambatte"))
    m.sh("mkdir search/s")
    whole = (m / "search/s/results").read_bytes()
    with open(m / "search/s/results", "rb", buffering=0) as file:
        m.sh("echo '= 3' > search/s/filter; rmdir search/s")
        for offset in 200000, 5, 70001, len(whole) - 3, len(whole) + 9, 0:
            assert os.pread(file.fileno(), 100, offset) == whole[offset:offset + 100]
