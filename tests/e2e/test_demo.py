"""scripts/demo, on the build under test."""
import os
import pty
import re
import shutil
import subprocess

import pytest

from rig import BUILD, SOURCE, transcript

pytestmark = pytest.mark.once


@pytest.fixture
def demo(tmp_path, retroarch, mount):
    # Only to skip where the machine cannot run these.
    mount(retroarch("gambatte"))
    yield {"args": [SOURCE / "scripts/demo"], "timeout": 120, "check": True,
           "env": {**os.environ, "EMUFS_BUILD": str(BUILD), "TMPDIR": str(tmp_path)}}
    assert os.listdir(tmp_path) == []


def type_in_shell(demo, cleanup, line, **options):
    ours, theirs = pty.openpty()
    cleanup.callback(os.close, ours)
    cleanup.callback(os.close, theirs)
    os.write(ours, f"{line}; exit\n".encode())
    subprocess.run(**demo, **options, stdin=theirs, stdout=theirs, stderr=theirs,
                   start_new_session=True)


def test_the_tour_shows_a_live_game_a_poke_a_pause_and_the_hunt(demo):
    result = subprocess.run(**demo, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert result.stderr == "" and "state: playing" in result.stdout
    dumps = re.findall(r"(?m)^0000c0..: (.*?)  ", result.stdout)
    running, later, lives, poked, paused, still = dumps[:6]
    assert running != later and (lives, poked) == ("03", "09") and paused == still
    assert "results\nu8@wram:0x6 8 9\n" in result.stdout and "vars/hearts\n5\n" in result.stdout
    assert re.search(r"player_y\n5 0 \d+ \d+\n", result.stdout)


def test_a_terminal_gets_a_shell_where_the_docs_can_be_pasted(demo, cleanup, tmp_path_factory):
    """The README's session as the shell is left, then each recipe after the page's fresh start."""
    readme, = transcript.sessions("README.md").values()
    fresh, = re.findall(r"(?m)^```sh\n(.*\n)```", (SOURCE / "docs/recipes.md").read_text())
    recipes = transcript.sessions("docs/recipes.md").values()
    typed, shown = transcript.split(f"$ {fresh}".join([readme, *recipes]))
    home = tmp_path_factory.mktemp("shell")
    (home / "typed").write_text(typed)
    type_in_shell(demo, cleanup, f"HOME={home}; . ~/typed > ~/seen 2>&1")
    seen = (home / "seen").read_text()
    assert re.fullmatch(shown, seen), seen


def test_a_game_of_ones_own_gets_a_shell_on_the_built_in_emulator(demo, cleanup, tmp_path_factory):
    home = tmp_path_factory.mktemp("shell")
    shutil.copy(BUILD / "tests/game.gb", home / "my game.gb")
    demo["args"].append("my game.gb")
    demo["env"]["XDG_STATE_HOME"] = str(home / "state")
    type_in_shell(demo, cleanup, f"cat status frame at/u8@0xC006 > {home}/seen", cwd=home)
    seen = (home / "seen").read_text()
    assert "emulator: libretro\n" in seen and "game: my game\n" in seen
    assert seen.endswith("\n600\n3\n")


@pytest.mark.parametrize("game, cause", [("LICENSE", "core"), ("nothing.gb", "no file nothing.gb")])
def test_what_is_no_game_is_refused_with_the_reason(demo, game, cause):
    demo["args"].append(game)
    result = subprocess.run(**{**demo, "check": False}, cwd=SOURCE, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (1, "") and cause in result.stderr
