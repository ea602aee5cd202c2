#include "model/snes_bus.h"

#define LAST_ADDRESS 0xffffff
#define UPPER_HALF 0x8000

static uint32_t bank_of(uint32_t bus)
{
    return bus >> 16;
}

/* Banks 00 to 3F and 80 to BF start with work RAM and registers. */
static bool is_system_bank(uint32_t bus)
{
    return bus <= LAST_ADDRESS && bank_of(bus) % 0x80 < 0x40;
}

static bool is_high_rom(uint32_t bus)
{
    if (is_system_bank(bus))
        return bus & UPPER_HALF;
    return bus <= LAST_ADDRESS && bank_of(bus) != 0x7e && bank_of(bus) != 0x7f;
}

uint32_t snes_unmirror(enum snes_cartridge cartridge, uint32_t bus)
{
    if (is_system_bank(bus) && (bus & 0xffff) < 0x2000)
        return 0x7e0000 | (bus & 0xffff);
    bool mirrored = cartridge == SNES_HIROM || (cartridge == SNES_EXHIROM && bank_of(bus) >= 0x80);
    return mirrored && is_high_rom(bus) ? bus | 0xc00000 : bus;
}

bool snes_is_upper_rom(enum snes_cartridge cartridge, uint32_t bus)
{
    return cartridge == SNES_EXHIROM && bank_of(bus) < 0x80 && is_high_rom(bus);
}

bool snes_save_offset(enum snes_cartridge cartridge, uint32_t bus, uint64_t size, uint64_t *offset)
{
    uint32_t bank = bank_of(bus) % 0x80;
    uint32_t address = bus & 0xffff;
    if (bus > LAST_ADDRESS || address >= UPPER_HALF || cartridge == SNES_UNKNOWN)
        return false;
    /* Boards differ in what the banks after 70 show, so those are left to the core's map. */
    if (cartridge == SNES_LOROM) {
        *offset = address % size;
        return bank == bank_of(SNES_LOROM_SAVE);
    }
    *offset = (bank % 0x20 * SNES_HIROM_SAVE_WINDOW + address % SNES_HIROM_SAVE_WINDOW) % size;
    return bank >= 0x20 && bank < 0x40 && address >= 0x6000;
}

bool snes_save_address(enum snes_cartridge cartridge, uint64_t offset, uint64_t length,
                       uint64_t size, uint32_t *bus)
{
    bool low = cartridge == SNES_LOROM;
    uint32_t window = low ? UPPER_HALF : SNES_HIROM_SAVE_WINDOW;
    uint64_t shown = 0;
    *bus = (low ? SNES_LOROM_SAVE : SNES_HIROM_SAVE) +
           (uint32_t)(offset / window << 16 | offset % window);
    return offset % window + length <= window && snes_save_offset(cartridge, *bus, size, &shown) &&
           shown == offset;
}
