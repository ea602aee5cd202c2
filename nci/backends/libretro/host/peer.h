/* One client as the player sees it, with the values and the films that it is sent. */
#pragma once

#include "backends/libretro/channel.h"
#include "backends/libretro/protocol.h"

struct peer {
    struct lr_channel channel;
    bool has_news;   /* its backlog should leave now, and not with the next batch of samples */
    int64_t clogged; /* since when its backlog has been too long; else 0 */

    uint8_t *tray; /* NULL until it has sent one */

    uint32_t list_number;
    GPtrArray *watched, *frozen; /* bindings */
    GArray *places;              /* of each watched one in the client's list */
    GByteArray *last_sample;     /* state and bytes of each; empty before the first */
    uint64_t missed;             /* samples that were left out while it did not read */

    GArray *films;

    bool hears_judge;       /* it has asked the judge of achievements */
    uint64_t missed_events; /* that were left out while it did not read */
};

struct peer *peer_new(int fd);
void peer_free(struct peer *peer);

/* Replaces its standing list. */
bool peer_stand(struct peer *peer, struct lr_reader *request, struct emu_error *err);
void peer_write_frozen(struct peer *peer);

/* Queues the watched values that have changed. */
void peer_sample(struct peer *peer);

void peer_open_film(struct peer *peer, uint32_t number);
void peer_close_film(struct peer *peer, uint32_t number);
void peer_film_taken(struct peer *peer, uint32_t number);

/* Queues the present picture for each of its films. */
void peer_film(struct peer *peer);

/* Whether the next frame should wait for it to read. It does not for long. */
bool peer_is_behind(struct peer *peer);
