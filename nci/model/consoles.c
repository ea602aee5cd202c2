#include "model/consoles.h"

#include "model/rcheevos.h"

#include <string.h>

#define K 1024U
#define M (1024U * K)
#define IO REGION_WRITABLE
#define RAM (REGION_WRITABLE | REGION_RAM)
#define MAIN (RAM | REGION_MAIN)
#define SAVE (RAM | REGION_SAVE)
#define VIDEO (RAM | REGION_VIDEO)

/* clang-format off */
static const struct region_spec game_boy[] = {
    {"rom",   0x0000,  32 * K, 0,     0},
    {"vram",  0x8000,  8 * K,  VIDEO, 0},
    {"sram",  0xa000,  8 * K,  SAVE,  256},
    {"wram",  0xc000,  8 * K,  MAIN,  0},
    {"oam",   0xfe00,  160,    VIDEO, 0},
    {"io",    0xff00,  128,    IO,    0},
    {"hram",  0xff80,  127,    RAM,   0},
    {"wramx", 0x10000, 24 * K, RAM,   0}, /* Game Boy Color banks 2 to 7 */
    {0},
};
static const struct region_spec game_boy_advance[] = {
    {"bios",    0x00000000, 16 * K,  0,    0},
    {"ewram",   0x02000000, 256 * K, MAIN, 0},
    {"iwram",   0x03000000, 32 * K,  RAM,  0},
    {"io",      0x04000000, 1 * K,   IO,   0},
    {"palette", 0x05000000, 1 * K,   VIDEO, 0},
    {"vram",    0x06000000, 96 * K,  VIDEO, 0},
    {"oam",     0x07000000, 1 * K,   VIDEO, 0},
    {"rom",     0x08000000, 32 * M,  REGION_MIRRORED, 1},
    {"sram",    0x0e000000, 128 * K, SAVE | REGION_MIRRORED, 512},
    {0},
};
static const struct region_spec nes[] = {
    {"wram", 0x0000, 2 * K,  MAIN, 0},
    {"sram", 0x6000, 8 * K,  SAVE, 1 * K},
    {"rom",  0x8000, 32 * K, 0,    0},
    {0},
};
static const struct region_spec super_nes[] =     {{"wram", 0x7e0000,   128 * K, MAIN, 0}, {0}};
static const struct region_spec mega_drive[] =    {{"wram", 0xff0000,   64 * K,  MAIN, 0}, {0}};
static const struct region_spec master_system[] = {{"wram", 0xc000,     8 * K,   MAIN, 0}, {0}};
static const struct region_spec pc_engine[] =     {{"wram", 0x1f0000,   8 * K,   MAIN, 0}, {0}};
static const struct region_spec nintendo_64[] =   {{"wram", 0x80000000, 8 * M,   MAIN, 4 * M}, {0}};
static const struct region_spec nds[] =           {{"wram", 0x02000000, 4 * M,   MAIN, 0}, {0}};
static const struct region_spec playstation[] = {
    {"wram",       0x00000000, 2 * M, MAIN, 0},
    {"scratchpad", 0x1f800000, 1 * K, RAM,  0},
    {0},
};
static const struct region_spec gamecube[] = {
    {"wram", 0x80000000, 24 * M, MAIN,            0},
    {"mem2", 0x90000000, 64 * M, REGION_WRITABLE, 0}, /* a Wii's, and too large for a capture */
    {0},
};

static const struct mirror game_boy_mirrors[] =      {{0xe000, 0x1e00, 0xc000, 8 * K}, {0}};
static const struct mirror nes_mirrors[] =           {{0x0800, 6 * K, 0, 2 * K}, {0}};
static const struct mirror super_nes_mirrors[] =     {{0, 8 * K, 0x7e0000, 8 * K}, {0}};
static const struct mirror master_system_mirrors[] = {{0xe000, 8 * K, 0xc000, 8 * K}, {0}};
/* Not wired so, but where every game maps its RAM. */
static const struct mirror pc_engine_mirrors[] =     {{0x2000, 8 * K, 0x1f0000, 8 * K}, {0}};
static const struct mirror nintendo_64_mirrors[] =   {{0xa0000000, 8 * M, 0x80000000, 8 * M}, {0}};
static const struct mirror gamecube_mirrors[] =      {{0xc0000000, 24 * M, 0x80000000, 24 * M}, {0}};
static const struct mirror mega_drive_mirrors[] = {
    {0x00e00000, 2 * M, 0xff0000, 64 * K}, {0xffe00000, 2 * M, 0xff0000, 64 * K}, {0},
};
static const struct mirror playstation_mirrors[] = {
    {0x80000000, 2 * M, 0, 2 * M}, {0xa0000000, 2 * M, 0, 2 * M}, {0},
};

static const struct console consoles[] = {
    /* id, librcheevos, big-endian, swap, pointer */
    {"game_boy",         6,  false, 1, 2, game_boy,         .mirrors = game_boy_mirrors},
    {"game_boy_advance", 5,  false, 1, 4, game_boy_advance, .also_runs = "game_boy"},
    {"nes",              7,  false, 1, 2, nes,              .mirrors = nes_mirrors},
    {"super_nes",        3,  false, 1, 3, super_nes,        .mirrors = super_nes_mirrors},
    {"mega_drive",       1,  true,  2, 4, mega_drive,       .mirrors = mega_drive_mirrors,
     .also_runs = "master_system", .trims_save = true},
    {"master_system",    11, false, 1, 2, master_system,    .mirrors = master_system_mirrors,
     .trims_save = true},
    {"pc_engine",        8,  false, 1, 2, pc_engine,        .mirrors = pc_engine_mirrors},
    {"playstation",      12, false, 1, 4, playstation,      .mirrors = playstation_mirrors},
    {"nintendo_64",      2,  true,  4, 4, nintendo_64,      .mirrors = nintendo_64_mirrors},
    {"nds",              18, false, 1, 4, .regions = nds},
    {"gamecube",         16, true,  1, 4, gamecube,         .mirrors = gamecube_mirrors},
    /* Those without regions come last. Consoles whose cores are not known to agree on a byte order
     * (Saturn, 3DO) are left out. */
    {"atari_2600",           25, false, 1, .pointer = 2},
    {"atari_7800",           51, false, 1, .pointer = 2},
    {"atari_jaguar",         17, true,  1, .pointer = 4},
    {"atari_lynx",           13, false, 1, .pointer = 2},
    {"colecovision",         44, false, 1, .pointer = 2},
    {"dreamcast",            40, false, 1, .pointer = 4},
    {"mega_duck",            69, false, 1, .pointer = 2},
    {"msx",                  29, false, 1, .pointer = 2},
    {"neo_geo_pocket",       14, false, 1, .pointer = 4},
    {"odyssey2",             23, false, 1, .pointer = 1},
    {"pc_88",                47, false, 1, .pointer = 2},
    {"pc_fx",                49, false, 1, .pointer = 4},
    {"playstation2",         21, false, 1, .pointer = 4},
    {"playstation_portable", 41, false, 1, .pointer = 4},
    {"pokemon_mini",         24, false, 1, .pointer = 2},
    {"supervision",          63, false, 1, .pointer = 2},
    {"vectrex",              46, true,  1, .pointer = 2},
    {"virtual_boy",          28, false, 1, .pointer = 4},
    {"wasm4",                72, false, 1, .pointer = 4},
    {"wonderswan",           53, false, 1, .pointer = 2},
};

/* Without an .info file the status gives the core's name. The first whose name starts so wins. */
static const struct {
    const char *core, *console;
} cores[] = {
    {"Gambatte", "game_boy"},         {"SameBoy", "game_boy"},        {"Gearboy", "game_boy"},
    {"TGB Dual", "game_boy"},         {"mGBA", "game_boy_advance"},   {"VBA", "game_boy_advance"},
    {"gpSP", "game_boy_advance"},     {"Nestopia", "nes"},            {"FCEUmm", "nes"},
    {"QuickNES", "nes"},              {"Mesen-S", "super_nes"},       {"Mesen", "nes"},
    {"bsnes", "super_nes"},           {"Snes9x", "super_nes"},        {"PicoDrive", "mega_drive"},
    {"Genesis Plus GX", "mega_drive"}, {"BlastEm", "mega_drive"},     {"SMS Plus", "master_system"},
    {"Gearsystem", "master_system"},  {"Beetle PCE", "pc_engine"},    {"Mednafen PCE", "pc_engine"},
    {"Beetle PSX", "playstation"},    {"Mednafen PSX", "playstation"}, {"PCSX-ReARMed", "playstation"},
    {"SwanStation", "playstation"},   {"Mupen64Plus", "nintendo_64"}, {"ParaLLEl N64", "nintendo_64"},
    {"DeSmuME", "nds"},               {"melonDS", "nds"},             {"Dolphin", "gamecube"},
};
/* clang-format on */

const struct console *console_at(size_t index)
{
    if (index >= G_N_ELEMENTS(consoles))
        return NULL;
    /* Only librcheevos knows where the others have their RAM. */
    return consoles[index].regions || rcheevos_is_built_in() ? &consoles[index] : NULL;
}

const struct console *console_find(const char *id)
{
    for (size_t i = 0; id && console_at(i); i++) {
        if (g_ascii_strcasecmp(id, consoles[i].id) == 0)
            return &consoles[i];
    }
    return NULL;
}

bool console_is(const struct console *console, const char *id)
{
    return console && strcmp(console->id, id) == 0;
}

const struct console *console_reported(const char *reported)
{
    for (size_t i = 0; i < G_N_ELEMENTS(cores); i++) {
        if (g_ascii_strncasecmp(reported, cores[i].core, strlen(cores[i].core)) == 0)
            return console_find(cores[i].console);
    }
    return console_find(reported);
}

char *console_ids(void)
{
    GString *ids = g_string_new(NULL);
    for (size_t i = 0; console_at(i); i++)
        g_string_append_printf(ids, "%s%s", i > 0 ? ", " : "", consoles[i].id);
    return g_string_free(ids, FALSE);
}

const struct region_spec *console_region(const struct console *console, const char *name)
{
    for (const struct region_spec *spec = console ? console->regions : NULL; spec && spec->name;
         spec++) {
        if (strcmp(spec->name, name) == 0)
            return spec;
    }
    return NULL;
}

const struct region_spec *console_rom_at(const struct console *console, uint64_t bus, size_t length)
{
    for (const struct region_spec *spec = console ? console->regions : NULL; spec && spec->name;
         spec++) {
        if (!(spec->flags & REGION_WRITABLE) && bus < (uint64_t)spec->bus + spec->size &&
            spec->bus < bus + length)
            return spec;
    }
    return NULL;
}

uint32_t console_unmirror(const struct console *console, uint32_t bus)
{
    for (const struct mirror *mirror = console->mirrors; mirror && mirror->size; mirror++) {
        if (bus - mirror->start < mirror->size)
            return mirror->target + (bus - mirror->start) % mirror->period;
    }
    return bus;
}
