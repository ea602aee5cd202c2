#include "features/store/state_origin.h"

#include "base/file.h"
#include "base/work.h"
#include "emulator/control.h"
#include "emulator/games.h"
#include "emulator/states.h"
#include "features/store/state_format.h"
#include "features/store/store.h"

#include <stdio.h>
#include <string.h>
#include <zlib.h>

#define FORMAT "origin"
#define VERSION 1
#define RECORD_LIMIT 4096
#define HASH_DIGITS 32
#define UNSEEN "-"

/* A slot or a file of the running game. */
struct keeping_place {
    struct emu *emu;
    int slot;
    const char *file;  /* NULL for a slot */
    char *record_path; /* the same in all builds of the game */
    char *build;
};

static void place_clear(struct keeping_place *place)
{
    g_free(place->record_path);
    g_free(place->build);
}

typedef struct keeping_place place_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(place_t, place_clear)

/* False where builds cannot be told apart, or the slot is not known. */
static bool find(struct keeping_place *place)
{
    struct emu_status status;
    struct emu_slots slots = {.selected = place->slot};
    if (!emu_status(place->emu, &status, NULL) || !emu_require_game(&status, NULL))
        return false;
    if (place->slot == EMU_SLOT_CURRENT && !emu_slots(place->emu, &status, &slots, NULL))
        return false;
    place->slot = slots.selected;
    place->build = g_strconcat(status.crc32, status.hash, NULL);

    g_autofree char *identity =
        place->file ? g_strdup_printf("%s\n%s\n%s", emu_id(place->emu), status.game, place->file)
                    : g_strdup_printf("%s\n%s\n%s\n%d", emu_id(place->emu), status.game,
                                      status.system, place->slot);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
    g_autofree char *root = file_state_folder();
    place->record_path = g_strdup_printf("%s/origins/%.*s", root, HASH_DIGITS, hash);
    return *place->build && place->slot >= 0;
}

struct summing {
    GBytes *state;
    unsigned long sum;
};

static bool sum_job(void *data, struct emu_error *err)
{
    (void)err;
    struct summing *summing = data;
    summing->sum =
        crc32_z(0, g_bytes_get_data(summing->state, NULL), g_bytes_get_size(summing->state));
    return true;
}

static GBytes *read_state(const struct keeping_place *place)
{
    GBytes *state = NULL;
    if (!place->file)
        return emu_read_slot(place->emu, place->slot, &state, NULL) ? state : NULL;
    GString *file =
        file_read_on_worker(emu_loop(place->emu), place->file, (size_t)STATE_SIZE_LIMIT, NULL);
    return file ? g_string_free_to_bytes(file) : NULL;
}

/* Tells the state that is there now from one that the player saves over it. To be freed. */
static char *fingerprint(const struct keeping_place *place)
{
    g_autoptr(GBytes) state = read_state(place);
    struct summing summing = {.state = state};
    if (!state || !work_run(emu_loop(place->emu), sum_job, &summing, NULL))
        return g_strdup(UNSEEN);
    return g_strdup_printf("%08lx", summing.sum);
}

/* The state is saved, whatever becomes of its record. */
static void record(struct keeping_place given)
{
    g_auto(place_t) place = given;
    if (!find(&place))
        return;
    g_autofree char *state = fingerprint(&place);
    g_autofree char *text =
        g_strdup_printf("emufs-" FORMAT " %d\nbuild %s\nstate %s\n", VERSION, place.build, state);
    file_write_unsynced(place.record_path, text, strlen(text), NULL);
}

static char *warning_for(struct keeping_place given)
{
    g_auto(place_t) place = given;
    g_autoptr(GString) text =
        find(&place) ? file_read(place.record_path, RECORD_LIMIT, NULL) : NULL;
    const char *body = text ? store_check_header(text, FORMAT, VERSION, "", NULL) : NULL;
    char build[128];
    char saved[16];
    if (!body || sscanf(body, "build %127s state %15s", build, saved) != 2 ||
        g_str_equal(build, place.build))
        return NULL;

    g_autofree char *now = fingerprint(&place);
    bool seen = !g_str_equal(now, UNSEEN) && !g_str_equal(saved, UNSEEN);
    if (seen && !g_str_equal(now, saved))
        return NULL;
    g_autofree char *what =
        place.file ? g_strdup("the state") : g_strdup_printf("slot %d", place.slot);
    return g_strdup_printf(
        "%s was saved with another build of this game, which may not go on from it%s", what,
        seen ? "" : " (unless it has since been saved again without emufs)");
}

bool state_origin_save_slot(struct emu *emu, int slot, struct emu_error *err)
{
    /* The states of an emulator that runs at our command name their build themselves. */
    if (emu_loads_games(emu))
        return emu_save(emu, slot, err);
    if (!emu_may_change(emu, err) || !emu_lock(emu, err))
        return false;
    bool ok = emu_save(emu, slot, err);
    if (ok)
        record((struct keeping_place){.emu = emu, .slot = slot});
    emu_unlock(emu);
    return ok;
}

bool state_origin_load_slot(struct emu *emu, int slot, char **warning, struct emu_error *err)
{
    *warning = NULL;
    if (!emu_may_change(emu, err) || !emu_lock(emu, err))
        return false;
    bool ok = emu_load(emu, slot, err);
    if (ok && emu_loads_games(emu))
        *warning = g_strdup(emu_load_warning(emu));
    else if (ok)
        *warning = warning_for((struct keeping_place){.emu = emu, .slot = slot});
    emu_unlock(emu);
    return ok;
}

void state_origin_record_file(struct emu *emu, const char *path)
{
    record((struct keeping_place){.emu = emu, .file = path});
}

char *state_origin_file_warning(struct emu *emu, const char *path)
{
    return warning_for((struct keeping_place){.emu = emu, .file = path});
}
