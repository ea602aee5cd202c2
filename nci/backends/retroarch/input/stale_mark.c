#include "backends/retroarch/input/stale_mark.h"

#include "backends/common/paths.h"
#include "base/file.h"

#include <unistd.h>
#include <utime.h>

#define FILE_LIMIT 16384
/* Names and paths need not be UTF-8, so they are kept as bytes. */
#define LAYOUT "(u^ay^ay^ay^ay)"
#define TYPE "(uayayayay)"

static char *mark_path(const struct retroarch *ra)
{
    return g_strconcat(ra->remembered.path, ".stale", NULL);
}

char *ra_stale_mark_state_path(const struct retroarch *ra)
{
    return g_strconcat(ra->remembered.path, ".loaded", NULL);
}

void ra_stale_mark_clear(struct ra_stale_mark *mark)
{
    g_free(mark->game);
    g_free(mark->memory);
    g_free(mark->state);
    g_free(mark->stamp);
    *mark = (struct ra_stale_mark){0};
}

bool ra_stale_mark_get(const struct retroarch *ra, struct ra_stale_mark *mark)
{
    g_autofree char *path = mark_path(ra);
    g_autoptr(GString) text = file_read(path, FILE_LIMIT, NULL);
    g_autoptr(GVariant) value =
        text ? g_variant_parse(G_VARIANT_TYPE(TYPE), text->str, NULL, NULL, NULL) : NULL;
    if (!value)
        return false;
    uint32_t kind = 0;
    g_variant_get(value, LAYOUT, &kind, &mark->game, &mark->memory, &mark->state, &mark->stamp);
    mark->kind = kind == RA_STALE_AHEAD ? RA_STALE_AHEAD : RA_STALE_LOADED;
    if (!*mark->state)
        g_clear_pointer(&mark->state, g_free);
    return true;
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

void ra_stale_mark_set(const struct retroarch *ra, const struct ra_stale_mark *mark)
{
    g_autoptr(GVariant) value = g_variant_ref_sink(
        g_variant_new(LAYOUT, (uint32_t)mark->kind, mark->game, or_empty(mark->memory),
                      or_empty(mark->state), or_empty(mark->stamp)));
    g_autoptr(GString) text = g_variant_print_string(value, NULL, FALSE);
    g_autofree char *path = mark_path(ra);
    /* An older mark would offer another state's picture. */
    if (!file_write_unsynced(path, text->str, text->len, NULL))
        unlink(path);
}

void ra_stale_mark_remove(const struct retroarch *ra)
{
    g_autofree char *path = mark_path(ra);
    if (unlink(path) != 0)
        return;
    g_autofree char *state = ra_stale_mark_state_path(ra);
    unlink(state);
}

/* It stays, as after any save. But dated before the state, it is not taken for the state's own. */
void ra_stale_mark_thumbnail(const struct retroarch *ra, const char *state)
{
    g_auto(ra_stale_mark) mark = {0};
    if (!ra_stale_mark_get(ra, &mark) || mark.kind != RA_STALE_LOADED)
        return;
    g_autofree char *path = g_strconcat(state, ".png", NULL);
    time_t before = ra_paths_modified(state) / SECONDS - 1;
    utime(path, &(struct utimbuf){.actime = before, .modtime = before});
}
