/* What RetroArch knows of the running core, from the core's .info file. */
#pragma once

#include "backends/common/config.h"
#include "backends/retroarch/setup/launch.h"

/* RetroArch lists the cores in libretro_directory, and reads an .info file for each of those. */
enum ra_info_verdict {
    RA_INFO_UNKNOWN,
    RA_INFO_PRESENT,
    RA_INFO_NO_FILE,
    RA_INFO_UNLISTED, /* the core is not in libretro_directory */
};

struct ra_core_info {
    enum ra_info_verdict verdict;
    bool surely_missing; /* by folders that the settings name, not by defaults */
    char *stem;          /* "mgba_libretro"; NULL if no core is seen */
    char *name;          /* "mGBA"; NULL without an .info file */
    char *cores_folder, *info_folder;
};

void ra_core_info_read(struct ra_core_info *info, struct ra_config *config,
                       const struct ra_launch *launch, const struct ra_process *process);
void ra_core_info_clear(struct ra_core_info *info);

/* The folder in `parent` that bears the core's name, to be freed; NULL if there is none. RetroArch
 * uses the name that the core gives itself, which only resembles those that can be seen. */
char *ra_core_info_folder_in(const struct ra_core_info *info, const char *parent);

/* False only if `name`, as a core gives itself, is clearly not the running core's. */
bool ra_core_info_may_be(const struct ra_core_info *info, const char *name);

/* What is wrong and how to mend it, to be freed; NULL if nothing seems to be. */
char *ra_core_info_fault(const struct ra_core_info *info);
