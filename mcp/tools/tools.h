/* The families of tools, one a file. toolbox.c says which a server offers. */
#pragma once

#include "model/value.h"
#include "tool.h"

/* What the schemas of the bizhawk_* tools allow for a number of frames. */
#define TOOL_FRAME_LIMIT 36000

extern const struct tool retroarch_tools[];
extern const char retroarch_instructions[];

extern const struct tool bizhawk_tools[];
extern const char bizhawk_instructions[];

extern const struct tool emulator_tools[];
extern const char emulator_instructions[];

extern const struct tool game_tools[];
extern const char game_instructions[];

extern const struct tool value_tools[];
extern const char value_instructions[];

extern const struct tool play_tools[];
extern const char play_instructions[];

extern const struct tool search_tools[];
extern const char search_instructions[];

extern const struct tool variable_tools[];
extern const struct tool note_tools[];
extern const struct tool achievement_tools[];

/* The argument that names values to read, and what adds them to `report`. */
#define VALUES_ARG(description)                                                                    \
    {                                                                                              \
        "values", ARG_ARRAY, description, .min = 1, .max = VALUES_LIMIT,                           \
                                          .items = ITEMS(ARG_STRING)                               \
    }
bool tool_read_values(struct call *call, cJSON *report);

/* Fails as that would, unless the cause is a pointer or an index, which the game may yet set. */
bool tool_check_values(struct call *call);

/* A JSON number where the bytes are one, else a string. `type` has its order settled. */
cJSON *tool_value_json(const struct type *type, const uint8_t *bytes);

/* Whether `value` means something in the running game. Waits, but reads none of it. */
bool tool_check_value(struct call *call, const char *value, bool writing);

/* As arg_text, for what is to be stored in `value`. Waits. Returns NULL on failure. */
char *tool_value_text(struct call *call, const char *value, const cJSON *given);

/* Actions of emu_vars. */
bool tool_list_types(struct call *call);
bool tool_define_type(struct call *call);
bool tool_remove_type(struct call *call);
bool tool_import_table(struct call *call, const char *path);
void tool_count_types(struct call *call, const struct game *game);

/* Actions of emu_control. */
bool tool_save(struct call *call);
bool tool_load(struct call *call);
bool tool_delete_state(struct call *call);
bool tool_select_slot(struct call *call);
bool tool_list_states(struct call *call);
bool tool_speed(struct call *call);

/* These add to the result's data what they can find out. */
void tool_describe_states(struct call *call);
void tool_describe_game_file(struct call *call);

/* Adds the first `most` names to the result's data under `key`, and the number left out. */
void tool_add_names(struct call *call, const char *key, const GPtrArray *names, unsigned most);
#define NAMES_IN_STATUS 50U
