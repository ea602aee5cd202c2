/* What a rule's conditions stand at, for whoever wants to know which one holds it back. */
#pragma once

#include "model/achievements/rule.h"

/* Appends an object for each condition of an achievement or a leaderboard; see judge.h. */
void conditions_describe(const struct rule *rule, cJSON *array);
