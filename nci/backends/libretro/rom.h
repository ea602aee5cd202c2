/* A game's file, plain or zipped, with the name and checksum that RetroArch gives it. Only the
 * child program links this, for it brings libzip. */
#pragma once

#include "base/error.h"

#include <stdint.h>
#include <string.h>

#define LR_ROM_LIMIT ((size_t)512 * 1024 * 1024)

struct lr_rom {
    char *path;      /* as given, made absolute */
    char *name;      /* `game` in the status */
    char *extension; /* of the ROM itself, in lower case, without the dot; may be empty */
    uint32_t crc32;
    size_t size;
    bool zipped;
    GBytes *bytes; /* its holder may drop them, and set this to NULL, once the core has loaded */
};

/* The file that holds the game, to be freed. `member`, if set, gets the NAME of FILE.zip#NAME, or
 * NULL. It is here so that the programs without libzip have it too. */
static inline char *lr_rom_file(const char *path, const char **member)
{
    const char *mark = g_file_test(path, G_FILE_TEST_EXISTS) ? NULL : strcasestr(path, ".zip#");
    const char *hash = mark ? strchr(mark, '#') : NULL;
    if (member)
        *member = hash ? hash + 1 : NULL;
    return hash ? g_strndup(path, (size_t)(hash - path)) : g_strdup(path);
}

/* Reads a regular file. Of a zip it takes the only file, else the only one with one of
 * `extensions`; FILE.zip#NAME takes that one. Empty or NULL `extensions` are lr_cores_extensions.
 */
struct lr_rom *lr_rom_read(const char *path, char *const *extensions, struct emu_error *err);
void lr_rom_free(struct lr_rom *rom);

typedef struct lr_rom lr_rom;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lr_rom, lr_rom_free)

/* The bytes to give a core that takes them. */
const void *lr_rom_core_data(const struct lr_rom *rom, size_t *size);

/* A common reason for a core to refuse it, or NULL if none shows. */
const char *lr_rom_flaw(const struct lr_rom *rom);

/* The path to give the core. If it `needs_file` and the ROM is zipped, the bytes are written to
 * `scratch`, a private folder that the caller removes, under a name that is not the zip's. */
char *lr_rom_core_path(const struct lr_rom *rom, bool needs_file, const char *scratch,
                       struct emu_error *err);
