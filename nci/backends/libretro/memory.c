#include "backends/libretro/memory.h"

#include "backends/libretro/client.h"
#include "backends/libretro/games.h"
#include "backends/libretro/shared_memory.h"
#include "emulator/status.h"

#include <string.h>
#include <unistd.h>

#define LARGE_READ ((size_t)64 * 1024)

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

/* One of the core's blocks. Where the bus shows only its first banks, the rest has a name too. */
struct block {
    enum lr_space space;
    unsigned flags;
    const char *name, *rest;
};

static void add_block(struct memory_map *map, const struct block *block, uint64_t size)
{
    const struct region *shown = map_region(map, block->name, NULL);
    uint64_t skipped = shown ? shown->size : 0;
    const char *name = shown ? block->rest : block->name;
    if (!name || size <= skipped || map_region(map, name, NULL))
        return;
    struct region region = {
        .start = {(int)block->space, skipped, 1},
        .size = size - skipped,
        .flags = REGION_WRITABLE | (map->console ? block->flags : 0),
    };
    g_strlcpy(region.name, name, sizeof region.name);
    g_array_append_val(map->regions, region);
}

bool lr_extend_map(void *backend, struct memory_map *map, struct emu_error *err)
{
    static const struct block blocks[] = {
        {LR_SPACE_SYSTEM, REGION_RAM, "wram", "wramx"},
        {LR_SPACE_SAVE, REGION_RAM, "sram", "sramx"},
        {LR_SPACE_VIDEO, REGION_RAM, "vram", "vramx"},
        {LR_SPACE_CLOCK, 0, "rtc", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++) {
        /* On an unknown console, ram has these two, and nothing tells what they are. */
        bool in_ram = blocks[i].space == LR_SPACE_SYSTEM || blocks[i].space == LR_SPACE_SAVE;
        if (in_ram && !map->console)
            continue;
        uint64_t size = 0;
        if (!lr_space_size(backend, (int)blocks[i].space, &size, err))
            return false;
        add_block(map, &blocks[i], size);
    }
    return true;
}
