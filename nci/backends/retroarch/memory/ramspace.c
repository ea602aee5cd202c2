#include "backends/retroarch/memory/ramspace.h"

#include "backends/retroarch/link/addresses.h"
#include "model/standard_layout.h"

#define GRID 2048
#define DENSE_PROBES_UNTIL 0x20000
#define LAST_PROBE 0x80000000
#define SPLITS 32 /* probes between two that disagree */
#define MAX_PROBES 8192
#define FRESH (100 * MILLISECONDS)

/* The ends of very small system RAM blocks. */
static const uint32_t known_joints[] = {0x40, 0x80, 0x100, 0x200, 0x400};

void ra_ramspace_init(struct ra_ramspace *space, struct ra_link *link)
{
    *space = (struct ra_ramspace){.link = link, .joints = ra_addresses_new()};
    for (size_t i = 0; i < G_N_ELEMENTS(known_joints); i++)
        ra_addresses_add(space->joints, known_joints[i]);
    /* The console cannot be asked for safely, so every console's joints count. */
    g_autoptr(GArray) joints = standard_joints();
    for (unsigned i = 0; i < joints->len; i++)
        ra_addresses_add(space->joints, g_array_index(joints, uint64_t, i));
}

void ra_ramspace_clear(struct ra_ramspace *space)
{
    g_array_unref(space->joints);
    g_clear_pointer(&space->edges, g_array_unref);
}

static void add_both_sides(GArray *probes, uint64_t edge)
{
    if (edge > 0 && edge <= EMU_SPACE_LIMIT)
        ra_addresses_add(probes, edge - 1);
    if (edge < EMU_SPACE_LIMIT)
        ra_addresses_add(probes, edge);
}

/* Reads one byte at each of `probes`, and adds those that answer with one to `mapped`. */
static bool probe(struct ra_ramspace *space, const GArray *probes, GArray *mapped,
                  struct emu_error *err)
{
    g_autofree struct ra_link_call *calls = g_new0(struct ra_link_call, probes->len);
    for (unsigned i = 0; i < probes->len; i++) {
        calls[i].command =
            (struct ra_wire_command){.verb = WIRE_READ_RAM,
                                     .number = (uint32_t)g_array_index(probes, uint64_t, i),
                                     .length = 1};
    }
    struct ra_link_batch batch = {.calls = calls, .count = probes->len};
    if (!ra_link_run(space->link, &batch, err))
        return false;
    for (unsigned i = 0; i < probes->len; i++) {
        if (!calls[i].fault)
            ra_addresses_add(mapped, calls[i].command.number);
    }
    return true;
}

static GArray *first_probes(const struct ra_ramspace *space, uint64_t suspect)
{
    GArray *probes = ra_addresses_new();
    for (uint64_t edge = 0; edge <= LAST_PROBE; edge += edge < DENSE_PROBES_UNTIL ? GRID : edge)
        add_both_sides(probes, edge);
    for (unsigned i = 0; i < space->joints->len; i++)
        add_both_sides(probes, g_array_index(space->joints, uint64_t, i));
    add_both_sides(probes, suspect);
    return probes;
}

/* Lists the edges that are pinned to the byte, and in `probes` where to look for the others. */
static GArray *find_edges(const GArray *seen, const GArray *mapped, GArray *probes)
{
    GArray *edges = ra_addresses_new();
    uint64_t low = 0;
    for (unsigned i = 0; i < seen->len; i++) {
        uint64_t high = g_array_index(seen, uint64_t, i);
        if (ra_addresses_contain(mapped, high) != (edges->len % 2 == 1)) {
            g_array_append_val(edges, high);
            uint64_t stride = (high - low + SPLITS - 1) / SPLITS;
            for (uint64_t at = low + stride; at < high; at += stride)
                ra_addresses_add(probes, at);
        }
        low = high;
    }
    if (edges->len % 2 == 1)
        ra_addresses_add(edges, low + 1);
    return edges;
}

bool ra_ramspace_remap(struct ra_ramspace *space, uint64_t suspect, struct emu_error *err)
{
    g_autoptr(GArray) seen = ra_addresses_new();
    g_autoptr(GArray) mapped = ra_addresses_new();
    g_autoptr(GArray) probes = first_probes(space, suspect);
    while (seen->len < MAX_PROBES) {
        if (!probe(space, probes, mapped, err))
            return false;
        for (unsigned i = 0; i < probes->len; i++)
            ra_addresses_add(seen, g_array_index(probes, uint64_t, i));
        g_array_set_size(probes, 0);

        g_autoptr(GArray) edges = find_edges(seen, mapped, probes);
        if (probes->len == 0) {
            g_clear_pointer(&space->edges, g_array_unref);
            space->edges = g_steal_pointer(&edges);
            space->confirmed = loop_now();
            return true;
        }
    }
    return emu_fail(err, EMU_IO, "ram has too many holes to be mapped; use mem");
}

bool ra_ramspace_refresh(struct ra_ramspace *space, struct emu_error *err)
{
    if (!space->edges || space->edges->len == 0)
        return ra_ramspace_remap(space, 0, err);

    g_autoptr(GArray) probes = ra_addresses_new();
    g_autoptr(GArray) mapped = ra_addresses_new();
    for (unsigned i = 0; i < space->edges->len; i++)
        add_both_sides(probes, g_array_index(space->edges, uint64_t, i));
    if (!probe(space, probes, mapped, err))
        return false;
    for (unsigned i = 0; i < probes->len; i++) {
        uint64_t address = g_array_index(probes, uint64_t, i);
        if (ra_addresses_contain(mapped, address) !=
            (ra_ramspace_mapped_until(space, address) > address))
            return ra_ramspace_remap(space, address, err);
    }
    space->confirmed = loop_now();
    return true;
}

uint64_t ra_ramspace_size(const struct ra_ramspace *space)
{
    unsigned count = space->edges->len;
    return count > 0 ? g_array_index(space->edges, uint64_t, count - 1) : 0;
}

bool ra_ramspace_is_fresh(const struct ra_ramspace *space)
{
    return space->edges && ra_ramspace_size(space) > 0 && loop_now() - space->confirmed < FRESH;
}

uint64_t ra_ramspace_mapped_until(const struct ra_ramspace *space, uint64_t address)
{
    bool inside = ra_addresses_rank(space->edges, address) % 2 == 1;
    return inside ? ra_addresses_after(space->edges, address) : address;
}

uint64_t ra_ramspace_next_joint(const struct ra_ramspace *space, uint64_t address)
{
    return MIN(ra_addresses_after(space->joints, address), (address / GRID + 1) * GRID);
}

enum emu_code ra_ramspace_why_not(const struct ra_ramspace *space, uint64_t address)
{
    uint64_t size = ra_ramspace_size(space);
    return size == 0 ? EMU_NO_GAME : address >= size ? EMU_PAST_END : EMU_UNMAPPED;
}
