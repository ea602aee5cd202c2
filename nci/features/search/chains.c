/* Memory full of small numbers has millions of chains, so they are not stored one by one. Those
 * that differ only in their first pointer are a bundle, which is a stretch of the sorted index. */
#include "features/search/chains.h"

#define AT_ONCE 2048 /* chains between two calls of task_yield */

struct bundle {
    uint32_t first, end; /* in `pointers` */
    uint32_t goal;       /* where the first pointer and its offset lead */
    uint32_t depth;
    uint32_t offsets[CHAIN_DEPTH_LIMIT - 1]; /* those after the other pointers, the last first */
};

struct chains {
    GArray *areas;
    unsigned pointer_size;
    uint32_t bank;
    struct pointer_list pointers;
    struct bundle *bundles; /* the shortest first */
    size_t bundle_count, bundle_capacity;
    uint64_t count;
};

static void chains_clear(void *data)
{
    struct chains *chains = data;
    g_array_unref(chains->areas);
    g_free(chains->pointers.items);
    g_free(chains->bundles);
}

void chains_unref(struct chains *chains)
{
    g_rc_box_release_full(chains, chains_clear);
}

typedef struct chains chains_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(chains_t, chains_unref)

static struct chains *chains_new(const struct pointer_view *view)
{
    struct chains *chains = g_rc_box_new0(struct chains);
    chains->areas = g_array_ref(view->areas);
    chains->pointer_size = view->type.size;
    chains->bank = view->bank;
    return chains;
}

uint64_t chains_count(const struct chains *chains)
{
    return chains->count;
}

static bool add_bundle(struct chains *chains, const struct bundle *bundle, struct emu_error *err)
{
    if (bundle->first == bundle->end)
        return true;
    if (chains->bundle_count == chains->bundle_capacity) {
        size_t capacity = MAX(2 * chains->bundle_capacity, 16);
        struct bundle *bundles = g_try_renew(struct bundle, chains->bundles, capacity);
        if (!bundles)
            return emu_fail(err, EMU_TOO_BIG,
                            "there is no memory for so many chains; use a smaller depth or reach");
        chains->bundles = bundles;
        chains->bundle_capacity = capacity;
    }
    chains->bundles[chains->bundle_count++] = *bundle;
    return true;
}

/* A pointer through a mirror may be near the goal, and yet the mirror end before it. */
static bool is_chain(const struct chains *chains, const struct bundle *bundle,
                     const struct pointer *pointer)
{
    unsigned size = bundle->depth == 1 ? 1 : chains->pointer_size;
    return bundle->goal - pointer->to + size <= pointer->room;
}

struct finding {
    struct loop *loop;
    const struct pointer_view *view;
    struct chains *chains;
    unsigned depth;
    uint32_t reach;
    uint64_t tried, extended, visited;
};

static bool too_many(int limit, const char *which, struct emu_error *err)
{
    return emu_fail(err, EMU_TOO_BIG,
                    "more than %d chains%s lead there; use a smaller depth, reach or scope", limit,
                    which);
}

/* `bundle` is filled in but for its pointers. */
static bool find_bundle(struct finding *finding, struct bundle *bundle, struct emu_error *err)
{
    const struct pointer_list *index = &finding->chains->pointers;
    bundle->first = pointer_index_below(index, (int64_t)bundle->goal + 1);
    bundle->end = pointer_index_below(index, (int64_t)bundle->goal - finding->reach);
    finding->tried += bundle->end - bundle->first;
    if (finding->tried > CHAINS_LIMIT)
        return too_many(CHAINS_LIMIT, "", err);
    return add_bundle(finding->chains, bundle, err);
}

static bool address_of_pointer(const struct pointer_view *view, uint32_t start, uint32_t *bus)
{
    for (unsigned i = 0; i < view->windows->len; i++) {
        const struct bus_window *window = &g_array_index(view->windows, struct bus_window, i);
        if (start >= window->start && start - window->start + view->type.size <= window->size) {
            *bus = window->bus + (start - window->start);
            return true;
        }
    }
    return false;
}

/* Adds the chains that have one more pointer before this one. */
static bool extend(struct finding *finding, const struct bundle *bundle,
                   const struct pointer *pointer, struct emu_error *err)
{
    if (++finding->extended > CHAINS_EXTENDED_LIMIT)
        return too_many(CHAINS_EXTENDED_LIMIT, " that are shorter than the depth", err);
    struct bundle longer = *bundle;
    longer.offsets[longer.depth++ - 1] = bundle->goal - pointer->to;
    return !address_of_pointer(finding->view, pointer->start, &longer.goal) ||
           find_bundle(finding, &longer, err);
}

/* `bundle` is a copy, since the array that it is from grows meanwhile. */
static bool visit(struct finding *finding, struct bundle bundle, struct emu_error *err)
{
    struct chains *chains = finding->chains;
    for (uint32_t i = bundle.first; i < bundle.end; i++) {
        const struct pointer *pointer = &chains->pointers.items[i];
        if (++finding->visited % AT_ONCE == 0 && !task_yield(finding->loop, err))
            return false;
        if (!is_chain(chains, &bundle, pointer))
            continue;
        chains->count++;
        if (bundle.depth < finding->depth && !extend(finding, &bundle, pointer, err))
            return false;
    }
    return true;
}

struct chains *chains_find(struct loop *loop, const struct pointer_view *view, uint32_t target,
                           unsigned depth, uint32_t reach, struct emu_error *err)
{
    g_autoptr(chains_t) chains = chains_new(view);
    struct finding finding = {loop, view, chains, depth, reach, 0, 0, 0};
    if (!pointer_index_build(loop, view, target, reach, depth > 1, &chains->pointers, err) ||
        !find_bundle(&finding, &(struct bundle){.goal = target, .depth = 1}, err))
        return NULL;
    for (size_t i = 0; i < chains->bundle_count; i++) {
        if (!visit(&finding, chains->bundles[i], err))
            return NULL;
    }
    return g_steal_pointer(&chains);
}

/* Where the pointer at `start` and `offset` lead, if `size` bytes there are in one piece. */
static bool follow(const struct pointer_view *view, uint32_t start, uint32_t offset, unsigned size,
                   uint32_t *address)
{
    uint32_t raw = pointer_view_read(view, start);
    if (raw == 0 || (uint64_t)raw + offset + size > EMU_SPACE_LIMIT)
        return false;
    *address = map_unmirror(view->map, raw + offset);
    return size == 1 || map_unmirror(view->map, raw + offset + size - 1) == *address + size - 1;
}

static bool start_of_pointer(const struct pointer_view *view, uint32_t bus, uint32_t *start)
{
    for (unsigned i = 0; i < view->windows->len; i++) {
        const struct bus_window *window = &g_array_index(view->windows, struct bus_window, i);
        if (bus >= window->bus && (uint64_t)(bus - window->bus) + view->type.size <= window->size) {
            *start = window->start + (bus - window->bus);
            return true;
        }
    }
    return false;
}

static bool leads_to(const struct pointer_view *view, const struct bundle *bundle,
                     const struct pointer *pointer, uint32_t target)
{
    uint32_t start = pointer->start;
    uint32_t offset = bundle->goal - pointer->to;
    uint32_t address = 0;
    for (unsigned left = bundle->depth - 1; left > 0; left--) {
        if (!follow(view, start, offset, view->type.size, &address) ||
            !start_of_pointer(view, address, &start))
            return false;
        offset = bundle->offsets[left - 1];
    }
    return follow(view, start, offset, 1, &address) && address == target;
}

static bool keep(struct chains *kept, const struct pointer *pointer, struct emu_error *err)
{
    if (++kept->count > POINTERS_LIMIT)
        return emu_fail(err, EMU_TOO_BIG,
                        "more than %d chains would be left; let the thing move first, or start "
                        "again with a smaller depth or reach",
                        POINTERS_LIMIT);
    return pointer_list_add(&kept->pointers, *pointer, err);
}

/* What is kept still describes the first capture, which is enough to give the offsets. */
struct chains *chains_narrow(struct loop *loop, const struct chains *chains,
                             const struct pointer_view *view, uint32_t target,
                             struct emu_error *err)
{
    g_autoptr(chains_t) kept = chains_new(view);
    uint64_t visited = 0;
    for (size_t index = 0; index < chains->bundle_count; index++) {
        const struct bundle *old = &chains->bundles[index];
        struct bundle bundle = *old;
        bundle.first = kept->pointers.count;
        for (uint32_t i = old->first; i < old->end; i++) {
            const struct pointer *pointer = &chains->pointers.items[i];
            if (++visited % AT_ONCE == 0 && !task_yield(loop, err))
                return NULL;
            bool leads = is_chain(chains, old, pointer) && leads_to(view, old, pointer, target);
            if (leads && !keep(kept, pointer, err))
                return NULL;
        }
        bundle.end = kept->pointers.count;
        if (!add_bundle(kept, &bundle, err))
            return NULL;
    }
    return g_steal_pointer(&kept);
}

struct listing {
    struct results results;
    struct chains *chains;
    char *type_prefix;
    size_t bundle;
    uint32_t passed; /* of its pointers */
};

static void end_pointer(uint32_t offset, GString *out)
{
    char text[16];
    g_snprintf(text, sizeof text, "]+0x%x", offset);
    g_string_append(out, text);
}

static void describe(const struct listing *listing, const struct bundle *bundle,
                     const struct pointer *pointer, GString *out)
{
    const struct area *area = &g_array_index(listing->chains->areas, struct area, 0);
    uint32_t bank = listing->chains->bank;
    size_t offset = pointer->start;
    for (; offset >= area->size; area++)
        offset -= area->size;

    for (unsigned i = 0; i < bundle->depth; i++) {
        g_string_append_c(out, '[');
        g_string_append(out, listing->type_prefix);
    }
    area_name_place(area, offset, out);
    end_pointer(bank + (bundle->goal - pointer->to), out);
    for (unsigned left = bundle->depth - 1; left > 0; left--)
        end_pointer(bank + bundle->offsets[left - 1], out);
    g_string_append_c(out, '\n');
}

static bool listing_next(struct results *results, GString *out)
{
    struct listing *listing = (struct listing *)results;
    const struct chains *chains = listing->chains;
    for (; listing->bundle < chains->bundle_count; listing->bundle++, listing->passed = 0) {
        const struct bundle *bundle = &chains->bundles[listing->bundle];
        while (listing->passed < bundle->end - bundle->first) {
            const struct pointer *pointer =
                &chains->pointers.items[bundle->first + listing->passed++];
            if (!is_chain(chains, bundle, pointer))
                continue;
            if (out)
                describe(listing, bundle, pointer, out);
            return true;
        }
    }
    return false;
}

static void listing_rewind(struct results *results)
{
    struct listing *listing = (struct listing *)results;
    listing->bundle = listing->passed = 0;
}

static void listing_free(struct results *results)
{
    struct listing *listing = (struct listing *)results;
    chains_unref(listing->chains);
    g_free(listing->type_prefix);
    g_free(listing);
}

struct results *chains_list(struct chains *chains, const char *type_prefix)
{
    struct listing *listing = g_new(struct listing, 1);
    *listing = (struct listing){
        .results = {.count = chains->count,
                    .next = listing_next,
                    .rewind = listing_rewind,
                    .free = listing_free},
        .chains = g_rc_box_acquire(chains),
        .type_prefix = g_strdup(type_prefix),
    };
    return &listing->results;
}
