"""pointers/ and emu_search's pointers. tests/unit/test_chains.c holds the scan to a reference."""
import errno
import os
import signal
import struct
import subprocess

import pytest

from backends import only_on
from rig import fails_with, testcore, wait_until

# The demo game never touches this.
SPARE = "wram:0x800..0x1bff"


def chains(m):
    lines = m.read("pointers/p/results").splitlines()
    assert len(lines) == int(m.read("pointers/p/count"))
    return lines


def plant(emulator, pointers, form="<H"):
    for address, to in pointers.items():
        emulator.write(address, struct.pack(form, to))


def test_chains_are_found_and_narrowed(launch, mount):
    emulator = launch("gambatte")
    emulator.write(0xC800, bytes(0x1400))
    # The third goes through the mirror of work RAM.
    plant(emulator, {0xC801: 0xCA00, 0xCA10: 0xD100, 0xD800: 0xF170})
    emulator.write(0xD178, b"\x2a")
    m = mount(emulator)
    assert m.sh("mkdir pointers/p; cd pointers/p; cat target depth reach scope type align count "
                "results") == "2\n0x400\nwork\nu16\n1\n0\n"
    m.sh(f"cd pointers/p; echo {SPARE} > scope; echo 0x80 > reach; echo 0xD178 > target")
    first = ["[wram:0x1800]+0x8", "[wram:0xa10]+0x78", "[[wram:0x801]+0x10]+0x78"]
    assert chains(m) == first
    assert m.read("at/" + ",".join(f"u8@{place}" for place in first)).split() == ["42"] * 3

    plant(emulator, {0xC801: 0xCB00, 0xCB10: 0xD300})
    m.write("pointers/p/target", "u16@wram:0x1378")
    assert chains(m) == first[2:] and m.read("pointers/p/target") == "u16@wram:0x1378\n"
    m.sh(f"ln -s 'u8@{first[2]}' vars/hp; echo hp > pointers/p/target")
    assert chains(m) == first[2:]
    m.write("pointers/p/target", "hp+1")
    assert chains(m) == []
    m.write("pointers/p/target", "undo")
    assert chains(m) == first[2:]

    m.sh("cd pointers/p; echo 1 > depth; echo hp > target")
    assert chains(m) == ["[wram:0xb10]+0x78"]
    emulator.write(0xC800, b"\2")
    m.sh("ln -s 'u16[4]@0xD370' vars/row; echo 'row[u8@0xC800]+4' > pointers/p/target")
    assert chains(m) == ["[wram:0xb10]+0x78"]
    with fails_with(errno.EINVAL):
        m.write("pointers/p/type", "ufixed8.8")
    assert m.sh("ls pointers; rmdir pointers/p; ls pointers") == "p\n" and not emulator.paused()


def test_a_chain_passes_through_each_work_ram_of_the_gba(launch, mount):
    emulator = launch("mgba-gba")
    # The last is not aligned, so the processor could not read it.
    plant(emulator, {0x0300175C: 0x03002000, 0x03002010: 0x02001200, 0x02000801: 0x02001200}, "<I")
    m = mount(emulator)
    m.sh("mkdir pointers/p; echo ewram:0x1278 > pointers/p/target")
    assert chains(m) == ["[iwram:0x2010]+0x78", "[[iwram:0x175c]+0x10]+0x78"]
    m.sh("cd pointers/p; echo reset > target; echo iwram:0x2004 > target")
    assert chains(m) == ["[iwram:0x175c]+0x4"]


@only_on("libretro")
@pytest.mark.parametrize("core, type_, pointer, place", [
    ("nestopia", "u16", b"\x00\x0d", "[wram:0x300]+0x6"),
    ("bsnes", "u24", b"\x00\x05\x7e", "[wram:0x300]+0x6"),
    ("bsnes", "u16", b"\x00\x05", "[u16@wram:0x300]+0x6")])
def test_each_result_reads_the_target(launch, mount, core, type_, pointer, place):
    m = mount(launch(core))
    m.write("ctl/pause", 1)
    m.pwrite("regions/wram", 0x300, pointer)
    m.sh(f"mkdir pointers/p; cd pointers/p; echo {type_} > type; echo wram:0x506 > target")
    found = chains(m)
    assert place in found
    for byte in 77, 78:
        m.pwrite("regions/wram", 0x506, bytes([byte]))
        assert {m.read(f"at/u8@{each}") for each in found[:50]} == {f"{byte}\n"}


@only_on("retroarch", "libretro")
def test_a_short_pointer_counts_from_its_targets_bank(launch, mount):
    m = mount(launch("bsnes"))
    m.write("ctl/pause", 1)
    m.pwrite("regions/wram", 0x300, bytes.fromhex("0090 0090"))
    m.sh("mkdir pointers/p; cd pointers/p; echo u16 > type; echo wram:0x300..0x303 > scope;"
         "echo 0x7f9006 > target")
    assert chains(m) == ["[u16@wram:0x300]+0x7f0006", "[u16@wram:0x302]+0x7f0006"]
    m.pwrite("regions/wram", 0x302, bytes.fromhex("0005"))
    m.write("pointers/p/target", "0x7f0506")
    assert chains(m) == ["[u16@wram:0x302]+0x7f0006"]
    m.pwrite("regions/wram", 0x10506, b"\x4d")
    assert m.read(f"at/u8@{chains(m)[0]}") == "77\n"
    m.write("pointers/p/target", "0x7e0506")
    assert chains(m) == []


@only_on("libretro")
def test_what_is_refused_leaves_the_scan_as_it_was(launch, mount):
    emulator = launch("gambatte")
    plant(emulator, {0xC900: 0xCA00, 0xC910: 0})
    m = mount(emulator)
    m.sh(f"mkdir pointers/p; cd pointers/p; echo {SPARE} > scope; echo 0xCA02 > target")
    before = m.sh("cat pointers/p/*")
    assert "[wram:0x900]+0x2" in before
    for name, text, code, cause in [
        ("depth", "7", errno.ERANGE, "from 1 to 6"),
        ("reach", "-1", errno.ERANGE, "the reach"),
        ("align", "3", errno.EINVAL, "1, 2 or 4"),
        ("type", "s16", errno.EINVAL, "a pointer's type"),
        ("scope", "ewram", errno.ENOENT, "this game has:"),
        ("target", "\n", errno.EINVAL, "give the PLACE"),
        ("target", "nobody", errno.ENOENT, "nobody"),
        ("target", "[0xC910]+2", errno.EIO, "null"),
        ("target", "wram:0x2000", errno.EIO, "do not fit"),
    ]:
        with fails_with(code):
            m.write(f"pointers/p/{name}", text)
        assert cause in m.error()
    assert m.sh("cat pointers/p/*") == before
    m.sh("mkdir pointers/p{2..16}")
    with fails_with(errno.EFBIG):
        os.mkdir(m / "pointers/more")


@only_on("libretro")
def test_a_scan_follows_its_game_through_a_restart_but_not_into_another(launch, mount):
    emulator = launch("gambatte")
    plant(emulator, {0xC900: 0xCA00})
    m = mount(emulator)
    m.sh("mkdir pointers/p; echo wram:0xa02 > pointers/p/target")
    emulator.restart("nestopia")
    wait_until(lambda: "system: nes" in m.read("status"))
    with fails_with(errno.ENOMEDIUM):
        m.write("pointers/p/target", "wram:0x102")
    emulator.restart("gambatte")
    wait_until(lambda: "system: game_boy" in m.read("status"))
    plant(emulator, {0xC900: 0xCB00})
    m.write("pointers/p/target", "wram:0xb02")
    assert chains(m)[0] == "[wram:0x900]+0x2"


@only_on("libretro")
def test_memory_without_bus_addresses_is_refused(launch, mount):
    m = mount(launch("test", systemid="toaster", map=False))
    m.sh("mkdir pointers/p")
    with fails_with(errno.EOPNOTSUPP):
        m.write("pointers/p/target", "ram:0x10")


@only_on("libretro")
def test_a_crowded_scan_is_counted_refused_or_interrupted(launch, mount):
    emulator = launch("test")
    start, words = testcore.BIG, 0x10000
    emulator.write(start, struct.pack("<I", start) * words)
    m = mount(emulator)
    m.sh(f"mkdir pointers/p; cd pointers/p; echo {start}..{start + 4 * words - 1} > scope; "
         f"echo {start} > target")
    count = f"{words + (0x400 // 4 + 1) * words}\n"
    assert m.read("pointers/p/count") == count
    with subprocess.Popen(["sh", "-c", f"echo; while :; do echo {start + 1} > target; "
                           "echo undo > target; done"], cwd=m / "pointers/p",
                          stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        assert m.pread("pointers/p/depth", 0, 9) == b"2\n"
        writer.send_signal(signal.SIGINT)
    wait_until(lambda: not emulator.paused())
    assert m.read("pointers/p/count") in (count, "0\n")
    m.sh(f"cd pointers/p; echo reset > target; echo {start} > target")
    with fails_with(errno.EFBIG):
        m.write("pointers/p/target", start)
    assert "let the thing move" in m.error() and m.read("pointers/p/count") == count


def test_over_mcp(launch, mcp):
    emulator = launch("gambatte")
    emulator.write(0xC800, bytes(0x1400))
    plant(emulator, {0xC900: 0xD100, 0xC910: 0xD104})
    server = mcp(emulator)

    def scan(**arguments):
        return server.data("emu_search", action="pointers", **arguments)

    assert "no pointer scan" in server.error("emu_search", action="pointers")
    found = scan(target="wram:0x1108", scope=SPARE, reach="0x10")
    assert found["results"] == ["[wram:0x910]+0x4", "[wram:0x900]+0x8"] and "move" in found["hint"]
    assert scan(offset=1)["results"] == ["[wram:0x900]+0x8"]
    plant(emulator, {0xC900: 0xD200})
    narrowed = {"count": 1, "targets": 2, "results": ["[wram:0x900]+0x8"]}
    assert scan(target=0xD208, scope=SPARE, reach=16) == narrowed
    assert "undo" in scan(target=0xD209)["hint"]
    assert "settings" in server.error("emu_search", action="pointers", target="undo", depth=3)
    assert scan(target="undo", scope=SPARE) == narrowed
    assert scan(target=0xD108, reach=4)["results"] == ["[wram:0x910]+0x4"]
    assert "`target`" in server.error("emu_search", action="pointers", depth=3)
    server.call("emu_search", action="end")
    assert "no pointer scan" in server.error("emu_search", action="pointers")
