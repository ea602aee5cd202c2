/* The folders of the tree, each defined beside its hooks. */
#pragma once

#include "call.h"

extern const struct node achievement_nodes[], at_nodes[], config_nodes[], control_nodes[],
    export_nodes[], freeze_nodes[], label_nodes[], note_nodes[], pad_nodes[], pointer_nodes[],
    previous_nodes[], region_nodes[], search_nodes[], snapshot_nodes[], state_nodes[],
    trace_nodes[], type_nodes[], variable_nodes[], watch_nodes[];

bool frame_render(struct call *call, GString *out);
bool game_render(struct call *call, GString *out);
bool game_apply(struct call *call, const char *text);
bool speed_render(struct call *call, GString *out);
bool speed_apply(struct call *call, const char *text);
bool save_apply(struct call *call, const char *text);
bool load_apply(struct call *call, const char *text);
bool map_render(struct call *call, GString *out);
bool restore_apply(struct call *call, const char *text);
bool slot_render(struct call *call, GString *out);
bool slot_apply(struct call *call, const char *text);
bool screen_render(struct call *call, GString *out);
