/* A game's file, plain or zipped, with the name and checksum that RetroArch gives it. Only the
 * child program links this, for it brings libzip. */
#pragma once

#include "base/error.h"

#include <stdint.h>

#define LR_ROM_LIMIT ((size_t)512 * 1024 * 1024)

struct lr_rom {
    char *path;      /* as given, made absolute */
    char *name;      /* `game` in the status */
    char *extension; /* of the ROM itself, in lower case, without the dot; may be empty */
    uint32_t crc32;
    bool zipped;
    GBytes *bytes; /* its holder may drop them, and set this to NULL, once the core has loaded */
};

/* Reads a regular file. Of a zip it takes the only file, else the only one with one of
 * `extensions`; FILE.zip#NAME takes that one. Empty or NULL `extensions` are lr_cores_extensions.
 */
struct lr_rom *lr_rom_read(const char *path, char *const *extensions, struct emu_error *err);
void lr_rom_free(struct lr_rom *rom);

typedef struct lr_rom lr_rom;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lr_rom, lr_rom_free)

/* The path to give the core. If it `needs_file` and the ROM is zipped, the bytes are written to
 * `scratch`, a private folder that the caller removes, under a name that is not the zip's. */
char *lr_rom_core_path(const struct lr_rom *rom, bool needs_file, const char *scratch,
                       struct emu_error *err);
