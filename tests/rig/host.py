"""What the rig needs from the machine: folders, ports, a private network, child processes."""
import itertools
import os
import socket
import subprocess
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("EMUFS_BUILD") or SOURCE / "build").resolve()
PROGRAMS = Path(os.environ.get("EMUFS_PROGRAMS") or BUILD)
LOOPBACK = "127.0.0.1"
# Reserved for documentation, and only ever on the loopback device of the tests' own namespace.
REMOTE = "192.0.2.7"

# Below the kernel's ephemeral range, so that no client takes a stopped emulator's port.
_ports = itertools.cycle(range(20000, 32000, 16))


class Missing(Exception):
    """This machine lacks something that the test needs."""


def shared_data(name):
    """A folder of public files beside the checkout, or None if its tests are to be left out."""
    shared = SOURCE.parent / "shared"
    folder = shared / "data" / name
    # In CI a broken copy has to fail those tests: a skip would go unnoticed.
    if os.environ.get("CI") == "true" and os.path.lexists(shared):
        return folder
    return folder if os.access(folder, os.R_OK | os.X_OK) else None


def isolated():
    """Whether this is the network that scripts/isolate makes."""
    # Tunnel drivers put an idle device in every namespace, so routes tell more than devices.
    routes = Path("/proc/net/route").read_text().splitlines()[1:]
    return "EMUFS_ISOLATED" in os.environ and all(route.startswith("lo\t") for route in routes)


def free_port():
    """The first of 16 UDP ports that nothing else has been given."""
    for port in _ports:
        with socket.socket(type=socket.SOCK_DGRAM) as probe:
            try:
                probe.bind((LOOPBACK, port))
            except OSError:
                continue
        return port


def invocation(emulator, config, home, state_home, env):
    """The options and the environment with which either program reaches a test's emulator."""
    port = getattr(emulator, "port", emulator)
    options = [] if port is None else ["--port", str(port)]
    options += getattr(emulator, "backend_args", ())
    if config and getattr(emulator, "config", None):
        options += ["--config", str(emulator.config)]
    ours = ("RETROARCH_", "BIZHAWK_", "LIBRETRO_", "XDG_", "EMUFS_BACKEND")
    return options, {
        **{key: value for key, value in os.environ.items() if not key.startswith(ours)},
        "HOME": str(home),
        "XDG_STATE_HOME": str(state_home or getattr(emulator, "state_home", home / "state")),
        **getattr(emulator, "client_env", {}), **(env or {})}


def spawn(command, death_signal, **options):
    """Starts a process that gets the signal if the calling thread dies without cleaning up."""
    return subprocess.Popen(["setpriv", "--pdeathsig", death_signal, *map(str, command)],
                            stdin=subprocess.DEVNULL, **options)
