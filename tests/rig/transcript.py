"""Runs the shell sessions that the docs show."""
import re

from .host import SOURCE


def sessions(page):
    """A page's console blocks, by the heading that each stands under."""
    found = {}
    for section in re.split(r"(?m)^#+ ", (SOURCE / page).read_text())[1:]:
        if blocks := re.findall(r"(?ms)^```console\n(.*?)^```", section):
            found[section.splitlines()[0]] = "".join(blocks)
    return found


def split(session):
    """The lines after "$ " and "> ", and a pattern for the rest. An ellipsis is any number."""
    lines = session.splitlines(keepends=True)
    typed = "".join(line[2:] for line in lines if line.startswith(("$ ", "> ")))
    shown = "".join(line for line in lines if not line.startswith(("$ ", "> ")))
    return typed, re.escape(shown).replace("…", r"\d+")


def replay(session, mount):
    typed, shown = split(session)
    output = mount.sh(typed)
    assert re.fullmatch(shown, output), output
