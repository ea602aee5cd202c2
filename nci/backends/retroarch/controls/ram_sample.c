#include "backends/retroarch/controls/ram_sample.h"

#include <string.h>

#define STRIPE ((size_t)2048)
#define STRIPES 8
#define ALL_LIMIT ((uint64_t)8 * 1024 * 1024)

struct area {
    uint32_t address, length;
};

/* mGBA keeps work RAM out of the CHEEVOS space: the Game Boy's, and both ends of the GBA's. */
static const struct area bus_stripes[] = {
    {0xc000, STRIPE},     {0xd800, STRIPE},     {0x03000000, STRIPE},
    {0x03007800, STRIPE}, {0x02000000, STRIPE},
};

/* All of those two consoles' RAM, with their video memory and registers. */
static const struct area bus_ram[] = {
    {0x8000, 0x2000},    {0xa000, 0x2000},    {0xc000, 0x2000},      {0xfe00, 0xa0},
    {0xff00, 0xff},      {0x10000, 0x6000},   {0x02000000, 0x40000}, {0x03000000, 0x8000},
    {0x04000000, 0x400}, {0x05000000, 0x400}, {0x06000000, 0x18000}, {0x07000000, 0x400},
};

static void add(struct ra_ram_sample *sample, int space, uint64_t address, size_t length)
{
    struct emu_span span = {.space = space, .address = address, .length = length};
    g_array_append_val(sample->spans, span);
    sample->size += length;
}

static void add_stripes(struct ra_ram_sample *sample, const struct retroarch *ra)
{
    const struct emu_span *lively = &ra->frames.lively;
    uint64_t size = ra_ramspace_size(&ra->memory.ram);
    uint64_t stripes = MIN(STRIPES, (size + STRIPE - 1) / STRIPE);
    for (uint64_t i = 0; i < stripes; i++) {
        uint64_t start = i == 0 ? 0 : (size - STRIPE) * i / (stripes - 1);
        add(sample, EMU_SPACE_RAM, start, MIN(size, STRIPE));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(bus_stripes); i++)
        add(sample, EMU_SPACE_MEM, bus_stripes[i].address, bus_stripes[i].length);
    if (lively->length > 0)
        add(sample, lively->space, lively->address, lively->length);
}

static void add_all(struct ra_ram_sample *sample, const struct retroarch *ra)
{
    const GArray *edges = ra->memory.ram.edges;
    for (unsigned i = 0; i + 1 < edges->len && sample->size < ALL_LIMIT; i += 2) {
        uint64_t start = g_array_index(edges, uint64_t, i);
        uint64_t end = g_array_index(edges, uint64_t, i + 1);
        add(sample, EMU_SPACE_RAM, start, MIN(end - start, ALL_LIMIT - sample->size));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(bus_ram); i++)
        add(sample, EMU_SPACE_MEM, bus_ram[i].address, bus_ram[i].length);
}

bool ra_ram_sample_init(struct ra_ram_sample *sample, struct retroarch *ra, bool all,
                        struct emu_error *err)
{
    *sample = (struct ra_ram_sample){.spans = g_array_new(FALSE, FALSE, sizeof(struct emu_span))};
    struct ra_ramspace *ram = &ra->memory.ram;
    if ((all || !ram->edges) && !ra_ramspace_refresh(ram, err))
        return false;
    (all ? add_all : add_stripes)(sample, ra);
    sample->before = g_malloc(sample->size);
    sample->after = g_malloc(sample->size);
    return true;
}

void ra_ram_sample_clear(struct ra_ram_sample *sample)
{
    g_clear_pointer(&sample->spans, g_array_unref);
    g_clear_pointer(&sample->before, g_free);
    g_clear_pointer(&sample->after, g_free);
}

static struct emu_transfer transfer_into(struct ra_ram_sample *sample, uint8_t *data)
{
    struct emu_span *spans = (struct emu_span *)(void *)sample->spans->data;
    memset(data, 0, sample->size);
    for (unsigned i = 0; i < sample->spans->len; data += spans[i++].length)
        spans[i].data = data;
    return (struct emu_transfer){.spans = spans, .count = sample->spans->len};
}

struct emu_transfer ra_ram_sample_before(struct ra_ram_sample *sample)
{
    return transfer_into(sample, sample->before);
}

bool ra_ram_sample_take(struct ra_ram_sample *sample, struct ra_sequencer *sequencer, bool all,
                        struct emu_error *err)
{
    if (!ra_ram_sample_init(sample, sequencer->ra, all, err))
        return false;
    struct emu_transfer before = ra_ram_sample_before(sample);
    return ra_sequencer_look(sequencer, &before, err);
}

/* The stripe around the byte at `offset` of the sample. */
static struct emu_span stripe_at(const struct ra_ram_sample *sample, size_t offset)
{
    const struct emu_span *span = (const struct emu_span *)(void *)sample->spans->data;
    while (offset >= span->length)
        offset -= span++->length;
    size_t start = offset / STRIPE * STRIPE;
    return (struct emu_span){.space = span->space,
                             .address = span->address + start,
                             .length = MIN(STRIPE, span->length - start)};
}

bool ra_ram_sample_compare_reading(struct ra_ram_sample *sample, struct ra_sequencer *sequencer,
                                   const struct emu_transfer *read, bool *changed,
                                   struct emu_error *err)
{
    struct emu_transfer after = transfer_into(sample, sample->after);
    bool ok = read ? ra_sequencer_read(sequencer, read, &after, err)
                   : ra_sequencer_look(sequencer, &after, err);
    if (!ok)
        return false;
    size_t same = 0;
    while (same < sample->size && sample->before[same] == sample->after[same])
        same++;
    *changed = same < sample->size;
    if (*changed)
        sequencer->ra->frames.lively = stripe_at(sample, same);
    return true;
}

bool ra_ram_sample_compare(struct ra_ram_sample *sample, struct ra_sequencer *sequencer,
                           bool *changed, struct emu_error *err)
{
    return ra_ram_sample_compare_reading(sample, sequencer, NULL, changed, err);
}

void ra_ram_sample_move_on(struct ra_ram_sample *sample)
{
    memcpy(sample->before, sample->after, sample->size);
}
