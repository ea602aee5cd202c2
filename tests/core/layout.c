#include "layout.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KIB(n) ((size_t)(n) << 10)

static const struct region default_map[] = {
    {REGION_RAM, 0x00000000, KIB(256), 0, 0},
    {REGION_RAM, 0x00100000, KIB(256), 0, 0},
    {REGION_RAM, 0x01000000, KIB(8192), 0, 0},
    {REGION_RAM, 0x10000000, KIB(256), 0, 0},
    {REGION_COUNTERS, 0x20000000, KIB(4), 0, 0},
    {REGION_PADLOG, 0x21000000, KIB(512), 0, 0},
    {REGION_STAMP, 0x30000000, KIB(1024), 0, 0},
    /* Adjacent, with a joint on a round address and another on an odd one. */
    {REGION_RAM, 0x40000000, 0x10000, 0, 0},
    {REGION_RAM, 0x40010000, 0x1235, 0, 0},
    {REGION_RAM, 0x40011235, 0xEDCB, 0, 0},
    /* A hole of 16 bytes. */
    {REGION_RAM, 0x50000000, 0x1000, 0, 0},
    {REGION_RAM, 0x50001010, 0x0FF0, 0, 0},
    {REGION_RAM, 0x60000000, 0x1000, 0, 0},
    {REGION_NODATA, 0x60001000, 0x1000, 0, 0},
    {REGION_RAM, 0x60002000, 0x1000, 0, 0},
    {REGION_RAM, 0x70000000, 0x1000, 0, 0},
    {REGION_ROM, 0x70001000, 0x1000, 0, 0},
    {REGION_RAM, 0x70002000, 0x1000, 0, 0},
    {REGION_RAM, 0xFFFC0000, KIB(256), 0, 0},
};

static const char *const kind_names[REGION_KINDS] = {
    [REGION_RAM] = "ram",       [REGION_ROM] = "rom",           [REGION_STAMP] = "stamp",
    [REGION_NODATA] = "nodata", [REGION_COUNTERS] = "counters", [REGION_PADLOG] = "padlog",
    [REGION_SYSTEM] = "system", [REGION_SAVE] = "save",         [REGION_OVERRUN] = "overrun",
};

static bool parse_number(const char *text, size_t *number)
{
    char *end;

    if (!text)
        return false;
    *number = strtoul(text, &end, 0);
    return end != text && *end == '\0';
}

/* START SIZE KIND [OFFSET [SELECT]] */
static bool parse_region(struct layout *layout, char *text)
{
    struct region region = {0};
    char *rest;

    if (layout->region_count == MAX_REGIONS ||
        !parse_number(strtok_r(text, " ", &rest), &region.start) ||
        !parse_number(strtok_r(NULL, " ", &rest), &region.size))
        return false;

    const char *kind = strtok_r(NULL, " ", &rest);
    const char *offset = strtok_r(NULL, " ", &rest);
    const char *select = strtok_r(NULL, " ", &rest);

    if (!kind || (offset && !parse_number(offset, &region.offset)) ||
        (select && !parse_number(select, &region.select)))
        return false;
    for (; region.kind < REGION_KINDS; region.kind++) {
        if (strcmp(kind, kind_names[region.kind]) == 0) {
            layout->regions[layout->region_count++] = region;
            return true;
        }
    }
    return false;
}

static bool parse_line(struct layout *layout, size_t *map, char *line)
{
    const struct {
        const char *key;
        size_t *value;
    } numbers[] = {
        {"map", map},
        {"system_ram", &layout->system_ram},
        {"save_ram", &layout->save_ram},
        {"stamp_ram", &layout->stamp_ram},
        {"frame_at", &layout->frame_at},
        {"swap", &layout->swap},
        {"seed", &layout->seed},
        {"crash_at", &layout->crash_at},
        {"hang_at", &layout->hang_at},
        {"clock", &layout->clock},
        {"gpu", &layout->gpu},
        {"masks", &layout->masks},
        {"header", &layout->header},
        {"colour", &layout->colour},
        {"cartridge_ram", &layout->cartridge_ram},
    };
    char *value = strchr(line, '=');

    if (line[0] == '#')
        return true;
    if (!value)
        return false;
    *value++ = '\0';
    if (strcmp(line, "region") == 0)
        return parse_region(layout, value);
    for (size_t i = 0; i < sizeof(numbers) / sizeof(numbers[0]); i++)
        if (strcmp(line, numbers[i].key) == 0)
            return parse_number(value, numbers[i].value);
    return false;
}

bool layout_parse(struct layout *layout, const char *text, size_t size)
{
    char *copy = strndup(text, size);
    char *rest;
    size_t map = 1;

    if (!copy)
        return false;
    *layout = (struct layout){
        .system_ram = KIB(128), .save_ram = KIB(8), .frame_at = SIZE_MAX, .swap = 1};
    for (char *line = strtok_r(copy, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        if (!parse_line(layout, &map, line)) {
            fprintf(stderr, "test core: bad line: %s\n", line);
            free(copy);
            return false;
        }
    }
    free(copy);

    if (map && layout->region_count == 0) {
        memcpy(layout->regions, default_map, sizeof(default_map));
        layout->region_count = sizeof(default_map) / sizeof(default_map[0]);
    }
    return true;
}
