/* Memory that two of our processes share by way of a descriptor. */
#pragma once

#include <stddef.h>

/* -1 on failure. Its pages are zero, and take no memory until they are touched. */
int lr_shared_new(const char *name, size_t size);

/* NULL on failure, as for an `fd` of -1. */
void *lr_shared_map(int fd, size_t size);
