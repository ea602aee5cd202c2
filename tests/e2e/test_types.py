"""types/, and arrays, structs, enums and game text wherever a value is taken."""
import errno
import os
import shutil

import pytest
import rig
from rig import fails_with, testcore, wait_until
from test_everyday_tools import edit

SAMPLE = rig.SOURCE / "tests/samples/types-1"
TEXTS = {name: (SAMPLE / "types" / name).read_text("utf-8").split("\n", 1)[1]
         for name in ("kind", "enemy", "font.tbl")}
VARIABLES = dict(line.split("\t") for line in (SAMPLE / "variables").read_text().splitlines()[1:-1])

# In RAM that game.gb never touches. Byte 5 of an enemy, and half of byte 4, are no member's.
ENEMIES, CURRENT, NAME = 0xC900, 0xC940, 0xC950
BYTES = bytes.fromhex("010c01ff 1a550500  0236807f f5552c01  09000000 05550000")
TABLE = ("kind\thp\tpos\tlevel\tgold\n"
         "slime\t12\t1 -1\t1\t5\nbat\t54\t-128 127\t15\t300\n9\t0\t0 0\t0\t0\n")
BAT = {"kind": "bat", "hp": 54, "pos": [-128, 127], "level": 15, "gold": 300}


def define(fs):
    for name, text in TEXTS.items():
        fs.write(f"types/{name}", text)
    for name, value in VARIABLES.items():
        os.symlink(value, fs / "vars" / name)
    return fs


def fill(emulator):
    emulator.write(ENEMIES, BYTES)
    emulator.write(CURRENT, b"\1")
    return emulator


@pytest.fixture
def game(launch, mount):
    emulator = fill(launch("gambatte"))
    return emulator, define(mount(emulator))


@pytest.fixture
def fs(mount, rom):
    made = define(mount(rom("gambatte")))
    made.write(f"at/hex24@{ENEMIES}", BYTES.hex())
    made.write("vars/current", 1)
    return made


def store_of(fs):
    folder, = fs.state_home.glob("emufs/games/*")
    return folder


def test_a_table_and_its_members_are_read_and_written(game):
    emulator, fs = game
    assert fs.read("vars/enemies") == TABLE
    assert fs.read("vars/foe") == "kind\thp\tpos\tlevel\tgold\nbat\t54\t-128 127\t15\t300\n"
    assert fs.read("at/enemies[0].kind,foe.pos[1],enemies[current].pos,x16@foe.gold") == \
        "slime 127 -128 127 0x012c\n"
    assert fs.read(f"at/x8[2][3]@{ENEMIES}") == "0x01 0x0c 0x01\n0xff 0x1a 0x55\n"
    assert fs.read(f"at/fixed8.8@{ENEMIES + 2}") == "-0.996\n"

    fs.write("at/foe.kind,foe.level,enemies[2].pos", "slime 3 4 -5")
    assert emulator.read(ENEMIES + 8, 12).hex() == "0136807f35552c01" "090004fb"
    emulator.write(ENEMIES, b"\x77" * 24)
    fs.write("vars/enemies", TABLE)
    assert emulator.read(ENEMIES, 24) == bytes.fromhex(
        "010c01ff 17770500  0236807f f7772c01  09000000 07770000")
    assert not emulator.paused()


def test_a_whole_array_is_of_one_frame(launch, mount):
    emulator = launch("test")
    fs = mount(emulator)
    fs.write("types/row", "struct 1024\n0 u32 first\n1020 u32 last\n")
    frames = []
    for _ in range(10):
        cells = fs.read(f"at/row[64]@{testcore.STAMPED}").split()
        assert len(cells) == 2 + 128
        frames.append(set(cells[2:]))
        emulator.wait_frames(1)
    assert {len(seen) for seen in frames} == {1} and frames[0] != frames[-1]


def test_members_are_watched_traced_and_frozen(game):
    emulator, fs = game
    emulator.pause()
    for folder in "watch", "trace":
        with open(fs / folder / "foe.kind,foe.pos,enemies[0]", "rb", buffering=0) as stream:
            def values():
                return stream.readline().decode().split("\t", 1)[1]
            assert values() == "bat\t-128 127\tslime 12 1 -1 1 5\n"
            fs.write("vars/current", 2)
            fs.write("ctl/step", 4)
            assert values() == "9\t0 0\tslime 12 1 -1 1 5\n"
        fs.write("vars/current", 1)

    emulator.resume()
    fs.write("freeze/foe.hp", 99)
    fs.write("freeze/enemies[0]", "bat 1 2 3 4 5")
    assert fs.read("freeze/enemies[0]") == "bat 1 2 3 4 5\n"
    emulator.write(ENEMIES, b"\x77" * 8)
    emulator.write(CURRENT, b"\2")
    wait_until(lambda: emulator.read(ENEMIES, 8).hex() == "0201020347770500", "the struct's freeze")
    wait_until(lambda: emulator.read(ENEMIES + 17, 1) == b"\x63", "the freeze to follow its index")


@pytest.mark.once
def test_a_freeze_takes_an_array_or_struct_as_it_is_read(fs):
    grid = f"u8[2][2]@{NAME}"
    fs.write("freeze/foe", "kind\thp\tpos\tlevel\tgold\nslime\t1\t2 3\t4\t5\n")
    fs.write(f"freeze/{grid}", "1 2\n3 4\n")
    fs.write("freeze/enemies[0].pos", "[\n  6,\n  7\n]\n")
    fs.write("freeze/enemies[0].hp", " 8\n\n9 \n")
    assert fs.read(f"freeze/{grid}") == "1 2 3 4\n"
    assert fs.read(f"at/hex16@{ENEMIES},hex4@{NAME}") == \
        "010906071a550500" "0101020345550500 01020304\n"


@pytest.mark.once
def test_a_table_that_is_written_back_keeps_its_bytes(fs):
    fs.write("types/entry", "struct\n0 bcd16 score\n2 bcd8[2] time\n")
    fs.write("types/named", "struct\n0 str2 plain\n2 str2:font shown\n")
    fs.write("types/word", "struct\n0 str4 text\n")
    fs.write("types/point", "struct\n0 f32 x\n4 f32be y\n")
    for type_, data in [("point", "ffffffff" "7f800001"), ("f32[2]", "0000807f" "000080ff"),
                        ("entry[2]", "1a000a12" "ffff59ff"), ("bcd16be[4]", "001a1234f0009999"),
                        ("named[2]", "410080ff" "0000ffff"), ("word[2]", "4100000000000000")]:
        fs.write(f"at/hex8@{NAME}", data)
        table = fs.read(f"at/{type_}@{NAME}")
        fs.write(f"at/hex8@{NAME}", "77" * 8)
        fs.write(f"at/{type_}@{NAME}", table)
        assert fs.read(f"at/hex8@{NAME}") == data + "\n", type_
    fs.write(f"at/point@{NAME}", '{"x": "NaN(0xffc00001)", "y": "-inf"}')
    assert fs.read(f"at/hex8@{NAME}") == "0100c0ff" "ff800000\n"
    assert fs.read(f"at/point@{NAME}") == "x\ty\nnan(0xffc00001)\t-inf\n"
    assert fs.read(f"at/f32@{NAME}") == "nan\n"
    for no_nan in "nan", "nan(0x3f800000)", "nan()":
        with fails_with(errno.EINVAL):
            fs.write(f"at/f32[2]@{NAME}", f"1 {no_nan}")
    fs.write(f"at/bcd8@{NAME}", "0x1a")
    assert fs.read(f"at/hex1@{NAME}") == "26\n"


@pytest.mark.once
def test_a_table_may_keep_its_name_from_dos(fs, tmp_path):
    (tmp_path / "KANA.TBL").write_bytes(b"80=K\r\n81=A\r\n")
    fs.write(f"at/hex2@{NAME}", "8081")
    fs.sh(f"cp {tmp_path}/KANA.TBL types/; sed -i.bak s/A/O/ types/KANA.TBL")
    assert fs.sh(f"cat at/str2:KANA@{NAME} at/str2:KANA.TBL@{NAME}") == "KO\nKO\n"
    fs.sh("mv types/KANA.TBL types/KANA.tbl")
    assert fs.sh(f"cp {tmp_path}/KANA.TBL types/", check=False).returncode != 0
    assert fs.sh("echo 80=Z > types/KANA.TBL", check=False).returncode != 0
    assert '"KANA.tbl"' in fs.error() and fs.read(f"at/str2:KANA@{NAME}") == "KO\n"


def test_text_goes_through_a_table_both_ways(game):
    emulator, fs = game
    for text, stored in [("AB é", "80818385ffff"), ("BAT♥", "848788ffffff"),
                         (r"A\n\tB\x01", "80fe868101ff"), (r"\s A \s", "8383808383ff"),
                         ("AAAAAA", "808080808080")]:
        fs.write("vars/name", text + "\n")
        assert emulator.read(NAME, 6).hex() == stored
        assert fs.read("vars/name") == text + "\n"
    for text, code, cause in [("AZ", errno.EINVAL, 'no code for "Z"'),
                              ("AAAAAAA", errno.ERANGE, "room for 6")]:
        with fails_with(code):
            fs.write("vars/name", text)
        assert cause in fs.error()
    assert emulator.read(NAME, 6) == b"\x80" * 6

    emulator.write(NAME, b"\x80\x83\x86\xfe\x0a\x09")
    with open(fs / f"watch/name,str2@{NAME + 4}", "rb", buffering=0) as stream:
        assert stream.readline().split(b"\t")[1:] == [rb"A \t\n\x0a\x09", b"\\x0a\\x09\n"]


def test_the_tools_give_and_take_arrays_and_objects(launch, mcp, tmp_path):
    emulator = fill(launch("gambatte"))
    server = mcp(emulator)
    for name in "kind", "enemy":
        server.call("emu_vars", action="define_type", name=name, value=TEXTS[name].strip())
    (tmp_path / "font.tbl").write_text(TEXTS["font.tbl"], "utf-16")
    assert "strN:font" in server.call("emu_vars", action="import", path=str(tmp_path / "font.tbl"))
    for name, value in VARIABLES.items():
        server.call("emu_vars", action="define", name=name, value=value)
    assert server.data("emu_vars", action="list")["types"] == 3
    assert server.data("emu_vars", action="types", match="n", offset=1) == {
        "count": 3, "types": ["font.tbl", "kind"]}
    for name, text in TEXTS.items():
        assert server.call("emu_vars", action="types", name=name) == text

    read = server.data("emu_read", values=["enemies", "foe", "enemies[2].kind"])["values"]
    assert read["enemies"][1] == read["foe"] == BAT and read["enemies[2].kind"] == 9
    server.call("emu_write", values={"foe": {"hp": 1, "pos": [2, "3"]}, "name": "BAT A"})
    assert emulator.read(ENEMIES + 8, 8).hex() == "02010203f5552c01"
    assert emulator.read(NAME, 4).hex() == "848380ff"
    server.call("emu_write", values={"enemies": read["enemies"]})
    for values, cause in [({"foe": {"hp": 1, "hq": 2}}, 'no member "hq"'),
                          ({"foe": 1}, "takes 6 values"),
                          ({"foe.pos": [1]}, "array of 2"), ({"name": ["A"]}, "no array or struct"),
                          ({"foe": {"hp": 1, "kind": "ba\0t"}}, "NUL"),
                          ({"foe": {"hp": None}}, "not null")]:
        assert cause in server.error("emu_write", values=values)
    assert emulator.read(ENEMIES, 24) == BYTES
    assert server.data("emu_freeze", action="hold", value="enemies[0]", to=BAT) == {
        "frozen": {"enemies[0]": BAT}}

    again = {"action": "define_type", "name": "kind", "value": "enum u8\n1 a\n300 b"}
    assert "replace" in server.error("emu_vars", **again)
    assert "line 3" in server.error("emu_vars", **again, replace=True)
    server.call("emu_vars", action="remove_type", name="kind")
    assert '"kind" is no type' in server.error("emu_read", values=["foe.hp"])


@pytest.mark.once
def test_an_import_replaces_a_table_that_has_its_name_from_dos(fs, rom, mcp, tmp_path):
    fs.write("types/KANA.TBL", "80=K\n")
    (tmp_path / "KANA.TBL").write_text("80=N\n")
    server = mcp(rom("gambatte"), state_home=fs.state_home)
    server.call("emu_vars", action="import", path=str(tmp_path / "KANA.TBL"))
    assert fs.sh("grep . -H types/KANA.*") == "types/KANA.TBL:80=N\n"


@pytest.mark.once
def test_odd_floats_survive_a_clients_json(rom, mcp):
    server, floats = mcp(rom("gambatte")), f"f32[3]@{NAME}"
    data = "00000080" "ffffffff" "0000807f"
    server.call("emu_write", address=NAME, hex=data)
    read = server.data("emu_read", values=[floats])["values"]
    assert read == {floats: ["-0", "nan(0xffffffff)", "inf"]}
    server.call("emu_write", address=NAME, hex="77" * 12)
    server.call("emu_write", values=read)
    assert data in server.call("emu_read", values=[f"hex12@{NAME}"])


@pytest.mark.once
def test_a_table_is_imported_whatever_its_file_is_called(rom, mcp, tmp_path):
    server = mcp(rom("gambatte"))
    for file, text in ("DOS.TBL", "80=D"), ("My Game (U).tbl", "80=M"), ("game.sym", "00:c800 w"):
        (tmp_path / file).write_text(text)

    def importing(file):
        return {"action": "import", "path": str(tmp_path / file)}
    server.call("emu_vars", **importing("DOS.TBL"))
    assert "give this table a `name`" in server.error("emu_vars", **importing("My Game (U).tbl"))
    for name in "mine", "again.tbl":
        server.call("emu_vars", **importing("My Game (U).tbl"), name=name)
    assert "only for a .tbl" in server.error("emu_vars", **importing("game.sym"), name="x")
    server.call("emu_write", address=NAME, hex="80")
    texts = [f"str1:{table}@{NAME}" for table in ("DOS", "mine", "again")]
    assert list(server.data("emu_read", values=texts)["values"].values()) == ["D", "M", "M"]


@pytest.mark.once
def test_a_mistake_is_refused_by_its_line_and_the_old_definition_stays(fs, tmp_path):
    for name, text, cause in [
        ("enemy", "struct 8\n0 u8 a\n1 u9 b\n", 'line 3: "u9" is no type'),
        ("enemy", "struct 2\n\n1 u16 a\n", "line 3: a ends at 3"),
        ("enemy", "struct 2\n0 u8 a\n1 u8 a\n", "line 3: line 2 has a member"),
        ("enemy", "struct\n0 enemy[2] more\n", "line 2: enemy would hold itself"),
        ("kind", "struct\n0 enemy owner\n", "kind would hold itself"),
        ("kind", "enum u8\n256 big\n", "line 2: "),
        ("enemy", "struct\n0 u32[9999999] a\n", "line 2: an array has at most"),
        ("font.tbl", "80=A\n8=B\n", "line 2: "),
    ]:
        (tmp_path / "text").write_text(text)
        # The shell's own printf does not look at what close returns.
        for line in f"cp {tmp_path}/text types/{name}", f"printf '{text}' > types/{name}":
            assert fs.sh(line, check=False).returncode != 0 and cause in fs.error(), line
            assert fs.read(f"types/{name}") == TEXTS[name]
    for name, data, cause in [("kind", b"", "line 1"), ("enemy", b"struct 8\n", "needs a member"),
                              ("u16", b"enum u8\n", "built-in"),
                              ("font.tbl", "80=A\n81=あ\n".encode("shift_jis"),
                               "line 2: this is not")]:
        with fails_with(errno.EINVAL):
            fs.write(f"types/{name}", data)
        assert cause in fs.error()
    assert fs.read("vars/enemies") == TABLE and sorted(os.listdir(fs / "types")) == sorted(TEXTS)


@pytest.mark.once
def test_a_bad_reference_or_write_names_its_cause_and_changes_nothing(fs):
    for name, text, code, cause in [
        ("enemies[3].hp", "1", errno.ERANGE, "from 0 to 2"),
        ("enemies[-1].hp", "1", errno.ERANGE, "from 0 to 2"),
        ("enemies[foe.hp].hp", "1", errno.ERANGE, "the index is 54"),
        ("foe.hq", "1", errno.ENOENT, "it has: kind hp"),
        ("foe.hp[0]", "1", errno.EINVAL, "no array"),
        ("foe.kind", "cat", errno.EINVAL, "word of the enum kind"),
        ("foe.pos", "1", errno.EINVAL, "s8[2] takes 2 values"),
        ("enemies", TABLE.replace("\t0\n", "\t65536\n").replace("12", "1"), errno.ERANGE,
         "element 2: gold"),
        ("enemies", TABLE.replace("kind\thp", "hp\tkind"), errno.EINVAL,
         "columns in order: kind hp pos level gold"),
        ("u8[262145]@0", "1", errno.EFBIG, "use its members"),
    ]:
        with fails_with(code):
            fs.write(f"at/{name}", text)
        assert cause in fs.error(), name
    assert fs.read(f"at/hex24@{ENEMIES}") == BYTES.hex() + "\n"


@pytest.mark.once
def test_everyday_tools_and_files_as_people_save_them(fs):
    fs.sh("echo '9 ghost' >> types/kind; sed -i s/bat/owl/ types/kind;"
          "sed -i s/A/Q/ types/font.tbl;"
          "printf '# A pair\\nstruct\\n\\n0 kind a\\n8 kind b\\n' > types/two;"
          "mv types/two types/pair")
    assert fs.error() == ""
    fs.write(f"at/hex2@{NAME}", "80ff")
    assert fs.read("at/pair@enemies+8,name") == "owl ghost Q\n"
    fs.sh("sed -i.bak s/Q/R/ types/font.tbl; mv types/font.tbl.bak types/old.tbl")
    assert fs.read("at/name,str2:old@name") == "R Q\n"
    edit(fs, "types/kind", "enum s8")
    assert fs.read("types/kind").startswith("enum s8\n0 none\n")

    for encoding, end in ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("latin-1", "\r"):
        fs.write("types/enemy",
                 TEXTS["enemy"].replace(" ", " \t").replace("\n", end).encode(encoding))
        fs.write("types/font.tbl", f"# é{end}80=é{end}81= {end}/ff".encode(encoding))
        fs.write("vars/name", "é é")
        assert fs.read(f"at/foe.gold,hex4@{NAME}") == "300 808180ff\n"

    fs.write("types/label", "struct\n0 u8 id\n1 str3 text\n")
    fs.write(f"at/hex4@{NAME}", b"\1ab ".hex())
    fs.write(f"at/label@{NAME}", fs.read(f"at/label@{NAME}"))
    assert fs.read(f"at/hex4@{NAME}") == b"\1ab ".hex() + "\n"


@pytest.mark.once
def test_a_whole_name_comes_before_a_member(fs):
    fs.sh(f"ln -s u8@{CURRENT} vars/foe.hp")
    assert fs.read("at/foe.hp,foe.gold,enemies[1].hp") == "1 300 54\n"


@pytest.mark.once
def test_a_variable_whose_type_is_gone_fails_alone(fs):
    fs.sh("rm types/enemy")
    with fails_with(errno.EINVAL):
        fs.read("vars/enemies")
    assert '"enemy" is no type' in fs.error()
    assert fs.sh("ln -s u8@enemies+1 vars/hp; cat vars/hp vars/current; ls vars").split() == [
        "12", "1", "current", "enemies", "foe", "hp", "name"]
    fs.write("types/enemy", TEXTS["enemy"])
    assert fs.read("vars/enemies") == TABLE


@pytest.mark.once
def test_the_types_of_a_label_file_can_be_hidden_but_not_removed(fs):
    stored = store_of(fs) / "labels/game.elf"
    stored.parent.mkdir()
    stored.write_text(
        f"emufs-labels 1\nhero\tactor@{ENEMIES}\n#type actor\tstruct 2\t1 u8 hp\nend\n")
    assert fs.sh("cat at/hero.hp types/actor; ls types") == \
        "12\nstruct 2\n1 u8 hp\nactor\nenemy\nfont.tbl\nkind\n"
    with fails_with(errno.EACCES):
        os.unlink(fs / "types/actor")
    assert fs.sh("sed -i s/u8/x8/ types/actor; cat at/hero.hp; ls types | grep -c actor;"
                 "rm types/actor; cat at/hero.hp") == "0x0c\n1\n12\n"


@pytest.mark.once
def test_the_stored_format_and_one_that_is_too_new(fs):
    for sample in SAMPLE / "variables", *SAMPLE.glob("types/*"):
        stored = store_of(fs) / sample.relative_to(SAMPLE)
        assert stored.read_bytes() == sample.read_bytes()
        stored.unlink()
    assert os.listdir(fs / "types") == []
    shutil.copytree(SAMPLE, store_of(fs), dirs_exist_ok=True)
    assert fs.read("vars/enemies") == TABLE

    newer = store_of(fs) / "types/kind"
    newer.write_text("emufs-types 2\nlater")
    for access in lambda: fs.read("vars/foe"), lambda: fs.write("types/kind", TEXTS["kind"]):
        with fails_with(errno.EIO):
            access()
        assert "newer emufs" in fs.error()
    assert newer.read_text() == "emufs-types 2\nlater" and fs.read("vars/current") == "1\n"
