"""Assertions that many tests share."""
import contextlib
import errno
import time


@contextlib.contextmanager
def fails_with(code):
    """Asserts that the block raises an OSError with this errno."""
    try:
        yield
    except OSError as error:
        assert error.errno == code, f"expected {errno.errorcode[code]}, got {error!r}"
    else:
        raise AssertionError(f"expected {errno.errorcode[code]}, but nothing failed")


def wait_until(condition, what="the condition", timeout=10):
    """Polls until condition() is true, and returns its value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {timeout} s for {what}"
        time.sleep(0.005)
    return value
