import os
import stat
import subprocess

import pytest


@pytest.fixture(scope="module")
def own_fuse_device(tmp_path_factory):
    """The machine's may be root's alone. This one is seen only in the run's mount namespace."""
    folder = tmp_path_factory.mktemp("dev")
    subprocess.run(["mount", "-t", "tmpfs", "tmpfs", folder], check=True)
    os.mknod(folder / "fuse", stat.S_IFCHR, os.stat("/dev/fuse").st_rdev)
    (folder / "fuse").chmod(0o666)
    subprocess.run(["mount", "--bind", folder / "fuse", "/dev/fuse"], check=True)
    yield
    subprocess.run(["umount", "--lazy", "/dev/fuse", folder], check=True)
