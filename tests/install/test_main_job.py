"""The main job, with the programs in $EMUFS_PROGRAMS. Run by scripts/test-install."""
import pytest


def test_xxd_a_poke_and_a_pause(retroarch, mount):
    ra = retroarch("gambatte")
    m, lives = mount(ra), ra.symbols["lives"]
    assert m.sh(f"xxd -p -s {lives} -l 1 mem") == "03\n"
    m.sh(f"printf '\\x09' | dd of=mem bs=1 seek={lives}; echo 1 > ctl/pause")
    assert ra.value("lives") == 9 and ra.paused()


@pytest.mark.parametrize("core, offset", [("gambatte", 6), ("nestopia", 0x14), ("mgba", 6)])
def test_a_name_made_in_the_mount_serves_over_mcp(retroarch, mount, mcp, core, offset):
    ra = retroarch(core)
    m = mount(ra)
    m.sh(f"ln -s u8@wram:{offset} vars/lives")
    mcp(ra, state_home=m.state_home).call("emu_write", values={"lives": 7})
    assert ra.value("lives") == 7 and m.read("vars/lives") == "7\n"
