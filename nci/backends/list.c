#include "backends/list.h"

#include "backends/bizhawk/backend.h"
#include "backends/retroarch/backend.h"

static const struct backend_type *const types[] = {&ra_backend, &bz_backend};

const struct backend_type *backend_type_find(const char *id, struct emu_error *err)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        if (g_ascii_strcasecmp(id, types[i]->id) == 0)
            return types[i];
        g_string_append_printf(known, "%s%s", i > 0 ? " or " : "", types[i]->id);
    }
    emu_fail(err, EMU_INVALID, "there is no back end \"%s\": use %s", id, known->str);
    return NULL;
}
