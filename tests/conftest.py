"""Puts the run in private namespaces, and offers the rig as fixtures that clean up."""
import contextlib
import functools
import os
import signal
import subprocess
import sys

import pytest

pytest.register_assert_rewrite("rig")

import rig  # noqa: E402

MOUNTS = pytest.StashKey()


def pytest_configure(config):
    # A shell leaves SIGINT ignored in what it runs in the background, and children inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if rig.isolated():
        return
    if "EMUFS_ISOLATED" in os.environ:
        raise pytest.UsageError("EMUFS_ISOLATED is set, but this network is not private")
    # The new process must inherit the real stdout, not pytest's capture file.
    capture = config.pluginmanager.getplugin("capturemanager")
    if capture:
        capture.stop_global_capturing()
    isolate = rig.SOURCE / "scripts/isolate"
    os.execv(isolate, [isolate, sys.executable, "-m", "pytest", *config.invocation_params.args])


def pytest_collection_modifyitems(config, items):
    if os.environ.get("EMUFS_RETROARCH"):
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("once")])
        items[:] = [item for item in items if not item.get_closest_marker("once")]


def last_error(mount):
    """A read from a hung daemon cannot be killed, so it is left to end with the mount."""
    reader = subprocess.Popen(["cat", mount / "error"], stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, text=True, errors="replace")
    try:
        return reader.communicate(timeout=2)[0]
    except subprocess.TimeoutExpired:
        return "(the daemon did not answer)"


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    """A failed call shows only an errno, so this adds the sentence that says why."""
    report = (yield).get_result()
    if report.failed and report.when == "call":
        for mount in item.stash.get(MOUNTS, []):
            report.sections.append((f"{mount / 'error'}", last_error(mount)))


@pytest.fixture
def cleanup():
    """One stack for all factories, so that things end in the reverse order of their making."""
    with contextlib.ExitStack() as stack:
        yield stack


def skipping(kind):
    def make(*args, **kwargs):
        try:
            return kind(*args, **kwargs)
        except rig.Missing as missing:
            if os.environ.get("CI") == "true":
                raise
            pytest.skip(str(missing))
    return make


def factory(cleanup, kind):
    return skipping(lambda *args, **kwargs: cleanup.enter_context(kind(*args, **kwargs)))


@pytest.fixture
def retroarch(cleanup):
    return factory(cleanup, rig.RetroArch)


@pytest.fixture
def bizhawk(cleanup):
    return factory(cleanup, rig.BizHawk)


@pytest.fixture
def builtin(cleanup):
    return factory(cleanup, rig.Builtin)


@pytest.fixture
def rom():
    return skipping(rig.Rom)


@pytest.fixture(params=["retroarch", pytest.param("bizhawk", marks=pytest.mark.once),
                        pytest.param("libretro", marks=pytest.mark.once)])
def backend(request):
    return request.param


@pytest.fixture
def launch(request, backend):
    """The factory of each emulator in turn, for a test that holds on all."""
    return request.getfixturevalue("builtin" if backend == "libretro" else backend)


@pytest.fixture
def mount(request, cleanup):
    def make(*args, **kwargs):
        made = rig.Mount(*args, **kwargs)
        request.node.stash.setdefault(MOUNTS, []).append(made)
        return made
    return factory(cleanup, make)


@pytest.fixture
def relay(cleanup):
    return factory(cleanup, rig.Relay)


@pytest.fixture
def mcp(cleanup):
    return factory(cleanup, rig.Mcp)


@pytest.fixture(params=["sdk", "client"])
def official(request, cleanup):
    """As `mcp`, through each of the official clients in turn."""
    return factory(cleanup, functools.partial(rig.Official, request.param))


@pytest.fixture
def desktop(cleanup):
    """As `retroarch`, but in a window and with RetroArch's own defaults."""
    display = factory(cleanup, rig.Display)()
    return factory(cleanup, functools.partial(rig.DesktopRetroArch, display))


@pytest.fixture
def remote():
    if os.getuid() != 0:
        pytest.skip("adding an address takes root, if only that of a user namespace")
    env = {"PATH": os.environ["PATH"] + ":/usr/sbin:/sbin"}
    subprocess.run(["ip", "address", "add", f"{rig.REMOTE}/32", "dev", "lo"], check=True, env=env)
    yield rig.REMOTE
    subprocess.run(["ip", "address", "del", f"{rig.REMOTE}/32", "dev", "lo"], check=True, env=env)
