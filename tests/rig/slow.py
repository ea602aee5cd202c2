"""A slow disk or a refusing kernel, imitated by a tracer."""
import contextlib
import os
import subprocess


@contextlib.contextmanager
def tampered(program, call, how, log=os.devnull):
    """Meanwhile, strace does that to each such system call of any of the program's threads."""
    with subprocess.Popen(
            ["strace", "-f", "-o", log, "-p", str(program.pid), "-e", f"trace={call}",
             "-e", f"inject={call}:{how}"], stderr=subprocess.PIPE, text=True) as tracer:
        try:
            assert "attached" in tracer.stderr.readline()
            yield
        finally:
            tracer.terminate()
            tracer.communicate()


def slowed(program, call, milliseconds):
    return tampered(program, call, f"delay_enter={milliseconds * 1000}")
