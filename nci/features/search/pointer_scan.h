/* Named scans for the chains of pointers that lead to a place. They last as long as the process. */
#pragma once

#include "features/game/running.h"
#include "features/search/results.h"

#define POINTER_SCANS_LIMIT 16

enum scan_setting {
    SCAN_DEPTH,
    SCAN_REACH,
    SCAN_SCOPE, /* where the pointers are kept */
    SCAN_TYPE,  /* a pointer's */
    SCAN_ALIGN,
    SCAN_SETTINGS,
};

struct scan_request {
    const char *settings[SCAN_SETTINGS]; /* NULL keeps one; another value starts the scan over */
    bool start_over;                     /* even if none differs */

    /* A PLACE or a VALUE: the first finds the chains that lead to it, and each later one keeps
     * those that lead there. Or "undo", for the last; or "reset"; or NULL. */
    const char *target;
};

struct pointer_scan;

GHashTable *pointer_scans_new(void);

/* Makes the scan `name` if there is none, and does the request. A failure changes nothing. */
WAITS bool pointer_scan_apply(struct session *session, const char *name,
                              const struct scan_request *request, struct emu_error *err);

bool pointer_scan_end(struct session *session, const char *name, struct emu_error *err);

/* Appends each name, to be freed. */
void pointer_scan_names(const struct session *session, GPtrArray *names);

/* Valid until the next wait. Fails with EMU_NOT_FOUND. */
const struct pointer_scan *pointer_scan_find(struct session *session, const char *name,
                                             struct emu_error *err);

/* The setting as text, to be freed. */
char *pointer_scan_setting(const struct pointer_scan *scan, enum scan_setting setting);

/* The last target as it was given, or NULL; and how many there have been. */
const char *pointer_scan_target(const struct pointer_scan *scan);
unsigned pointer_scan_targets(const struct pointer_scan *scan);

uint64_t pointer_scan_count(const struct pointer_scan *scan);

/* See chains_list. */
struct results *pointer_scan_results(const struct pointer_scan *scan);
