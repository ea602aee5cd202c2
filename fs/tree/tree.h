/* The folders of the tree, each defined beside its hooks. */
#pragma once

#include "call.h"

extern const struct node config_nodes[], control_nodes[], pad_nodes[];

bool slot_render(struct call *call, GString *out);
bool slot_apply(struct call *call, const char *text);
bool screen_render(struct call *call, GString *out);
