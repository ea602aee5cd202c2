#include "backends/libretro/host/peer.h"

#include "backends/libretro/binding_codec.h"
#include "backends/libretro/host/core.h"
#include "backends/libretro/host/screen.h"
#include "backends/libretro/host/spaces.h"
#include "base/loop.h"

#include <string.h>
#include <sys/mman.h>

#define LONG_BACKLOG ((size_t)2 * 1024 * 1024)
#define PATIENCE (2 * SECONDS)

struct film {
    uint32_t number;
    unsigned untaken;
    int64_t full_since;
    uint64_t missed;
};

struct peer *peer_new(int fd)
{
    struct peer *peer = g_new(struct peer, 1);
    *peer = (struct peer){
        .watched = bindings_new(),
        .frozen = bindings_new(),
        .places = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .last_sample = g_byte_array_new(),
        .films = g_array_new(FALSE, FALSE, sizeof(struct film)),
    };
    lr_channel_init(&peer->channel, fd);
    return peer;
}

void peer_free(struct peer *peer)
{
    lr_channel_clear(&peer->channel);
    if (peer->tray)
        munmap(peer->tray, LR_TRAY_SIZE);
    g_ptr_array_unref(peer->watched);
    g_ptr_array_unref(peer->frozen);
    g_array_unref(peer->places);
    g_byte_array_unref(peer->last_sample);
    g_array_unref(peer->films);
    g_free(peer);
}

bool peer_stand(struct peer *peer, struct lr_reader *request, struct emu_error *err)
{
    uint32_t number;
    LR_GET(request, number);
    g_autoptr(GPtrArray) bindings = lr_get_bindings(request, err);
    if (!bindings)
        return false;
    peer->list_number = number;
    g_ptr_array_set_size(peer->watched, 0);
    g_ptr_array_set_size(peer->frozen, 0);
    g_array_set_size(peer->places, 0);
    g_byte_array_set_size(peer->last_sample, 0);
    for (uint32_t i = 0; i < bindings->len; i++) {
        struct binding *binding = binding_ref(bindings->pdata[i]);
        g_ptr_array_add(binding->wanted ? peer->frozen : peer->watched, binding);
        if (!binding->wanted)
            g_array_append_val(peer->places, i);
    }
    return true;
}

void peer_write_frozen(struct peer *peer)
{
    if (peer->frozen->len == 0)
        return;
    g_autoptr(GArray) writes =
        g_array_sized_new(FALSE, FALSE, sizeof(struct access), peer->frozen->len);
    bindings_follow(peer->frozen, spaces_exchange, NULL, NULL);
    for (unsigned i = 0; i < peer->frozen->len; i++) {
        struct binding *binding = peer->frozen->pdata[i];
        if (binding->state == BINDING_SETTLED)
            binding_plan_write(binding, writes);
    }
    spaces_exchange(NULL, (struct access *)(void *)writes->data, writes->len, NULL);
}

static bool is_clogged(const struct peer *peer)
{
    return lr_channel_backlog(&peer->channel) > LONG_BACKLOG;
}

static bool is_given_up(int64_t since)
{
    return since && loop_now() - since > PATIENCE;
}

/* Brings `last`, a state and then bytes, up to date, and returns whether that changed it. */
static bool note(const struct binding *binding, uint8_t *last)
{
    size_t size = binding->value.type.size;
    if (last[0] == binding->state && memcmp(last + 1, binding->bytes, size) == 0)
        return false;
    last[0] = (uint8_t)binding->state;
    memcpy(last + 1, binding->bytes, size);
    return true;
}

static GByteArray *begin_sample(struct peer *peer)
{
    GByteArray *out = lr_channel_begin(&peer->channel, LR_SAMPLE, 0);
    LR_PUT(out, peer->list_number);
    LR_PUT(out, core.frame);
    LR_PUT(out, peer->missed);
    peer->missed = 0;
    return out;
}

void peer_sample(struct peer *peer)
{
    if (peer->watched->len == 0) {
        peer->missed = 0;
        return;
    }
    if (is_clogged(peer) && is_given_up(peer->clogged)) {
        peer->missed++;
        return;
    }
    bindings_follow(peer->watched, spaces_exchange, NULL, NULL);
    bool first = peer->last_sample->len == 0;
    /* Values that are back where they were may still have changed in the gap. */
    GByteArray *out = peer->missed > 0 ? begin_sample(peer) : NULL;
    for (size_t i = 0, at = 0; i < peer->watched->len; i++) {
        const struct binding *binding = peer->watched->pdata[i];
        size_t size = 1 + binding->value.type.size;
        if (first)
            memset(lr_put_room(peer->last_sample, size), UINT8_MAX, size);
        uint8_t *last = peer->last_sample->data + at;
        at += size;
        if (!note(binding, last))
            continue;
        if (!out)
            out = begin_sample(peer);
        LR_PUT(out, g_array_index(peer->places, uint32_t, i));
        lr_put(out, last, size);
    }
    if (out)
        lr_channel_end(&peer->channel);
}

static struct film *film_at(const struct peer *peer, unsigned index)
{
    return &g_array_index(peer->films, struct film, index);
}

void peer_open_film(struct peer *peer, uint32_t number)
{
    g_array_append_vals(peer->films, &(struct film){.number = number}, 1);
}

void peer_close_film(struct peer *peer, uint32_t number)
{
    for (unsigned i = peer->films->len; i-- > 0;) {
        if (film_at(peer, i)->number == number)
            g_array_remove_index(peer->films, i);
    }
}

void peer_film_taken(struct peer *peer, uint32_t number)
{
    for (unsigned i = 0; i < peer->films->len; i++) {
        struct film *film = film_at(peer, i);
        if (film->number == number && film->untaken > 0) {
            film->untaken--;
            film->full_since = 0;
        }
    }
}

void peer_film(struct peer *peer)
{
    for (unsigned i = 0; i < peer->films->len; i++) {
        struct film *film = film_at(peer, i);
        if (film->full_since) {
            film->missed++;
            continue;
        }
        GByteArray *out = lr_channel_begin(&peer->channel, LR_FILM_FRAME, 0);
        LR_PUT(out, film->number);
        screen_put_pixels(out, film->missed);
        lr_channel_end(&peer->channel);
        peer->has_news = true;
        film->missed = 0;
        if (++film->untaken == LR_FILM_WINDOW)
            film->full_since = loop_now();
    }
}

bool peer_is_behind(struct peer *peer)
{
    if (!is_clogged(peer))
        peer->clogged = 0;
    else if (!peer->clogged)
        peer->clogged = loop_now();
    bool behind = peer->clogged && !is_given_up(peer->clogged);
    for (unsigned i = 0; i < peer->films->len; i++) {
        int64_t since = film_at(peer, i)->full_since;
        behind |= since && !is_given_up(since);
    }
    return behind;
}
