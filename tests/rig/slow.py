"""A slow disk, imitated by a tracer."""
import contextlib
import os
import subprocess


@contextlib.contextmanager
def slowed(program, call, milliseconds):
    """Meanwhile, each such system call of any of the program's threads starts that much later."""
    with subprocess.Popen(
            ["strace", "-f", "-o", os.devnull, "-p", str(program.pid), "-e", f"trace={call}",
             "-e", f"inject={call}:delay_enter={milliseconds * 1000}"],
            stderr=subprocess.PIPE, text=True) as tracer:
        try:
            assert "attached" in tracer.stderr.readline()
            yield
        finally:
            tracer.terminate()
            tracer.communicate()
