"""What cp, an editor and a shell expect of files and folders."""
import errno
import os
import stat
import subprocess

import pytest

from rig import fails_with

pytestmark = pytest.mark.once


def test_a_copy_of_a_read_only_file_can_be_copied_over(retroarch, mount):
    m = mount(retroarch("gambatte"))
    m.sh("mkdir snap/a search/s ~/copies")
    for name in ("screen.png status status.json error map export/vars.wch export/freezes.cht "
                 "labels/report snap/a/wram snap/a/diff search/s/results search/s/count "
                 "config/savestate_directory").split():
        m.sh(f"cp {name} ~/copies/copy")
        copy = m.path.parent / "copies/copy"
        # Root would overwrite it whatever its mode.
        assert copy.stat().st_mode & stat.S_IWUSR, name
        copy.unlink()
        with fails_with(errno.EACCES):
            os.open(m / name, os.O_WRONLY)


def edit(m, name, line):
    """Types `line` in place of the first one, and saves. If vim asks a question, it fails.

    vim makes no backup of a file under /tmp, so that exception is taken away.
    """
    home = m.path.parent
    (home / "keys").write_text(f"cc{line}\033:w\r:q!\r")
    subprocess.run(["vim", "-Nu", "NONE", "--not-a-term", "-s", home / "keys", "--cmd",
                    f"set backupskip= backupdir=.,{home} directory=.,{home} shortmess+=aT", name],
                   cwd=m, env={**m.env, "TERM": "dumb"}, stdin=subprocess.DEVNULL,
                   timeout=30, check=True)


def test_vim_saves_values_freezes_and_label_files(launch, mount):
    ra = launch("gambatte")
    m = mount(ra)
    m.sh("ln -s u8@0xC006 vars/lives; echo 1 > freeze/u8@0xC900")
    m.write("labels/game.sym", "00:c800 wOne\n")

    edit(m, "vars/lives", 7)
    assert ra.value("lives") == 7
    edit(m, "freeze/u8@0xC900", 5)
    assert ra.read(0xC900, 1) == b"\5" and os.listdir(m / "freeze") == ["u8@0xC900"]
    edit(m, "labels/game.sym", "00:c801 wOne")
    assert m.sh("ls vars; readlink vars/wOne") == "lives\nwOne\n../at/u8@wram:0x801\n"
    edit(m, "ctl/pause", 1)
    assert ra.paused()


def test_what_changes_by_itself_is_always_newer_than_its_copy(launch, mount):
    m = mount(launch("gambatte"))
    for name in "status", "screen.png", "ram":
        assert os.stat(m / name).st_mtime_ns < os.stat(m / name).st_mtime_ns, name


@pytest.mark.parametrize("folder, part", [("search/s", "count"), ("snap/s", "diff")])
def test_a_folder_is_made_anew_while_a_shell_is_in_the_old_one(retroarch, mount, folder, part):
    m = mount(retroarch("gambatte"))
    path = m / folder
    m.sh(f"""mkdir {path}; cd {path}; cat {part}; rmdir {path}; mkdir {path}
             cat {path}/{part}; ls {path} | grep -x {part}
             cd {path}; cat {part}; rmdir {path}; test ! -e {path}""")
