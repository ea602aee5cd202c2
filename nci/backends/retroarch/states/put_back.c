#include "backends/retroarch/states/put_back.h"

#include "backends/common/paths.h"
#include "backends/common/replaced.h"
#include "backends/common/saved_files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* After a crash, a file counts as ours if it was written this close to our key press. */
#define OURS_BEFORE (2 * SECONDS) /* some filesystems round times down by that much */
#define OURS_AFTER (30 * SECONDS)

struct job {
    struct ra_journal *journal;
    const struct ra_places *places;
    const struct ra_watch *watch;
    GHashTable *settled; /* files whose copies need no more care */
    struct emu_error *err;
    bool ok, unfinished;
};

static bool has_changed(const struct ra_journal *journal, const char *real)
{
    g_autofree char *stamp = ra_files_stamp(real);
    return g_strcmp0(stamp, g_hash_table_lookup(journal->copies, real)) != 0;
}

static bool could_be_ours(const struct job *job, const char *real)
{
    if (!real || !has_changed(job->journal, real))
        return false;
    if (job->watch)
        return ra_watch_events(job->watch, real).written;
    int64_t since = ra_paths_modified(real) - job->journal->pressed;
    return since >= -OURS_BEFORE && since <= OURS_AFTER;
}

static bool is_anothers_now(const struct job *job, const char *real)
{
    if (job->watch)
        return ra_watch_events(job->watch, real).arrived ||
               !ra_journal_is_still_ours(job->journal, real);
    return ra_paths_modified(real) > job->journal->pressed + OURS_AFTER;
}

/* With `doubt`, what is there may be the player's, and is kept among the replaced states. */
static void restore(struct job *job, const char *real, bool doubt)
{
    g_autofree char *copy = ra_journal_copy_of(job->journal, real);
    bool differs = !copy || ra_paths_modified(copy) != ra_paths_modified(real);
    bool whole = ra_files_state_is_whole(real) || ra_files_png_is_whole(real);
    if (doubt && differs && whole && !ra_places_is_thumbnail(job->places, real))
        ra_replaced_keep(real, real, NULL);

    if (!copy) {
        if (unlink(real) != 0 && errno != ENOENT)
            job->ok = emu_fail_errno(job->err, errno, "cannot remove %s", real);
        return;
    }
    struct emu_error failure;
    g_hash_table_add(job->settled, g_strdup(real));
    if (ra_files_copy(copy, real, RA_COPY_TIME | RA_COPY_SYNC, &failure))
        return;
    bool kept = ra_replaced_keep_copy(copy, real, NULL);
    g_autofree char *where = kept ? ra_replaced_folder() : g_strdup(copy);
    job->unfinished |= !kept;
    job->ok = emu_fail(job->err, failure.code, "%s is not as it was (%s); take it from %s", real,
                       failure.text, where);
}

static void restore_if_written(struct job *job, const char *path)
{
    g_autofree char *real = ra_places_resolve(job->places, path);
    if (could_be_ours(job, real) && !g_hash_table_contains(job->journal->ours, real))
        restore(job, real, true);
}

/* A key writes one file. RetroArch writes the auto slot by itself, too. */
static void undo_unanswered_press(struct job *job)
{
    g_autoptr(GPtrArray) files = ra_places_files(job->places);
    const char *chosen = NULL;
    unsigned count = 0;
    for (unsigned i = 0; i < files->len; i++) {
        int slot = job->journal->slot;
        g_autofree char *real = ra_places_resolve(job->places, files->pdata[i]);
        if ((!job->places->pictures && !ra_places_slot_of(job->places, files->pdata[i], &slot)) ||
            (slot == EMU_SLOT_AUTO && slot != job->journal->slot) || !could_be_ours(job, real) ||
            g_hash_table_contains(job->journal->ours, real))
            continue;
        chosen = files->pdata[i];
        count = slot == job->journal->slot ? 1 : count + 1;
        if (slot == job->journal->slot)
            break;
    }
    if (count != 1)
        return;
    g_autofree char *thumbnail = g_strconcat(chosen, ".png", NULL);
    restore_if_written(job, chosen);
    restore_if_written(job, thumbnail);
}

static void undo_ours(struct job *job)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, job->journal->ours);
    for (void *real; g_hash_table_iter_next(&each, &real, NULL);) {
        if (!g_hash_table_contains(job->journal->kept, real) && !is_anothers_now(job, real))
            restore(job, real, !job->watch);
    }
}

/* With savestate_max_keep, a save also deletes an old state. */
static void account_for_copies(struct job *job)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, job->journal->copies);
    for (void *real; g_hash_table_iter_next(&each, &real, NULL);) {
        if (g_hash_table_contains(job->settled, real) ||
            g_hash_table_contains(job->journal->kept, real))
            continue;
        g_autofree char *copy = ra_journal_copy_of(job->journal, real);
        if (job->journal->pressed && ra_paths_modified(real) < 0)
            restore(job, real, false);
        else if (has_changed(job->journal, real) && !ra_places_is_thumbnail(job->places, real))
            ra_replaced_keep_copy(copy, real, NULL);
    }
}

static void bring_back(struct job *job, const char *path)
{
    g_autofree char *aside = ra_journal_aside_path(path);
    g_autofree char *displaced = g_strconcat(path, ".emufs-displaced", NULL);
    if (faccessat(AT_FDCWD, aside, F_OK, AT_SYMLINK_NOFOLLOW) != 0)
        return;
    /* What has come meanwhile would not have been let over the protected file. */
    rename(path, displaced);
    if (rename(aside, path) != 0)
        job->ok = emu_fail_errno(job->err, errno, "cannot rename %s to %s", aside, path);
}

bool ra_put_back(struct ra_journal *journal, const struct ra_places *places,
                 const struct ra_watch *watch, struct emu_error *err)
{
    g_autoptr(GHashTable) settled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct job job = {journal, places, watch, settled, err, true, false};
    if (journal->unanswered)
        undo_unanswered_press(&job);
    undo_ours(&job);
    account_for_copies(&job);

    GHashTableIter each;
    g_hash_table_iter_init(&each, journal->aside);
    for (void *path; g_hash_table_iter_next(&each, &path, NULL);)
        bring_back(&job, path);
    if (!job.unfinished)
        ra_journal_remove(journal);
    return job.ok;
}
