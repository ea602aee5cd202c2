"""The installed built-in emulator, for an ordinary user. Run by scripts/test-install, as root."""
import shutil
import tempfile
import zipfile
from pathlib import Path

import pytest

from rig import wait_until
from rig.host import PROGRAMS
from rig.user import run_as, running_with

pytestmark = pytest.mark.usefixtures("own_fuse_device")


def test_a_zipped_game_runs_with_no_retroarch(rom, cleanup):
    game = rom("gambatte")
    home = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="emufs-user-")))
    with zipfile.ZipFile(home / "game.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(game.path, "game.gb")
    shutil.chown(home, "nobody")
    cleanup.callback(run_as, "nobody", "fusermount3 -uz mnt", home)

    result = run_as("nobody", f"""mkdir mnt; emufs --game game.zip mnt; echo 120 > mnt/ctl/step
                                  cat mnt/frame; xxd -p -s {game.symbols["lives"]} -l 1 mnt/mem
                                  cp mnt/screen.png .; echo start > mnt/ctl/save""", home)
    assert (result.returncode, result.stdout, result.stderr) == (0, "120\n03\n", "")
    assert (home / "screen.png").read_bytes().startswith(b"\x89PNG")
    programs = running_with(home).values()
    assert {path for path in programs if path.name not in ("fusermount3", "emufs")} == {
        PROGRAMS.parent / "libexec/emufs/emufs-host"}

    assert run_as("nobody", "fusermount3 -u mnt", home).returncode == 0
    wait_until(lambda: not running_with(home), "the mount's programs to end")
