"""Turns tiles.txt (stdin) into a C header of Game Boy tile data (stdout)."""
import sys

SHADES = ".-+#"


def bit_planes(row):
    for plane in (0, 1):
        yield sum((SHADES.index(pixel) >> plane & 1) << (7 - x) for x, pixel in enumerate(row))


def main():
    lines = [line.split() for line in sys.stdin if line.strip() and not line.startswith(";")]
    tiles = [tile for at in range(0, len(lines), 9) for tile in zip(*lines[at:at + 9])]
    print("enum {", ", ".join(f"TILE_{name.upper()}" for name, *_ in tiles), "};")
    print("static const unsigned char tiles[] = {")
    for _, *rows in tiles:
        print("   ", *(f"{byte}," for row in rows for byte in bit_planes(row)))
    print("};")


if __name__ == "__main__":
    main()
