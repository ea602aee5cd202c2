#include "backends/libretro/host/stage.h"

#include "backends/libretro/host/core.h"
#include "backends/libretro/host/spaces.h"
#include "model/achievements/judge.h"

static void publish(struct stage *stage)
{
    struct block save = spaces_block(LR_SPACE_SAVE);
    uint64_t sizes = (uint64_t)spaces_block(LR_SPACE_SYSTEM).size << 32 | save.size;
    if (sizes != stage->sizes)
        stage->board->map_revision++;
    stage->sizes = sizes;
    stage->board->frame = core.frame;
    if (stage->mirror && save_mirror_put(stage->mirror, save.bytes, save.size))
        stage->board->saves++;
    for (unsigned i = 0; i < stage->peers->len; i++)
        peer_sample(stage->peers->pdata[i]);
}

void stage_write_frozen(struct stage *stage)
{
    for (unsigned i = 0; i < stage->peers->len; i++)
        peer_write_frozen(stage->peers->pdata[i]);
}

void stage_run_frame(struct stage *stage)
{
    uint16_t pads[EMU_PLAYERS];
    for (unsigned player = 0; player < EMU_PLAYERS; player++)
        pads[player] = stage->board->pads[player];
    stage_write_frozen(stage);
    core_run_frame(pads);
    stage->board->pulse++;
    if (stage->judge) {
        judge_status(stage->judge)->frame = core.frame;
        judge_frame(stage->judge);
    }
    publish(stage);
    for (unsigned i = 0; i < stage->peers->len; i++)
        peer_film(stage->peers->pdata[i]);
}

void stage_changed(struct stage *stage)
{
    /* A paused game has no next frame to put them back. */
    stage_write_frozen(stage);
    stage->board->changes++;
    publish(stage);
}

void stage_hold(struct stage *stage, const struct peer *peer, int player, uint16_t buttons)
{
    if (player < 0 || player >= EMU_PLAYERS)
        return;
    stage->board->pads[player] = buttons;
    stage->holders[player] = peer;
}

bool stage_is_held_up(const struct stage *stage)
{
    bool behind = false;
    for (unsigned i = 0; i < stage->peers->len; i++)
        behind |= peer_is_behind(stage->peers->pdata[i]);
    return behind;
}

void stage_remove_peer(struct stage *stage, unsigned index)
{
    struct peer *peer = g_ptr_array_remove_index(stage->peers, index);
    for (int player = 0; player < EMU_PLAYERS; player++) {
        if (stage->holders[player] == peer)
            stage_hold(stage, NULL, player, 0);
    }
    peer_free(peer);
}
