#include "features/play/achievements/local_judge.h"

#include "emulator/judge.h"
#include "emulator/observers.h"
#include "features/live/freeze.h"
#include "features/play/achievements/fetched.h"

/* Each round follows one more pointer of a chain. */
#define ROUNDS_LIMIT 64
/* For this many, a playing game is read whole again, so that all values are of one frame. */
#define WHOLE_ROUNDS 3

struct local_judge {
    struct emu_observer observer;
    struct session *session;
    struct loop *loop;
    judge_event_fn *on_event;
    void *data;

    struct task_lock busy; /* with all that follows */
    struct game *game;     /* NULL at first */
    struct judge *judge;
    struct fetched *fetched;
    bool knows_blocks; /* `fetched` has been told what the rules without pointers read */
    uint64_t changes;  /* the emulator's, when memory was last read */
};

static bool find(void *data, const struct sight_range *range, uint32_t offset,
                 struct sight_stretch *stretch)
{
    return fetched_find(((struct local_judge *)data)->fetched, range, offset, stretch);
}

static void pass_event(void *data, const char *line)
{
    const struct local_judge *local = data;
    local->on_event(local->data, line);
}

/* Reads all that the judge is about to. */
static bool fetch(struct local_judge *local, struct emu_status *status, struct emu_error *err)
{
    bool all = true;
    for (unsigned round = 0; round < ROUNDS_LIMIT; round++) {
        local->changes = emu_changes(local->game->emu);
        if (!fetched_read(local->fetched, local->game, all, status, err))
            return false;
        judge_rehearse(local->judge, !local->knows_blocks);
        local->knows_blocks = true;
        if (!fetched_lacks(local->fetched))
            break;
        all = status->state == EMU_STATE_PLAYING && round < WHOLE_ROUNDS;
    }
    return true;
}

static bool arm(struct local_judge *local, struct emu_error *err)
{
    struct emu_status status;
    if (!judge_status(local->judge)->unarmed)
        return true;
    if (!fetch(local, &status, err))
        return false;
    if (status.has_frame)
        judge_status(local->judge)->frame = status.frame;
    judge_arm(local->judge);
    if (status.state == EMU_STATE_PLAYING)
        judge_doubt(local->judge);
    return true;
}

static void evaluate(struct local_judge *local, const struct emu_status *status)
{
    struct judge_status *judged = judge_status(local->judge);
    judged->frame = status->has_frame ? status->frame : judged->frame + 1;
    judge_frame(local->judge);
    fetched_age(local->fetched);
}

/* What has happened to the game must be judged even if its caller was interrupted. */
static void lock_shielded(struct local_judge *local)
{
    task_shield(local->loop);
    task_lock(local->loop, &local->busy, NULL);
}

static void unlock_shielded(struct local_judge *local)
{
    task_unlock(&local->busy);
    task_unshield(local->loop);
}

static void on_list(struct emu_observer *observer, GPtrArray *bindings)
{
    (void)observer;
    (void)bindings;
}

static void judge_step(struct local_judge *local)
{
    struct emu_status status;
    if (!fetch(local, &status, NULL)) {
        judge_doubt(local->judge);
        return;
    }
    if (status.has_frame && status.frame != judge_status(local->judge)->frame + 1)
        judge_doubt(local->judge);
    evaluate(local, &status);
}

static void on_seen(struct emu_observer *observer, uint64_t frame, bool ran)
{
    (void)frame;
    struct local_judge *local = (struct local_judge *)observer;
    lock_shielded(local);
    if (ran)
        judge_step(local);
    else
        arm(local, NULL);
    unlock_shielded(local);
}

static void on_deed(void *data, enum emu_deed deed)
{
    struct local_judge *local = data;
    lock_shielded(local);
    switch (deed) {
    case EMU_JUMPED:
        judge_status(local->judge)->frame = 0;
        judge_restart(local->judge);
        arm(local, NULL);
        break;
    case EMU_STEPPED:
        judge_step(local);
        break;
    case EMU_RESUMED:
        judge_doubt(local->judge);
        break;
    }
    unlock_shielded(local);
}

/* Steps cost more while they are observed, so with no rules they are not. */
static void attend(struct local_judge *local, bool wanted)
{
    struct emu *emu = local->session->emu;
    bool attending = local->observer.generation != EMU_ANY_GENERATION;
    local->observer.generation = wanted ? local->game->status.generation : EMU_ANY_GENERATION;
    if (wanted && !attending)
        emu_observe(emu, &local->observer);
    if (!wanted && attending)
        emu_unobserve(emu, &local->observer);
    emu_on_deed(emu, wanted ? on_deed : NULL, local);
}

struct local_judge *local_judge_new(struct session *session, judge_event_fn *on_event, void *data)
{
    struct local_judge *local = g_new(struct local_judge, 1);
    *local = (struct local_judge){
        .observer = {.list = on_list, .seen = on_seen},
        .session = session,
        .loop = emu_loop(session->emu),
        .on_event = on_event,
        .data = data,
        .judge = judge_new(find, pass_event, local),
        .fetched = fetched_new(),
    };
    return local;
}

void local_judge_free(struct local_judge *local)
{
    lock_shielded(local);
    attend(local, false);
    unlock_shielded(local);
    judge_free(local->judge);
    fetched_free(local->fetched);
    g_clear_pointer(&local->game, game_unref);
    g_free(local);
}

static void follow(struct local_judge *local, struct game *game)
{
    if (game == local->game)
        return;
    fetched_free(local->fetched);
    local->fetched = fetched_new();
    if (local->game && local->game->status.generation != game->status.generation) {
        judge_free(local->judge);
        local->judge = judge_new(find, pass_event, local);
    }
    g_clear_pointer(&local->game, game_unref);
    local->game = game_ref(game);
}

cJSON *local_judge_ask(struct local_judge *local, struct game *game, const cJSON *request,
                       struct emu_error *err)
{
    if (!task_lock(local->loop, &local->busy, err))
        return NULL;
    follow(local, game);
    /* Progress that is restored arms a rule that has read nothing yet. */
    local->knows_blocks = false;
    g_autoptr(cJSON) reply = judge_ask(local->judge, request, err);
    attend(local, judge_status(local->judge)->rules > 0);
    bool ok = reply && arm(local, err);
    task_unlock(&local->busy);
    return ok ? g_steal_pointer(&reply) : NULL;
}

bool local_judge_achieved(struct local_judge *local, const char *name, bool *met,
                          struct emu_error *err)
{
    lock_shielded(local);
    bool ok = judge_achieved(local->judge, name, met, err);
    unlock_shielded(local);
    return ok;
}

/* Memory that changes in a paused game, and not by us, means that another program stepped it. */
static bool sample(struct local_judge *local)
{
    struct emu *emu = local->session->emu;
    struct emu_status status;
    uint64_t changes = emu_changes(emu);
    uint64_t fetched_before = fetched_changes(local->fetched);
    bool untouched = changes == local->changes && freeze_list(local->session)->len == 0;
    if (!arm(local, NULL) || !fetch(local, &status, NULL))
        return false;
    if (changes != emu_changes(emu) || emu_is_acting(emu))
        return true;

    bool playing = status.state == EMU_STATE_PLAYING;
    bool advanced =
        status.has_frame
            ? status.frame != judge_status(local->judge)->frame
            : playing || (untouched && fetched_changes(local->fetched) != fetched_before);
    if (advanced)
        judge_doubt(local->judge);
    if (advanced && (playing || status.has_frame))
        evaluate(local, &status);
    return true;
}

bool local_judge_sample(struct local_judge *local)
{
    if (emu_is_acting(local->session->emu))
        return true;
    if (!task_lock(local->loop, &local->busy, NULL))
        return false;
    bool ok = judge_status(local->judge)->rules > 0 && sample(local);
    task_unlock(&local->busy);
    return ok;
}
