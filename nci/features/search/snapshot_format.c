#include "features/search/snapshot_format.h"

#include "base/text.h"
#include "features/store/store.h"
#include "model/value.h"

#include <string.h>

#define FORMAT "snapshot"
#define VERSION 1
#define HEADER_LIMIT 16384

char *snapshot_header(const char *game, const GArray *areas, const uint8_t *data)
{
    GString *header = g_string_new(NULL);
    g_autofree char *sum = g_compute_checksum_for_data(G_CHECKSUM_MD5, data, capture_size(areas));
    g_string_printf(header, "emufs-%s %d\ngame %s\nmd5 %s\n", FORMAT, VERSION, game, sum);
    for (unsigned i = 0; i < areas->len; i++) {
        const struct area *area = &g_array_index(areas, struct area, i);
        g_string_append_printf(header, "region %s %zu\n", area->base, area->size);
    }
    g_string_append_c(header, '\n');
    return g_string_free(header, FALSE);
}

static bool parse_line(struct snapshot *snapshot, const char *line, char **sum)
{
    g_auto(GStrv) words = text_words(line, " ");
    unsigned count = g_strv_length(words);
    char **field = count != 2                      ? NULL
                   : strcmp(words[0], "game") == 0 ? &snapshot->game
                   : strcmp(words[0], "md5") == 0  ? sum
                                                   : NULL;
    if (field && !*field) {
        *field = g_strdup(words[1]);
        return true;
    }

    struct area area = {0};
    int64_t size = 0;
    if (count != 3 || strcmp(words[0], "region") != 0 || !value_check_name(words[1], NULL) ||
        g_strlcpy(area.base, words[1], sizeof area.base) >= sizeof area.base ||
        !text_number(words[2], "", 1, CAPTURE_LIMIT, &size, NULL))
        return false;
    area.size = (size_t)size;
    g_array_append_val(snapshot->areas, area);
    return true;
}

static bool parse(struct snapshot *snapshot, const char *path, struct emu_error *err)
{
    const char *body = store_check_header(snapshot->file, FORMAT, VERSION, path, err);
    if (!body)
        return false;
    const char *end = g_strstr_len(body, HEADER_LIMIT, "\n\n");
    g_autofree char *header = g_strndup(body, end ? (size_t)(end - body) : 0);
    g_auto(GStrv) lines = text_words(header, "\n");
    g_autofree char *stated = NULL;
    bool ok = true;
    for (char **line = lines; ok && *line; line++)
        ok = parse_line(snapshot, *line, &stated);
    if (!end || !ok || !stated || !snapshot->game)
        return store_damaged(path, "its header is not understood", err);

    snapshot->data = (const uint8_t *)end + 2;
    size_t size = snapshot->file->len - (size_t)(end + 2 - snapshot->file->str);
    g_autofree char *sum = g_compute_checksum_for_data(G_CHECKSUM_MD5, snapshot->data, size);
    return (size == capture_size(snapshot->areas) && strcmp(sum, stated) == 0) ||
           store_damaged(path, "its bytes do not match its header", err);
}

struct snapshot *snapshot_parse(GString *file, const char *path, struct emu_error *err)
{
    g_autoptr(snapshot_t) snapshot = g_rc_box_new0(struct snapshot);
    snapshot->file = file;
    snapshot->areas = g_array_new(FALSE, FALSE, sizeof(struct area));
    return parse(snapshot, path, err) ? g_steal_pointer(&snapshot) : NULL;
}

struct snapshot *snapshot_ref(struct snapshot *snapshot)
{
    return g_rc_box_acquire(snapshot);
}

static void snapshot_clear(void *data)
{
    struct snapshot *snapshot = data;
    g_string_free(snapshot->file, TRUE);
    g_free(snapshot->game);
    g_array_unref(snapshot->areas);
}

void snapshot_unref(struct snapshot *snapshot)
{
    g_rc_box_release_full(snapshot, snapshot_clear);
}

const uint8_t *snapshot_region(const struct snapshot *snapshot, const char *name, size_t *size,
                               struct emu_error *err)
{
    const uint8_t *data = snapshot->data;
    for (unsigned i = 0; i < snapshot->areas->len; i++) {
        const struct area *area = &g_array_index(snapshot->areas, struct area, i);
        *size = area->size;
        if (strcmp(area->base, name) == 0)
            return data;
        data += area->size;
    }
    emu_fail(err, EMU_NOT_FOUND, "the snapshot has no region \"%s\"", name);
    return NULL;
}
