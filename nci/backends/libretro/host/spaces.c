#include "backends/libretro/host/spaces.h"

#include "backends/libretro/host/bus.h"
#include "backends/libretro/host/core.h"

#include <string.h>

struct block spaces_block(enum lr_space space)
{
    static const unsigned ids[LR_SPACES] = {
        [LR_SPACE_SAVE] = RETRO_MEMORY_SAVE_RAM,
        [LR_SPACE_CLOCK] = RETRO_MEMORY_RTC,
        [LR_SPACE_SYSTEM] = RETRO_MEMORY_SYSTEM_RAM,
        [LR_SPACE_VIDEO] = RETRO_MEMORY_VIDEO_RAM,
    };
    uint8_t *bytes = core.get_memory_data(ids[space]);
    size_t size = bytes ? core.get_memory_size(ids[space]) : 0;
    /* bsnes says -1 for a block that it lacks. */
    return (struct block){bytes, size < UINT32_MAX ? size : 0};
}

uint64_t spaces_size(int space)
{
    if (space == EMU_SPACE_MEM)
        return bus_exists() ? EMU_SPACE_LIMIT : 0;
    if (space == EMU_SPACE_RAM)
        return spaces_block(LR_SPACE_SYSTEM).size + spaces_block(LR_SPACE_SAVE).size;
    return space > 0 && space < LR_SPACES ? spaces_block((enum lr_space)space).size : 0;
}

static enum emu_code find_in_block(enum lr_space space, uint64_t address,
                                   struct bus_stretch *stretch)
{
    struct block block = spaces_block(space);
    if (address >= block.size)
        return EMU_PAST_END;
    size_t left = block.size - (size_t)address;
    *stretch = (struct bus_stretch){block.bytes + address, left, left, false};
    return EMU_OK;
}

/* As in RetroArch without a RetroAchievements login: system RAM, and then save RAM. */
static enum emu_code find_in_ram(uint64_t address, struct bus_stretch *stretch)
{
    size_t system = spaces_block(LR_SPACE_SYSTEM).size;
    if (address < system)
        return find_in_block(LR_SPACE_SYSTEM, address, stretch);
    if (spaces_size(EMU_SPACE_RAM) == 0)
        return EMU_NO_GAME;
    return find_in_block(LR_SPACE_SAVE, address - system, stretch);
}

static enum emu_code find(int space, uint64_t address, struct bus_stretch *stretch)
{
    if (space == EMU_SPACE_RAM)
        return find_in_ram(address, stretch);
    if (space >= EMU_SPACE_DOMAINS && space < LR_SPACES)
        return find_in_block((enum lr_space)space, address, stretch);
    if (space != EMU_SPACE_MEM || !bus_exists())
        return EMU_UNSUPPORTED;
    return bus_find(address, stretch) ? EMU_OK : EMU_UNMAPPED;
}

const uint8_t *spaces_find(int space, uint64_t address, size_t *length)
{
    struct bus_stretch stretch;
    if (find(space, address, &stretch) != EMU_OK)
        return NULL;
    *length = stretch.length;
    return stretch.bytes;
}

void spaces_move(struct emu_span *span)
{
    span->done = 0;
    span->stop = EMU_OK;
    while (span->done < span->length && span->stop == EMU_OK) {
        struct bus_stretch stretch;
        span->stop = find(span->space, span->address + span->done, &stretch);
        if (span->stop == EMU_OK && span->write && stretch.constant)
            span->stop = EMU_READ_ONLY;
        if (span->stop != EMU_OK)
            return;

        size_t length =
            MIN(span->length - span->done, span->one_block ? stretch.block : stretch.length);
        if (span->write)
            memcpy(stretch.bytes, span->data + span->done, length);
        else
            memcpy(span->data + span->done, stretch.bytes, length);
        span->done += length;
        if (span->one_block && span->done < span->length)
            span->stop = EMU_UNMAPPED;
    }
}

static void move_swapped(struct access *access)
{
    g_autofree uint8_t *stored = g_malloc0(access->length);
    g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(struct emu_span));
    access_to_spans(access, stored, spans);
    for (unsigned i = 0; i < spans->len; i++)
        spaces_move(&g_array_index(spans, struct emu_span, i));
    access_from_spans(access, &g_array_index(spans, struct emu_span, 0));
}

bool spaces_exchange(void *unused, struct access *accesses, size_t count, struct emu_error *err)
{
    (void)unused;
    (void)err;
    for (struct access *access = accesses; count > 0; access++, count--) {
        if (access->at.swap > 1) {
            move_swapped(access);
            continue;
        }
        access->stopped = (struct emu_span){.space = access->at.space,
                                            .write = access->write,
                                            .address = access->at.address,
                                            .length = access->length,
                                            .data = access->data};
        spaces_move(&access->stopped);
    }
    return true;
}
