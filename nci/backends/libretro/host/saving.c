#include "backends/libretro/host/saving.h"

#include "backends/common/state_file.h"
#include "backends/libretro/host/core.h"
#include "backends/libretro/host/frontend.h"
#include "backends/libretro/host/prefault.h"
#include "backends/libretro/host/spaces.h"
#include "backends/libretro/host/trial.h"
#include "backends/libretro/rom.h"

#include <inttypes.h>
#include <string.h>

struct decoded {
    char *key;
    GBytes *bytes; /* that `state` points into */
    struct lr_state state;
};

static GQueue cache; /* the last used first */
static size_t cached_bytes;

static void decoded_free(struct decoded *decoded)
{
    g_free(decoded->key);
    g_clear_pointer(&decoded->bytes, g_bytes_unref);
    g_free(decoded);
}

typedef struct decoded decoded_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(decoded_t, decoded_free)

static struct lr_block block_of(enum lr_space space)
{
    struct block block = spaces_block(space);
    return (struct lr_block){block.bytes, block.size};
}

static void put_back(enum lr_space space, struct lr_block saved)
{
    struct block block = spaces_block(space);
    if (MIN(block.size, saved.size) > 0)
        memcpy(block.bytes, saved.data, MIN(block.size, saved.size));
}

/* Some cores leave save RAM out of their state, and none draws on a load. RetroArch's states have
 * no frame count, so it goes on from where it is. */
static bool apply(const struct lr_state *state)
{
    uint64_t frame = core.frame;
    if (state->ours)
        core_set_frame(state->frame);
    prefault_switch(true);
    bool taken = core.unserialize(state->core.data, state->core.size);
    prefault_switch(false);
    if (!taken) {
        core_set_frame(frame);
        return false;
    }
    put_back(LR_SPACE_SAVE, state->save_ram);
    put_back(LR_SPACE_CLOCK, state->clock);
    frontend_keep_picture(&state->picture);
    return true;
}

static GBytes *encode_present(struct emu_error *err)
{
    size_t size = core.serialize_size();
    /* Cores leave parts of the buffer as they find them. */
    g_autofree void *bytes = size <= LR_STATE_LIMIT ? g_try_malloc0(size) : NULL;
    if (!bytes || !core.serialize(bytes, size)) {
        emu_fail(err, EMU_UNSUPPORTED, "the core %s could not save its state",
                 core.info.library_name);
        return NULL;
    }
    struct lr_state state = {
        .core = {bytes, size},
        .frame = core.frame,
        .crc32 = core.rom->crc32,
        .picture = frontend.picture,
        .save_ram = block_of(LR_SPACE_SAVE),
        .clock = block_of(LR_SPACE_CLOCK),
    };
    g_strlcpy(state.core_name, core.info.library_name, sizeof state.core_name);
    g_strlcpy(state.core_version, core.info.library_version, sizeof state.core_version);
    return lr_state_encode(&state);
}

static void apply_own(GBytes *file)
{
    struct lr_state state;
    g_autoptr(GBytes) bytes = lr_state_decode(file, &state, NULL);
    if (bytes)
        apply(&state);
}

GBytes *saving_save(struct emu_error *err)
{
    GBytes *file = encode_present(err);
    /* So that the game goes on now exactly as it will after each later load. */
    if (file && core.quirks.loading_differs)
        apply_own(file);
    return file;
}

static bool is_other_build(const struct lr_state *state)
{
    return state->ours && state->crc32 != core.rom->crc32;
}

static bool is_cut_from(const char *stored, size_t room, const char *whole)
{
    return strncmp(stored, whole, room - 1) == 0;
}

static struct decoded *decode(GBytes *file, bool any_build, struct emu_error *err)
{
    g_autoptr(decoded_t) decoded = g_new0(struct decoded, 1);
    const struct lr_state *state = &decoded->state;
    decoded->bytes = lr_state_decode(file, &decoded->state, err);
    if (!decoded->bytes)
        return NULL;
    if (state->ours &&
        !is_cut_from(state->core_name, sizeof state->core_name, core.info.library_name)) {
        emu_fail(err, EMU_INVALID, "the state is of the core %s, not of %s", state->core_name,
                 core.info.library_name);
        return NULL;
    }
    if (!any_build && is_other_build(state)) {
        emu_fail(err, EMU_INVALID,
                 "the state is of another game or build: its crc32 is %08" PRIx32
                 ", not %08" PRIx32,
                 state->crc32, core.rom->crc32);
        return NULL;
    }
    return g_steal_pointer(&decoded);
}

bool saving_check(GBytes *file, struct emu_error *err)
{
    g_autoptr(decoded_t) decoded = decode(file, false, err);
    return decoded != NULL;
}

/* Whether this very core is known to have written it, for this very ROM. */
static bool is_trusted(const struct lr_state *state)
{
    return state->ours && !is_other_build(state) &&
           is_cut_from(state->core_version, sizeof state->core_version, core.info.library_version);
}

static bool load_and_run(const void *state)
{
    if (!apply(state))
        return false;
    core_run_frame((const uint16_t[EMU_PLAYERS]){0});
    return true;
}

static bool refuse(const char *how, struct emu_error *err)
{
    return emu_fail(err, EMU_INVALID,
                    "the core %s %s the state, which is damaged or of another core or game",
                    core.info.library_name, how);
}

/* A core may take half of a state before it refuses the rest. */
static bool apply_or_undo(const struct lr_state *state, struct emu_error *err)
{
    g_autoptr(GBytes) before = encode_present(NULL);
    if (apply(state))
        return true;
    if (before)
        apply_own(before);
    return refuse("refused", err);
}

static bool apply_with_care(const struct lr_state *state, struct emu_error *err)
{
    enum trial_outcome outcome = is_trusted(state) ? TRIAL_SKIPPED : trial_run(load_and_run, state);
    if (outcome == TRIAL_FAILED)
        return refuse("refused", err);
    if (outcome == TRIAL_CRASHED)
        return refuse("would crash or hang on", err);
    return apply_or_undo(state, err);
}

static struct decoded *take_from_cache(const char *key)
{
    for (GList *item = cache.head; item; item = item->next) {
        struct decoded *decoded = item->data;
        if (g_str_equal(decoded->key, key)) {
            g_queue_delete_link(&cache, item);
            cached_bytes -= g_bytes_get_size(decoded->bytes);
            return decoded;
        }
    }
    return NULL;
}

static void add_to_cache(struct decoded *decoded)
{
    g_queue_push_head(&cache, decoded);
    cached_bytes += g_bytes_get_size(decoded->bytes);
    while (cached_bytes > SAVING_CACHE_LIMIT) {
        g_autoptr(decoded_t) oldest = g_queue_pop_tail(&cache);
        cached_bytes -= g_bytes_get_size(oldest->bytes);
    }
}

bool saving_load(GBytes *file, const char *key, bool any_build, enum lr_loaded *loaded,
                 struct emu_error *err)
{
    g_autoptr(decoded_t) decoded = take_from_cache(key);
    *loaded = LR_NOT_CACHED;
    if (!decoded && !file)
        return true;
    if (decoded && !apply(&decoded->state))
        return refuse("refused", err);
    if (!decoded) {
        decoded = decode(file, any_build, err);
        if (!decoded || !apply_with_care(&decoded->state, err))
            return false;
        decoded->key = g_strdup(key);
    }
    *loaded = is_other_build(&decoded->state) ? LR_LOADED_OTHER_BUILD : LR_LOADED;
    if (*key)
        add_to_cache(g_steal_pointer(&decoded));
    return true;
}
