#include "backends/retroarch/states/journal.h"

#include "backends/common/paths.h"
#include "backends/common/saved_files.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define FILE_NAME "journal"
#define HEADER "emufs-backup 1\n"
#define SIZE_LIMIT ((size_t)64 * 1024 * 1024)

static const char *const words[] = {
    [RA_ENTRY_COPY] = "copy", [RA_ENTRY_ASIDE] = "aside", [RA_ENTRY_OURS] = "ours",
    [RA_ENTRY_KEPT] = "kept", [RA_ENTRY_PRESS] = "press", [RA_ENTRY_ANSWERED] = "answered",
};

static GHashTable *table_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

void ra_journal_init(struct ra_journal *journal, const char *folder)
{
    *journal = (struct ra_journal){.folder = g_strdup(folder),
                                   .fd = -1,
                                   .copies = table_new(),
                                   .aside = table_new(),
                                   .ours = table_new(),
                                   .kept = table_new()};
}

void ra_journal_clear(struct ra_journal *journal)
{
    if (!journal->folder)
        return;
    if (journal->fd >= 0)
        close(journal->fd);
    g_hash_table_unref(journal->copies);
    g_hash_table_unref(journal->aside);
    g_hash_table_unref(journal->ours);
    g_hash_table_unref(journal->kept);
    g_clear_pointer(&journal->folder, g_free);
}

bool ra_journal_exists(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, FILE_NAME, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static void apply(struct ra_journal *journal, enum ra_entry entry, const char *first,
                  const char *second)
{
    GHashTable *const tables[] = {journal->copies, journal->aside, journal->ours, journal->kept};
    if (entry == RA_ENTRY_PRESS) {
        journal->pressed = g_ascii_strtoll(first, NULL, 10);
        journal->slot = (int)CLAMP(g_ascii_strtoll(second, NULL, 10), INT_MIN, INT_MAX);
        journal->unanswered = true;
    } else if (entry == RA_ENTRY_ANSWERED) {
        journal->unanswered = false;
    } else if (g_path_is_absolute(first) && !strchr(second, '/')) {
        g_hash_table_insert(tables[entry], g_strdup(first), g_strdup(second));
        if (entry == RA_ENTRY_COPY)
            g_hash_table_remove(journal->ours, first);
    }
}

static void parse_line(struct ra_journal *journal, const char *line)
{
    g_auto(GStrv) fields = g_strsplit(line, "\t", -1);
    for (size_t entry = 0; g_strv_length(fields) == 3 && entry < G_N_ELEMENTS(words); entry++) {
        g_autofree char *first = g_uri_unescape_string(fields[1], NULL);
        if (first && g_str_equal(fields[0], words[entry]))
            apply(journal, (enum ra_entry)entry, first, fields[2]);
    }
}

bool ra_journal_parse(struct ra_journal *journal, const char *text, struct emu_error *err)
{
    /* A crash can cut the last line, and what that announced was then not begun. */
    if (!strchr(text, '\n'))
        return true;
    if (!g_str_has_prefix(text, HEADER))
        return emu_fail(err, EMU_IO,
                        "%s/" FILE_NAME " is damaged or of a newer emufs, and was left as it is; "
                        "upgrade emufs, or move that folder away",
                        journal->folder);
    g_auto(GStrv) lines = g_strsplit(text + strlen(HEADER), "\n", -1);
    for (char **line = lines; *line && line[1]; line++)
        parse_line(journal, *line);
    return true;
}

bool ra_journal_read(struct ra_journal *journal, struct emu_error *err)
{
    g_autofree char *path = g_build_filename(journal->folder, FILE_NAME, NULL);
    g_autoptr(GString) text = file_read(path, SIZE_LIMIT, err);
    return text && ra_journal_parse(journal, text->str, err);
}

bool ra_journal_add(struct ra_journal *journal, enum ra_entry entry, const char *first,
                    const char *second, struct emu_error *err)
{
    g_autofree char *path = g_build_filename(journal->folder, FILE_NAME, NULL);
    g_autofree char *escaped = g_uri_escape_string(first, "/ ()[],", TRUE);
    g_autofree char *line = g_strdup_printf("%s%s\t%s\t%s\n", journal->fd < 0 ? HEADER : "",
                                            words[entry], escaped, second);
    if (journal->fd < 0)
        journal->fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    ssize_t written = journal->fd < 0 ? -1 : write(journal->fd, line, strlen(line));
    if (written != (ssize_t)strlen(line))
        return emu_fail_errno(err, written < 0 ? errno : ENOSPC, "cannot write %s", path);
    apply(journal, entry, first, second);
    return true;
}

bool ra_journal_sync(const struct ra_journal *journal, struct emu_error *err)
{
    if (journal->fd >= 0 && fsync(journal->fd) != 0 && errno != EINVAL)
        return emu_fail_errno(err, errno, "cannot write to %s", journal->folder);
    ra_files_sync_folder(journal->folder);
    return true;
}

void ra_journal_remove(const struct ra_journal *journal)
{
    g_autofree char *path = g_build_filename(journal->folder, FILE_NAME, NULL);
    if (unlink(path) == 0)
        ra_files_sync_folder(journal->folder);
}

char *ra_journal_copy_of(const struct ra_journal *journal, const char *path)
{
    const char *name = path ? g_hash_table_lookup(journal->copies, path) : NULL;
    return name ? g_build_filename(journal->folder, name, NULL) : NULL;
}

bool ra_journal_is_still_ours(const struct ra_journal *journal, const char *path)
{
    const char *time = g_hash_table_lookup(journal->ours, path);
    if (!time)
        return false;
    /* A key that is unanswered may have written it again. */
    return !*time || journal->unanswered ||
           g_ascii_strtoll(time, NULL, 10) == ra_paths_modified(path);
}

char *ra_journal_aside_path(const char *path)
{
    return g_strconcat(path, ".emufs-aside", NULL);
}
