/* The `trace` of emu_play, as a table of bounded size. */
#pragma once

#include "base/json.h"
#include "model/binding.h"

struct trace_table {
    GArray *values; /* a list made by model/value.h; NULL if nothing is traced */
    GString *text;  /* the rows that fit, as JSON, each after a comma */
    char *last;     /* the latest of those that did not */
    uint64_t rows, left_out;
};

/* `list` is an array of VALUEs, or NULL. Needs trace_table_clear even after a failure. */
bool trace_table_init(struct trace_table *table, const cJSON *list, struct emu_error *err);
void trace_table_clear(struct trace_table *table);

/* Takes a row, as play_request.on_row is given it. */
void trace_table_add(struct trace_table *table, uint32_t frame, struct binding *const *values);

/* Adds "trace" to `data`: a row of headings, the first rows and the last. */
void trace_table_report(const struct trace_table *table, cJSON *data);
