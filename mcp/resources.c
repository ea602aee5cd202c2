#include "resources.h"

#include "emulator/control.h"
#include "features/status.h"

#include <string.h>

struct resource {
    const char *uri, *name, *mime_type, *description;
    bool (*read)(const struct toolbox *toolbox, cJSON *contents, struct emu_error *err);
};

static bool read_status(const struct toolbox *toolbox, cJSON *contents, struct emu_error *err)
{
    g_autoptr(cJSON) report = status_report(toolbox->session, err);
    if (!report)
        return false;
    g_autofree char *text = json_print(report);
    cJSON_AddStringToObject(contents, "text", text);
    return true;
}

static bool read_screen(const struct toolbox *toolbox, cJSON *contents, struct emu_error *err)
{
    g_autoptr(GBytes) png = NULL;
    if (!emu_screenshot(toolbox->emu, &png, err))
        return false;
    g_autofree char *blob = g_base64_encode(g_bytes_get_data(png, NULL), g_bytes_get_size(png));
    cJSON_AddStringToObject(contents, "blob", blob);
    return true;
}

static const struct resource resources[] = {
    {"emufs://status", "status", "application/json", "The emulator's state and its game",
     read_status},
    {"emufs://screen.png", "screen", "image/png", "The game's picture now", read_screen},
};

static void identify(const struct resource *resource, cJSON *object)
{
    cJSON_AddStringToObject(object, "uri", resource->uri);
    cJSON_AddStringToObject(object, "mimeType", resource->mime_type);
}

cJSON *resources_list(void)
{
    cJSON *list = cJSON_CreateArray();
    for (size_t i = 0; i < G_N_ELEMENTS(resources); i++) {
        cJSON *entry = json_append_object(list);
        identify(&resources[i], entry);
        cJSON_AddStringToObject(entry, "name", resources[i].name);
        cJSON_AddStringToObject(entry, "description", resources[i].description);
    }
    return list;
}

const struct resource *resource_find(const char *uri)
{
    for (size_t i = 0; i < G_N_ELEMENTS(resources); i++) {
        if (strcmp(resources[i].uri, uri) == 0)
            return &resources[i];
    }
    return NULL;
}

bool resource_read(const struct resource *resource, const struct toolbox *toolbox, cJSON *contents,
                   struct emu_error *err)
{
    identify(resource, contents);
    return resource->read(toolbox, contents, err);
}
