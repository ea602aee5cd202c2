/* Achievements as text, for the mount and for MCP alike. */
#pragma once

#include "features/play/achievements/achievements.h"

/* Its state, and a line for each condition with its values, hits and variables. */
WAITS bool report_achievement(struct session *session, const char *name, GString *out,
                              struct emu_error *err);

/* One line for a summary from achievements_list. */
void report_summary(const cJSON *rule, GString *out);

/* A line for each fault in that list, of all files or only of the one `named`. */
void report_faults(const cJSON *list, const char *named, GString *out);

/* What was left out of the sets, and then a summary of each rule that was taken. */
WAITS bool report_sets(struct session *session, GString *out, struct emu_error *err);
