/* Reading and writing typed values, several in one frame. `values` is a list made by model/value.h.
 * Where a failure is about one of several, the error names it. */
#pragma once

#include "features/game/running.h"
#include "model/binding.h"

/* Looks up the variables in a value, and binds it. These send nothing. */
WAITS struct binding *value_bind(struct session *session, const struct game *game,
                                 const struct listed_value *value, bool writing,
                                 struct emu_error *err);
WAITS struct binding *value_bind_text(struct session *session, const struct game *game,
                                      const char *text, bool writing, struct emu_error *err);

/* The same for a caller that may not wait: see variables_resolve. */
struct binding *value_bind_at_once(struct session *session, const struct game *game,
                                   const char *text, bool writing, struct emu_error *err);

/* The same, for reading, of a variable as variables_each gives it. */
struct binding *value_bind_listed(struct session *session, const struct game *game,
                                  const char *name, const char *definition, struct emu_error *err);

/* Reads until all are settled, pausing briefly if their pointers never rest. `values` only names
 * them, and may be NULL. */
WAITS bool bindings_read(struct game *game, const GPtrArray *bindings, const GArray *values,
                         struct emu_error *err);

/* Reads those whose place is fixed, since only a read may show that an address has no memory. The
 * game may yet set a pointer or an index. */
WAITS bool bindings_check(struct game *game, const GPtrArray *bindings, const GArray *values,
                          struct emu_error *err);

/* Writes what each has as `wanted`. A bit, a value behind a pointer or a long list is written
 * during a brief pause, so that the game cannot come between. */
WAITS bool bindings_write(struct game *game, const GPtrArray *bindings, const GArray *values,
                          struct emu_error *err);

/* Returns a settled binding for each value: see its `value.type` and `bytes`, and type_format. */
WAITS GPtrArray *values_read(struct session *session, const GArray *values, struct emu_error *err);

/* Fails as that would, as far as bindings_check can tell. */
WAITS bool values_check(struct session *session, const GArray *values, struct emu_error *err);

/* `texts` has what the user gave for each value. All are checked before anything is sent. */
WAITS bool values_write(struct session *session, const GArray *values, const char *const *texts,
                        struct emu_error *err);

/* Takes what values_format gives. A lone array or struct gets all of `text`. Otherwise each line is
 * one write: a lone value gets the whole line, and several get its words in turn. */
WAITS bool values_write_text(struct session *session, const GArray *values, const char *text,
                             struct emu_error *err);

/* The values as one line, without its end; but a lone array or struct as a table. */
void values_format(const GPtrArray *bindings, char separator, GString *out);
