#include "backends/libretro/host/power.h"

#include "backends/libretro/host/core.h"
#include "backends/libretro/host/core_options.h"
#include "backends/libretro/host/spaces.h"
#include "backends/libretro/shared_memory.h"

#include <errno.h>
#include <string.h>

static bool power_on(struct stage *stage, struct lr_message *message, GByteArray *out,
                     struct emu_error *err)
{
    const char *settings[LR_SETTINGS];
    for (int setting = 0; setting < LR_SETTINGS; setting++)
        settings[setting] = lr_get_text(&message->body);
    const char *path = lr_get_text(&message->body);
    const char *scratch = lr_get_text(&message->body);

    struct lr_board *board = lr_shared_map(message->fds[0], sizeof *board);
    bool has_battery = message->header.fd_count > 1;
    stage->mirror = has_battery ? lr_shared_map(message->fds[1], save_mirror_size()) : NULL;
    if (!board || (has_battery && !stage->mirror))
        return emu_fail_errno(err, errno, "cannot share memory with the core");

    struct lr_description description;
    if (!core_power_on(settings, path, scratch, &description, err))
        return false;
    stage->board = board;
    stage->board->paused = true;
    stage_changed(stage);
    LR_PUT(out, description);
    core_options_put(out);
    return true;
}

static void take_battery(struct stage *stage)
{
    g_autoptr(GByteArray) saved = save_mirror_get(stage->mirror);
    struct block block = spaces_block(LR_SPACE_SAVE);
    if (MIN(block.size, saved->len) > 0)
        memcpy(block.bytes, saved->data, MIN(block.size, saved->len));
}

void power_serve(struct stage *stage, struct lr_channel *keeper, struct lr_message *message)
{
    if (message->header.kind == LR_ADD_CLIENT) {
        if (message->fds[0] >= 0)
            g_ptr_array_add(stage->peers, peer_new(message->fds[0]));
        return;
    }
    struct emu_error err;
    GByteArray *out = lr_channel_begin(keeper, LR_REPLY, message->header.id);
    if (message->header.kind == LR_TAKE_BATTERY)
        take_battery(stage);
    else if (!power_on(stage, message, out, &err))
        lr_channel_fail(keeper, &err);
    lr_channel_end(keeper);
    lr_message_close_fds(message);
}
