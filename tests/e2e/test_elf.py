"""ELF files: their symbols' sizes, and the types that DWARF gives them."""
import os
import shutil
import subprocess

import pytest

from backends import only_on
from label_files import definitions
from rig import SOURCE

pytestmark = pytest.mark.once

TYPED = SOURCE / "tests/game/typed.c"
ARM, EWRAM = "armv4t-none-eabi", 0x2000900
DATA_SIZE = 0x1500
# The data comes first in the flat image, wherever it runs.
SCRIPT = """ENTRY(tick) SECTIONS {{
    .data {:#x} : AT(0) {{ *(.data* .sdata* .bss* .sbss*) }}
    .text {:#x} : AT({:#x}) {{ *(.text*) }}
    .got : {{ *(.got) }}
    /DISCARD/ : {{ *(.MIPS.* .reginfo) }} }}"""

# What typed.c starts its variables with.
VALUES = {
    "player.hp": "-300", "player.items": "7 200", "player.kind": "GHOST", "player.at.x": "-1",
    "player.poisoned": "1", "player.level": "9", "player.keys": "100", "player.tilt": "-3",
    "player.halves.y": "6", "enemies[current].at.y": "-44", "enemies[1].kind": "BAT",
    "enemies[2].kind": "7", "drift": "-5", "grid": "1 2 3\n4 5 60000", "title": "Ada",
    "speed": "1.5", "list.big": "ff" * 8, "level_map[4999]": "77", "tick.frames": "-9"}


@pytest.fixture
def link(tmp_path):
    """Builds game.elf, and returns it with the bytes that its RAM starts with."""
    if not shutil.which("clang") or not shutil.which("ld.lld"):
        assert os.environ.get("CI") != "true"
        pytest.skip("clang and lld are not installed")

    def run(*command):
        subprocess.run(command, cwd=tmp_path, check=True)

    def build(*sources, options="-g", target=ARM, ram=EWRAM, code=0x8000000):
        (tmp_path / "script").write_text(SCRIPT.format(ram, code, DATA_SIZE))
        run("clang", f"--target={target}", "-fno-pic", "-fdata-sections", *options.split(), "-c",
            *sources)
        objects = [f"{source.stem}.o" for source in sources]
        for output in ["game.elf"], ["image", "--oformat=binary"]:
            run("ld.lld", "-T", "script", "--gc-sections", *objects, "-o", *output)
        return tmp_path / "game.elf", (tmp_path / "image").read_bytes()[:DATA_SIZE]
    return build


def source(folder, name, text):
    (folder / name).write_text(text)
    return folder / name


def read_all(m, names):
    return {name: m.read(f"at/{name}").rstrip("\n") for name in names}


def types_of(m):
    return {name: value.split("@")[0] for name, value in definitions(m).items()}


def paused_gba(launch, mount):
    emulator = launch("mgba-gba")
    m = mount(emulator)
    m.write("ctl/pause", 1)
    return emulator, m


@only_on("retroarch", "libretro")
def test_members_read_and_write_where_the_compiler_put_them(launch, mount, link):
    emulator, m = paused_gba(launch, mount)
    elf, data = link(TYPED)
    emulator.write(EWRAM, data)
    m.sh(f"cp {elf} labels/")
    assert read_all(m, VALUES) == VALUES
    assert m.read("labels/report").startswith("game.elf (ELF with DWARF): ")
    assert "dropped" not in definitions(m)
    assert int(m.read("at/list.next"), 16) == int(definitions(m)["list"].split("@")[1], 16)

    changes = {"player.keys": "27", "player.tilt": "-8", "player.kind": "SLIME", "title": "Grace"}
    for name, value in changes.items():
        m.write(f"at/{name}", value)
    assert read_all(m, VALUES) == VALUES | changes


@only_on("libretro")
def test_each_version_of_dwarf_gives_the_same_values(launch, mount, link):
    emulator, m = paused_gba(launch, mount)
    for options in ("-gdwarf-2 -gstrict-dwarf", "-gdwarf-4 -fshort-enums", "-gdwarf-5 -gz",
                    "-g -O2 -mthumb -mglobal-merge -fno-data-sections"):
        elf, data = link(TYPED, options=options)
        emulator.write(EWRAM, data)
        m.sh(f"cp {elf} labels/")
        assert read_all(m, VALUES) == VALUES, options


@pytest.mark.parametrize("console, target, swap", [
    ("nintendo_64", "mips-none-elf", 4), ("playstation", "mipsel-none-elf", 1)])
@only_on("libretro")
def test_bit_fields_follow_the_processors_byte_order(launch, mount, link, console, target, swap):
    emulator = launch("test", systemid=console, map=False, save_ram=0, swap=swap,
                      system_ram=(4 if swap > 1 else 2) << 20)
    m = mount(emulator)
    for options in "-gdwarf-2", "-gdwarf-5 -glldb":
        elf, data = link(TYPED, options=f"{options} -mno-abicalls", target=target, ram=0x80001000,
                         code=0x80100000)
        emulator.write_ram(0x1000, bytes(data[at ^ (swap - 1)] for at in range(DATA_SIZE)))
        m.sh(f"cp {elf} labels/")
        assert read_all(m, VALUES) == VALUES, options


def test_without_dwarf_a_symbol_has_its_size(rom, mount, link):
    m = mount(rom("mgba-gba"))
    m.sh(f"cp {link(TYPED, options='-mthumb')[0]} labels/")
    assert m.read("labels/report").startswith("game.elf (ELF): ")
    assert types_of(m).items() >= {"drift": "u8", "speed": "u32", "grid": "hex12"}.items()
    assert definitions(m)["tick"].endswith("@0x8000000")


@only_on("libretro")
def test_a_class_has_its_bases_members_and_its_own_name(launch, mount, link, tmp_path):
    emulator, m = paused_gba(launch, mount)
    elf, data = link(source(tmp_path, "classes.cc", """
        enum class Mood : unsigned char { calm, angry = 200 };
        struct Body { short x, y; static int count; };
        template <class T> struct Slot { T held; };
        struct Hero : Body { signed char y; Mood mood; Slot<short> slot; bool alive; };
        namespace game { Hero hero = {{1, 2}, -3, Mood::angry, {-4}, true}; }
        extern "C" int tick() { return game::hero.x; }"""), options="-g -std=c++17 -fno-exceptions")
    emulator.write(EWRAM, data)
    m.sh(f"cp {elf} labels/")
    members = "x", "y", "mood", "slot.held", "alive"
    assert m.read("at/" + ",".join(f"game.hero.{name}" for name in members)) == "1 -3 angry -4 1\n"


def test_a_type_never_takes_the_name_of_another(rom, mount, link, tmp_path):
    m = mount(rom("mgba-gba"))
    m.write("types/state", "struct 1\n0 u8 mine\n")
    elf, _ = link(
        source(tmp_path, "a.c", "struct state { char a; } one = {1}; struct u8 { char c; } three;"),
        source(tmp_path, "b.c", "struct state { short b; } two = {2}; extern char one, three;"
                                "int tick(void) { return one + two.b + three; }"))
    for _ in range(2):
        m.sh(f"cp {elf} labels/")
        assert types_of(m).items() >= {"one": "state_2", "two": "state_3", "three": "u8_2"}.items()
    assert m.read("types/state_3") == "struct 2\n0x0 s16 b\n"
    m.sh("rm labels/game.elf")
    assert os.listdir(m / "types") == ["state"]


def test_a_new_import_moves_a_member(rom, mount, link, tmp_path):
    m = mount(rom("mgba-gba"))
    m.write("ctl/pause", 1)
    m.write(f"at/hex2@{EWRAM}", "0b16")
    for members, expected in ("hp, mp", "11\n"), ("mp, hp", "22\n"):
        text = f"struct {{ char {members}; }} hero = {{1}}; int tick(void) {{ return hero.hp; }}"
        m.sh(f"cp {link(source(tmp_path, 'a.c', text))[0]} labels/")
        if not (m / "vars/health").is_symlink():
            m.sh("ln -s hero.hp vars/health")
        assert m.read("vars/health") == expected


def test_an_elf_file_that_is_of_no_use_says_why(rom, mount, link, tmp_path):
    m = mount(rom("mgba-gba"))
    whole = link(TYPED)[0].read_bytes()
    m.sh("ld.lld -T script -s typed.o -o stripped", cwd=tmp_path)
    (tmp_path / "cut").write_bytes(whole[:len(whole) // 2])
    link(source(tmp_path, "a.c", "int tick;"), target="mips-none-elf", ram=0x1000)
    for file, why in [("typed.o", "not linked"), ("stripped", "stripped"), ("cut", "cut short"),
                      ("game.elf", "another console: nintendo_64"),
                      (shutil.which("true"), "no known console has")]:
        assert m.sh(f"cp {tmp_path / file} labels/", check=False).returncode != 0
        assert why in m.error()
    assert definitions(m) == {}
