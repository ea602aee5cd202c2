"""Which game of ours each real core runs, and where that game keeps its variables."""
from typing import NamedTuple

from .host import BUILD

SIZES = {"frame": 4, "score": 2}


class Game(NamedTuple):
    core: str
    rom: str
    labels: str
    # Added to a label to give a bus address.
    base: int = 0
    # Without a memory map, the variables are at the same addresses of the achievements space.
    mapped: bool = True

    def symbols(self):
        found = {}
        for line in (BUILD / "tests" / self.labels).read_text().splitlines():
            match line.split():
                case ["LOAD", _]:
                    pass
                case ["DEF", name, address] | ["al", address, name] | [address, name]:
                    found[name.lstrip("._")] = self.base + int(address, 16)
        return found


GAMES = {
    "gambatte": Game("gambatte", "game.gb", "game.noi"),
    "mgba": Game("mgba", "game.gb", "game.noi"),
    "mgba-gba": Game("mgba", "counter.gba", "counter.gba.sym"),
    "nestopia": Game("nestopia", "counter.nes", "counter.nes.lbl", mapped=False),
    "bsnes": Game("bsnes_mercury_performance", "counter.sfc", "counter.sfc.lbl", base=0x7E0000),
}
