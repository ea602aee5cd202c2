/* The status and the screen as MCP resources. */
#pragma once

#include "toolbox.h"

cJSON *resources_list(void);

const struct resource *resource_find(const char *uri);

/* Appends to the array `contents`. Waits. */
bool resource_read(const struct resource *resource, const struct toolbox *toolbox, cJSON *contents,
                   struct emu_error *err);
