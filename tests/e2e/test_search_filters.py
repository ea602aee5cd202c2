"""Alignment, the scope work, the filters that look further back, and results by region."""
import errno
import struct

from backends import only_on
from rig import fails_with, testcore


def places(m):
    return [line.split()[0] for line in m.read("search/s/results").splitlines()]


def test_align_drops_the_shifted_copies_in_work_ram(launch, mount):
    emulator = launch("mgba-gba")
    emulator.pause()
    m = mount(emulator)
    m.sh("mkdir search/s; cd search/s; echo work > scope; echo u32 > type; echo 4 > align")
    assert m.sh("cd search/s; cat scope align count") == f"work\n4\n{288 * 1024 // 4}\n"
    for align, offsets in (4, [0x904]), (2, [0x902, 0x904]), (1, range(0x901, 0x905)):
        emulator.write(0x02000900, bytes(12))
        m.write("search/s/align", align)
        emulator.write(0x02000904, b"\5")
        m.write("search/s/filter", "> previous")
        assert places(m) == [f"u32@ewram:{offset:#x}" for offset in offsets]
    with fails_with(errno.EINVAL):
        m.write("search/s/align", 3)


def test_first_and_amounts(launch, mount):
    emulator = launch("gambatte")
    emulator.write(0xC900, bytes([10, 10, 10, 10]))
    m = mount(emulator)
    m.sh("mkdir search/s; echo 0xC900..0xC903 > search/s/scope")
    emulator.write(0xC900, bytes([12, 13, 15, 16]))
    m.write("search/s/filter", "increased 2..5")
    emulator.write(0xC900, bytes([10, 11, 9, 10]))
    m.write("search/s/filter", "<= first")
    assert m.read("search/s/results") == "u8@0xc900 10 12\nu8@0xc902 9 15\n"
    m.write("search/s/filter", "undo\ndecreased 1..2")
    assert places(m) == ["u8@0xc900", "u8@0xc901"]


@only_on("libretro")
def test_first_outlasts_the_undo_history(launch, mount):
    emulator = launch("test")
    early, late = testcore.BIG + 0x1234, testcore.BIG + 0x700000
    for address in early, late:
        emulator.write(address, b"\1")
    m = mount(emulator)
    m.sh(f"mkdir search/s; echo {testcore.BIG}..{testcore.BIG + testcore.BIG_SIZE - 1} "
         "> search/s/scope")
    for address in early, late:
        emulator.write(address, b"\2")
        m.write("search/s/filter", ">= 0\n" * 5)
    m.write("search/s/filter", "!= first")
    assert places(m) == [f"u8@{early:#x}", f"u8@{late:#x}"]


@only_on("libretro")
def test_text_and_enums_go_by_the_games_types(launch, mount):
    emulator = launch("gambatte")
    emulator.write(0xC900, bytes([0x41, 0x10, 0x11, 0x12, 0xFF, 2]))
    m = mount(emulator)
    m.write("types/font.tbl", "10=a\n11= \n12=th\n/FF\n")
    m.write("types/rank", "enum u8\n2 first\n")
    m.sh("mkdir search/s; cd search/s; echo 0xC900..0xC905 > scope; echo str4:font > type")
    with fails_with(errno.EINVAL):
        m.write("search/s/filter", "text A")
    m.write("search/s/filter", "text a th")
    assert m.read("search/s/results") == "str4:font@0xc901 a\\sth a\\sth\n"
    m.write("types/font.tbl", "41=A\n/10\n")
    m.write("search/s/filter", "reset\ntext A")
    assert m.read("search/s/results") == "str4:font@0xc900 A A\n"
    m.sh("cd search/s; echo rank > type; echo '= first' > filter")
    assert m.read("search/s/results") == "rank@0xc905 first first\n"
    for text in "str65:font", "u8[2]", "str4:missing":
        with fails_with(errno.EINVAL):
            m.write("search/s/type", text)


def test_mcp_counts_by_region_and_shows_work_ram_first(launch, mcp):
    emulator = launch("gambatte")
    emulator.pause()
    server = mcp(emulator)
    status = server.data("emu_status")
    for address in 0x9000, 0xA100, 0xC900:
        server.call("emu_write", values={f"u32@{address:#x}": 0})
    server.call("emu_snapshot", action="take", name="before")
    started = server.data("emu_search", action="start", type="u16", align=2)
    assert next(iter(started["regions"].items())) == ("wram", 0x1000)
    assert sum(started["regions"].values()) == started["count"]
    assert ("unreached" in started) == ("hram" not in str(status["regions"]))

    server.call("emu_write", values={"u16@0x9000": 1, "u16@0xA100": 2,
                                     "hex4@0xC900": struct.pack("<2H", 3, 4).hex()})
    order = ["wram:0x900 3 0", "wram:0x902 4 0", "sram:0x100 2 0", "vram:0x1000 1 0"]
    counts = {"count": 4, "regions": {"wram": 2, "sram": 1, "vram": 1}}
    assert server.data("emu_search", action="filter", filter="changed") == {
        **counts, "results": [f"u16@{line}" for line in order]}
    assert server.data("emu_snapshot", action="diff", name="before", offset=1, limit=2) == {
        **counts, "results": [f"u8@{line}" for line in order[1:3]]}
    nothing = server.data("emu_search", action="filter", filter="changed")
    assert nothing.get("unreached") == started.get("unreached")
