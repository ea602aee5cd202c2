#include "features/play/achievements/fetched.h"

#include <string.h>

#define BLOCK 64U
/* A delta of a pointer leads to where it led a frame ago. */
#define FRAMES_KEPT 4

struct block {
    uint32_t start; /* in the standard layout */
    uint32_t size;
    int space;
    uint64_t address;
    bool whole;

    bool read;
    uint32_t valid; /* the bytes that were there */
    unsigned idle;  /* frames since it was used */
    uint8_t bytes[BLOCK];
};

struct fetched {
    GHashTable *blocks; /* by their start */
    bool lacks;
    uint64_t changes;
};

struct fetched *fetched_new(void)
{
    struct fetched *fetched = g_new0(struct fetched, 1);
    fetched->blocks = g_hash_table_new_full(g_int_hash, g_int_equal, NULL, g_free);
    return fetched;
}

void fetched_free(struct fetched *fetched)
{
    g_hash_table_unref(fetched->blocks);
    g_free(fetched);
}

bool fetched_find(struct fetched *fetched, const struct sight_range *range, uint32_t offset,
                  struct sight_stretch *stretch)
{
    uint32_t first = offset - offset % BLOCK;
    uint32_t start = range->start + first;
    struct block *block = g_hash_table_lookup(fetched->blocks, &start);
    if (!block) {
        block = g_new(struct block, 1);
        *block = (struct block){.start = start,
                                .size = MIN(BLOCK, range->size - first),
                                .space = range->space,
                                .address = range->address + first,
                                .whole = range->whole};
        g_hash_table_insert(fetched->blocks, &block->start, block);
    }
    block->idle = 0;
    fetched->lacks |= !block->read;
    *stretch = (struct sight_stretch){block->bytes, first, block->valid};
    return offset - first < block->valid;
}

bool fetched_lacks(const struct fetched *fetched)
{
    return fetched->lacks;
}

uint64_t fetched_changes(const struct fetched *fetched)
{
    return fetched->changes;
}

static int by_start(const void *a, const void *b)
{
    uint32_t first = (*(struct block *const *)a)->start;
    uint32_t second = (*(struct block *const *)b)->start;
    return (first > second) - (first < second);
}

static GPtrArray *blocks_due(const struct fetched *fetched, bool all)
{
    GPtrArray *due = g_ptr_array_new();
    GHashTableIter each;
    void *block = NULL;
    for (g_hash_table_iter_init(&each, fetched->blocks);
         g_hash_table_iter_next(&each, NULL, &block);) {
        if (all || !((struct block *)block)->read)
            g_ptr_array_add(due, block);
    }
    g_ptr_array_sort(due, by_start);
    return due;
}

/* A span stops at a hole, so blocks share one only where there is none. */
static bool follows(const struct block *before, const struct block *block)
{
    return before->whole && block->whole && before->space == block->space &&
           before->address + before->size == block->address;
}

static void keep(struct fetched *fetched, struct block *block, const struct emu_span *span)
{
    size_t offset = (size_t)(block->address - span->address);
    uint32_t valid = span->done > offset ? (uint32_t)MIN(span->done - offset, block->size) : 0;
    fetched->changes += block->read && memcmp(block->bytes, span->data + offset, valid) != 0;
    memcpy(block->bytes, span->data + offset, valid);
    block->valid = valid;
    block->read = true;
}

static bool read_some(struct fetched *fetched, const struct game *game, struct block **blocks,
                      size_t count, struct emu_status *status, struct emu_error *err)
{
    g_autofree uint8_t *bytes = g_malloc(count * BLOCK);
    g_autofree struct emu_span *spans = g_new(struct emu_span, count);
    struct emu_transfer transfer = {
        .spans = spans, .status = status, .generation = game->status.generation};
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || !follows(blocks[i - 1], blocks[i]))
            spans[transfer.count++] = (struct emu_span){.space = blocks[i]->space,
                                                        .address = blocks[i]->address,
                                                        .data = bytes + i * BLOCK};
        spans[transfer.count - 1].length += blocks[i]->size;
    }
    if (!emu_transfer(game->emu, &transfer, err))
        return false;
    for (size_t i = 0, span = 0; i < count; i++) {
        span += i > 0 && !follows(blocks[i - 1], blocks[i]);
        keep(fetched, blocks[i], &spans[span]);
    }
    return true;
}

bool fetched_read(struct fetched *fetched, const struct game *game, bool all,
                  struct emu_status *status, struct emu_error *err)
{
    g_autoptr(GPtrArray) due = blocks_due(fetched, all);
    struct block **blocks = (struct block **)due->pdata;
    size_t most = emu_limits(game->emu)->capture / BLOCK;
    size_t done = 0;
    do {
        size_t count = MIN(due->len - done, most);
        if (!read_some(fetched, game, count ? blocks + done : NULL, count, status, err))
            return false;
        done += count;
    } while (done < due->len);
    fetched->lacks = false;
    return true;
}

static int is_forgotten(void *start, void *block, void *data)
{
    (void)start;
    (void)data;
    return ++((struct block *)block)->idle > FRAMES_KEPT;
}

void fetched_age(struct fetched *fetched)
{
    g_hash_table_foreach_remove(fetched->blocks, is_forgotten, NULL);
}
