#include "model/bizhawk_names.h"

#include <string.h>

static const struct {
    const char *theirs, *ours;
} systems[] = {
    {"GB", "game_boy"},
    {"GBC", "game_boy"},
    {"GBA", "game_boy_advance"},
    {"NES", "nes"},
    {"SNES", "super_nes"},
    {"GEN", "mega_drive"},
    {"SMS", "master_system"},
    {"GG", "master_system"},
    {"PCE", "pc_engine"},
    {"PCECD", "pc_engine"},
    {"PSX", "playstation"},
    {"N64", "nintendo_64"},
    {"NDS", "nds"},
    {"SGX", "pc_engine"},
    {"SGXCD", "pc_engine"},
    {"A26", "atari_2600"},
    {"A78", "atari_7800"},
    {"Jaguar", "atari_jaguar"},
    {"Lynx", "atari_lynx"},
    {"Coleco", "colecovision"},
    {"MSX", "msx"},
    {"NGP", "neo_geo_pocket"},
    {"O2", "odyssey2"},
    {"PCFX", "pc_fx"},
    {"VB", "virtual_boy"},
    {"VEC", "vectrex"},
    {"WSWAN", "wonderswan"},
};

/* The first row that fits is used. A name that only needs lower case, such as VRAM, needs none. */
static const struct {
    const char *system; /* ours; NULL for any */
    const char *domain, *region;
} usual_names[] = {
    {"game_boy_advance", "IWRAM", "iwram"}, /* BizHawk's main memory, and not ours */
    {"game_boy_advance", "EWRAM", "ewram"},
    {"nes", "RAM", "wram"},
    {"nes", "Battery RAM", "sram"},
    {"nes", "WRAM", "sram"}, /* the cartridge's, at 0x6000 */
    {"nes", "PRG ROM", "rom"},
    {"super_nes", "CARTRIDGE_RAM", "sram"},
    {"super_nes", "CARTRIDGE_ROM", "rom"},
    {"mega_drive", "68K RAM", "wram"},
    {"mega_drive", "MD CART", "rom"},
    {"master_system", "Main RAM", "wram"},
    {"pc_engine", "Main Memory", "wram"},
    {"playstation", "MainRAM", "wram"},
    {"playstation", "DCache", "scratchpad"},
    {"playstation", "BiosROM", "bios"},
    {"nintendo_64", "RDRAM", "wram"},
    {"nds", "Main RAM", "wram"},
    {NULL, "WRAM", "wram"},
    {NULL, "CartRAM", "sram"},
    {NULL, "CARTROM", "rom"},
    {NULL, "PALRAM", "palette"},
};

const char *bizhawk_system_id(const char *system)
{
    for (size_t i = 0; i < G_N_ELEMENTS(systems); i++) {
        if (strcmp(system, systems[i].theirs) == 0)
            return systems[i].ours;
    }
    return system;
}

const char *bizhawk_system_name(const char *console)
{
    for (size_t i = 0; i < G_N_ELEMENTS(systems); i++) {
        if (strcmp(console, systems[i].ours) == 0)
            return systems[i].theirs;
    }
    return NULL;
}

bool bizhawk_is_rom(const char *domain)
{
    g_autofree char *name = g_ascii_strup(domain, -1);
    return (g_str_has_suffix(name, "ROM") && !g_str_has_suffix(name, "EEPROM")) ||
           g_str_has_suffix(name, "BIOS") || strcmp(name, "MD CART") == 0 ||
           strcmp(name, "WATERBOX PAGEDATA") == 0;
}

const char *bizhawk_usual_region(const char *console, const char *domain)
{
    for (size_t i = 0; i < G_N_ELEMENTS(usual_names); i++) {
        if ((!usual_names[i].system || strcmp(usual_names[i].system, console) == 0) &&
            g_ascii_strcasecmp(usual_names[i].domain, domain) == 0)
            return usual_names[i].region;
    }
    return NULL;
}

const char *bizhawk_usual_domain(const char *console, const char *region)
{
    for (size_t i = 0; i < G_N_ELEMENTS(usual_names); i++) {
        if ((!usual_names[i].system || strcmp(usual_names[i].system, console) == 0) &&
            strcmp(usual_names[i].region, region) == 0)
            return usual_names[i].domain;
    }
    return NULL;
}

const char *bizhawk_main_bus(const char *console)
{
    return strcmp(console, "mega_drive") == 0 ? "M68K BUS"
           : strcmp(console, "nds") == 0      ? "ARM9 System Bus"
                                              : "System Bus";
}
