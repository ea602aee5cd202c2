"""Arrays and structs."""
from typing import Iterator

from rig import testcore

from . import FRAME_MS, Bench, Figure, median_ms

STRUCTS, MEMBERS = 64, 16


def measure(bench: Bench) -> Iterator[Figure]:
    emulator = bench.retroarch("test")
    mount = bench.mount(emulator)
    mount.write("types/row", "struct\n" + "".join(f"{4 * i} u32 m{i}\n" for i in range(MEMBERS)))
    mount.sh(f"ln -s 'row[{STRUCTS}]@{testcore.STAMPED}' vars/rows")

    def read() -> None:
        cells = mount.read("vars/rows").split()[MEMBERS:]
        assert len(cells) == STRUCTS * MEMBERS and len(set(cells)) == 1

    took = median_ms(read, 61)
    yield Figure.at_most(f"{STRUCTS} structs of {MEMBERS} members, as a table", took / FRAME_MS, 1,
                         "frames", f"{took:.1f} ms")
    took = median_ms(lambda: mount.read(f"at/u8[512][512]@{testcore.BIG}"))
    yield Figure("the largest array, of 262,144 numbers", f"{took:.0f} ms")
