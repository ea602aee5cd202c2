"""A build that found no libretro.h. Run by scripts/test-install."""
import subprocess

import pytest

from rig.host import PROGRAMS


@pytest.mark.parametrize("words", ["emufs --game a.gb .", "emufs --backend libretro --check",
                                   "emufs-mcp --game a.gb"])
def test_it_says_what_is_missing(words, tmp_path):
    program, *arguments = words.split()
    result = subprocess.run([PROGRAMS / program, *arguments], cwd=tmp_path, capture_output=True,
                            stdin=subprocess.DEVNULL, text=True, timeout=60)
    assert result.returncode == 1 and "libretro.h (retroarch-dev)" in result.stdout + result.stderr
