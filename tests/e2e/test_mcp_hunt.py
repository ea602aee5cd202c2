"""The calls that docs/mcp.md shows, as they are printed there."""
import json

import pytest

import rig
from rig import transcript

PAGE = (rig.SOURCE / "docs/mcp.md").read_text()
SHOWN_PLACE = "wram:0x6"


@pytest.mark.parametrize("core, wram", [("gambatte", 0xC000), ("nestopia", 0)])
def test_lives_are_found_named_and_frozen(mcp, launch, core, wram):
    emulator = launch(core)
    server = mcp(emulator)
    hunt, = transcript.conversations("docs/mcp.md")["Finding and freezing a counter"]
    hunt = hunt.replace(SHOWN_PLACE, f"wram:{emulator.symbols['lives'] - wram:#x}")
    results = transcript.converse(hunt, server)
    assert len(results) <= 10 and len(json.dumps(results)) <= 8000

    emulator.tap("b")
    rig.wait_until(lambda: emulator.value("lives") == 9, "the freeze")
    server.call("emu_freeze", action="release")
    emulator.tap("b")
    rig.wait_until(lambda: emulator.value("lives") == 8, "a life to go")


@pytest.mark.once
def test_the_page_names_every_tool_and_argument(mcp):
    for name, tool in mcp(rig.free_port()).tools().items():
        properties = tool["inputSchema"]["properties"]
        for word in (name.removeprefix("retroarch_"), *properties,
                     *properties.get("action", {}).get("enum", ())):
            assert f"`{word}`" in PAGE, name
