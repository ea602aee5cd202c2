"""The built-in emulator on real cores: against the core alone, itself, and RetroArch."""
import errno
import random
import zlib

import pytest

from rig import fails_with, png
from rig.games import GAMES
from test_cores import SPARE, STRETCHES, bytewise

SAVE_POINTS = 16
MID_OAM = 0xFE50
BUTTONS = ["-", "b", "right", "left", "up", "down", "b+right", "a+start"]


def variable(m, game, name, size=1):
    data = m.pread("mem" if game.game.mapped else "ram", game.symbols[name], size)
    return int.from_bytes(data, "little")


def script(seed):
    rng = random.Random(seed)
    return "".join(f"{rng.choice(BUTTONS)} {rng.randint(1, 4)}\n" for _ in range(4))


def machine(m):
    """The frame, the picture and all memory that can change."""
    writable = [line.split()[0] for line in m.read("map").splitlines() if " rw" in line]
    assert writable
    return {name: (m / name).read_bytes()
            for name in ("frame", "screen.png", *(f"regions/{name}" for name in writable))}


def differences(ours, theirs):
    return [name for name in ours | theirs if ours.get(name) != theirs.get(name)]


@pytest.mark.once
@pytest.mark.parametrize("core", GAMES)
def test_a_game_starts_paused_and_runs_exactly_its_frames_with_their_input(rom, mount, core):
    game = rom(core)
    m = mount(game)
    assert m.read("frame") == "0\n" and "state: paused\n" in m.read("status")
    m.write("ctl/step", 30)
    start = variable(m, game, "frame", 4)
    assert variable(m, game, "lives") == 3
    m.write("ctl/play", "b 2\n- 198")
    assert (variable(m, game, "frame", 4), variable(m, game, "lives")) == (start + 200, 2)
    assert m.read("frame") == "230\n"


@pytest.mark.once
@pytest.mark.parametrize("core", ["gambatte", "nestopia", "bsnes"])
def test_work_ram_is_that_of_the_core_alone(rom, mount, tmp_path, core):
    game = rom(core)
    game.alone(100, tmp_path / "ram")
    m = mount(game)
    m.write("ctl/step", 100)
    assert (m / "regions/wram").read_bytes() == (tmp_path / "ram").read_bytes()


@pytest.mark.once
@pytest.mark.parametrize("core", GAMES)
def test_replays_are_exact_from_power_on_and_from_16_points_in_another_process(rom, mount, core):
    first = mount(rom(core))
    seen = []
    for point in range(SAVE_POINTS):
        first.write("ctl/save", f"p{point}")
        first.write("ctl/play", script(point))
        seen.append(machine(first))
    assert len({str(each["regions/wram" if core != "mgba-gba" else "regions/ewram"])
                for each in seen}) > SAVE_POINTS - 3

    second = mount(rom(core), state_home=first.state_home)
    for point in range(SAVE_POINTS):
        second.write("ctl/play", script(point))
        assert differences(machine(second), seen[point]) == [], f"from power-on, at {point}"
    for m in first, mount(rom(core), state_home=first.state_home):
        for point in random.Random(0).sample(range(SAVE_POINTS), SAVE_POINTS):
            m.write("ctl/load", f"p{point}")
            if point:
                assert differences(machine(m), seen[point - 1]) == [], f"on loading {point}"
            m.write("ctl/play", script(point))
            assert differences(machine(m), seen[point]) == [], f"from {point}"


@pytest.mark.once
def test_the_test_core_replays_the_same_input_from_16_points(builtin, mount):
    first, second = builtin("test"), builtin("test")
    m = mount(first)
    m.write("ctl/pause", 1)
    seen = []
    for point in range(SAVE_POINTS):
        m.write("ctl/save", f"p{point}")
        m.write("ctl/play", script(point))
        seen.append(first.counters()[:2])
    other = mount(second)
    other.sh(f"echo 1 > ctl/pause; cp {m.path}/states/p* states/")
    for point in reversed(range(SAVE_POINTS)):
        other.write("ctl/load", f"p{point}")
        other.write("ctl/play", script(point))
        assert second.counters()[:2] == seen[point]


def beside_retroarch(retroarch, rom, mount, core, **settings):
    """A paused RetroArch with marks in its memory, and a mount that has loaded its state."""
    ra = retroarch(core, settings=settings, installed_cores=True)
    ra.pause()
    if core in SPARE:
        ra.write(SPARE[core][0], random.Random(0).randbytes(0x1000))
    else:
        ra.write_ram(0x400, random.Random(0).randbytes(0x400))
    theirs, m = mount(ra), mount(rom(core))
    theirs.write("ctl/save", 1)
    m.sh(f"cp '{ra.state_file(1)}' states/theirs; echo theirs > ctl/load")
    return ra, theirs, m


@pytest.mark.parametrize("core", GAMES)
def test_mem_ram_and_the_games_name_are_retroarchs(retroarch, rom, mount, core):
    ra, theirs, m = beside_retroarch(retroarch, rom, mount, core)
    # So that both have been through a load, which some cores do not take without a trace.
    theirs.write("ctl/load", 1)
    for each in theirs, m:
        each.write("ctl/step", 2)
    name = "grep -E '^(game|crc32|system):' status"
    assert m.sh(name) == theirs.sh(name)

    their_ram = theirs.sh("cat ram | xxd", check=False).stdout
    if their_ram:
        assert m.sh("cat ram | xxd") == their_ram

    rng = random.Random(1)
    for start, size in STRETCHES.get(core, ()):
        edges = (edge + step for edge in range(start + 0x1000 & ~0xFFF, start + size, 0x1000)
                 for step in (-1, 0))
        addresses = sorted({MID_OAM, *edges, *rng.sample(range(start, start + size), 100)})
        for address, value in bytewise(ra, addresses).items():
            # By mGBA's mask, RetroArch cannot start a read in the middle of OAM.
            if value is None and core == "mgba" and address in range(0xFE20, 0xFE80):
                assert m.pread("mem", address, 1)[0] == ra.read(0xFE00, 160)[address - 0xFE00]
            elif value is None:
                with fails_with(errno.EIO):
                    m.pread("mem", address, 1)
            else:
                assert m.pread("mem", address, 1)[0] == value, hex(address)
    if core in SPARE:
        assert m.pread("mem", SPARE[core][0], 0x1000) == random.Random(0).randbytes(0x1000)


@pytest.mark.parametrize("core, compressed", [*((core, True) for core in GAMES),
                                              ("gambatte", False)])
def test_states_go_both_ways_with_retroarch(retroarch, rom, mount, core, compressed):
    ra, theirs, m = beside_retroarch(retroarch, rom, mount, core,
                                     savestate_file_compression=compressed)
    assert ra.state_file(1).read_bytes().startswith(b"#RZIP") == compressed
    start = ra.frame()
    assert variable(m, rom(core), "frame", 4) == start
    m.sh(rf"printf 'b 2\n- 98' > ctl/play; echo ours > ctl/save; "
         f"cp states/ours '{ra.state_file(2)}'")
    theirs.write("ctl/load", 2)
    assert (ra.frame(), ra.value("lives")) == (start + 100, 2)
    ra.step(2)
    assert ra.frame() == start + 102


@pytest.mark.once
def test_the_snes_shows_video_memory_that_retroarch_cannot_reach(rom, mount):
    m = mount(rom("bsnes"))
    m.pwrite("regions/vram", 0xFFFC, b"tile")
    m.sh("echo marked > ctl/save; echo 2 > ctl/step")
    assert (m / "regions/vram").read_bytes()[0xFFFC:] == b"tile"
    assert b"tile" in (m / "states/marked").read_bytes()


@pytest.mark.once
def test_a_snes_file_with_a_copiers_header_runs_as_one_without(rom, mount, tmp_path):
    plain, copied = rom("bsnes"), tmp_path / "copied.smc"
    assert plain.path.stat().st_size % (512 << 10)
    copied.write_bytes(bytes(512) + plain.path.read_bytes())
    mounts = [mount(plain), mount(rom("bsnes", copied))]
    for m in mounts:
        m.write("ctl/step", 30)
    assert machine(mounts[0]) == machine(mounts[1])
    assert f"{zlib.crc32(copied.read_bytes()):08x}" in mounts[1].read("status")


@pytest.mark.once
def test_a_mount_and_a_server_work_on_one_game(rom, mount, mcp):
    game = rom("gambatte")
    m = mount(game, "--share", "both")
    server = mcp(None, "--share", "both", state_home=m.state_home)
    m.sh(f"echo 30 > ctl/step; ln -s u8@{game.symbols['lives']} vars/lives; echo 9 > vars/lives")
    assert server.data("emu_play", script="b 2; - 2", values=["lives"])["values"] == {"lives": 8}
    assert m.sh("cat frame vars/lives") == "34\n8\n"
    server.call("emu_control", action="save", name="hurt")
    m.sh("echo 'right 30' > ctl/play; echo hurt > ctl/load")
    assert server.data("emu_status")["frame"] == 34
    assert len(png.decode((m / "screen.png").read_bytes())) == 144

    apart = mount(game, state_home=m.state_home)
    assert apart.read("frame") == "0\n"
    m.unmount()
    assert server.data("emu_play", script="b 2; - 2", values=["lives"])["values"] == {"lives": 7}
