"""Runs the shell sessions and the MCP conversations that the docs show."""
import json
import re

from .host import SOURCE
from .mcp import text_of


def blocks_of(page, language):
    """A page's blocks in that language, by the heading that they stand under."""
    found = {}
    for section in re.split(r"(?m)^#+ ", (SOURCE / page).read_text())[1:]:
        if blocks := re.findall(rf"(?ms)^```{language}\n(.*?)^```", section):
            found[section.splitlines()[0]] = blocks
    return found


def sessions(page):
    return {heading: "".join(blocks) for heading, blocks in blocks_of(page, "console").items()}


def conversations(page):
    return blocks_of(page, "mcp")


def converse(conversation, server):
    """Makes each call, and returns the results. An ellipsis in an answer is any text."""
    calls = re.findall(r"(?m)^> (\w+) (.*)\n(.*)$", conversation)
    assert 2 * len(calls) == len(conversation.splitlines()) > 0
    results = []
    for tool, arguments, shown in calls:
        results.append(server.result(tool, **json.loads(arguments)))
        text = text_of(results[-1])
        assert re.fullmatch(re.escape(shown).replace("…", ".*"), text), (tool, arguments, text)
    return results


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
