#include "backends/libretro/unzip.h"

#include <string.h>
#include <zip.h>

#define EXTENSION_LIMIT 16

G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_t, zip_discard)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_file_t, zip_fclose)

static const char *last_part(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *lr_extension_of(const char *path)
{
    const char *dot = strrchr(last_part(path), '.');
    char *extension = g_ascii_strdown(dot ? dot + 1 : "", -1);
    size_t length = strspn(extension, G_CSET_a_2_z G_CSET_DIGITS);
    if (extension[length] || length > EXTENSION_LIMIT)
        *extension = '\0';
    return extension;
}

enum likeness {
    NO_FILE,
    SOME_FILE,
    PERHAPS_A_GAME,
    A_GAME,
};

static enum likeness likeness_of(const char *name, char *const *extensions)
{
    /* Cores claim these too, but beside another game they are its manual or its tools. */
    static const char *const doubtful[] = {"md", "txt", "png", "bin", "exe", "zip", NULL};

    /* macOS adds a hidden ._NAME for each file. */
    if (!name || !*last_part(name) || *last_part(name) == '.')
        return NO_FILE;
    g_autofree char *extension = lr_extension_of(name);
    if (!g_strv_contains((const char *const *)extensions, extension))
        return SOME_FILE;
    return g_strv_contains(doubtful, extension) ? PERHAPS_A_GAME : A_GAME;
}

static bool choose_member(zip_t *zip, const char *path, char *const *extensions, uint64_t *index,
                          struct emu_error *err)
{
    enum likeness best = NO_FILE;
    const char *rival = NULL;
    for (uint64_t i = 0; i < (uint64_t)zip_get_num_entries(zip, 0); i++) {
        const char *name = zip_get_name(zip, i, 0);
        enum likeness likeness = likeness_of(name, extensions);
        if (likeness > best) {
            best = likeness;
            *index = i;
            rival = NULL;
        } else if (likeness == best && !rival) {
            rival = name;
        }
    }
    if (best == NO_FILE || (best == SOME_FILE && rival))
        return emu_fail(err, EMU_INVALID, "%s holds no file that is named like a game", path);
    if (rival)
        return emu_fail(err, EMU_INVALID,
                        "%s holds more than one game, such as %s and %s; choose one by adding "
                        "#NAME to the path",
                        path, zip_get_name(zip, *index, 0), rival);
    return true;
}

static bool find_member(zip_t *zip, const char *path, const char *member, uint64_t *index,
                        struct emu_error *err)
{
    int64_t found = zip_name_locate(zip, member, 0);
    *index = (uint64_t)found;
    return found >= 0 || emu_fail(err, EMU_NOT_FOUND, "%s holds no file called %s", path, member);
}

/* The size is the zip's own claim, so inflating stops one byte past it. */
static GBytes *inflate_member(zip_t *zip, const char *path, uint64_t index, size_t limit,
                              struct emu_error *err)
{
    zip_stat_t info;
    g_autoptr(zip_file_t) file = zip_fopen_index(zip, index, 0);
    if (!file || zip_stat_index(zip, index, 0, &info) != 0) {
        emu_fail(err, EMU_INVALID, "cannot unpack %s: %s", path, zip_strerror(zip));
        return NULL;
    }
    g_autofree char *data = info.size <= limit ? g_try_malloc(info.size + 1) : NULL;
    if (!data) {
        emu_fail(err, EMU_TOO_BIG, "the game in %s is over the limit of %zu MiB for a ROM", path,
                 limit >> 20);
        return NULL;
    }

    uint64_t size = 0;
    int64_t got = 0;
    while (size <= info.size && (got = zip_fread(file, data + size, info.size + 1 - size)) > 0)
        size += (uint64_t)got;
    if (got < 0 || size != info.size) {
        emu_fail(err, EMU_INVALID, "%s is damaged: %s", path,
                 got < 0 ? zip_file_strerror(file) : "its game has another size than it says");
        return NULL;
    }
    return g_bytes_new_take(g_steal_pointer(&data), size);
}

static zip_t *open_zip(GBytes *bytes, const char *path, struct emu_error *err)
{
    zip_error_t error;
    zip_error_init(&error);
    zip_source_t *source =
        zip_source_buffer_create(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), 0, &error);
    zip_t *zip = source ? zip_open_from_source(source, ZIP_RDONLY, &error) : NULL;
    if (!zip) {
        zip_source_free(source);
        emu_fail(err, EMU_INVALID, "%s is cut short, or is no zip: %s", path,
                 zip_error_strerror(&error));
    }
    zip_error_fini(&error);
    return zip;
}

GBytes *lr_unzip(GBytes *archive, const struct lr_unzip *request, char **extension,
                 struct emu_error *err)
{
    g_autoptr(zip_t) zip = open_zip(archive, request->path, err);
    if (!zip)
        return NULL;
    uint64_t index = 0;
    if (request->member && !find_member(zip, request->path, request->member, &index, err))
        return NULL;
    if (!request->member && !choose_member(zip, request->path, request->extensions, &index, err))
        return NULL;
    GBytes *game = inflate_member(zip, request->path, index, request->limit, err);
    if (game)
        *extension = lr_extension_of(zip_get_name(zip, index, 0));
    return game;
}
