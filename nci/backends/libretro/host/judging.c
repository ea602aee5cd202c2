#include "backends/libretro/host/judging.h"

#include "backends/libretro/host/core.h"
#include "backends/libretro/host/spaces.h"
#include "model/achievements/judge.h"
#include "model/achievements/syntax.h"

#include <inttypes.h>

/* A client that has left this much unread is sent no more events. */
#define BACKLOG_LIMIT ((size_t)8 * 1024 * 1024)

static bool find_from(const struct sight_range *range, uint32_t first, uint32_t offset,
                      struct sight_stretch *stretch)
{
    size_t length = 0;
    const uint8_t *bytes = spaces_find(range->space, range->address + first, &length);
    *stretch = (struct sight_stretch){bytes, first, (uint32_t)MIN(length, range->size - first)};
    return bytes && offset - first < stretch->size;
}

/* The earlier it starts, the more reads it serves. */
static bool find(void *data, const struct sight_range *range, uint32_t offset,
                 struct sight_stretch *stretch)
{
    (void)data;
    return find_from(range, 0, offset, stretch) ||
           find_from(range, offset - offset % SIGHT_PAGE, offset, stretch) ||
           find_from(range, offset & ~range->flip, offset, stretch);
}

static void send_line(struct peer *peer, const char *line)
{
    lr_put_text(lr_channel_begin(&peer->channel, LR_JUDGED, 0), line);
    lr_channel_end(&peer->channel);
}

static void on_event(void *data, const char *line)
{
    const struct stage *stage = data;
    for (unsigned i = 0; i < stage->peers->len; i++) {
        struct peer *peer = stage->peers->pdata[i];
        if (!peer->hears_judge)
            continue;
        if (lr_channel_backlog(&peer->channel) > BACKLOG_LIMIT) {
            peer->missed_events++;
            continue;
        }
        if (peer->missed_events > 0) {
            g_autofree char *notice =
                g_strdup_printf("# missed %" PRIu64 "\n", peer->missed_events);
            send_line(peer, notice);
        }
        peer->missed_events = 0;
        send_line(peer, line);
    }
}

static char *answer(struct stage *stage, struct peer *peer, const char *request,
                    struct emu_error *err)
{
    if (!rule_require_library(err))
        return NULL;
    if (!stage->judge)
        stage->judge = judge_new(find, on_event, stage);
    peer->hears_judge = true;
    g_autoptr(cJSON) asked = cJSON_Parse(request);
    judge_status(stage->judge)->frame = core.frame;
    g_autoptr(cJSON) reply = judge_ask(stage->judge, asked, err);
    judge_status(stage->judge)->frame = core.frame;
    judge_arm(stage->judge);
    return reply ? json_print(reply) : NULL;
}

void judging_serve(struct stage *stage, struct peer *peer, struct lr_message *message)
{
    struct emu_error err;
    g_autofree char *reply = answer(stage, peer, lr_get_text(&message->body), &err);
    lr_put_text(lr_channel_begin(&peer->channel, LR_REPLY, message->header.id), reply);
    if (!reply)
        lr_channel_fail(&peer->channel, &err);
    lr_channel_end(&peer->channel);
    peer->has_news = true;
}

void judging_restart(struct stage *stage)
{
    if (!stage->judge)
        return;
    judge_status(stage->judge)->frame = core.frame;
    judge_restart(stage->judge);
    judge_arm(stage->judge);
}

bool judging_achieved(const struct stage *stage, const char *name, bool *met, struct emu_error *err)
{
    if (!stage->judge)
        return emu_fail(err, EMU_NOT_FOUND, "this game has no achievement \"%s\"", name);
    return judge_achieved(stage->judge, name, met, err);
}
