#include "backends/retroarch/states/rewind.h"

/* Save RAM is the last block of ram, and none is larger than this. */
#define SAVE_RAM_LIMIT ((uint64_t)512 * 1024)
#define SNES_WORK_RAM 0x20000
/* With a login, ram has the console's standard layout, which may lack a Game Boy Advance's. */
#define GBA_SAVE_RAM 0x0e000000
#define GBA_SAVE_RAM_SIZE ((size_t)128 * 1024)

static void add(struct ra_rewind *rewind, int space, uint64_t address, size_t length)
{
    struct emu_span span = {.space = space, .address = address, .length = length};
    g_array_append_val(rewind->spans, span);
    rewind->size += length;
}

/* bsnes runs on a little as it saves, so its work RAM rightly differs afterwards. */
static uint64_t start_of_save_ram(const struct emu_status *game, uint64_t size)
{
    if (g_str_equal(game->system, "super_nes") || g_str_has_prefix(game->system, "bsnes"))
        return SNES_WORK_RAM;
    return size - MIN(size, SAVE_RAM_LIMIT);
}

static bool find_spans(struct ra_rewind *rewind, const struct emu_status *game,
                       struct emu_error *err)
{
    struct retroarch *ra = rewind->ra;
    uint64_t size = 0;
    if (!ra_memory_size(&ra->memory, EMU_SPACE_RAM, &size, err))
        return false;
    const GArray *edges = ra->memory.ram.edges;
    for (unsigned i = 0; i + 1 < edges->len; i += 2) {
        uint64_t start = MAX(g_array_index(edges, uint64_t, i), start_of_save_ram(game, size));
        uint64_t end = g_array_index(edges, uint64_t, i + 1);
        if (start < end)
            add(rewind, EMU_SPACE_RAM, start, end - start);
    }
    g_autoptr(ra_settings) settings = ra_settings_now(ra);
    if (ra_settings_on(settings, "cheevos_enable", false))
        add(rewind, EMU_SPACE_MEM, GBA_SAVE_RAM, GBA_SAVE_RAM_SIZE);
    return true;
}

static bool read_all(const struct ra_rewind *rewind, uint8_t *data, struct emu_error *err)
{
    struct emu_span *spans = (struct emu_span *)(void *)rewind->spans->data;
    for (unsigned i = 0; i < rewind->spans->len; data += spans[i++].length)
        spans[i].data = data;
    struct emu_transfer transfer = {.spans = spans, .count = rewind->spans->len};
    return ra_transfer(rewind->ra, &transfer, err);
}

bool ra_rewind_begin(struct ra_rewind *rewind, struct retroarch *ra, const struct emu_status *game,
                     struct emu_error *err)
{
    if (rewind->ra)
        return true;
    *rewind =
        (struct ra_rewind){ra, g_array_new(FALSE, FALSE, sizeof(struct emu_span)), NULL, NULL, 0};
    if (!ra_write_gate_close(&ra->gate, err) || !find_spans(rewind, game, err))
        return false;
    rewind->before = g_malloc0(rewind->size + 1);
    rewind->lasting = g_malloc0(rewind->size + 1);
    return read_all(rewind, rewind->before, err);
}

static bool write_lasting(const struct ra_rewind *rewind, struct emu_error *err)
{
    g_autoptr(GArray) writes = g_array_new(FALSE, FALSE, sizeof(struct emu_span));
    size_t base = 0;
    for (unsigned i = 0; i < rewind->spans->len; i++) {
        const struct emu_span *span = &g_array_index(rewind->spans, struct emu_span, i);
        for (size_t at = 0, end; at < span->length; at = end + 1) {
            for (end = at; end < span->length && rewind->lasting[base + end];)
                end++;
            struct emu_span run = {.space = span->space,
                                   .write = true,
                                   .address = span->address + at,
                                   .length = end - at,
                                   .data = rewind->before + base + at};
            if (run.length > 0)
                g_array_append_val(writes, run);
        }
        base += span->length;
    }
    struct emu_transfer transfer = {.spans = (struct emu_span *)(void *)writes->data,
                                    .count = writes->len};
    if (transfer.count > 0 && !ra_transfer(rewind->ra, &transfer, err))
        return false;
    for (size_t i = 0; i < transfer.count; i++) {
        if (transfer.spans[i].stop != EMU_OK)
            return emu_fail(err, EMU_IO, "the save RAM did not take back what it held before");
    }
    return true;
}

bool ra_rewind_finish(struct ra_rewind *rewind, struct emu_error *err)
{
    g_autofree uint8_t *now = g_malloc0(rewind->size + 1);
    if (!read_all(rewind, now, err))
        return false;
    for (size_t i = 0; i < rewind->size; i++)
        rewind->lasting[i] = now[i] != rewind->before[i];
    return write_lasting(rewind, err);
}

bool ra_rewind_finish_again(struct ra_rewind *rewind, struct emu_error *err)
{
    return !rewind->ra || write_lasting(rewind, err);
}

void ra_rewind_end(struct ra_rewind *rewind)
{
    if (!rewind->ra)
        return;
    ra_write_gate_open(&rewind->ra->gate);
    g_array_unref(rewind->spans);
    g_free(rewind->before);
    g_free(rewind->lasting);
    *rewind = (struct ra_rewind){0};
}

bool ra_rewind_loads_may_spare_save_ram(struct retroarch *ra)
{
    static const char *const restoring[] = {"gambatte_", "nestopia_", "bsnes_mercury_"};
    g_autoptr(ra_settings) settings = ra_settings_now(ra);
    if (!settings->core.stem || ra_settings_on(settings, "block_sram_overwrite", false))
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(restoring); i++) {
        if (g_str_has_prefix(settings->core.stem, restoring[i]))
            return false;
    }
    return true;
}
