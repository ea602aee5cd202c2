/* Where a Super NES shows the same bytes again, which depends on its cartridge. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum snes_cartridge {
    SNES_UNKNOWN, /* the core has no map to read its header from */
    SNES_LOROM,
    SNES_HIROM,
    SNES_EXHIROM,
};

#define SNES_LOROM_SAVE 0x700000
#define SNES_HIROM_SAVE 0x306000
#define SNES_HIROM_SAVE_WINDOW 0x2000

/* The address that `bus` is a mirror of, or itself: work RAM in bank 7E, and a HiROM in banks C0 to
 * FF, the only ones where bsnes's map has it right. */
uint32_t snes_unmirror(enum snes_cartridge cartridge, uint32_t bus);

/* Whether `bus` is in the second 4 MiB of an ExHiROM, where that map shows the first again. */
bool snes_is_upper_rom(enum snes_cartridge cartridge, uint32_t bus);

/* Whether `bus` shows save RAM of `size` bytes, and which byte of it. */
bool snes_save_offset(enum snes_cartridge cartridge, uint32_t bus, uint64_t size, uint64_t *offset);

/* The reverse: whether the bus shows the `length` bytes at `offset` in a row, and where. */
bool snes_save_address(enum snes_cartridge cartridge, uint64_t offset, uint64_t length,
                       uint64_t size, uint32_t *bus);
