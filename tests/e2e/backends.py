"""Marks that leave a back end out of a test that takes `launch`, each for one reason."""
import pytest


def only_on(*names):
    return pytest.mark.parametrize("backend", [
        pytest.param(name, marks=() if name == "retroarch" else pytest.mark.once)
        for name in names])


# The built-in emulator has no address.
with_a_port = only_on("retroarch", "bizhawk")
# BizHawk has domains in their place, and buses without holes.
with_libretro_memory = only_on("retroarch", "libretro")
