/* Asking librcheevos whether it takes a text, and wording why not. */
#pragma once

#include "base/error.h"

/* A rule is one thing that is evaluated each frame. */
enum rule_kind {
    RULE_ACHIEVEMENT,
    RULE_LEADERBOARD,
    RULE_PRESENCE,
};

/* RetroAchievements's own limit for a trigger or a script, in bytes. */
#define RULE_TEXT_LIMIT 65535

static inline const char *rule_kind_word(enum rule_kind kind)
{
    static const char *const words[] = {"achievement", "leaderboard", "presence"};
    return words[kind];
}

/* Fails with EMU_UNSUPPORTED in a build without librcheevos. */
bool rule_require_library(struct emu_error *err);

/* Fails with EMU_INVALID and librcheevos's reason, or with EMU_TOO_BIG. */
bool rule_check(enum rule_kind kind, const char *text, struct emu_error *err);

/* Whether librcheevos knows this way of showing a leaderboard's value. */
bool rule_knows_format(const char *format);
