"""What is installed beside the programs. Run by scripts/test-install."""
import re
import subprocess

import pytest

from rig.host import PROGRAMS, SOURCE

SHARE = PROGRAMS.parent / "share"
both = pytest.mark.parametrize("program", ["emufs", "emufs-mcp"])


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, **options)


@both
def test_the_man_page_has_every_option(program):
    page = run("man", "--warnings", "-E", "ascii", "--nh", "-M", SHARE / "man", program, check=True)
    options = set(re.findall(r"--[a-z-]+", run(PROGRAMS / program, "--help").stdout))
    assert len(options) > 10 and options <= set(re.findall(r"--[a-z-]+", page.stdout))
    assert page.stderr == ""


@pytest.mark.parametrize("words, offered", [
    ("emufs --ch", ["--check"]),
    ("emufs --backend b", ["bizhawk"]),
    ("emufs --backend l", ["libretro"]),
    ("emufs --game ma", ["map"]),
    ("emufs --bios m", ["mnt"]),
    ("emufs-mcp --core gam", ["gambatte"]),
    ("emufs --system game_", ["game_boy", "game_boy_advance"]),
    ("emufs --system = sup", ["super_nes", "supervision"]),
    ("emufs --port 5", []),
    ("emufs m", ["mnt"]),
    ("emufs-mcp --to", ["--tools"]),
    ("emufs-mcp --tools c", ["compat"]),
])
def test_completion(words, offered, tmp_path):
    (tmp_path / "mnt").mkdir()
    (tmp_path / "map").touch()
    script = """source "$0/$1"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                _emufs "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}" """
    result = run("bash", "-c", script, SHARE / "bash-completion/completions", *words.split(),
                 cwd=tmp_path, env={"PATH": f"{PROGRAMS}:/usr/bin:/bin"})
    assert (result.stdout.split(), result.stderr) == (offered, "")


def test_check_names_the_installed_bridge():
    bridge = SHARE / "emufs/bridge.lua"
    assert str(bridge) in run(PROGRAMS / "emufs", "--backend", "bizhawk", "--check").stdout
    assert bridge.read_bytes() == (SOURCE / "nci/backends/bizhawk/bridge.lua").read_bytes()


def test_check_names_the_installed_child():
    child = PROGRAMS.parent / "libexec/emufs/emufs-host"
    assert str(child) in run(PROGRAMS / "emufs", "--backend", "libretro", "--check").stdout


@both
def test_only_the_child_loads_the_heavy_libraries(program):
    libraries = run("ldd", PROGRAMS / program, check=True).stdout
    assert "libglib" in libraries and not re.search("libzip|libcrypto", libraries)


def test_the_manual_is_there_with_all_that_it_links_to():
    pages = list((SHARE / "doc/emufs").rglob("*.md"))
    assert len(pages) == 1 + len(list(SOURCE.glob("docs/**/*.md")))
    for page in pages:
        for link in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / link).exists(), f"{page} links to {link}"
