/* What is known of each console's memory, as data. */
#pragma once

#include "base/error.h"

#include <stdint.h>

enum region_flag {
    REGION_WRITABLE = 1 << 0,
    REGION_RAM = 1 << 1,      /* plain RAM: searched and captured by default */
    REGION_MAIN = 1 << 2,     /* what libretro calls system RAM */
    REGION_SAVE = 1 << 3,     /* what it calls save RAM */
    REGION_MIRRORED = 1 << 4, /* repeats on the bus, so only the core's block shows its size */
    REGION_VIDEO = 1 << 5,    /* the picture's, not the game's own variables */
};

struct region_spec {
    const char *name;
    uint32_t bus;
    uint32_t size; /* the largest */
    unsigned flags;
    uint32_t least; /* the smallest size, where it varies */
};

/* [start, start + size) shows the `period` bytes at `target`, over and over. */
struct mirror {
    uint32_t start, size, target, period;
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): ordered for its table */
struct console {
    const char *id; /* RetroArch's system id */
    int rcheevos;   /* librcheevos's number for it */
    bool big_endian;
    unsigned swap;    /* libretro cores store each group of this many bytes reversed */
    unsigned pointer; /* bytes in one */
    const struct region_spec
        *regions;                 /* ends with a nameless one; NULL if only main RAM is known */
    const struct mirror *mirrors; /* ends with an empty one; may be NULL */
    const char *also_runs;        /* another console that its cores report as this one */
    bool trims_save;              /* a core reports save RAM only up to its last byte in use */
};

/* By id, in any case. */
const struct console *console_find(const char *id);

/* False for NULL. */
bool console_is(const struct console *console, const char *id);

/* By what the emulator reports: an id, or a core's name. NULL if that does not tell. */
const struct console *console_reported(const char *reported);

/* The ids, joined by ", ". */
char *console_ids(void);

/* The table's rows in turn; NULL past the last. */
const struct console *console_at(size_t index);

const struct region_spec *console_region(const struct console *console, const char *name);

/* The read-only region that any of these bytes of the bus lie in, or NULL. */
const struct region_spec *console_rom_at(const struct console *console, uint64_t bus,
                                         size_t length);

/* The address that `bus` is a mirror of, or itself. */
uint32_t console_unmirror(const struct console *console, uint32_t bus);
