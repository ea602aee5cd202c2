#include "features/store/state_format.h"

#include "base/file.h"
#include "features/store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#define FORMAT "state"
/* A state without progress keeps the first version, so that older releases still load it. */
#define PLAIN_VERSION 1
#define PROGRESS_VERSION 2
#define HEADER_LIMIT 1024

bool state_file_write(const char *path, const struct state_header *header, GBytes *state,
                      const char *progress, struct emu_error *err)
{
    size_t size = 0;
    const void *data = g_bytes_get_data(state, &size);
    g_autoptr(GString) file = g_string_new(NULL);
    g_string_printf(file,
                    "emufs-" FORMAT " %d\ngame %s\nformat %s\ncore %s\nsize %zu\ncrc32 %08lx\n",
                    progress ? PROGRESS_VERSION : PLAIN_VERSION, header->game, header->format,
                    header->core, size, crc32_z(0, data, size));
    if (progress)
        g_string_append_printf(file, "progress-size %zu\nprogress-crc32 %08lx\n", strlen(progress),
                               crc32_z(0, (const Bytef *)progress, strlen(progress)));
    g_string_append_c(file, '\n');
    g_string_append_len(file, data, (gssize)size);
    g_string_append(file, progress ? progress : "");
    return file_write(path, file->str, file->len, err);
}

/* Takes the line "KEY WORD" off the front of `*text`. */
static bool take_word(const char **text, const char *key, char *word, size_t room)
{
    size_t key_length = strlen(key);
    if (!g_str_has_prefix(*text, key) || (*text)[key_length] != ' ')
        return false;
    const char *start = *text + key_length + 1;
    size_t length = 0;
    while (g_ascii_isgraph(start[length]))
        length++;
    if (length == 0 || length >= room || start[length] != '\n')
        return false;
    g_strlcpy(word, start, length + 1);
    *text = start + length + 1;
    return true;
}

static bool take_number(const char **text, const char *key, unsigned base, uint64_t max,
                        uint64_t *number)
{
    char word[24];
    return take_word(text, key, word, sizeof word) &&
           g_ascii_string_to_unsigned(word, base, 0, max, number, NULL);
}

/* Returns the length of the header, or 0. */
static size_t parse_header(const GString *file, const char *path, struct state_header *header,
                           struct emu_error *err)
{
    const char *plain = store_check_header(file, FORMAT, PLAIN_VERSION, path, NULL);
    const char *text =
        plain ? plain : store_check_header(file, FORMAT, PROGRESS_VERSION, path, err);
    if (!text)
        return 0;
    uint64_t crc = 0;
    uint64_t progress_crc = 0;
    header->progress_size = 0;
    bool ok = take_word(&text, "game", header->game, sizeof header->game) &&
              take_word(&text, "format", header->format, sizeof header->format) &&
              take_word(&text, "core", header->core, sizeof header->core) &&
              take_number(&text, "size", 10, (uint64_t)STATE_SIZE_LIMIT, &header->size) &&
              take_number(&text, "crc32", 16, UINT32_MAX, &crc);
    if (ok && !plain)
        ok = take_number(&text, "progress-size", 10, (uint64_t)STATE_PROGRESS_LIMIT,
                         &header->progress_size) &&
             take_number(&text, "progress-crc32", 16, UINT32_MAX, &progress_crc);
    if (!ok || *text != '\n') {
        store_damaged(path, "its header is wrong", err);
        return 0;
    }
    header->crc32 = (uint32_t)crc;
    header->progress_crc32 = (uint32_t)progress_crc;
    return (size_t)(text + 1 - file->str);
}

bool state_file_read_header(const char *path, struct state_header *header, struct emu_error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0)
        return emu_fail_errno(err, errno, "cannot open %s", path);
    char start[HEADER_LIMIT];
    ssize_t got = pread(fd, start, sizeof start, 0);
    int cause = errno;
    close(fd);
    if (got < 0)
        return emu_fail_errno(err, cause, "cannot read %s", path);
    g_autoptr(GString) text = g_string_new_len(start, got);
    return parse_header(text, path, header, err) > 0;
}

GBytes *state_file_read(const char *path, struct state_header *header, char **progress,
                        struct emu_error *err)
{
    g_autoptr(GString) file =
        file_read(path, STATE_SIZE_LIMIT + STATE_PROGRESS_LIMIT + HEADER_LIMIT, err);
    size_t start = file ? parse_header(file, path, header, err) : 0;
    if (start == 0)
        return NULL;
    if (file->len - start != header->size + header->progress_size) {
        store_damaged(path, "it has the wrong size", err);
        return NULL;
    }
    const char *after = file->str + start + header->size;
    if (crc32_z(0, (const Bytef *)file->str + start, header->size) != header->crc32 ||
        crc32_z(0, (const Bytef *)after, header->progress_size) != header->progress_crc32) {
        store_damaged(path, "its checksum is wrong", err);
        return NULL;
    }
    if (progress)
        *progress = header->progress_size > 0 ? g_strdup(after) : NULL;
    g_autoptr(GBytes) whole = g_string_free_to_bytes(g_steal_pointer(&file));
    return g_bytes_new_from_bytes(whole, start, header->size);
}
