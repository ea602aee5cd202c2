"""Decodes the kind of PNG that RetroArch writes: 8-bit RGB or RGBA, not interlaced."""
import struct
import zlib


def _chunks(data):
    assert data.startswith(b"\x89PNG\r\n\x1a\n"), "not a PNG"
    at = 8
    while at < len(data):
        size, kind = struct.unpack_from(">I4s", data, at)
        yield kind, data[at + 8:at + 8 + size]
        at += size + 12


def _predict(method, left, up, corner):
    if method == 4:
        return min((left, up, corner), key=lambda near: abs(left + up - corner - near))
    return (0, left, up, (left + up) // 2)[method]


def decode(data):
    """Rows of (red, green, blue). Fails on an incomplete file."""
    chunks = list(_chunks(data))
    assert chunks[-1][0] == b"IEND", "the PNG is incomplete"
    width, height, depth, colour, _, _, interlace = struct.unpack(">2I5B", chunks[0][1])
    assert depth == 8 and not interlace
    step = {2: 3, 6: 4}[colour]
    stride = 1 + width * step
    raw = zlib.decompress(b"".join(body for kind, body in chunks if kind == b"IDAT"))

    # Each line gets a black pixel in front, which is what the filters assume there.
    rows, above = [], bytes((width + 1) * step)
    for start in range(0, height * stride, stride):
        line = bytearray(step) + raw[start + 1:start + stride]
        for x in range(step, len(line)):
            guess = _predict(raw[start], line[x - step], above[x], above[x - step])
            line[x] = (line[x] + guess) & 0xFF
        rows.append([tuple(line[x:x + 3]) for x in range(step, len(line), step)])
        above = line
    return rows
