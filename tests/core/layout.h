/* What a test game's text asks for. docs/dev/testing.md lists the keys. */
#ifndef CORE_LAYOUT_H
#define CORE_LAYOUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MAX_REGIONS 64

enum region_kind {
    REGION_RAM,
    REGION_ROM,
    REGION_STAMP,
    REGION_NODATA,
    REGION_COUNTERS,
    REGION_PADLOG,
    REGION_SYSTEM,
    REGION_SAVE,
    REGION_OVERRUN, /* save RAM, declared with any size */
    REGION_KINDS,
};

struct region {
    enum region_kind kind;
    size_t start, size;
    size_t offset; /* into the block, for the kinds that show one that exists anyway */
    size_t select; /* libretro's mask; 0 for a plain range */
};

struct layout {
    struct region regions[MAX_REGIONS];
    size_t region_count;
    size_t system_ram, save_ram;
    size_t stamp_ram;
    size_t frame_at; /* SIZE_MAX: nowhere */
    size_t swap;
    size_t seed;
    size_t crash_at, hang_at; /* frames; 0: never */
    size_t clock;
    size_t gpu;
    size_t masks; /* let the front end derive them, as it does for a real core */
    size_t header, colour, cartridge_ram; /* a Game Boy's, and its bytes 0x143 and 0x149 */
};

/* Returns false, having named the line on stderr, if the text is not understood. */
bool layout_parse(struct layout *layout, const char *text, size_t size);

#endif
