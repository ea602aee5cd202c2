#include "backends/list.h"

#include "backends/bizhawk/backend.h"
#include "backends/libretro/backend.h"
#include "backends/retroarch/backend.h"

const struct backend_type *const backend_types[] = {&ra_backend, &bz_backend, &lr_backend, NULL};

const struct backend_type *backend_type_find(const char *id, struct emu_error *err)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t i = 0; backend_types[i]; i++) {
        if (g_ascii_strcasecmp(id, backend_types[i]->id) == 0)
            return backend_types[i];
        g_string_append_printf(known, "%s%s", i > 0 ? " or " : "", backend_types[i]->id);
    }
    emu_fail(err, EMU_INVALID, "there is no back end \"%s\": use %s", id, known->str);
    return NULL;
}
