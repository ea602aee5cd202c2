"""What went wrong around the clients and when, and which failures each trouble explains."""
import contextlib
import enum
import errno
import math
import re
import time


class Trouble(enum.Enum):
    RESTART = "RetroArch is between one run and the next"
    STALL = "RetroArch is stopped"
    NO_GAME = "RetroArch runs with no game"
    LOSS = "the relay drops datagrams"
    DOUBLE_KEY = "the relay repeats a hotkey"


# The jobs that press hotkeys, if only to pause, and those whose files belong to one game.
PRESSING = {"step", "snapshot", "search"}
STORING = {"variable", "snapshot", "search"}

# For each errno, the troubles that explain it, and the jobs that they do so for if not for all.
EXPLANATIONS = {
    errno.ECONNREFUSED: {Trouble.RESTART: None},
    errno.ETIMEDOUT: {Trouble.RESTART: None, Trouble.STALL: None, Trouble.LOSS: None},
    errno.ENOMEDIUM: {Trouble.RESTART: None, Trouble.NO_GAME: None},
    errno.EIO: {Trouble.RESTART: None},
    errno.ENOENT: {Trouble.RESTART: STORING},
    errno.EEXIST: {Trouble.RESTART: STORING},
    errno.EBUSY: {Trouble.RESTART: PRESSING, Trouble.DOUBLE_KEY: PRESSING},
}

# An MCP call fails with a sentence only.
SENTENCES = {
    errno.ECONNREFUSED: "is not listening",
    errno.ETIMEDOUT: "did not answer in time",
    errno.ENOMEDIUM: "no game is loaded|the game changed",
    errno.EIO: "in the middle of a long read",
}


def errno_of(sentence):
    return next((code for code, words in SENTENCES.items() if re.search(words, sentence)), 0)


class Troubles:
    def __init__(self):
        self._spells = []

    def note(self, trouble, seconds=math.inf):
        """It begins now. Returns its record, whose last item is the end."""
        now = time.monotonic()
        spell = [trouble, now + seconds]
        self._spells.append(spell)
        return spell

    @contextlib.contextmanager
    def lasting(self, trouble):
        spell = self.note(trouble)
        yield
        spell[-1] = time.monotonic()

    def since(self, start):
        """Those that were present at any moment from then until now."""
        return {trouble for trouble, end in list(self._spells) if end >= start}

    def explain(self, code, job, start):
        """Those that explain why a job, begun at `start`, has just failed with that errno."""
        present = self.since(start)
        return {trouble for trouble, jobs in EXPLANATIONS.get(code, {}).items()
                if trouble in present and (jobs is None or job in jobs)}
