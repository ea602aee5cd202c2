/* Keeps the player's files safe while we press a key that may overwrite any of them.
 *
 * Each is copied to emufs's store first, and stays where it is. Closing the backup puts back those
 * that were claimed as ours and not kept. If this process dies first, a guardian does that; if both
 * die, the next backup for the game does. */
#pragma once

#include "backends/retroarch/states/backup_folder.h"
#include "backends/retroarch/states/journal.h"
#include "backends/retroarch/states/state_watch.h"

struct ra_backup {
    struct retroarch *ra;
    const struct ra_places *places;
    struct ra_backup_folder folder;
    struct ra_journal journal;
    struct ra_watch watch;
    int guardian;
};

/* Puts back what an action that was cut short has left. */
WAITS bool ra_backup_recover(struct retroarch *ra, const struct ra_places *places,
                             struct emu_error *err);

/* Whether there is any such thing, or another process's action is under way. */
bool ra_backup_is_open(const struct ra_places *places);

/* Needs ra_backup_close even after a failure. */
WAITS bool ra_backup_open(struct ra_backup *backup, struct retroarch *ra,
                          const struct ra_places *places, struct emu_error *err);

/* Copies what has changed, and restarts the watch. To be called just before a key that writes. A
 * write-protected file is renamed instead: RetroArch would wait for it, and write it later. */
WAITS bool ra_backup_prepare(struct ra_backup *backup, int believed_slot, struct emu_error *err);

/* Says that `path` is what the key wrote; and that this was all. */
bool ra_backup_claim(struct ra_backup *backup, const char *path, struct emu_error *err);
bool ra_backup_answered(struct ra_backup *backup, struct emu_error *err);

/* Says that it probably is: the file is kept among the replaced states before it is undone. */
WAITS bool ra_backup_claim_in_doubt(struct ra_backup *backup, const char *path,
                                    struct emu_error *err);

/* Says that another program wrote `path`, which is then left as it is now. */
WAITS bool ra_backup_disown(struct ra_backup *backup, const char *path, struct emu_error *err);

/* Makes `path` a copy of `source` until the backup is closed. */
WAITS bool ra_backup_put(struct ra_backup *backup, const char *source, const char *path,
                         struct emu_error *err);

/* Lets what is at `path` stay for good. With `source`, it is first made a copy of that. Fails if
 * the player's file is write-protected. */
WAITS bool ra_backup_keep(struct ra_backup *backup, const char *source, const char *path,
                          struct emu_error *err);

/* Where to read the player's own `path`, to be freed; NULL if there was no such file. */
char *ra_backup_original(const struct ra_backup *backup, const char *path);

/* A path for a working file, which closing removes. To be freed. */
char *ra_backup_scratch(const struct ra_backup *backup, const char *name);

/* If a key is unanswered, RetroArch may yet write a file: the guardian waits for that. */
WAITS bool ra_backup_close(struct ra_backup *backup, struct emu_error *err);
