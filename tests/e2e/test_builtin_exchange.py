"""The built-in emulator's names and battery saves beside RetroArch's, and its state format."""
import shutil
import struct
import zipfile
import zlib

import pytest
from rig import BUILD, SOURCE, testcore, wait_until

SAMPLES = SOURCE / "tests/samples"


def status(m):
    return dict(line.split(": ", 1) for line in m.read("status").splitlines())


@pytest.mark.parametrize("name", ["Zelda, v1.1 (Ü).GB", "packed, v1.1.zip"])
def test_a_game_has_retroarchs_name_and_checksum(retroarch, mount, rom, tmp_path, name):
    game, path = rom("gambatte").path, tmp_path / name
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(game, "inner.gb")
    else:
        shutil.copy(game, path)
    theirs, ours = status(mount(retroarch("gambatte", path))), status(mount(None, "--game", path))
    assert (ours["game"], ours["crc32"]) == (path.stem, f"{zlib.crc32(game.read_bytes()):08x}")
    for key in "game", "crc32", "system":
        assert ours[key] == theirs[key]


@pytest.mark.parametrize("compressed", [False, True])
def test_battery_saves_go_both_ways(retroarch, mount, compressed):
    ra = retroarch("gambatte", installed_cores=True, settings={"save_file_compression": compressed})
    ra.write(0xB000, b"from RA!")
    ra.stop()
    srm, = ra.home.rglob("*.srm")
    assert srm.read_bytes().startswith(b"#RZIPv") == compressed

    ours = mount(None, "--game", ra.rom, "--sram", srm)
    assert ours.pread("mem", 0xB000, 8) == b"from RA!"
    ours.pwrite("mem", 0xB000, b"from us!")
    ours.unmount()
    wait_until(lambda: b"from us!" in srm.read_bytes(), "the save to be written")
    ra.start()
    assert ra.read(0xB000, 8) == b"from us!"


def blocks(state):
    """By docs/formats.md."""
    assert state.startswith(b"RASTATE\1")
    at, found = 8, {}
    while at < len(state):
        tag, size = struct.unpack_from("<4sI", state, at)
        found[tag.decode()] = state[at + 8:at + 8 + size]
        at += 8 + size + -size % 8
    return found


@pytest.mark.once
def test_the_sample_state_opens_and_is_still_what_is_written(mount, tmp_path):
    sample = (SAMPLES / "builtin-1.state").read_bytes()
    parts = blocks(sample)
    assert list(parts) == ["MEM ", "EFHD", "EFPX", "EFSR", "EFCK", "END "]
    assert struct.unpack("<IIQ64s64s", parts["EFHD"]) == (
        1, zlib.crc32((SAMPLES / "builtin.txt").read_bytes()), 77, b"emufs-test".ljust(64, b"\0"),
        b"1".ljust(64, b"\0"))
    assert parts["EFCK"] == struct.pack("<Q", zlib.crc32(sample[:-24]))

    m = mount(None, "--game", SAMPLES / "builtin.txt", "--bios", tmp_path,
              "--core", BUILD / "tests/emufs_test_libretro.so")
    m.write("ctl/step", 77)
    m.pwrite("ram", 2048, b"save")
    m.write("ctl/save", "now")
    assert (m / "states/now").read_bytes() == sample

    m.write("ctl/game", "\n")
    m.write("states/sample", sample)
    m.write("ctl/load", "sample")
    assert m.read("frame") == "77\n" and m.pread("ram", 2048, 4) == b"save"
    assert testcore.frame_in_picture((m / "screen.png").read_bytes()) == 77
