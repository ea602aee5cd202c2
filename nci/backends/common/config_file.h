/* The format of retroarch.cfg and of the cores' .info files. */
#pragma once

#include "base/error.h"

#define CONFIG_LIMIT ((size_t)4 * 1024 * 1024)

struct config {
    char *path;         /* NULL if none was found */
    GHashTable *values; /* empty then */
};

/* `key = value` lines, quotes optional, as RetroArch reads them: the first of two wins, and lines
 * that are not understood are skipped. Returns a table of strings. */
GHashTable *config_parse(const char *text, size_t length);

/* Where retroarch.cfg may be, the likeliest first. */
GPtrArray *config_usual_places(void);

/* An empty one if `path` is NULL. */
struct config *config_read(const char *path, struct emu_error *err);
void config_free(struct config *config);

typedef struct config ra_config;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ra_config, config_free)

bool config_switch(const struct config *config, const char *key, bool otherwise);
int config_number(const struct config *config, const char *key, int min, int max, int otherwise);

/* An absolute path, to be freed; NULL if the key is unset or leaves the choice to RetroArch. */
char *config_folder(const struct config *config, const char *key);
