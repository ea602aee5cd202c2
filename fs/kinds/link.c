/* Symbolic links: `render` gives the target. They are never opened. */
#include "node.h"

#include <sys/stat.h>

const struct kind kind_link = {.type = S_IFLNK};
