/* RetroAchievements logic, tried against the running game. No server is ever contacted.
 *
 * Nothing is evaluated until one of these functions that takes an error has been used. From then
 * on the stored rules of whichever game runs are. The JSON is that of model/achievements/judge.h.
 */
#pragma once

#include "features/play/achievements/feed.h"
#include "features/play/achievements/stored.h"

struct achievements *achievements_new(struct session *session);
WAITS void achievements_stop(struct achievements *achievements);

/* Only once the emulator is closed, which may tell of events until then. */
void achievements_free(struct achievements *achievements);

/* Has the judge take the rules that are stored for the running game now. */
WAITS bool achievements_use(struct session *session, struct emu_error *err);

/* The same, but only if they are in use: for after a game was loaded. */
WAITS void achievements_catch_up(struct session *session);

/* Stores a trigger or a set, in place of any of that name, and arms it. `kind` is from stored.h. */
WAITS bool achievements_put(struct session *session, const struct text_kind *kind, const char *name,
                            const GString *content, struct emu_error *err);
WAITS bool achievements_remove(struct session *session, const struct text_kind *kind,
                               const char *name, struct emu_error *err);

/* `rules`, `frame`, and `faults` as stored_rules_faults gives them. */
WAITS cJSON *achievements_list(struct session *session, struct emu_error *err);

/* `name` is a trigger's, or the title or number of a set's achievement or leaderboard. */
WAITS cJSON *achievements_describe(struct session *session, const char *name,
                                   struct emu_error *err);

/* To be freed; empty if no set has a script. */
WAITS char *achievements_presence(struct session *session, struct emu_error *err);

/* For a condition that is tested in our own process, after achievements_use. */
WAITS bool achievements_achieved(struct session *session, const char *name, bool *met,
                                 struct emu_error *err);

/* A feed of the events from now on. `on_line` is called whenever a line has come. */
WAITS struct feed *achievements_listen(struct session *session, void (*on_line)(void *data),
                                       void *data, struct emu_error *err);
void achievements_unlisten(struct session *session, struct feed *feed);

/* Moves the last lines of events, since this was last called, to the end of `out`. */
void achievements_take_events(struct session *session, GString *out);
