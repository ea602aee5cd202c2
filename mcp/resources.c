#include "resources.h"

#include "emulator/picture.h"
#include "features/status.h"

#include <string.h>

struct resource {
    const char *uri, *name, *mime_type, *description;
    /* Fills in `item`. It may set `caveat`, which is then sent along as text. */
    bool (*read)(const struct toolbox *toolbox, cJSON *item, const char **caveat,
                 struct emu_error *err);
};

static bool read_status(const struct toolbox *toolbox, cJSON *item, const char **caveat,
                        struct emu_error *err)
{
    (void)caveat;
    g_autoptr(cJSON) report = status_report(toolbox->session, err);
    if (!report)
        return false;
    g_autofree char *text = json_print(report);
    cJSON_AddStringToObject(item, "text", text);
    return true;
}

static bool read_screen(const struct toolbox *toolbox, cJSON *item, const char **caveat,
                        struct emu_error *err)
{
    g_auto(emu_picture_t) picture = {0};
    if (!emu_picture(toolbox->emu, &picture, err))
        return false;
    *caveat = picture.caveat;
    GBytes *png = picture.png;
    g_autofree char *blob = g_base64_encode(g_bytes_get_data(png, NULL), g_bytes_get_size(png));
    cJSON_AddStringToObject(item, "blob", blob);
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
    const char *caveat = NULL;
    cJSON *item = json_append_object(contents);
    identify(resource, item);
    if (!resource->read(toolbox, item, &caveat, err))
        return false;
    if (caveat) {
        cJSON *text = json_append_object(contents);
        cJSON_AddStringToObject(text, "uri", resource->uri);
        cJSON_AddStringToObject(text, "mimeType", "text/plain");
        cJSON_AddStringToObject(text, "text", caveat);
    }
    return true;
}
