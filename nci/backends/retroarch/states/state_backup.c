#include "backends/retroarch/states/state_backup.h"

#include "backends/common/paths.h"
#include "backends/common/replaced.h"
#include "backends/common/saved_files.h"
#include "backends/retroarch/states/guardian.h"
#include "backends/retroarch/states/held_folder.h"
#include "backends/retroarch/states/put_back.h"
#include "base/work.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define COPY_ROUNDS 5
/* Some filesystems keep times to two seconds, so a younger file can change under the same stamp. */
#define STAMP_SETTLES_SECONDS 2

struct leftover {
    const char *folder;
    const struct ra_places *places;
};

static bool put_back_leftover(void *data, struct emu_error *err)
{
    const struct leftover *leftover = data;
    struct ra_journal journal;
    ra_journal_init(&journal, leftover->folder);
    bool ok = ra_journal_read(&journal, err) && ra_put_back(&journal, leftover->places, NULL, err);
    ra_journal_clear(&journal);
    return ok;
}

static bool finish_journal(struct loop *loop, const struct ra_backup_folder *folder,
                           const struct ra_places *places, struct emu_error *err)
{
    return !ra_journal_exists(folder->path) ||
           work_run(loop, put_back_leftover, &(struct leftover){folder->path, places}, err);
}

static bool recover_others(struct retroarch *ra, const struct ra_places *places,
                           struct emu_error *err)
{
    struct ra_backup_folder linked;
    bool ok = ra_backup_folder_take_linked(&linked, ra->loop, places, err);
    if (ok && linked.path && ra_journal_exists(linked.path)) {
        ok = finish_journal(ra->loop, &linked, places, err);
        if (!ra_journal_exists(linked.path))
            ra_backup_folder_tidy(&linked, NULL);
    }
    ra_backup_folder_release(&linked);
    return ok && ra_held_folder_recover(ra->loop, places, err);
}

static bool take_folder(struct ra_backup_folder *folder, struct retroarch *ra,
                        const struct ra_places *places, struct emu_error *err)
{
    *folder = (struct ra_backup_folder){.lock = -1};
    return recover_others(ra, places, err) &&
           ra_backup_folder_take_own(folder, ra->loop, places, err) &&
           finish_journal(ra->loop, folder, places, err);
}

static void leave_folder(struct ra_backup_folder *folder, GHashTable *wanted)
{
    if (folder->lock >= 0 && !ra_journal_exists(folder->path))
        ra_backup_folder_tidy(folder, wanted);
    /* The guardian shares the lock, and may take a moment to end. */
    if (folder->lock >= 0)
        flock(folder->lock, LOCK_UN);
    ra_backup_folder_release(folder);
}

bool ra_backup_is_open(const struct ra_places *places)
{
    return ra_backup_folder_in_use(places) || ra_held_folder_exists(places);
}

bool ra_backup_recover(struct retroarch *ra, const struct ra_places *places, struct emu_error *err)
{
    if (!ra_backup_is_open(places))
        return true;
    struct ra_backup_folder folder;
    bool ok = take_folder(&folder, ra, places, err);
    leave_folder(&folder, NULL);
    return ok;
}

bool ra_backup_open(struct ra_backup *backup, struct retroarch *ra, const struct ra_places *places,
                    struct emu_error *err)
{
    *backup = (struct ra_backup){.ra = ra, .places = places, .guardian = -1};
    if (!take_folder(&backup->folder, ra, places, err) ||
        !ra_watch_begin(&backup->watch, &ra->inotify, places, err))
        return false;
    ra_journal_init(&backup->journal, backup->folder.path);
    if (!work_await_idle(ra->loop, err))
        return false;
    backup->guardian = ra_guardian_start(ra, places, &backup->folder, err);
    return backup->guardian >= 0;
}

char *ra_backup_scratch(const struct ra_backup *backup, const char *name)
{
    return g_build_filename(backup->folder.path, name, NULL);
}

static bool is_good_copy(const char *copy, const char *real)
{
    struct stat copied;
    struct stat original;
    return stat(copy, &copied) == 0 && stat(real, &original) == 0 &&
           copied.st_ctime > original.st_ctime + STAMP_SETTLES_SECONDS;
}

/* Where emufs has no store, nothing can be kept. */
static bool keep_original(const struct ra_backup *backup, const char *real, struct emu_error *err)
{
    g_autofree char *copy = ra_journal_copy_of(&backup->journal, real);
    if (!copy || ra_places_is_thumbnail(backup->places, real) ||
        ra_backup_folder_is_makeshift(&backup->folder))
        return true;
    return ra_replaced_keep_copy(copy, real, err);
}

/* Sets `*copied` if the journal had no copy of the file as it is now. */
static bool copy_file(struct ra_backup *backup, const char *real, bool *copied,
                      struct emu_error *err)
{
    struct ra_journal *journal = &backup->journal;
    g_autofree char *stamp = ra_files_stamp(real);
    bool ours =
        ra_journal_is_still_ours(journal, real) && !ra_watch_events(&backup->watch, real).arrived;
    if (!stamp || ours || g_strcmp0(stamp, g_hash_table_lookup(journal->copies, real)) == 0)
        return true;
    if (!keep_original(backup, real, err))
        return false;
    g_autofree char *copy = ra_backup_scratch(backup, stamp);
    g_autofree char *draft = ra_backup_scratch(backup, "draft");
    *copied = true;
    if (!is_good_copy(copy, real)) {
        unlink(draft);
        if (!ra_files_copy(real, draft, RA_COPY_TIME | RA_COPY_SYNC, err))
            return false;
        if (rename(draft, copy) != 0)
            return emu_fail_errno(err, errno, "cannot write %s", copy);
    }
    return ra_journal_add(journal, RA_ENTRY_COPY, real, stamp, err);
}

static bool set_aside(struct ra_backup *backup, const char *path, struct emu_error *err)
{
    g_autofree char *aside = ra_journal_aside_path(path);
    g_autofree char *folder = g_path_get_dirname(path);
    /* RetroArch does not use such a folder, or the action was refused already. */
    if (access(folder, W_OK) != 0)
        return true;
    if (!ra_journal_add(&backup->journal, RA_ENTRY_ASIDE, path, "", err) ||
        !ra_journal_sync(&backup->journal, err))
        return false;
    return rename(path, aside) == 0 || emu_fail_errno(err, errno, "cannot keep %s safe", path);
}

static bool protect_all(struct ra_backup *backup, bool *copied, struct emu_error *err)
{
    g_autoptr(GPtrArray) files = ra_places_files(backup->places);
    ra_watch_update(&backup->watch);
    for (unsigned i = 0; i < files->len; i++) {
        g_autofree char *real = ra_places_resolve(backup->places, files->pdata[i]);
        if (!real)
            continue;
        if (ra_files_protected(real) && !set_aside(backup, files->pdata[i], err))
            return false;
        if (!ra_files_protected(real) && !copy_file(backup, real, copied, err))
            return false;
    }
    return true;
}

/* Copying takes time, in which more may arrive. */
static bool copy_until_still(void *data, struct emu_error *err)
{
    struct ra_backup *backup = data;
    for (unsigned round = 0; round < COPY_ROUNDS; round++) {
        bool copied = false;
        if (!protect_all(backup, &copied, err))
            return false;
        if (!copied)
            return true;
        if (!ra_journal_sync(&backup->journal, err))
            return false;
    }
    return emu_fail(err, EMU_BUSY, "the game's states in %s keep changing; try again shortly",
                    backup->places->likeliest);
}

bool ra_backup_prepare(struct ra_backup *backup, int believed_slot, struct emu_error *err)
{
    if (!work_run(backup->ra->loop, copy_until_still, backup, err))
        return false;
    g_autofree char *now = g_strdup_printf("%" PRId64, g_get_real_time());
    g_autofree char *slot = g_strdup_printf("%d", believed_slot);
    ra_watch_restart(&backup->watch);
    return ra_journal_add(&backup->journal, RA_ENTRY_PRESS, now, slot, err);
}

static char *resolve(const struct ra_backup *backup, const char *path, struct emu_error *err)
{
    char *real = ra_places_resolve(backup->places, path);
    if (!real)
        emu_fail(err, EMU_INVALID, "%s leads into an emufs mount, or in a circle", path);
    return real;
}

static bool record_as_ours(struct ra_backup *backup, const char *real, struct emu_error *err)
{
    g_autofree char *time = g_strdup_printf("%" PRId64, ra_paths_modified(real));
    return ra_journal_add(&backup->journal, RA_ENTRY_OURS, real, time, err);
}

bool ra_backup_claim(struct ra_backup *backup, const char *path, struct emu_error *err)
{
    g_autofree char *real = resolve(backup, path, err);
    return real && record_as_ours(backup, real, err);
}

bool ra_backup_answered(struct ra_backup *backup, struct emu_error *err)
{
    return ra_journal_add(&backup->journal, RA_ENTRY_ANSWERED, "", "", err);
}

/* Work on one file. */
struct job {
    struct ra_backup *backup;
    const char *source, *real;
};

static bool run_job(work_fn *work, struct ra_backup *backup, const char *source, const char *path,
                    struct emu_error *err)
{
    g_autofree char *real = resolve(backup, path, err);
    ra_watch_update(&backup->watch);
    return real && work_run(backup->ra->loop, work, &(struct job){backup, source, real}, err);
}

static bool claim_in_doubt(void *data, struct emu_error *err)
{
    const struct job *job = data;
    ra_replaced_keep(job->real, job->real, NULL);
    return record_as_ours(job->backup, job->real, err);
}

bool ra_backup_claim_in_doubt(struct ra_backup *backup, const char *path, struct emu_error *err)
{
    return run_job(claim_in_doubt, backup, NULL, path, err);
}

static bool copy_anew(void *data, struct emu_error *err)
{
    const struct job *job = data;
    bool copied = false;
    return copy_file(job->backup, job->real, &copied, err) &&
           (!copied || ra_journal_sync(&job->backup->journal, err));
}

bool ra_backup_disown(struct ra_backup *backup, const char *path, struct emu_error *err)
{
    return run_job(copy_anew, backup, NULL, path, err);
}

static bool overwrite(const struct job *job, unsigned flags, struct emu_error *err)
{
    return ra_journal_add(&job->backup->journal, RA_ENTRY_OURS, job->real, "", err) &&
           ra_files_copy(job->source, job->real, flags, err) &&
           record_as_ours(job->backup, job->real, err);
}

static bool put(void *data, struct emu_error *err)
{
    return copy_anew(data, err) && overwrite(data, 0, err);
}

bool ra_backup_put(struct ra_backup *backup, const char *source, const char *path,
                   struct emu_error *err)
{
    return run_job(put, backup, source, path, err);
}

static bool keep(void *data, struct emu_error *err)
{
    const struct job *job = data;
    if (!copy_anew(data, err) || !keep_original(job->backup, job->real, err))
        return false;
    if (job->source && !overwrite(job, RA_COPY_SYNC, err))
        return false;
    return ra_journal_add(&job->backup->journal, RA_ENTRY_KEPT, job->real, "", err);
}

bool ra_backup_keep(struct ra_backup *backup, const char *source, const char *path,
                    struct emu_error *err)
{
    g_autofree char *real = resolve(backup, path, err);
    if (!real)
        return false;
    if (g_hash_table_contains(backup->journal.aside, path) ||
        g_hash_table_contains(backup->journal.aside, real) || ra_files_protected(real))
        return emu_fail(err, EMU_DENIED, "%s is write-protected, and was left as it is", path);
    return run_job(keep, backup, source, path, err);
}

char *ra_backup_original(const struct ra_backup *backup, const char *path)
{
    if (g_hash_table_contains(backup->journal.aside, path))
        return ra_journal_aside_path(path);
    g_autofree char *real = ra_places_resolve(backup->places, path);
    return ra_journal_copy_of(&backup->journal, real);
}

static bool put_back(void *data, struct emu_error *err)
{
    struct ra_backup *backup = data;
    ra_watch_update(&backup->watch);
    return ra_put_back(&backup->journal, backup->places, &backup->watch, err);
}

bool ra_backup_close(struct ra_backup *backup, struct emu_error *err)
{
    bool settled = !backup->journal.unanswered;
    bool ok = true;
    task_shield(backup->ra->loop);
    if (backup->guardian >= 0 && settled)
        ok = work_run(backup->ra->loop, put_back, backup, err);
    task_unshield(backup->ra->loop);
    ra_watch_end(&backup->watch);
    if (settled)
        leave_folder(&backup->folder, backup->journal.copies);
    else
        ra_backup_folder_release(&backup->folder);
    if (backup->guardian >= 0)
        ra_guardian_end(backup->guardian, settled);
    ra_journal_clear(&backup->journal);
    return ok;
}
