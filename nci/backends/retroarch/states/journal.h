/* The record of one backup: what was copied, and what has been done to the player's files since.
 * Whoever reads it can put them back, even after a crash. docs/formats.md describes the file. */
#pragma once

#include "base/error.h"

#include <stdint.h>

struct ra_journal {
    char *folder; /* holds it and the copies */
    int fd;
    GHashTable *copies; /* the name of a file's copy, which is the file's stamp, by its path */
    GHashTable *aside;  /* files that were renamed, so that RetroArch makes a new one instead */
    GHashTable *ours;   /* files that our keys, or we, have written: with their time, once whole */
    GHashTable *kept;   /* those of them that the user asked for */
    int64_t pressed;    /* when the last key that writes was, in microseconds of real time; or 0 */
    bool unanswered;    /* what that key wrote is not known yet */
    int slot;           /* that was believed to be selected then */
};

enum ra_entry {
    RA_ENTRY_COPY,     /* path, the name of its copy */
    RA_ENTRY_ASIDE,    /* path */
    RA_ENTRY_OURS,     /* path, its time of modification or nothing */
    RA_ENTRY_KEPT,     /* path */
    RA_ENTRY_PRESS,    /* time, slot */
    RA_ENTRY_ANSWERED, /* nothing */
};

/* An empty one, which is on disk from its first entry on. */
void ra_journal_init(struct ra_journal *journal, const char *folder);
void ra_journal_clear(struct ra_journal *journal);

bool ra_journal_exists(const char *folder);

/* Takes in the entries that are on disk. Fails with EMU_NOT_FOUND if there are none. */
bool ra_journal_read(struct ra_journal *journal, struct emu_error *err);

/* The same from the file's content. */
bool ra_journal_parse(struct ra_journal *journal, const char *text, struct emu_error *err);

/* Records an entry, before what it announces is done. */
bool ra_journal_add(struct ra_journal *journal, enum ra_entry entry, const char *first,
                    const char *second, struct emu_error *err);
bool ra_journal_sync(const struct ra_journal *journal, struct emu_error *err);

/* Once all is put back. */
void ra_journal_remove(const struct ra_journal *journal);

/* Where the original of `path` is copied to, to be freed; NULL if it had none. */
char *ra_journal_copy_of(const struct ra_journal *journal, const char *path);

/* Whether `path` is ours, and nobody has written it since. */
bool ra_journal_is_still_ours(const struct ra_journal *journal, const char *path);

/* What `path` is called while it is set aside. To be freed. */
char *ra_journal_aside_path(const char *path);
