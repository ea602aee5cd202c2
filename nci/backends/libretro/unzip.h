/* Taking the game out of a zip, with no I/O. */
#pragma once

#include "base/error.h"

struct lr_unzip {
    const char *path;   /* for messages */
    const char *member; /* NULL to choose by `extensions` */
    char *const *extensions;
    size_t limit; /* on the game's size */
};

/* The game's bytes, and its `extension`, to be freed. */
GBytes *lr_unzip(GBytes *archive, const struct lr_unzip *request, char **extension,
                 struct emu_error *err);

/* In lower case. Empty unless it is a few letters and digits, so it is safe in a file's name. */
char *lr_extension_of(const char *path);
