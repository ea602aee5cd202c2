/* Which file RetroArch is running. It tells only the game's name, but states and overrides depend
 * on the file's folder. */
#pragma once

#include "backends/common/config.h"
#include "backends/retroarch/setup/launch.h"

/* The files that may be the running game, the likeliest first, each as RetroArch shortens it: its
 * folder and its name without the extension. They come from the command line, and from the history
 * of what was loaded since `started`. `game` is NULL where the name is unknown. */
GPtrArray *ra_content_find(struct ra_config *config, const char *config_path,
                           const struct ra_launch *launch, int64_t started, const char *game);

/* The name of the folder that holds `content`, to be freed. */
char *ra_content_folder_name(const char *content);
