"""Real emulators, mounts and a faulty network for tests and benchmarks. See docs/dev/testing.md."""
from . import testcore
from .achievements import AchievementServer
from .bizhawk import BizHawk
from .builtin import Builtin, Rom
from .checks import fails_with, wait_until
from .client import BUTTONS, Client, Refused
from .desktop import DesktopRetroArch, Display
from .host import BUILD, REMOTE, SOURCE, Missing, free_port, isolated
from .mcp import Mcp
from .mount import Mount
from .official import Official
from .relay import Relay
from .retroarch import RetroArch
from .slow import slowed

__all__ = [
    "AchievementServer", "BizHawk", "Builtin", "DesktopRetroArch", "Display", "Official", "Rom",
    "BUILD", "BUTTONS", "REMOTE", "SOURCE", "Client", "Mcp", "Missing", "Mount", "Refused", "Relay",
    "RetroArch", "fails_with", "free_port", "isolated", "slowed", "testcore", "wait_until",
]
