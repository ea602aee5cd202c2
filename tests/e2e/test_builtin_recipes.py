"""The shell sessions of docs/recipes-builtin.md and docs/achievements.md, as printed."""
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from rig import BUILD, png, transcript
from rig.host import PROGRAMS, invocation

TEST, TRIES, VIDEO, STATE = transcript.sessions("docs/recipes-builtin.md").values()
(TRIGGER,) = transcript.sessions("docs/achievements.md").values()


@pytest.fixture
def shell(tmp_path, rom, mount):
    """Runs a session in a folder with the demo game, and checks what it prints."""
    mount(rom("gambatte")).unmount()  # only to skip where the machine cannot run these
    for name in "game.gb", "game.sym":
        shutil.copy(BUILD / "tests" / name, tmp_path)
    _, env = invocation(None, False, tmp_path, None, {
        "PATH": f"{PROGRAMS}:{os.environ['PATH']}", "TMPDIR": str(tmp_path)})

    def run(session, **more_env):
        typed, shown = transcript.split(session)
        result = subprocess.run(["bash", "-e", "-o", "pipefail", "-c", typed], cwd=tmp_path,
                                env={**env, **more_env}, stdin=subprocess.DEVNULL, timeout=100,
                                capture_output=True, text=True)
        assert result.returncode == 0 and re.fullmatch(shown, result.stdout), result
        return result.stdout

    yield run
    left = re.findall(rf" ({re.escape(str(tmp_path))}/\S+) ", Path("/proc/self/mounts").read_text())
    for path in left:
        subprocess.run(["fusermount3", "-uz", path], check=True)
    assert not left


@pytest.mark.once
def test_the_regression_test_repeats_and_fails_on_a_broken_game(shell, tmp_path):
    assert shell(TEST) == shell(TEST)
    assert len(png.decode((tmp_path / "coin.png").read_bytes())) == 144

    # The coin's first two places, of which the first now lies off the player's way.
    game, places = (tmp_path / "game.gb").read_bytes(), bytes([72, 72, 104, 32])
    assert game.count(places) == 1
    (tmp_path / "game.gb").write_bytes(game.replace(places, bytes([72, 24, 104, 32])))
    shell("$ ! bash test-coin.sh > said\n$ grep -c '60 frames' said\n1\n")


@pytest.mark.once
def test_300_tries(shell):
    shell(TRIES)


@pytest.mark.once
def test_the_video_shows_the_game_moving(shell, tmp_path):
    shell(VIDEO)
    grey = subprocess.check_output(
        "ffmpeg -loglevel error -i walk.mp4 -vf scale=160:144 -pix_fmt gray -f rawvideo -".split(),
        cwd=tmp_path, stdin=subprocess.DEVNULL)

    def contrast(frame, x, y):
        corner = (frame * 144 + y) * 160 + x
        square = b"".join(grey[corner + 160 * row:][:8] for row in range(8))
        return max(square) - min(square)

    # The player leaves 40,72 and passes 90,72.
    assert contrast(0, 40, 72) > 100 > contrast(50, 40, 72)
    assert contrast(0, 90, 72) < 100 < contrast(50, 90, 72)


def test_a_state_goes_to_and_from_retroarch(shell, retroarch):
    emulator = retroarch("gambatte", installed_cores=True)
    shell(STATE, RETROARCH_PORT=str(emulator.port), RETROARCH_CONFIG=str(emulator.config))
    assert (emulator.value("score"), emulator.value("lives")) == (10, 9)


@pytest.mark.once
def test_a_trigger_goes_from_wrong_to_right(shell):
    shell(TRIGGER)
