/* A test on a value, made once a frame. */
#pragma once

#include "model/binding.h"
#include "model/filter.h"

struct condition {
    struct binding *probe;
    struct filter filter;
    uint8_t *start; /* the first value that could be read; NULL until then */
};

/* `test` is any filter of a search but for patterns. Those that compare do so with `start`. */
struct condition *condition_new(struct binding *probe, const char *test, struct emu_error *err);
void condition_free(struct condition *condition);

/* Goes by what the probe last read. A pointer that leads nowhere yet does not meet it. */
bool condition_check(struct condition *condition, bool *met, struct emu_error *err);
