/* The tools that one server offers: choosing, listing and running them. */
#pragma once

#include "tool.h"

enum tool_set {
    TOOLS_EMU = 1 << 0,
    TOOLS_COMPAT = 1 << 1, /* those of the server that we replace for this back end */
    TOOLS_ALL = TOOLS_EMU | TOOLS_COMPAT,
};

struct toolbox {
    struct session *session;
    struct emu *emu;
    enum tool_set set;
};

/* An array of MCP tools. `annotated` is false for a revision that has no annotations. */
cJSON *toolbox_list(const struct toolbox *toolbox, bool annotated);

/* Also finds what --read-only hides, so that a call can be told why it is refused. */
const struct tool *toolbox_find(const struct toolbox *toolbox, const char *name);

/* Checks `args`, an object, runs the tool, and fills in `result` whether it fails or not. Waits. */
void toolbox_run(const struct toolbox *toolbox, const struct tool *tool, cJSON *args,
                 bool structured, cJSON *result);

/* What a model should know before its first call. */
char *toolbox_instructions(const struct toolbox *toolbox);
