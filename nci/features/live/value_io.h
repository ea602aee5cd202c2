/* Reading and writing typed values, several in one frame. A list of values ends with NULL. */
#pragma once

#include "features/live/binding.h"

/* Returns a settled struct binding for each value: see its `value.type` and `bytes`, and
 * type_format. If one cannot be read, all fails and the error names it. */
GPtrArray *values_read(struct session *session, const char *const *values, struct emu_error *err);

/* `texts` has one for each value. All are checked before anything is sent. A bit, a value behind a
 * pointer or a long list is written during a brief pause, so that the game cannot come between. */
bool values_write(struct session *session, const char *const *values, const char *const *texts,
                  struct emu_error *err);

/* The values as one line, without its end. */
void values_format(const GPtrArray *bindings, char separator, GString *out);
