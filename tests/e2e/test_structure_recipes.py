"""The shell sessions of docs/recipes-structure.md, as they are printed there."""
from rig import transcript

RECIPES = transcript.sessions("docs/recipes-structure.md")


def test_the_enemy_table(launch, mount):
    emulator = launch("gambatte")
    transcript.replay(RECIPES["Read an enemy table"], mount(emulator))
    assert emulator.read(emulator.symbols["enemies"] + 8, 2) == b"\0\0"


def test_the_pointer(launch, mount):
    emulator = launch("gambatte")
    m = mount(emulator)
    transcript.replay(RECIPES["Find the pointer to a moving object"], m)
    boss = int.from_bytes(emulator.read(emulator.symbols["boss"], 2), "little")
    assert boss == emulator.symbols["enemies"] + 3 * 8 and emulator.read(boss + 1, 1)[0] == 55


def test_the_text(launch, mount):
    emulator = launch("gambatte")
    transcript.replay(RECIPES["Find and change the game's text"], mount(emulator))
    assert emulator.read(emulator.symbols["banner"], 4) == b"\x8f\x84\x93\x9a"


def test_no_recipe_goes_unnoticed():
    assert len(RECIPES) == 3
