"""RetroArch's state files, seen from outside."""
import struct
import zlib
from pathlib import Path

from .checks import wait_until


def frame_in(data):
    """The frame of a whole state of the test core."""
    if data.startswith(b"PK"):  # the BizHawk stand-in's: the core's name, a count, then the state
        return struct.unpack_from("<I", data, data.index(b".so") + 7)[0]
    if data.startswith(b"#RZIPv"):
        data = zlib.decompress(data[24:])
    assert data.startswith(b"RASTATE") and b"END " in data
    return struct.unpack_from("<I", data, data.index(b"MEM ") + 8)[0]


def saved_frame(emulator, slot):
    return frame_in(emulator.state_file(slot).read_bytes())


def all_states(emulator):
    """Each state, thumbnail and file of emufs's anywhere in RetroArch's home."""
    return {path: (path.read_bytes(), path.stat().st_mtime_ns, path.stat().st_mode)
            for path in emulator.home.rglob("*")
            if (".state" in path.name or ".emufs" in str(path)) and path.is_file()}


def without(files, emulator, slot):
    state = emulator.state_file(slot)
    return {path: file for path, file in files.items() if path not in (state, Path(f"{state}.png"))}


def wait_for_guardian(emulator):
    wait_until(lambda: not list(emulator.home.rglob(".emufs*")), "the files to be put back")


def save_as_player(emulator):
    """Saves a paused game to the selected slot, which must be 0, and runs two frames."""
    path = emulator.state_file(0)
    before = path.exists() and path.stat().st_mtime_ns
    emulator.press("FRAMEADVANCE", "SAVE_STATE")
    emulator.step()
    wait_until(lambda: path.exists() and path.stat().st_mtime_ns != before, "the player's state")
    if emulator.version == "1.22.2":
        wait_until(Path(f"{path}.png").exists, "its thumbnail")
    emulator.wait_polls(10)


def saves_by(emulator):
    return sum("Saving state" in line and '"RAM"' not in line
               for line in emulator.log().splitlines())


def replaced(mount):
    """The contents of the replaced states in emufs's store, oldest first."""
    return [path.read_bytes() for path in sorted(mount.state_home.glob("emufs/replaced/*"))]
