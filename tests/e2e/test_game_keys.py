"""A status without a checksum, as development builds of RetroArch send."""
import re
import shutil

import pytest
from rig import SOURCE

pytestmark = pytest.mark.once


@pytest.fixture
def unchecked(relay, mount):
    def make(emulator, state_home=None):
        link = relay(emulator)
        link.rewrite_reply = lambda reply: re.sub(rb",crc32=\w+", b"", reply)
        fs = mount(link, state_home=state_home)
        assert "crc32" not in fs.read("status")
        return fs
    return make


def test_stored_data_is_found_and_consoles_stay_apart(retroarch, mount, unchecked):
    game_boy, nes = retroarch("gambatte", name="Tetris"), retroarch("nestopia", name="Tetris")
    first = mount(game_boy)
    first.sh("ln -s u8@0xC006 vars/lives; mkdir snap/start")

    other = unchecked(nes, first.state_home)
    assert other.sh("ls vars snap").split() == ["snap:", "vars:"]
    other.sh("ln -s u8@0x14 vars/lines")
    same = unchecked(game_boy, first.state_home)
    assert same.sh("ls vars; cat vars/lives; echo start > ctl/restore").split() == ["lives", "3"]
    assert unchecked(nes, first.state_home).sh("ls vars").split() == ["lines"]


def test_what_the_first_release_stored_is_found(retroarch, unchecked, tmp_path):
    shutil.copytree(SOURCE / "tests/samples/store-1", tmp_path / "emufs")
    fs = unchecked(retroarch("nestopia", name="sample"), tmp_path)
    assert "lives" in fs.sh("ls vars").split()
    record, = tmp_path.glob("emufs/consoles/*")
    sample, = SOURCE.glob("tests/samples/consoles-1/*")
    assert (record.name, record.read_text()) == (sample.name, sample.read_text())
