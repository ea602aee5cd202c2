#include "backends/retroarch/controls/frame_check.h"

#include "backends/retroarch/setup/config.h"
#include "backends/retroarch/states/states.h"

#include <string.h>

#define STRIPE 2048
#define STRIPES 8

#define MOTION_POLLS 4

#define RHYTHM_POLLS 30
#define RHYTHM_HITS 2 /* in a row */
#define SLEEP_MIN (9 * MILLISECONDS + 500)
#define SLEEP_MAX (11 * MILLISECONDS + 500)

/* mGBA keeps work RAM out of the CHEEVOS space: the Game Boy's, and both ends of the GBA's. */
static const uint32_t bus_stripes[] = {0xc000, 0xd800, 0x03000000, 0x03007800, 0x02000000};

static void add(struct witness *witness, int space, uint64_t address, size_t length)
{
    struct emu_span span = {.space = space, .address = address, .length = length};
    g_array_append_val(witness->spans, span);
    witness->size += length;
}

bool witness_init(struct witness *witness, struct retroarch *ra, struct emu_error *err)
{
    *witness = (struct witness){.spans = g_array_new(FALSE, FALSE, sizeof(struct emu_span))};
    struct ramspace *ram = &ra->memory.ram;
    if (!ram->edges && !ramspace_refresh(ram, err))
        return false;

    uint64_t size = ramspace_size(ram);
    uint64_t stripes = MIN(STRIPES, (size + STRIPE - 1) / STRIPE);
    for (uint64_t i = 0; i < stripes; i++) {
        uint64_t start = i == 0 ? 0 : (size - STRIPE) * i / (stripes - 1);
        add(witness, EMU_SPACE_RAM, start, MIN(size, STRIPE));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(bus_stripes); i++)
        add(witness, EMU_SPACE_MEM, bus_stripes[i], STRIPE);
    witness->before = g_malloc(witness->size);
    witness->after = g_malloc(witness->size);
    return true;
}

void witness_clear(struct witness *witness)
{
    g_array_unref(witness->spans);
    g_free(witness->before);
    g_free(witness->after);
}

static struct emu_transfer transfer_into(struct witness *witness, uint8_t *data)
{
    struct emu_span *spans = (struct emu_span *)(void *)witness->spans->data;
    memset(data, 0, witness->size);
    for (unsigned i = 0; i < witness->spans->len; data += spans[i++].length)
        spans[i].data = data;
    return (struct emu_transfer){.spans = spans, .count = witness->spans->len};
}

struct emu_transfer witness_before(struct witness *witness)
{
    return transfer_into(witness, witness->before);
}

static bool look_after(struct witness *witness, struct sequencer *sequencer, bool *changed,
                       struct emu_error *err)
{
    struct emu_transfer after = transfer_into(witness, witness->after);
    bool ok = sequencer_look(sequencer, &after, err);
    *changed = ok && memcmp(witness->before, witness->after, witness->size) != 0;
    return ok;
}

bool witness_motion(struct sequencer *sequencer, bool *moving, struct emu_error *err)
{
    struct witness witness;
    bool ok = witness_init(&witness, sequencer->ra, err);
    if (ok) {
        struct emu_transfer before = witness_before(&witness);
        ok = sequencer_look(sequencer, &before, err);
    }
    *moving = false;
    for (unsigned polls = 0; ok && !*moving && polls < MOTION_POLLS; polls++)
        ok = look_after(&witness, sequencer, moving, err);
    witness_clear(&witness);
    return ok;
}

/* A plain pause sleeps 10 ms between polls, whereas the menu runs at the display's rate. */
static bool has_rhythm_of_pause(struct sequencer *sequencer)
{
    unsigned hits = 0;
    for (unsigned polls = 0; polls < RHYTHM_POLLS && hits < RHYTHM_HITS; polls++) {
        int64_t last = sequencer->heard;
        if (!sequencer_look(sequencer, NULL, NULL))
            return false;
        int64_t interval = sequencer->heard - last;
        hits = interval >= SLEEP_MIN && interval <= SLEEP_MAX ? hits + 1 : 0;
    }
    return hits == RHYTHM_HITS;
}

static bool pauses_in_background(struct retroarch *ra)
{
    g_autoptr(ra_config) config = config_load(ra->options, &ra->address, NULL);
    return config && config->path && config_switch(config, "pause_nonactive", true);
}

static bool saves_and_loads(struct sequencer *sequencer)
{
    struct emu_error unused;
    return states_detour(sequencer, NULL, 0, &unused);
}

bool witness_no_menu(struct sequencer *sequencer, const char *what, struct emu_error *err)
{
    return !sequencer->watched || has_rhythm_of_pause(sequencer) || saves_and_loads(sequencer) ||
           sequencer_ignored(what, err);
}

bool witness_confirm(struct witness *witness, struct sequencer *sequencer, const char *what,
                     struct emu_error *err)
{
    bool changed = false;
    if (!look_after(witness, sequencer, &changed, err))
        return false;
    if (changed)
        return true;

    /* Development builds say so. */
    g_autofree char *menu = NULL;
    if (ra_setting(sequencer->ra, "menu_active", &menu, NULL))
        return strcmp(menu, "true") != 0 || sequencer_ignored(what, err);
    /* A window in the background has the rhythm of a pause, but hears nothing. */
    return (!pauses_in_background(sequencer->ra) && has_rhythm_of_pause(sequencer)) ||
           saves_and_loads(sequencer) || sequencer_ignored(what, err);
}
