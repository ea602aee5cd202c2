"""Writes the counter program for the Game Boy Advance: gba.py ROM SYMBOLS.

It is encoded here because thirty instructions do not justify an ARM toolchain.
"""
import struct
import sys
from pathlib import Path

SYMBOLS = {"frame": 0x02000010, "lives": 0x02000014, "buttons": 0x02000015}
B, BEQ, BNE = 0xEA, 0x0A, 0x1A
HEADER_SIZE = 0xC0
# mGBA may take an image that fits in EWRAM for a multiboot program.
ROM_SIZE = 512 * 1024

# A label, an instruction, or a branch to a label.
PROGRAM = [
    0xE3A00301,  # mov r0, #0x04000000     I/O
    0xE3A01402,  # mov r1, #0x02000000     EWRAM
    0xE3A04000,  # mov r4, #0              the buttons of the frame before
    0xE5814010,  # str r4, frame
    0xE3A0340E,  # mov r3, #0x0E000000
    0xE5D33000,  # ldrb r3, [r3]           tells the emulator that the cartridge has SRAM
    0xE3A02003,  # mov r2, #3
    0xE5C12014,  # strb r2, lives
    "leave line",
    0xE5D02006,  # ldrb r2, VCOUNT
    0xE3520040,  # cmp r2, #64
    (BEQ, "leave line"),
    "reach line",
    0xE5D02006,  # ldrb r2, VCOUNT
    0xE3520040,  # cmp r2, #64
    (BNE, "reach line"),
    0xE5912010,  # ldr r2, frame
    0xE2822001,  # add r2, r2, #1
    0xE5812010,  # str r2, frame
    0xE5D02130,  # ldrb r2, KEYINPUT
    0xE1E02002,  # mvn r2, r2
    0xE5C12015,  # strb r2, buttons
    0xE1C23004,  # bic r3, r2, r4
    0xE1A04002,  # mov r4, r2
    0xE3130002,  # tst r3, #2              B
    (BEQ, "leave line"),
    0xE5D12014,  # ldrb r2, lives
    0xE2522001,  # subs r2, r2, #1
    0xD3A02003,  # movle r2, #3
    0xE5C12014,  # strb r2, lives
    (B, "leave line"),
]


def branch(opcode, words):
    return opcode << 24 | (words - 2) & 0xFFFFFF


def assemble():
    labels, words = {}, []
    for item in PROGRAM:
        if isinstance(item, str):
            labels[item] = len(words)
        elif isinstance(item, tuple):
            words.append(branch(item[0], labels[item[1]] - len(words)))
        else:
            words.append(item)
    return struct.pack(f"<{len(words)}I", *words)


def header():
    data = bytearray(HEADER_SIZE)
    struct.pack_into("<I", data, 0, branch(B, HEADER_SIZE // 4))
    struct.pack_into("12s4s2sB", data, 0xA0, b"EMUFSCOUNTER", b"ZZZE", b"00", 0x96)
    data[0xBD] = -(sum(data[0xA0:0xBD]) + 0x19) & 0xFF
    return data


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes((header() + assemble()).ljust(ROM_SIZE, b"\0"))
    Path(sys.argv[2]).write_text("".join(f"{at:08X} {name}\n" for name, at in SYMBOLS.items()))
