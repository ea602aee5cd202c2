/* The installed libretro cores, and what their .info files say. No core is opened here. */
#pragma once

#include "base/error.h"

struct lr_core {
    char *name;        /* gambatte, for gambatte_libretro.so */
    char *path;        /* absolute */
    char *system;      /* the id that RetroArch reports for it; NULL without an .info file */
    char **extensions; /* lower case, without the dot; may be empty */
    char **firmware;   /* the BIOS files that it calls required, relative to the BIOS folder */
};

void lr_core_free(struct lr_core *core);

typedef struct lr_core lr_core;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lr_core, lr_core_free)

/* Every installed core, the preferred ones first. The array owns them. */
GPtrArray *lr_cores_installed(void);

/* Their names, joined by commas, or "none". */
char *lr_cores_names(const GPtrArray *cores);

/* Whether `wanted` names a core's file, which only the command line may do, rather than a core. */
bool lr_core_is_file(const char *wanted);

/* By name, in any case, or by file. One that is missing is EMU_NOT_FOUND, with its package. */
struct lr_core *lr_core_named(const char *wanted, struct emu_error *err);

/* The best installed core for a lower-case `extension`, else EMU_UNSUPPORTED with the package to
 * install. `game` is for the message. */
struct lr_core *lr_core_for(const char *extension, const char *game, struct emu_error *err);

/* The extensions that an installed or a packaged core runs. Free with g_strfreev. */
char **lr_cores_extensions(void);

/* `given`, which is --bios and must be a folder; if that is NULL, RetroArch's system folder, which
 * need not exist. The result is absolute. */
char *lr_bios_folder(const char *given, struct emu_error *err);

/* Fails with EMU_NOT_FOUND, naming the file, if the core cannot run a game with this extension for
 * want of a BIOS. Some cores abort without one, so ask before loading. */
bool lr_core_has_bios(const struct lr_core *core, const char *extension, const char *folder,
                      struct emu_error *err);

/* Words why retro_load_game failed, and returns false. `asked_for_gpu` is whether the core sent
 * SET_HW_RENDER: the .info files are wrong about that. `last_words` may be NULL. */
bool lr_core_refused(const struct lr_core *core, const char *game, const char *bios_folder,
                     bool asked_for_gpu, const char *last_words, struct emu_error *err);
