#include "backends/libretro/rom.h"

#include "backends/libretro/cores.h"
#include "base/file.h"

#include <string.h>
#include <zip.h>
#include <zlib.h>

/* RetroArch sums only this much of a file that is not zipped. */
#define SUMMED_BYTES ((size_t)64 * 1024 * 1024)
#define EXTENSION_LIMIT 16

G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_t, zip_discard)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_file_t, zip_fclose)

static const char *last_part(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static char *name_of(const char *path)
{
    const char *name = last_part(path);
    const char *dot = strrchr(name, '.');
    return dot ? g_strndup(name, (size_t)(dot - name)) : g_strdup(name);
}

/* Letters and digits only, so that one from a zip is safe in a file's name. */
static char *extension_of(const char *path)
{
    const char *dot = strrchr(last_part(path), '.');
    char *extension = g_ascii_strdown(dot ? dot + 1 : "", -1);
    size_t length = strspn(extension, G_CSET_a_2_z G_CSET_DIGITS);
    if (extension[length] || length > EXTENSION_LIMIT)
        *extension = '\0';
    return extension;
}

static uint32_t sum(GBytes *bytes, size_t limit)
{
    return (uint32_t)crc32_z(0, g_bytes_get_data(bytes, NULL), MIN(g_bytes_get_size(bytes), limit));
}

static bool fail_too_big(const char *what, const char *path, struct emu_error *err)
{
    return emu_fail(err, EMU_TOO_BIG, "%s%s is over the limit of %zu MiB for a ROM", what, path,
                    LR_ROM_LIMIT >> 20);
}

static GBytes *read_whole(const char *path, struct emu_error *err)
{
    err = EMU_ERROR_OR_OWN(err);
    GString *content = file_read(path, LR_ROM_LIMIT, err);
    if (!content && err->code == EMU_TOO_BIG)
        fail_too_big("", path, err);
    return content ? g_string_free_to_bytes(content) : NULL;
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
    g_autofree char *extension = extension_of(name);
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
static GBytes *inflate_member(zip_t *zip, const char *path, uint64_t index, struct emu_error *err)
{
    zip_stat_t info;
    g_autoptr(zip_file_t) file = zip_fopen_index(zip, index, 0);
    if (!file || zip_stat_index(zip, index, 0, &info) != 0) {
        emu_fail(err, EMU_INVALID, "cannot unpack %s: %s", path, zip_strerror(zip));
        return NULL;
    }
    g_autofree char *data = info.size <= LR_ROM_LIMIT ? g_try_malloc(info.size + 1) : NULL;
    if (!data) {
        fail_too_big("the game in ", path, err);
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

static bool unzip(struct lr_rom *rom, const char *path, const char *member, char *const *extensions,
                  struct emu_error *err)
{
    g_autoptr(GBytes) archive = read_whole(path, err);
    g_autoptr(zip_t) zip = archive ? open_zip(archive, path, err) : NULL;
    if (!zip)
        return false;

    uint64_t index = 0;
    g_auto(GStrv) known = extensions && *extensions ? NULL : lr_cores_extensions();
    if (member && !find_member(zip, path, member, &index, err))
        return false;
    if (!member && !choose_member(zip, path, known ? known : extensions, &index, err))
        return false;
    rom->bytes = inflate_member(zip, path, index, err);
    if (!rom->bytes)
        return false;
    rom->zipped = true;
    rom->name = name_of(member ? member : path);
    rom->extension = extension_of(zip_get_name(zip, index, 0));
    rom->crc32 = sum(rom->bytes, LR_ROM_LIMIT);
    return true;
}

static bool read_rom(struct lr_rom *rom, char *const *extensions, struct emu_error *err)
{
    const char *mark = strcasestr(rom->path, ".zip#");
    if (mark && !g_file_test(rom->path, G_FILE_TEST_EXISTS)) {
        const char *hash = strchr(mark, '#');
        g_autofree char *archive = g_strndup(rom->path, (size_t)(hash - rom->path));
        return unzip(rom, archive, hash + 1, extensions, err);
    }

    /* To an arcade core the zip itself is the game. */
    g_autofree char *extension = extension_of(rom->path);
    bool core_unzips = extensions && g_strv_contains((const char *const *)extensions, "zip");
    if (strcmp(extension, "zip") == 0 && !core_unzips)
        return unzip(rom, rom->path, NULL, extensions, err);

    rom->bytes = read_whole(rom->path, err);
    if (!rom->bytes)
        return false;
    rom->name = name_of(rom->path);
    rom->extension = g_steal_pointer(&extension);
    rom->crc32 = sum(rom->bytes, SUMMED_BYTES);
    return true;
}

struct lr_rom *lr_rom_read(const char *path, char *const *extensions, struct emu_error *err)
{
    g_autoptr(lr_rom) rom = g_new0(struct lr_rom, 1);
    /* Not g_canonicalize_filename: a .. after a link does not lead where the text suggests. */
    g_autofree char *here = g_path_is_absolute(path) ? g_strdup("") : g_get_current_dir();
    rom->path = g_build_filename(here, path, NULL);
    if (!read_rom(rom, extensions, err))
        return NULL;
    if (g_bytes_get_size(rom->bytes) == 0) {
        emu_fail(err, EMU_INVALID, "%s%s is empty", rom->zipped ? "the game in " : "", rom->path);
        return NULL;
    }
    return g_steal_pointer(&rom);
}

void lr_rom_free(struct lr_rom *rom)
{
    if (!rom)
        return;
    g_free(rom->path);
    g_free(rom->name);
    g_free(rom->extension);
    g_clear_pointer(&rom->bytes, g_bytes_unref);
    g_free(rom);
}

char *lr_rom_core_path(const struct lr_rom *rom, bool needs_file, const char *scratch,
                       struct emu_error *err)
{
    if (!rom->zipped)
        return g_strdup(rom->path);

    /* Even a core that is given the bytes may tell the console by the path's extension. */
    g_autofree char *path = g_strdup_printf("%s/game.%s", scratch, rom->extension);
    if (needs_file && !file_write_unsynced(path, g_bytes_get_data(rom->bytes, NULL),
                                           g_bytes_get_size(rom->bytes), err))
        return NULL;
    return g_steal_pointer(&path);
}
