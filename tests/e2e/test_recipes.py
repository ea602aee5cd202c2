"""The shell sessions of the README and docs/recipes.md, as they are printed there."""
import pytest

from rig import transcript

RECIPES = {**transcript.sessions("README.md"), **transcript.sessions("docs/recipes.md")}


def test_no_recipe_goes_unnoticed():
    assert len(RECIPES) == 7


@pytest.mark.parametrize("name", RECIPES)
def test_recipe(name, launch, mount):
    transcript.replay(RECIPES[name], mount(launch("gambatte")))
