#include "features/search/candidates.h"

#include "features/search/align.h"
#include "model/sieve.h"

#include <string.h>

#define WORDS (SIEVE_BLOCK / 64)

struct block {
    unsigned area;
    uint32_t offset;  /* in the area */
    bool has_changed; /* at any capture since the first */
    uint64_t alive[WORDS];
    uint8_t bytes[]; /* with those by which its last value runs on */
};

struct candidates {
    GArray *areas;
    uint64_t *blocks; /* in the order of their places: see block_at */
    size_t block_count;
    size_t block_bytes; /* of memory, in each */
    uint64_t count, *area_counts;
};

static size_t words_in_block(const struct candidates *candidates)
{
    return (sizeof(struct block) + candidates->block_bytes + 7) / 8;
}

static struct block *block_at(const struct candidates *candidates, size_t index)
{
    return (struct block *)(candidates->blocks + index * words_in_block(candidates));
}

static const struct area *area_of(const struct candidates *candidates, const struct block *block)
{
    return &g_array_index(candidates->areas, struct area, block->area);
}

/* How much memory a step needs from the block's start on. */
static size_t reach_of(const struct candidates *candidates, const struct block *block)
{
    return MIN(SIEVE_NOW, area_of(candidates, block)->size - block->offset);
}

static struct candidates *candidates_new(GArray *areas, size_t block_bytes, size_t most_blocks,
                                         struct emu_error *err)
{
    struct candidates *candidates = g_rc_box_new0(struct candidates);
    candidates->areas = g_array_ref(areas);
    candidates->area_counts = g_new0(uint64_t, areas->len);
    candidates->block_bytes = block_bytes;
    void *blocks = capture_allocate(most_blocks * words_in_block(candidates) * 8, err);
    candidates->blocks = blocks;
    if (!blocks)
        g_clear_pointer(&candidates, candidates_unref);
    return candidates;
}

/* Starts the next block as a copy of `like`, but for its bytes. */
static struct block *begin_block(struct candidates *candidates, const struct block *like)
{
    return memcpy(block_at(candidates, candidates->block_count), like, sizeof *like);
}

/* Keeps the block that was just filled in, unless nothing in it is alive. */
static void keep_block(struct candidates *candidates, const uint8_t *bytes, size_t real)
{
    struct block *block = block_at(candidates, candidates->block_count);
    uint64_t alive = 0;
    for (size_t word = 0; word < WORDS; word++)
        alive += (unsigned)__builtin_popcountll(block->alive[word]);
    if (alive == 0)
        return;
    size_t length = MIN(real, candidates->block_bytes);
    memcpy(block->bytes, bytes, length);
    candidates->count += alive;
    candidates->area_counts[block->area] += alive;
    candidates->block_count++;
}

static struct candidates *shrunk(struct candidates *candidates)
{
    candidates->blocks =
        g_renew(uint64_t, candidates->blocks, candidates->block_count * words_in_block(candidates));
    return candidates;
}

struct candidates *candidates_all(GArray *areas, unsigned size, unsigned align, const uint8_t *data,
                                  struct emu_error *err)
{
    struct candidates *all = candidates_new(areas, MAX(SIEVE_BEFORE, SIEVE_BLOCK + size - 1),
                                            capture_size(areas) / SIEVE_BLOCK + areas->len, err);
    uint64_t every_nth_bit = UINT64_MAX / ((1U << align) - 1);
    for (unsigned i = 0; all && i < areas->len; i++) {
        const struct area *area = &g_array_index(areas, struct area, i);
        uint64_t aligned = every_nth_bit << align_first_in(area, align);
        for (uint32_t offset = 0; offset + size <= area->size; offset += SIEVE_BLOCK) {
            struct block *block = begin_block(all, &(struct block){.area = i, .offset = offset});
            size_t places = MIN(SIEVE_BLOCK, area->size - offset - size + 1);
            for (size_t word = 0; word < places / 64; word++)
                block->alive[word] = aligned;
            if (places % 64 != 0)
                block->alive[places / 64] = aligned & (((uint64_t)1 << places % 64) - 1);
            keep_block(all, data + offset, area->size - offset);
        }
        data += area->size;
    }
    return all;
}

static bool follows(const struct block *earlier, const struct block *block)
{
    return earlier->area == block->area && earlier->offset + SIEVE_BLOCK == block->offset;
}

GArray *candidates_wanted(const struct candidates *candidates)
{
    GArray *wanted = g_array_new(FALSE, FALSE, sizeof(struct area));
    for (size_t i = 0; i < candidates->block_count; i++) {
        const struct block *block = block_at(candidates, i);
        const struct area *area = area_of(candidates, block);
        if (i == 0 || !follows(block_at(candidates, i - 1), block)) {
            struct area part = *area;
            part.offset += block->offset;
            part.start.address += block->offset;
            g_array_append_val(wanted, part);
        }
        struct area *last = &g_array_index(wanted, struct area, wanted->len - 1);
        last->size = area->offset + block->offset + reach_of(candidates, block) - last->offset;
    }
    return wanted;
}

/* The block with the place of `like`, or NULL. `*from` moves on, for a later place. */
static const struct block *seek_block(const struct candidates *candidates, size_t *from,
                                      const struct block *like)
{
    for (; candidates && *from < candidates->block_count; ++*from) {
        const struct block *block = block_at(candidates, *from);
        if (block->area == like->area && block->offset == like->offset)
            return block;
        if (block->area > like->area || (block->area == like->area && block->offset > like->offset))
            break;
    }
    return NULL;
}

struct first_reader {
    const struct first_capture *first;
    size_t in_changed, in_oldest;
};

static const uint8_t *first_bytes(struct first_reader *reader, const struct block *like)
{
    const struct block *block = seek_block(reader->first->changed, &reader->in_changed, like);
    if (!block)
        block = seek_block(reader->first->oldest, &reader->in_oldest, like);
    g_assert(block);
    return block->bytes;
}

struct candidates *candidates_filter(const struct candidates *candidates,
                                     const struct filter *filter, const uint8_t *data,
                                     const struct first_capture *first, struct emu_error *err)
{
    struct candidates *kept =
        candidates_new(candidates->areas, candidates->block_bytes, candidates->block_count, err);
    if (!kept)
        return NULL;
    struct first_reader reader = {.first = first};
    for (size_t i = 0; i < candidates->block_count; i++) {
        const struct block *old = block_at(candidates, i);
        if (i > 0) {
            const struct block *earlier = block_at(candidates, i - 1);
            data += follows(earlier, old) ? SIEVE_BLOCK : reach_of(candidates, earlier);
        }

        size_t real = reach_of(candidates, old);
        uint8_t padded[SIEVE_NOW];
        if (real < SIEVE_NOW) {
            memset(padded, 0, sizeof padded);
            memcpy(padded, data, real);
        }
        const uint8_t *before = filter->with_first ? first_bytes(&reader, old) : old->bytes;
        struct block *block = begin_block(kept, old);
        sieve_block(filter, real < SIEVE_NOW ? padded : data, real, before, block->alive);
        block->has_changed =
            old->has_changed || memcmp(data, old->bytes, MIN(real, kept->block_bytes)) != 0;
        keep_block(kept, data, real);
    }
    return shrunk(kept);
}

struct candidates *candidates_changed_since(const struct first_capture *first,
                                            const struct candidates *later, struct emu_error *err)
{
    struct candidates *changed =
        candidates_new(later->areas, later->block_bytes, later->block_count, err);
    if (!changed)
        return NULL;
    struct first_reader reader = {.first = first};
    for (size_t i = 0; i < later->block_count; i++) {
        const struct block *block = block_at(later, i);
        if (!block->has_changed)
            continue;
        begin_block(changed, block);
        keep_block(changed, first_bytes(&reader, block), later->block_bytes);
    }
    return shrunk(changed);
}

static struct candidates *candidates_ref(struct candidates *candidates)
{
    return g_rc_box_acquire(candidates);
}

static void candidates_clear(void *data)
{
    struct candidates *candidates = data;
    g_array_unref(candidates->areas);
    g_free(candidates->blocks);
    g_free(candidates->area_counts);
}

void candidates_unref(struct candidates *candidates)
{
    g_rc_box_release_full(candidates, candidates_clear);
}

uint64_t candidates_count(const struct candidates *candidates)
{
    return candidates->count;
}

size_t candidates_memory(const struct candidates *candidates)
{
    return candidates->block_count * words_in_block(candidates) * 8;
}

struct listing {
    struct results results;
    struct candidates *now, *before;
    struct type type;
    char *type_name;
    size_t block, old_block, place;
};

static void describe(struct listing *listing, const struct block *block, GString *out)
{
    const struct block *old = seek_block(listing->before, &listing->old_block, block);
    g_assert(old);
    g_string_append(out, listing->type_name);
    g_string_append_c(out, '@');
    area_name_place(area_of(listing->now, block), block->offset + listing->place, out);
    g_string_append_c(out, ' ');
    type_format(&listing->type, block->bytes + listing->place, true, out);
    g_string_append_c(out, ' ');
    type_format(&listing->type, old->bytes + listing->place, true, out);
    g_string_append_c(out, '\n');
}

static bool listing_next(struct results *results, GString *out)
{
    struct listing *listing = (struct listing *)results;
    for (; listing->block < listing->now->block_count; listing->block++, listing->place = 0) {
        const struct block *block = block_at(listing->now, listing->block);
        for (; listing->place < SIEVE_BLOCK; listing->place++) {
            if (!(block->alive[listing->place / 64] >> listing->place % 64 & 1))
                continue;
            if (out)
                describe(listing, block, out);
            listing->place++;
            return true;
        }
    }
    return false;
}

static void listing_rewind(struct results *results)
{
    struct listing *listing = (struct listing *)results;
    listing->block = listing->old_block = listing->place = 0;
}

static void listing_free(struct results *results)
{
    struct listing *listing = (struct listing *)results;
    candidates_unref(listing->now);
    candidates_unref(listing->before);
    g_free(listing->type_name);
    g_free(listing);
}

struct results *candidates_list(struct candidates *now, struct candidates *before,
                                const struct type *type, bool big_endian)
{
    struct listing *listing = g_new(struct listing, 1);
    *listing = (struct listing){
        .results = {now->count, listing_next, listing_rewind, listing_free, now->areas,
                    now->area_counts},
        .now = candidates_ref(now),
        .before = candidates_ref(before),
        .type = type_ordered(*type, big_endian),
        .type_name = type_name(type),
    };
    return &listing->results;
}
