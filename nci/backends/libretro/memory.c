#include "backends/libretro/memory.h"

#include "backends/libretro/client.h"
#include "backends/libretro/games.h"
#include "backends/libretro/shared_memory.h"
#include "emulator/status.h"

#include <string.h>
#include <unistd.h>

#define LARGE_READ ((size_t)64 * 1024)
#define GAME_BOY_VRAM UINT64_C(8192) /* one bank */

struct exchange {
    struct emu_transfer *transfer;
    const uint8_t *tray; /* NULL if the bytes come in the reply */
};

static void put_spans(const struct emu_transfer *transfer, GByteArray *out)
{
    for (size_t i = 0; i < transfer->count; i++) {
        const struct emu_span *span = &transfer->spans[i];
        struct lr_span sent;
        memset(&sent, 0, sizeof sent);
        sent.address = span->address;
        sent.length = span->length;
        sent.space = span->space;
        sent.write = span->write;
        sent.one_block = span->one_block;
        LR_PUT(out, sent);
        if (span->write)
            lr_put(out, span->data, span->length);
    }
}

static void take_spans(void *data, struct lr_reader *reply)
{
    const struct exchange *exchange = data;
    struct emu_transfer *transfer = exchange->transfer;
    struct lr_reader tray = {exchange->tray, .left = LR_TRAY_SIZE};
    uint64_t frame;
    LR_GET(reply, frame);
    if (transfer->status)
        transfer->status->frame = frame;
    for (size_t i = 0; i < transfer->count; i++) {
        struct emu_span *span = &transfer->spans[i];
        struct lr_moved moved;
        LR_GET(reply, moved);
        span->done = (size_t)MIN(moved.done, span->length);
        span->stop = moved.stop;
        if (!span->write && span->done > 0)
            lr_get(exchange->tray ? &tray : reply, span->data, span->done);
    }
}

static bool suits_tray(const struct emu_transfer *transfer)
{
    size_t read = 0;
    for (size_t i = 0; i < transfer->count; i++)
        read += transfer->spans[i].write ? 0 : transfer->spans[i].length;
    return read >= LARGE_READ && read <= LR_TRAY_SIZE;
}

/* Without a tray, reads are only slower. */
static bool lay_tray(struct lr_line *player)
{
    if (player->tray)
        return true;
    int fd = lr_shared_new("emufs-tray", LR_TRAY_SIZE);
    if (fd < 0)
        return false;
    player->tray = lr_shared_map(fd, LR_TRAY_SIZE);
    if (player->tray) {
        lr_channel_begin(&player->link.channel, LR_LAY_TRAY, 0);
        lr_channel_attach(&player->link.channel, fd);
        lr_channel_end(&player->link.channel);
    }
    close(fd);
    return player->tray != NULL;
}

/* The player serves in order, so a request that was given up cannot spoil the next one's tray. */
static bool exchange_spans(struct lr *lr, struct lr_line *player, struct emu_transfer *transfer,
                           struct lr_call *call, struct emu_error *err)
{
    bool on_tray = !player->tray_in_use && suits_tray(transfer) && lay_tray(player);
    struct exchange exchange = {transfer, on_tray ? player->tray : NULL};
    call->take = take_spans;
    call->data = &exchange;
    LR_PUT(call->request, on_tray);
    put_spans(transfer, call->request);
    player->tray_in_use |= on_tray;
    bool ok = lr_call_on(lr, player, call, err);
    player->tray_in_use &= !on_tray;
    call->data = NULL;
    return ok;
}

/* `follow` is set if the game changed under a read that is meant for whichever runs. */
static bool transfer_once(struct lr *lr, struct emu_transfer *transfer, bool *follow,
                          struct emu_error *err)
{
    g_autoptr(lr_line) player = lr_player(lr, err);
    if (!player || !emu_require_generation(transfer->generation, player->generation, err))
        return false;
    g_auto(lr_call) call = lr_call_new(LR_TRANSFER);
    if (transfer->status)
        lr_describe(player, transfer->status);
    if (!exchange_spans(lr, player, transfer, &call, err)) {
        *follow = call.hung_up && !emu_transfer_writes(transfer);
        return false;
    }
    return !call.reply.body.bad ||
           emu_fail(err, EMU_IO, "the built-in emulator's reply was cut short");
}

bool lr_transfer(void *backend, struct emu_transfer *transfer, struct emu_error *err)
{
    for (;;) {
        bool follow = false;
        bool ok = transfer_once(backend, transfer, &follow, err);
        if (!follow)
            return ok;
    }
}

bool lr_space_size(void *backend, int space, uint64_t *size, struct emu_error *err)
{
    err = EMU_ERROR_OR_OWN(err);
    g_auto(lr_call) call = lr_call_new(LR_SPACE_SIZE);
    LR_PUT(call.request, space);
    *size = 0;
    if (!lr_look(backend, &call, err))
        return err->code == EMU_NO_GAME;
    LR_GET(&call.reply.body, *size);
    return true;
}

bool lr_map(void *backend, struct memory_map *map, struct emu_error *err)
{
    uint64_t bus_size = 0;
    if (!lr_space_size(backend, LR_SPACE_SYSTEM, &map->system_size, err) ||
        !lr_space_size(backend, EMU_SPACE_MEM, &bus_size, err))
        return false;
    g_autoptr(lr_line) player = lr_player(backend, err);
    if (!player)
        return false;
    map->file_size = player->description.file_size;
    map->has_bus = bus_size > 0;
    map->knows_blocks = map->system_size <= map->ram_size;
    return true;
}

/* Where the bus shows only the first bank, the rest has a name too. */
static void add_video(struct memory_map *map, uint64_t size)
{
    unsigned flags = REGION_WRITABLE | (map->console ? REGION_RAM | REGION_VIDEO : 0);
    const struct region *shown = map_region(map, "vram", NULL);
    uint64_t skipped = shown ? shown->size : 0;
    /* mGBA gives a Game Boy Advance's size for a Game Boy's block too. */
    if (console_is(map->console, "game_boy"))
        size = MIN(size, (map->cartridge.known && !map->cartridge.colour ? 1 : 2) * GAME_BOY_VRAM);
    if (size > skipped)
        map_add_off_bus(map, shown ? "vramx" : "vram", flags,
                        (struct location){LR_SPACE_VIDEO, skipped, 1}, size - skipped);
}

bool lr_extend_map(void *backend, struct memory_map *map, struct emu_error *err)
{
    uint64_t video = 0;
    uint64_t clock = 0;
    if (!lr_space_size(backend, LR_SPACE_VIDEO, &video, err) ||
        !lr_space_size(backend, LR_SPACE_CLOCK, &clock, err))
        return false;
    add_video(map, video);
    if (clock > 0)
        map_add_off_bus(map, "rtc", REGION_WRITABLE, (struct location){LR_SPACE_CLOCK, 0, 1},
                        clock);
    return true;
}
