#include "backends/libretro/rom.h"

#include "backends/libretro/cores.h"
#include "backends/libretro/unzip.h"
#include "base/file.h"

#include <string.h>
#include <zlib.h>

/* RetroArch sums only this much of a file that is not zipped. */
#define SUMMED_BYTES ((size_t)64 * 1024 * 1024)

#define GBA_FIXED_BYTE 0xb2
#define COPIER_HEADER 512
#define SUPER_NES_BANK ((size_t)32 * 1024)

static char *name_of(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    const char *dot = strrchr(name, '.');
    return dot ? g_strndup(name, (size_t)(dot - name)) : g_strdup(name);
}

static uint32_t sum(GBytes *bytes, size_t limit)
{
    return (uint32_t)crc32_z(0, g_bytes_get_data(bytes, NULL), MIN(g_bytes_get_size(bytes), limit));
}

static GBytes *read_whole(const char *path, struct emu_error *err)
{
    err = EMU_ERROR_OR_OWN(err);
    GString *content = file_read(path, LR_ROM_LIMIT, err);
    if (!content && err->code == EMU_TOO_BIG)
        emu_fail(err, EMU_TOO_BIG, "%s is over the limit of %zu MiB for a ROM", path,
                 LR_ROM_LIMIT >> 20);
    return content ? g_string_free_to_bytes(content) : NULL;
}

static bool unzip(struct lr_rom *rom, const char *path, const char *member, char *const *extensions,
                  struct emu_error *err)
{
    g_autoptr(GBytes) archive = read_whole(path, err);
    if (!archive)
        return false;
    g_auto(GStrv) known = extensions && *extensions ? NULL : lr_cores_extensions();
    struct lr_unzip request = {
        .path = path,
        .member = member,
        .extensions = known ? known : extensions,
        .limit = LR_ROM_LIMIT,
    };
    rom->bytes = lr_unzip(archive, &request, &rom->extension, err);
    if (!rom->bytes)
        return false;
    rom->zipped = true;
    rom->name = name_of(member ? member : path);
    rom->crc32 = sum(rom->bytes, LR_ROM_LIMIT);
    return true;
}

static bool read_rom(struct lr_rom *rom, char *const *extensions, struct emu_error *err)
{
    const char *member = NULL;
    g_autofree char *file = lr_rom_file(rom->path, &member);
    if (member)
        return unzip(rom, file, member, extensions, err);

    /* To an arcade core the zip itself is the game. */
    g_autofree char *extension = lr_extension_of(rom->path);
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
    rom->size = g_bytes_get_size(rom->bytes);
    if (rom->size == 0) {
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

/* Many SNES files start with a header that a copier device added. bsnes-mercury sees it only in
 * front of a multiple of 512 KiB, and otherwise runs it as a part of the ROM. */
const void *lr_rom_core_data(const struct lr_rom *rom, size_t *size)
{
    static const char *const super_nes[] = {"smc", "sfc", "swc", "fig", NULL};
    bool has_header = g_strv_contains(super_nes, rom->extension) && rom->size > COPIER_HEADER &&
                      rom->size % SUPER_NES_BANK == COPIER_HEADER;
    size_t skipped = has_header ? COPIER_HEADER : 0;
    *size = rom->size - skipped;
    return (const uint8_t *)g_bytes_get_data(rom->bytes, NULL) + skipped;
}

const char *lr_rom_flaw(const struct lr_rom *rom)
{
    const uint8_t *bytes = rom->bytes ? g_bytes_get_data(rom->bytes, NULL) : NULL;
    if (bytes && strcmp(rom->extension, "gba") == 0 && rom->size > GBA_FIXED_BYTE &&
        bytes[GBA_FIXED_BYTE] != 0x96)
        return "its header lacks the byte 0x96 at 0xB2; if it is a GBA ROM, run gbafix on a copy";
    return NULL;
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
