#include "features/live/sample.h"

#include <string.h>

/* A bit is written only when it is wrong, since its byte's other bits are a frame old. */
static bool is_due(const struct binding *binding)
{
    if (!binding_needs_reading(binding))
        return true;
    if (!binding->fresh || binding->state != BINDING_SETTLED)
        return false;
    bool is_wrong = false;
    for (unsigned i = 0; i < binding->value.type.size; i++)
        is_wrong |= ((binding->bytes[i] ^ binding->wanted[i]) & binding->mask[i]) != 0;
    return is_wrong || !binding_shares_bytes(binding);
}

static bool is_read(const struct binding *binding)
{
    return !binding->wanted || binding_needs_reading(binding);
}

static unsigned hash_read(const void *access)
{
    return (unsigned)((const struct access *)access)->at.address;
}

static int is_same_read(const void *one, const void *other)
{
    const struct access *a = one;
    const struct access *b = other;
    return a->at.space == b->at.space && a->at.address == b->at.address &&
           a->at.swap == b->at.swap && a->length == b->length;
}

/* A place that several read is read once: after a write, a link would need a datagram for each
 * repeat. */
static bool access_each_once(struct game *game, GArray *accesses, unsigned flags,
                             struct emu_error *err)
{
    g_autofree struct access *distinct = g_new(struct access, accesses->len);
    g_autofree struct access **sent_as = g_new(struct access *, accesses->len);
    g_autoptr(GHashTable) reads = g_hash_table_new(hash_read, is_same_read);
    const unsigned total = accesses->len;
    size_t count = 0;
    for (unsigned i = 0; i < total; i++) {
        const struct access *access = &g_array_index(accesses, struct access, i);
        sent_as[i] = access->write ? NULL : g_hash_table_lookup(reads, access);
        if (sent_as[i])
            continue;
        sent_as[i] = &distinct[count++];
        *sent_as[i] = *access;
        if (!access->write)
            g_hash_table_add(reads, sent_as[i]);
    }
    if (!memory_access(game, distinct, count, flags, err))
        return false;

    for (unsigned i = 0; i < total; i++) {
        struct access *access = &g_array_index(accesses, struct access, i);
        access->stopped = sent_as[i]->stopped;
        if (access->data != sent_as[i]->data)
            memcpy(access->data, sent_as[i]->data, access->length);
    }
    return true;
}

bool sample_take(struct game *game, const GPtrArray *bindings, bool writes, unsigned flags,
                 struct emu_error *err)
{
    g_autoptr(GArray) accesses =
        g_array_sized_new(FALSE, FALSE, sizeof(struct access), bindings->len);
    for (unsigned i = 0; writes && i < bindings->len; i++) {
        struct binding *binding = bindings->pdata[i];
        if (binding->wanted && is_due(binding))
            binding_plan_write(binding, accesses);
    }
    for (unsigned i = 0; i < bindings->len; i++) {
        if (is_read(bindings->pdata[i]))
            binding_plan(bindings->pdata[i], accesses);
    }
    if (!access_each_once(game, accesses, flags | ACCESS_REPEATED, err))
        return false;
    for (unsigned i = 0; i < bindings->len; i++) {
        if (is_read(bindings->pdata[i]))
            binding_digest(bindings->pdata[i], accesses);
    }
    return true;
}
