#include "features/search/candidates.h"

#include "model/sieve.h"

#include <string.h>

#define WORDS (SIEVE_BLOCK / 64)

struct block {
    unsigned area;
    uint32_t offset; /* in the area */
    uint64_t alive[WORDS];
    uint8_t bytes[SIEVE_BEFORE];
};

struct candidates {
    GArray *areas;
    struct block *blocks; /* in the order of their places */
    size_t block_count;
    uint64_t count;
};

static const struct area *area_of(const struct candidates *candidates, const struct block *block)
{
    return &g_array_index(candidates->areas, struct area, block->area);
}

/* How much memory a step needs from the block's start on. */
static size_t reach_of(const struct candidates *candidates, const struct block *block)
{
    return MIN(SIEVE_NOW, area_of(candidates, block)->size - block->offset);
}

static struct candidates *candidates_new(GArray *areas, size_t most_blocks, struct emu_error *err)
{
    void *blocks = capture_allocate(most_blocks * sizeof(struct block), err);
    if (!blocks)
        return NULL;
    struct candidates *candidates = g_rc_box_new0(struct candidates);
    candidates->areas = g_array_ref(areas);
    candidates->blocks = blocks;
    return candidates;
}

/* Keeps the block that was just filled in, unless nothing in it is alive. */
static void keep_block(struct candidates *candidates, const uint8_t *bytes, size_t real)
{
    struct block *block = &candidates->blocks[candidates->block_count];
    uint64_t alive = 0;
    for (size_t word = 0; word < WORDS; word++)
        alive += (unsigned)__builtin_popcountll(block->alive[word]);
    if (alive == 0)
        return;
    memcpy(block->bytes, bytes, MIN(real, sizeof block->bytes));
    candidates->count += alive;
    candidates->block_count++;
}

struct candidates *candidates_all(GArray *areas, unsigned size, const uint8_t *data,
                                  struct emu_error *err)
{
    struct candidates *all =
        candidates_new(areas, capture_size(areas) / SIEVE_BLOCK + areas->len, err);
    for (unsigned i = 0; all && i < areas->len; i++) {
        size_t area_size = g_array_index(areas, struct area, i).size;
        for (uint32_t offset = 0; offset + size <= area_size; offset += SIEVE_BLOCK) {
            struct block *block = &all->blocks[all->block_count];
            size_t places = MIN(SIEVE_BLOCK, area_size - offset - size + 1);
            block->area = i;
            block->offset = offset;
            memset(block->alive, UINT8_MAX, places / 64 * sizeof *block->alive);
            if (places % 64 != 0)
                block->alive[places / 64] = ((uint64_t)1 << places % 64) - 1;
            keep_block(all, data + offset, area_size - offset);
        }
        data += area_size;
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
        const struct block *block = &candidates->blocks[i];
        const struct area *area = area_of(candidates, block);
        if (i == 0 || !follows(block - 1, block)) {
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

struct candidates *candidates_filter(const struct candidates *candidates,
                                     const struct filter *filter, const uint8_t *data,
                                     struct emu_error *err)
{
    struct candidates *kept = candidates_new(candidates->areas, candidates->block_count, err);
    if (!kept)
        return NULL;
    for (size_t i = 0; i < candidates->block_count; i++) {
        const struct block *old = &candidates->blocks[i];
        if (i > 0)
            data += follows(old - 1, old) ? SIEVE_BLOCK : reach_of(candidates, old - 1);

        size_t real = reach_of(candidates, old);
        uint8_t padded[SIEVE_NOW];
        if (real < SIEVE_NOW) {
            memset(padded, 0, sizeof padded);
            memcpy(padded, data, real);
        }
        struct block *block = &kept->blocks[kept->block_count];
        block->area = old->area;
        block->offset = old->offset;
        memcpy(block->alive, old->alive, sizeof block->alive);
        sieve_block(filter, real < SIEVE_NOW ? padded : data, real, old->bytes, block->alive);
        keep_block(kept, data, real);
    }
    kept->blocks = g_renew(struct block, kept->blocks, kept->block_count);
    return kept;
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
    return candidates->block_count * sizeof(struct block);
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
    const struct block *old = &listing->before->blocks[listing->old_block];
    for (; old->area != block->area || old->offset != block->offset; old++)
        listing->old_block++;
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
        const struct block *block = &listing->now->blocks[listing->block];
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
        .results = {now->count, listing_next, listing_rewind, listing_free},
        .now = candidates_ref(now),
        .before = candidates_ref(before),
        .type = type_ordered(*type, big_endian),
        .type_name = type_name(type),
    };
    return &listing->results;
}
