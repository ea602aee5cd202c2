"""Long work lets other requests through, and stays right whatever those change."""
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from rig import slowed, testcore, wait_until

pytestmark = pytest.mark.once

MIB = 1 << 20
NAMES = 50_000


def bytes_read(program):
    return int(Path(f"/proc/{program.pid}/io").read_text().split()[1])


def waits_for_a_block(dd):
    """Whether it sleeps in a system call with descriptor 0 and a size of 512."""
    return Path(f"/proc/{dd.pid}/syscall").read_text().split()[1:4:2] == ["0x0", "0x200"]


def test_a_seek_in_results_lets_others_through_and_can_be_interrupted(retroarch, mount):
    m = mount(retroarch("test", system_ram=8 * MIB, save_ram=0))
    m.sh("mkdir search/s")
    with open(m / "search/s/results", "rb", buffering=0) as results:
        with subprocess.Popen(["dd", "skip=1000000", "status=none"], stdin=results) as seek:
            wait_until(lambda: waits_for_a_block(seek), "the seek to begin")
            os.rmdir(m / "search/s")
            assert seek.poll() is None
            seek.send_signal(signal.SIGINT)
            assert seek.wait(20) == -signal.SIGINT
        assert os.pread(results.fileno(), 11, 0) == b"u8@ram:0x0 "


def test_threads_that_share_one_results_file_each_get_their_own_part(retroarch, mount):
    m = mount(retroarch("test"))
    m.sh("mkdir search/s")
    whole = (m / "search/s/results").read_bytes()
    offsets = [len(whole) * eighth // 8 for eighth in (7, 1, 6, 2, 5, 3, 4, 0)]
    with open(m / "search/s/results", "rb", buffering=0) as file, ThreadPoolExecutor(8) as pool:
        parts = list(pool.map(lambda offset: os.pread(file.fileno(), 200_000, offset), offsets))
    assert parts == [whole[offset:offset + 200_000] for offset in offsets]


def test_an_export_is_of_one_set_of_names_while_they_are_replaced(retroarch, mount):
    m = mount(retroarch("gambatte"))
    for word in "old", "new":
        (m.path.parent / word).write_text(
            "".join(f"00:{0xC000 + at % 0x2000:04x} {word}{at}\n" for at in range(NAMES)))
    m.sh("cp ~/old labels/game.sym")
    with ThreadPoolExecutor(1) as pool:
        replacing = pool.submit(m.sh, "cp ~/new labels/game.sym; cp ~/old labels/game.sym")
        exports = [m.read("export/vars.wch")]
        while not replacing.done():
            exports.append(m.read("export/vars.wch"))
        replacing.result()
    wholes = [[f"{word}{at}" for at in range(NAMES)] for word in ("old", "new")]
    for export in exports:
        assert [line.split("\t")[-1] for line in export.strip().splitlines()[1:]] in wholes


@pytest.mark.parametrize("command", ["ln -s u8@0xC000 vars/new", "mkdir snap/new",
                                     "cp ../game.sym labels"])
def test_a_freeze_holds_while_the_disk_is_slow(launch, mount, command):
    ra = launch("gambatte")
    m = mount(ra)
    (m.path.parent / "game.sym").write_text("00:c000 new\n")
    m.write("freeze/u8@0xC900", 7)
    with slowed(m, "fsync", 60_000):
        storing = subprocess.Popen(command.split(), cwd=m)
        wait_until(lambda: list(m.state_home.glob("**/.draft-*")), "the store to be written")
        ra.write(0xC900, b"\0")
        wait_until(lambda: ra.read(0xC900, 1) == b"\7", "the freeze to write")
        assert storing.poll() is None
    assert storing.wait(20) == 0


def test_names_defined_at_once_are_all_kept(retroarch, mcp):
    server = mcp(retroarch("gambatte"))
    with slowed(server, "fsync", 5):
        calls = [server.begin("emu_vars", action="define", name=f"v{at}", value=f"u8@{0xC000 + at}")
                 for at in range(32)]
        assert not any(server.reply(call)["result"].get("isError") for call in calls)
    assert server.data("emu_vars", action="list")["count"] == 32


def test_comparing_two_snapshots_loads_each_once(retroarch, mount):
    m = mount(retroarch("test", system_ram=MIB, save_ram=0))
    m.sh("mkdir snap/a snap/b")
    m.unmount()
    m.start()
    before = bytes_read(m)
    m.sh("cmp snap/a/ram snap/b/ram")
    assert 2 * MIB < bytes_read(m) - before < 3 * MIB


def test_a_snapshot_replaced_by_another_process_is_loaded_again(retroarch, mount):
    ra = retroarch("test")
    m = mount(ra)
    other = mount(ra, state_home=m.state_home)
    m.sh("mkdir snap/a")
    assert m.pread("snap/a/ram", 0, 4) == testcore.ram_pattern(0, 4)
    ra.write_ram(0, b"anew")
    other.sh("rmdir snap/a; mkdir snap/a")
    assert m.pread("snap/a/ram", 0, 4) == b"anew"
