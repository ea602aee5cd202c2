/* For a build without librcheevos. There is never a judge, so nothing that takes one is called. */
#include "model/achievements/judge.h"
#include "model/achievements/syntax.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

/* NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter) */

bool rule_require_library(struct emu_error *err)
{
    return emu_fail(err, EMU_UNSUPPORTED,
                    "this emufs was built without librcheevos, which achievements need; install "
                    "librcheevos-dev, and build again");
}

bool rule_check(enum rule_kind kind, const char *text, struct emu_error *err)
{
    return rule_require_library(err);
}

bool rule_knows_format(const char *format)
{
    return false;
}

struct judge *judge_new(sight_find_fn *find, judge_event_fn *on_event, void *data)
{
    return NULL;
}

void judge_free(struct judge *judge)
{
    g_assert_not_reached();
}

cJSON *judge_ask(struct judge *judge, const cJSON *request, struct emu_error *err)
{
    g_assert_not_reached();
}

void judge_restart(struct judge *judge)
{
    g_assert_not_reached();
}

void judge_arm(struct judge *judge)
{
    g_assert_not_reached();
}

void judge_frame(struct judge *judge)
{
    g_assert_not_reached();
}

void judge_rehearse(struct judge *judge, bool all)
{
    g_assert_not_reached();
}

void judge_doubt(struct judge *judge)
{
    g_assert_not_reached();
}

bool judge_achieved(const struct judge *judge, const char *name, bool *met, struct emu_error *err)
{
    g_assert_not_reached();
}

struct judge_status *judge_status(struct judge *judge)
{
    g_assert_not_reached();
}

/* NOLINTEND(misc-unused-parameters,readability-non-const-parameter) */
