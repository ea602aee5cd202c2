/* RetroArch's configuration files, read as it reads them. They are never written. */
#pragma once

#include "base/error.h"

#include <stdint.h>

struct ra_config {
    GHashTable *values;
    char *home;    /* what ~ stands for */
    char *program; /* what : stands for */
    char *folder;  /* where relative paths start; NULL if that is unknown */
    /* Each path that was read or looked for, with its time of modification then, or -1. */
    GHashTable *files;
};

/* `program` and `folder` may be NULL. */
void ra_config_init(struct ra_config *config, const char *home, const char *program,
                    const char *folder);
void ra_config_clear(struct ra_config *config);

/* `key = value` lines, quotes optional: the first of two wins, and lines that are not understood
 * are skipped. They replace the values that are there. */
void ra_config_add_text(struct ra_config *config, const char *text, size_t length);

/* The same from a file, and from those that it names by #include. */
bool ra_config_add_file(struct ra_config *config, const char *path, struct emu_error *err);

/* Adds `path` to config->files. */
void ra_config_depend_on(struct ra_config *config, const char *path);

/* NULL if the key is unset. */
const char *ra_config_text(const struct ra_config *config, const char *key);
bool ra_config_switch(const struct ra_config *config, const char *key, bool otherwise);
int ra_config_number(const struct ra_config *config, const char *key, int min, int max,
                     int otherwise);

/* An absolute path, to be freed; NULL if `text` is NULL or leaves the choice to RetroArch. */
char *ra_config_expand(const struct ra_config *config, const char *text);

/* The same for the value of `key`. */
char *ra_config_path(const struct ra_config *config, const char *key);

/* Where retroarch.cfg may be, the likeliest first. `own_folder` is usually ~/.config/retroarch. */
GPtrArray *ra_config_places(const char *own_folder, const char *home);
