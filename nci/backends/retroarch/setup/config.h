/* retroarch.cfg, for what RetroArch does not tell over the network. Only ever read. */
#pragma once

#include "base/net.h"
#include "emulator/options.h"

#define CONFIG_LIMIT ((size_t)4 * 1024 * 1024)

struct config {
    char *path;         /* NULL if none was found */
    GHashTable *values; /* empty then */
};

/* `key = value` lines, quotes optional, as RetroArch reads them: the first of two wins, and lines
 * that are not understood are skipped. Returns a table of strings. */
GHashTable *config_parse(const char *text, size_t length);

/* Reads --config; else, for a local RetroArch, the file in one of the usual places that has its
 * port. Fails only if --config cannot be read. */
struct config *config_load(const struct emu_options *options, const struct sockaddr_in *address,
                           struct emu_error *err);
void config_free(struct config *config);

typedef struct config ra_config;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ra_config, config_free)

bool config_switch(const struct config *config, const char *key, bool otherwise);
int config_number(const struct config *config, const char *key, int min, int max, int otherwise);

/* An absolute path, to be freed; NULL if the key is unset or leaves the choice to RetroArch. */
char *config_folder(const struct config *config, const char *key);
