#include "features/search/search.h"

#include "base/work.h"
#include "features/search/align.h"
#include "features/search/candidates.h"
#include "features/store/types.h"
#include "model/value.h"

#include <string.h>

static void step_clear(void *data)
{
    struct search_step *step = data;
    g_free(step->filter);
    g_clear_pointer(&step->candidates, candidates_unref);
}

static void search_clear(void *data)
{
    struct search *search = data;
    game_unref(search->game);
    g_free(search->scope);
    g_array_unref(search->steps);
    g_clear_pointer(&search->changed, candidates_unref);
}

static void search_unref(void *search)
{
    g_rc_box_release_full(search, search_clear);
}

GHashTable *searches_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, search_unref);
}

static struct search *find(struct session *session, const char *name, struct emu_error *err)
{
    struct search *search = g_hash_table_lookup(session->searches, name);
    if (!search)
        emu_fail(err, EMU_NOT_FOUND, "there is no search \"%s\"; start one first", name);
    return search;
}

const struct search *search_find(struct session *session, const char *name, struct emu_error *err)
{
    return find(session, name, err);
}

void search_names(const struct session *session, GPtrArray *names)
{
    g_autofree void **keys = g_hash_table_get_keys_as_array(session->searches, NULL);
    for (void **key = keys; *key; key++)
        g_ptr_array_add(names, g_strdup(*key));
}

/* Counting back from the last step, which is 0; the first step stands for any before it. */
static struct search_step *step_back(const struct search *search, unsigned back)
{
    unsigned last = search->steps->len - 1;
    return &g_array_index(search->steps, struct search_step, last - MIN(back, last));
}

static void add_step(struct search *search, const char *filter, struct candidates *candidates)
{
    struct search_step step = {g_strdup(filter), candidates_count(candidates), candidates};
    g_array_append_val(search->steps, step);
}

/* How many of the last steps still have their candidates, and take at most `memory`. */
static unsigned steps_within(const struct search *search, size_t memory)
{
    unsigned back = 0;
    for (size_t used = 0; back < search->steps->len && step_back(search, back)->candidates;
         back++) {
        used += candidates_memory(step_back(search, back)->candidates);
        if (used > memory)
            break;
    }
    return back;
}

static struct first_capture first_of(const struct search *search)
{
    const struct search_step *oldest = step_back(search, steps_within(search, SIZE_MAX) - 1);
    return (struct first_capture){oldest->candidates, search->changed};
}

struct forgetting {
    struct first_capture first;
    const struct candidates *oldest_left;
    struct candidates *changed;
};

static bool forget_job(void *data, struct emu_error *err)
{
    struct forgetting *job = data;
    job->changed = candidates_changed_since(&job->first, job->oldest_left, err);
    return job->changed != NULL;
}

static void limit_history(struct loop *loop, struct search *search)
{
    unsigned held = steps_within(search, SIZE_MAX);
    unsigned left = MAX(steps_within(search, SEARCH_MEMORY_LIMIT), 2);
    if (left >= held)
        return;
    struct forgetting job = {first_of(search), step_back(search, left - 1)->candidates, NULL};
    task_shield(loop);
    search->first_is_lost = search->first_is_lost || !work_run(loop, forget_job, &job, NULL);
    task_unshield(loop);
    g_clear_pointer(&search->changed, candidates_unref);
    search->changed = job.changed;
    for (unsigned back = left; back < held; back++)
        g_clear_pointer(&step_back(search, back)->candidates, candidates_unref);
}

static uint8_t *capture(struct game *game, const GArray *areas, struct emu_error *err)
{
    g_autofree uint8_t *data = capture_allocate(capture_size(areas), err);
    return data && capture_read(game, areas, true, data, err) ? g_steal_pointer(&data) : NULL;
}

/* One step's work on a capture: the first has areas and a size, and each later one a filter. */
struct sifting {
    const uint8_t *data;
    GArray *areas;
    unsigned size, align;
    const struct candidates *before;
    struct first_capture first;
    const struct filter *filter;
    struct candidates *kept;
};

static bool sift_job(void *data, struct emu_error *err)
{
    struct sifting *job = data;
    job->kept = job->filter
                    ? candidates_filter(job->before, job->filter, job->data, &job->first, err)
                    : candidates_all(job->areas, job->size, job->align, job->data, err);
    return job->kept != NULL;
}

static bool resolve_type(struct session *session, const char *text, struct type *type,
                         struct emu_error *err)
{
    char definition[TYPE_NAME_LIMIT + 1];
    if (!type_parse_named(text, type, definition, err))
        return false;
    if (!*definition)
        return true;
    g_autoptr(game_t) game = session_game(session, err);
    return game && types_parse(session, game, text, type, err);
}

bool search_parse_type(struct session *session, const char *text, struct type *type,
                       struct emu_error *err)
{
    if (!resolve_type(session, text, type, err))
        return false;
    if (type_is_number(type))
        return true;
    if (type->kind == TYPE_STRING && type_charset(type))
        return type->size <= FILTER_PATTERN_LIMIT ||
               emu_fail(err, EMU_INVALID, "a search's text has at most %d bytes: str%d:TABLE",
                        FILTER_PATTERN_LIMIT, FILTER_PATTERN_LIMIT);
    return emu_fail(err, EMU_INVALID,
                    "a search's type is a number's, or strN:TABLE; for bytes or ASCII text, keep "
                    "u8 and use the filters bytes and text");
}

static bool check_room(struct session *session, const char *name, struct emu_error *err)
{
    return g_hash_table_size(session->searches) < SEARCHES_LIMIT || find(session, name, NULL) ||
           emu_fail(err, EMU_TOO_BIG, "at most %d searches can be open; end one", SEARCHES_LIMIT);
}

bool search_start(struct session *session, const char *name, struct search_settings settings,
                  struct emu_error *err)
{
    const struct search *old = find(session, name, NULL);
    const char *scope = !settings.scope && old ? old->scope : settings.scope;
    g_autofree char *chosen = g_strdup(scope && *scope ? scope : "all");
    /* By its name, since its table or enum may have been changed. */
    g_autofree char *usual_type = old ? type_name(&old->type) : g_strdup("u8");
    unsigned align = old ? old->align : 1;
    struct type parsed;
    if (!value_check_name(name, err) ||
        (settings.align && !align_parse(settings.align, &align, err)) ||
        !search_parse_type(session, settings.type ? settings.type : usual_type, &parsed, err) ||
        !check_room(session, name, err))
        return false;

    g_autoptr(game_t) game = session_game(session, err);
    g_autoptr(GArray) areas = game ? capture_areas(game, chosen, err) : NULL;
    g_autofree uint8_t *data = areas ? capture(game, areas, err) : NULL;
    struct sifting first = {.data = data, .areas = areas, .size = parsed.size, .align = align};
    if (!data || !work_run(emu_loop(session->emu), sift_job, &first, err))
        return false;
    if (!check_room(session, name, err)) {
        candidates_unref(first.kept);
        return false;
    }

    struct search *search = g_rc_box_new0(struct search);
    search->game = g_steal_pointer(&game);
    search->type = parsed;
    search->align = align;
    search->scope = g_steal_pointer(&chosen);
    search->steps = g_array_new(FALSE, FALSE, sizeof(struct search_step));
    g_array_set_clear_func(search->steps, step_clear);
    add_step(search, "start", first.kept);
    g_hash_table_replace(session->searches, g_strdup(name), search);
    return true;
}

static bool undo(struct search *search, struct emu_error *err)
{
    if (search->steps->len == 1)
        return emu_fail(err, EMU_INVALID, "there is no filter to undo");
    /* The step returned to needs the one before it too, for its previous values. */
    if (!step_back(search, 2)->candidates)
        return emu_fail(err, EMU_INVALID,
                        "the undo history, of at most %zu MiB, goes no further back; use reset",
                        SEARCH_MEMORY_LIMIT >> 20);
    g_array_remove_index(search->steps, search->steps->len - 1);
    return true;
}

/* Unlike a region's, a place in ram means something else in ram's other layout. */
static bool is_in_raw_ram(const struct search *search)
{
    g_autoptr(GArray) areas = candidates_wanted(step_back(search, 0)->candidates);
    for (unsigned i = 0; i < areas->len; i++) {
        if (strcmp(g_array_index(areas, struct area, i).base, "ram") == 0)
            return true;
    }
    return false;
}

/* The game may have been restarted, and its memory be reached another way. */
static GArray *areas_now(struct session *session, struct search *search, struct emu_error *err)
{
    if (search->game->stale) {
        /* The search's game may have come back within the time that another is trusted for. */
        g_autoptr(game_t) game = session_game_now(session, err);
        if (!game)
            return NULL;
        if (!emu_same_game(&game->status, &search->game->status) ||
            game->map->console != search->game->map->console ||
            (game->map->ram_size != search->game->map->ram_size && is_in_raw_ram(search))) {
            emu_fail(
                err, EMU_NO_GAME,
                "the game has changed since this search began; reset it with the filter \"reset\"");
            return NULL;
        }
        game_unref(search->game);
        search->game = g_steal_pointer(&game);
    }
    g_autoptr(GArray) areas = candidates_wanted(step_back(search, 0)->candidates);
    for (unsigned i = 0; i < areas->len; i++) {
        struct area *area = &g_array_index(areas, struct area, i);
        if (!map_locate(search->game->map, *area->base ? area->base : NULL, (int64_t)area->offset,
                        area->size, false, &area->start, err))
            return NULL;
    }
    return g_steal_pointer(&areas);
}

static uint8_t *capture_candidates(struct session *session, struct search *search,
                                   struct emu_error *err)
{
    for (bool again = !search->game->stale;; again = false) {
        g_autoptr(GArray) areas = areas_now(session, search, err);
        uint8_t *data = areas ? capture(search->game, areas, err) : NULL;
        if (data || !again || !search->game->stale)
            return data;
    }
}

static bool narrow(struct session *session, struct search *search, const char *text,
                   struct emu_error *err)
{
    struct filter filter;
    struct type type = type_ordered(search->type, map_is_big_endian(search->game->map));
    if (!filter_parse_for_search(text, &type, &filter, err))
        return false;
    if (search->steps->len > SEARCH_STEPS_LIMIT)
        return emu_fail(err, EMU_TOO_BIG,
                        "a search takes at most %d filters; reset it with the filter \"reset\"",
                        SEARCH_STEPS_LIMIT);

    if (filter.with_first && search->first_is_lost)
        return emu_fail(err, EMU_TOO_BIG,
                        "there was no memory to keep the first capture; reset the search");

    g_autofree uint8_t *data = capture_candidates(session, search, err);
    /* The steps stay as they are meanwhile, since the search is marked as busy. */
    struct sifting next = {
        .data = data,
        .before = step_back(search, 0)->candidates,
        .first = first_of(search),
        .filter = &filter,
    };
    if (!data || !work_run(emu_loop(session->emu), sift_job, &next, err))
        return false;
    add_step(search, text, next.kept);
    g_free(g_steal_pointer(&data));
    limit_history(emu_loop(session->emu), search);
    return true;
}

bool search_filter(struct session *session, const char *name, const char *filter,
                   struct emu_error *err)
{
    struct search *search = find(session, name, err);
    if (!search)
        return false;
    if (search->busy)
        return emu_fail(err, EMU_BUSY, "this search is in the middle of another filter");
    if (g_ascii_strcasecmp(filter, "reset") == 0)
        return search_start(session, name, (struct search_settings){0}, err);
    if (g_ascii_strcasecmp(filter, "undo") == 0)
        return undo(search, err);

    search = g_rc_box_acquire(search);
    search->busy = true;
    bool ok = narrow(session, search, filter, err) &&
              (find(session, name, NULL) == search ||
               emu_fail(err, EMU_BUSY, "the search was ended or started over meanwhile"));
    search->busy = false;
    search_unref(search);
    return ok;
}

bool search_end(struct session *session, const char *name, struct emu_error *err)
{
    return find(session, name, err) && g_hash_table_remove(session->searches, name);
}

uint64_t search_count(const struct search *search)
{
    return step_back(search, 0)->count;
}

struct results *search_results(const struct search *search)
{
    return candidates_list(step_back(search, 0)->candidates, step_back(search, 1)->candidates,
                           &search->type, map_is_big_endian(search->game->map));
}
