/* A cmocka fixture: each test runs in an empty folder of its own. */
#pragma once

#include "unit.h"

#include <glib.h>
#include <stdio.h>
#include <unistd.h>

static inline int scratch_enter(void **state)
{
    *state = g_dir_make_tmp("emufs-unit-XXXXXX", NULL);
    return *state ? chdir(*state) : -1;
}

static inline int scratch_leave(void **state)
{
    g_autofree char *folder = *state;
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name; (name = g_dir_read_name(dir));)
        remove(name);
    return rmdir(folder);
}

#define scratch_test(test) cmocka_unit_test_setup_teardown(test, scratch_enter, scratch_leave)

static inline void scratch_put(const char *name, const char *text)
{
    assert_true(g_file_set_contents_full(name, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, NULL));
}
