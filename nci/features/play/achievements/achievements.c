#include "features/play/achievements/achievements.h"

#include "emulator/judge.h"
#include "features/play/achievements/local_judge.h"
#include "features/store/named_states.h"
#include "model/achievements/syntax.h"

#include <string.h>

#define WHILE_AWAY (250 * MILLISECONDS)
#define RECENT_EVENTS 100
#define EVENTS_BACKLOG 65536 /* lines */
#define LISTENERS_LIMIT 32

/* The progress of a state that was loaded before achievements were in use. */
struct pending {
    char *progress;
    uint64_t generation, changes, frame;
};

struct achievements {
    struct state_companion companion;
    struct session *session;
    struct loop *loop;
    struct local_judge *local; /* NULL where the emulator has its own, and until first use */

    struct task_lock taking;
    bool in_use;
    struct stored_rules *stored;
    struct game *game; /* whose judge has taken `stored`; NULL if none has */
    int rules;         /* how many that is */
    struct pending pending;

    struct task *follower;
    struct task_event follower_ended;

    GQueue feeds; /* of those who listen */
    struct feed recent;
};

static void on_event(void *data, const char *line)
{
    struct achievements *all = data;
    g_autoptr(GRefString) shared = g_ref_string_new(line);
    feed_add(&all->recent, shared);
    for (GList *link = all->feeds.head; link; link = link->next)
        feed_add(link->data, shared);
}

static cJSON *request_to(const char *verb)
{
    cJSON *request = cJSON_CreateObject();
    cJSON_AddStringToObject(request, "do", verb);
    return request;
}

static cJSON *ask(struct achievements *all, struct game *game, const cJSON *request,
                  struct emu_error *err)
{
    if (all->local)
        return local_judge_ask(all->local, game, request, err);
    g_autofree char *text = json_print(request);
    g_autofree char *reply = NULL;
    struct emu_judge_request asked = {game->status.generation, text, on_event, all};
    return emu_ask_judge(game->emu, &asked, &reply, err) ? cJSON_Parse(reply) : NULL;
}

static bool tell(struct achievements *all, struct game *game, const cJSON *request,
                 struct emu_error *err)
{
    g_autoptr(cJSON) reply = ask(all, game, request, err);
    return reply != NULL;
}

static bool check_console(const struct game *game, struct emu_error *err)
{
    return game->map->console ||
           emu_fail(err, EMU_UNSUPPORTED, "the addresses of achievements depend on the console: %s",
                    game->map->hint ? game->map->hint : "this one is not known");
}

static bool give_rules(struct achievements *all, struct game *game, struct emu_error *err)
{
    g_autoptr(cJSON) request = request_to("take");
    cJSON *rules = cJSON_AddArrayToObject(request, "rules");
    stored_rules_list(all->stored, rules);
    g_autoptr(GArray) ranges = sight_ranges(game->map);
    if (rules->child && !check_console(game, err))
        return false;
    g_autofree char *encoded =
        g_base64_encode((const uint8_t *)ranges->data, ranges->len * sizeof(struct sight_range));
    cJSON_AddStringToObject(request, "ranges", encoded);
    all->rules = cJSON_GetArraySize(rules);
    return tell(all, game, request, err);
}

static bool give_progress(struct achievements *all, struct game *game, const char *progress,
                          struct emu_error *err)
{
    g_autoptr(cJSON) request = request_to("restore");
    cJSON_AddItemToObject(request, "progress", cJSON_Parse(progress));
    return tell(all, game, request, err);
}

/* False unless the game stands still. */
static bool mark_moment(struct emu *emu, struct pending *moment)
{
    struct emu_status status;
    if (!emu_status(emu, &status, NULL) || status.state != EMU_STATE_PAUSED)
        return false;
    moment->generation = status.generation;
    moment->frame = status.frame;
    moment->changes = status.has_frame ? 0 : emu_changes(emu);
    return true;
}

static bool give_pending(struct achievements *all, struct game *game, struct emu_error *err)
{
    g_autofree char *progress = g_steal_pointer(&all->pending.progress);
    struct pending now;
    if (!progress || !mark_moment(game->emu, &now))
        return true;
    bool same = now.generation == all->pending.generation && now.frame == all->pending.frame &&
                now.changes == all->pending.changes;
    return !same || give_progress(all, game, progress, err);
}

static bool take_locked(struct achievements *all, struct game *game, struct emu_error *err)
{
    bool changed = false;
    if (!stored_rules_load(all->stored, game, &changed, err))
        return false;
    if (!changed && game == all->game)
        return true;
    g_clear_pointer(&all->game, game_unref);
    if (!give_rules(all, game, err) || !give_pending(all, game, err))
        return false;
    all->game = game_ref(game);
    return true;
}

static void follow(void *data);

/* Returns a reference to the running game, once its judge has its stored rules. */
static struct game *use(struct achievements *all, struct emu_error *err)
{
    struct session *session = all->session;
    if (!rule_require_library(err) || !task_lock(all->loop, &all->taking, err))
        return NULL;
    all->in_use = true;
    if (!all->local && !emu_has_judge(session->emu))
        all->local = local_judge_new(session, on_event, all);
    g_autoptr(game_t) game = session_game(session, err);
    bool ok = game && take_locked(all, game, err);
    task_unlock(&all->taking);
    if (all->rules > 0 && !all->follower)
        all->follower = task_spawn(all->loop, follow, all);
    return ok ? g_steal_pointer(&game) : NULL;
}

/* Returns how long to wait before the next look. */
static int64_t look(struct achievements *all)
{
    struct session *session = all->session;
    if (all->local && all->game && all->game == session->game && local_judge_sample(all->local))
        return emu_limits(session->emu)->between_frames;
    g_autoptr(game_t) game = session_game(session, NULL);
    if (!game || game == all->game)
        return WHILE_AWAY;
    g_autoptr(game_t) taken = use(all, NULL);
    return taken ? 0 : WHILE_AWAY;
}

/* Samples a game that plays, and gives the next game its rules. */
static void follow(void *data)
{
    struct achievements *all = data;
    bool going = true;
    while (going)
        going = task_sleep(all->loop, look(all), NULL);
    all->follower = NULL;
    task_event_fire(&all->follower_ended);
}

static bool is_active(struct state_companion *companion)
{
    return ((struct achievements *)companion)->rules > 0;
}

static char *save_progress(struct state_companion *companion, struct emu_error *err)
{
    struct achievements *all = (struct achievements *)companion;
    g_autoptr(cJSON) request = request_to("save");
    g_autoptr(game_t) game = use(all, err);
    g_autoptr(cJSON) reply = game ? ask(all, game, request, err) : NULL;
    return reply ? json_print(reply) : NULL;
}

static bool restore_progress(struct state_companion *companion, const char *progress,
                             struct emu_error *err)
{
    struct achievements *all = (struct achievements *)companion;
    g_clear_pointer(&all->pending.progress, g_free);
    if (!progress)
        return true;
    if (!all->in_use) {
        if (mark_moment(all->session->emu, &all->pending))
            all->pending.progress = g_strdup(progress);
        return true;
    }
    g_autoptr(game_t) game = use(all, err);
    return game && give_progress(all, game, progress, err);
}

struct achievements *achievements_new(struct session *session)
{
    struct achievements *all = g_new(struct achievements, 1);
    *all = (struct achievements){
        .companion = {is_active, save_progress, restore_progress},
        .session = session,
        .loop = emu_loop(session->emu),
        .stored = stored_rules_new(),
        .recent = {.limit = RECENT_EVENTS},
    };
    session->state_companion = &all->companion;
    return all;
}

void achievements_stop(struct achievements *all)
{
    task_shield(all->loop);
    while (all->follower) {
        task_cancel(all->follower);
        task_event_wait(all->loop, &all->follower_ended, -1, NEVER);
    }
    task_unshield(all->loop);
    g_clear_pointer(&all->local, local_judge_free);
    g_clear_pointer(&all->game, game_unref);
}

void achievements_free(struct achievements *all)
{
    stored_rules_free(all->stored);
    feed_clear(&all->recent);
    g_free(all->pending.progress);
    g_free(all);
}

bool achievements_use(struct session *session, struct emu_error *err)
{
    g_autoptr(game_t) game = use(session->achievements, err);
    return game != NULL;
}

void achievements_catch_up(struct session *session)
{
    if (session->achievements->in_use)
        achievements_use(session, NULL);
}

bool achievements_put(struct session *session, const struct text_kind *kind, const char *name,
                      const GString *content, struct emu_error *err)
{
    if (!rule_require_library(err))
        return false;
    g_autoptr(GString) line = NULL;
    if (kind == &trigger_texts) {
        g_autofree char *trigger = g_strstrip(g_strdup(content->str));
        if (!rule_check(RULE_ACHIEVEMENT, trigger, err))
            return false;
        line = g_string_append_c(g_string_new(trigger), '\n');
        content = line;
    }
    g_autoptr(game_t) game = session_game(session, err);
    return game && check_console(game, err) &&
           texts_write(session, game, kind, name, content, err) && achievements_use(session, err);
}

bool achievements_remove(struct session *session, const struct text_kind *kind, const char *name,
                         struct emu_error *err)
{
    g_autoptr(game_t) game = rule_require_library(err) ? session_game(session, err) : NULL;
    if (!game || !texts_remove(session, game, kind, name, err))
        return false;
    /* It is gone, even if another file is damaged. */
    achievements_use(session, NULL);
    return true;
}

static cJSON *inquire(struct session *session, const char *verb, const char *name,
                      struct emu_error *err)
{
    g_autoptr(cJSON) request = request_to(verb);
    if (name)
        cJSON_AddStringToObject(request, "name", name);
    g_autoptr(game_t) game = use(session->achievements, err);
    return game ? ask(session->achievements, game, request, err) : NULL;
}

cJSON *achievements_list(struct session *session, struct emu_error *err)
{
    cJSON *list = inquire(session, "list", NULL, err);
    if (list)
        stored_rules_faults(session->achievements->stored, cJSON_AddObjectToObject(list, "faults"));
    return list;
}

cJSON *achievements_describe(struct session *session, const char *name, struct emu_error *err)
{
    err = EMU_ERROR_OR_OWN(err);
    cJSON *description = inquire(session, "describe", name, err);
    if (description || err->code != EMU_NOT_FOUND)
        return description;
    g_autoptr(cJSON) faults = cJSON_CreateObject();
    stored_rules_faults(session->achievements->stored, faults);
    if (json_get(faults, name))
        emu_fail(err, EMU_INVALID, "%s", json_get(faults, name)->child->valuestring);
    return NULL;
}

char *achievements_presence(struct session *session, struct emu_error *err)
{
    g_autoptr(cJSON) reply = inquire(session, "presence", NULL, err);
    if (!reply)
        return NULL;
    return g_strdup(json_string(reply, "text") ? json_string(reply, "text") : "");
}

bool achievements_achieved(struct session *session, const char *name, bool *met,
                           struct emu_error *err)
{
    struct achievements *all = session->achievements;
    if (all->local)
        return local_judge_achieved(all->local, name, met, err);
    g_autoptr(cJSON) description = achievements_describe(session, name, err);
    *met = cJSON_IsTrue(json_get(description, "achieved"));
    return description != NULL;
}

struct feed *achievements_listen(struct session *session, void (*on_line)(void *data), void *data,
                                 struct emu_error *err)
{
    GQueue *feeds = &session->achievements->feeds;
    if (feeds->length == LISTENERS_LIMIT) {
        emu_fail(err, EMU_TOO_BIG, "at most %d streams of events can be open", LISTENERS_LIMIT);
        return NULL;
    }
    struct feed *feed = g_new(struct feed, 1);
    *feed = (struct feed){.limit = EVENTS_BACKLOG, .on_line = on_line, .data = data};
    /* First, so that it hears which rules are disabled as they are armed. */
    g_queue_push_tail(feeds, feed);
    if (achievements_use(session, err))
        return feed;
    achievements_unlisten(session, feed);
    return NULL;
}

void achievements_unlisten(struct session *session, struct feed *feed)
{
    g_queue_remove(&session->achievements->feeds, feed);
    feed_clear(feed);
    g_free(feed);
}

void achievements_take_events(struct session *session, GString *out)
{
    while (feed_has_line(&session->achievements->recent))
        feed_take(&session->achievements->recent, out);
}
