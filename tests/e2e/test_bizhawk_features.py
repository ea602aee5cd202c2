"""Regions, values, buttons and freezes, where BizHawk comes to them in its own way."""
import contextlib
import errno
import signal
import time

import pytest

import rig
from rig import fails_with, testcore
from rig.mcp import mask
from rig.testcore import BIG, COUNTERS, pad_log, ram_pattern

pytestmark = pytest.mark.once

K = 1024


def regions(mounted):
    rows = map(str.split, mounted.read("map").splitlines())
    return {name: (int(size), access) for name, _, _, size, access in rows}


@contextlib.contextmanager
def stopped(mounted):
    """What happens meanwhile is the bridge's own doing."""
    mounted.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        mounted.process.send_signal(signal.SIGCONT)


@pytest.mark.parametrize("core, names, lives", [
    ("gambatte", "wram rom vram oam hram system_bus sram", "wram:6"),
    ("mgba-gba", "iwram ewram bios palette vram oam rom combined_wram system_bus", "ewram:0x14"),
    ("nestopia", "wram system_bus rom sram ciram_nametables", "wram:0x14"),
    ("bsnes", "wram rom system_bus waterbox_pagedata", "wram:0x14"),
])
def test_each_domain_is_a_region_and_is_searched_once(bizhawk, mount, core, names, lives):
    emulator = bizhawk(core)
    emulator.pause()
    mounted = mount(emulator)
    assert list(regions(mounted)) == names.split()
    assert regions(mounted)["rom"][1] == "ro"
    with fails_with(errno.EROFS):
        mounted.pwrite("regions/rom", 0, b"x")
    assert mounted.pread("regions/rom", 0, 64) in emulator.rom.read_bytes()

    mounted.sh(f"echo 7 > at/u8@{lives}; mkdir search/s snap/s")
    assert emulator.value("lives") == 7
    mounted.write(f"at/u8@{emulator.symbols['lives']}", 9)
    mounted.write("search/s/filter", "changed")
    (value, *numbers), = map(str.split, mounted.read("search/s/results").splitlines())
    assert numbers == ["9", "7"] and mounted.read(f"at/{value}") == "9\n"
    mounted.write("ctl/restore", "s")
    assert emulator.value("lives") == 7


@pytest.mark.parametrize("system, size, mirror, order, buttons", [
    ("GEN", 64 * K, 0xFFFF0010, "big", "b y select start a x l r"),
    ("SMS", 8 * K, 0xE010, "little", "b a"),
    ("PCE", 8 * K, 0x2010, "little", "b select start a"),
    ("PSX", 2048 * K, 0x80000010, "little", "b y select start a x l r l2 r2"),
])
def test_other_consoles_have_retroarchs_addresses_and_buttons(
        bizhawk, mount, system, size, mirror, order, buttons):
    emulator = bizhawk("test", system=system, system_ram=size)
    emulator.pause()
    mounted, number = mount(emulator), int.from_bytes(ram_pattern(0x10, 2), order)
    assert regions(mounted)["wram"] == (size, "rw")
    assert mounted.read(f"at/u16@wram:0x10,u16@{mirror}") == f"{number} {number}\n"
    for button in ["up", *buttons.split()]:
        mounted.write("ctl/play", f"{button} 1")
        assert emulator.value("pads")[0] == mask(button), button


@pytest.mark.parametrize("system, buttons", [
    ("N64", "start b a l r l2"), ("SAT", "start b a y x l r l2 r2"), ("WSWAN", "start b a"),
    ("VEC", "b a y x"), ("O2", "b"),
])
def test_pads_with_names_of_their_own(bizhawk, mount, system, buttons):
    emulator = bizhawk("test", system=system)
    emulator.pause()
    mounted = mount(emulator)
    for button in f"up down left right {buttons}".split():
        mounted.write("ctl/play", f"{button} 1")
        assert emulator.value("pads")[0] == mask(button), button


def test_a_game_boy_colors_banks_are_wramx(bizhawk, mount):
    mounted = mount(bizhawk("test", system="GBC", system_ram=32 * K))
    assert (mounted / "regions/wram").read_bytes() == ram_pattern(0, 8 * K)
    assert (mounted / "regions/wramx").read_bytes() == ram_pattern(8 * K, 24 * K)


@pytest.mark.parametrize("core", ["gambatte", "mgba-gba", "nestopia", "bsnes"])
def test_variables_carry_over_between_emulators(retroarch, bizhawk, mount, core):
    first, second = retroarch(core), bizhawk(core)
    old, new = mount(first), mount(second)
    old.sh("mkdir search/s; echo '= 3' > search/s/filter")
    first.tap("b")
    rig.wait_until(lambda: first.value("lives") == 2)
    old.sh("echo 'decreased 1' > search/s/filter; echo '= 2' > search/s/filter")
    found = [line.split()[0] for line in old.read("search/s/results").splitlines()]
    place = {"gambatte": "wram:0x6", "mgba-gba": "ewram:0x14"}.get(core, "wram:0x14")
    assert f"u8@{place}" in found
    old.sh(f"ln -s u8@{place} vars/found; ln -s u8@{first.symbols['lives']} vars/bus")

    old.sh(f"cp -P vars/* {new / 'vars'}")
    new.write("vars/found", 8)
    assert (first.value("lives"), second.value("lives"), new.read("vars/bus")) == (2, 8, "8\n")


def test_a_freeze_holds_on_every_frame_with_no_help_from_the_mount(bizhawk, mount):
    emulator = bizhawk("test")
    mounted = mount(emulator)
    # The core logs the pad under its frame counter, so one frame missed would show in the next row.
    mounted.write(f"freeze/u32@{COUNTERS}", 50000)
    emulator.button("a")
    with stopped(mounted):
        runs = emulator.value("runs")
        rig.wait_until(lambda: emulator.value("runs") > runs + 30)
    mounted.write("ctl/step", 25)
    assert pad_log(emulator, 50000, 3) == [0, mask("a"), 0]
    (mounted / f"freeze/u32@{COUNTERS}").unlink()
    mounted.write("ctl/step", 3)
    assert emulator.frame() == 50003


def test_a_freeze_never_writes_where_its_pointer_used_to_lead(bizhawk, mount):
    emulator = bizhawk("test")
    mounted, old, new = mount(emulator), BIG + 0x10, BIG + 0x20

    def holds(address):
        emulator.write(address, b"\0")
        emulator.wait_frames(2)
        return emulator.read(address, 1) == b"\x09"

    emulator.write(BIG, old.to_bytes(4, "little"))
    mounted.write(f"freeze/u8@[{BIG}]", 9)
    rig.wait_until(lambda: holds(old))
    with stopped(mounted):
        emulator.write(BIG, new.to_bytes(4, "little"))
        assert not holds(old)
    rig.wait_until(lambda: holds(new))
    assert not holds(old)


def test_changing_a_freeze_costs_one_behind_a_pointer_no_frame(bizhawk, mount):
    emulator = bizhawk("test")
    mounted = mount(emulator)
    emulator.write(BIG, COUNTERS.to_bytes(4, "little"))
    mounted.write(f"freeze/u32@[{BIG}]", 50000)
    emulator.button("a")
    for held in range(30):
        mounted.write(f"freeze/u8@{BIG + 8}", held)
        (mounted / f"freeze/u8@{BIG + 8}").unlink()
    assert pad_log(emulator, 50000, 3) == [0, mask("a"), 0]


def test_freezes_released_together_all_end(bizhawk, mcp):
    emulator = bizhawk("test")
    server, values = mcp(emulator), [f"u8@{BIG}", f"u8@{BIG + 1}"]
    # The releases overlap only if they fall between two of the server's own exchanges.
    for turn in range(40):
        for value in values:
            server.call("emu_freeze", action="hold", value=value, to=9)
        time.sleep(turn % 20 / 1000)
        releases = [server.message("tools/call", name="emu_freeze",
                                   arguments={"action": "release", "value": value})
                    for value in values]
        server.send(*releases)
        for release in releases:
            assert not server.reply(release["id"])["result"].get("isError")
        emulator.write(BIG, b"\0\0")
        emulator.wait_frames(2)
        assert emulator.read(BIG, 2) == b"\0\0"


def test_a_release_that_timed_out_is_made_up_for(bizhawk, mount):
    emulator = bizhawk("test")
    mounted = mount(emulator, "--timeout", "500")
    mounted.write(f"freeze/u8@{BIG}", 9)
    emulator.freeze()
    with fails_with(errno.ETIMEDOUT):
        (mounted / f"freeze/u8@{BIG}").unlink()
    emulator.thaw()

    def is_free():
        emulator.write(BIG, b"\0")
        emulator.wait_frames(2)
        return emulator.read(BIG, 1) == b"\0"

    rig.wait_until(is_free, "the freeze to end")


def test_a_freeze_outlasts_a_reboot_but_not_another_game(bizhawk, mount):
    emulator = bizhawk("test")
    mounted = mount(emulator)
    mounted.write(f"freeze/u8@{BIG}", 9)
    for reboot in (lambda: mounted.write("ctl/reset", 1), lambda: emulator.press("RESET")):
        reboot()
        emulator.write(BIG, b"\0")
        rig.wait_until(lambda: emulator.read(BIG, 1) == b"\x09", "the freeze")

    emulator.open_rom("test", seed=1)
    rig.wait_until(lambda: not list((mounted / "freeze").iterdir()), "the freeze to end")
    emulator.wait_frames(3)
    assert emulator.read(BIG, 1) == testcore.pattern(BIG, 1, seed=1)
