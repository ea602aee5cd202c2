/* Text, line by line. */
#pragma once

#include <glib.h>

/* The line at `*text`, to be freed. Moves past its end, which is LF, CR or both. */
char *lines_take(const char **text);
