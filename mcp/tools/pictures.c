#include "tools/pictures.h"

#define DEFAULT_GRID 16
#define LEAST_GRID 2

/* The official clients take a message of 10 MiB at most, and base64 adds a third. */
#define BYTES_LIMIT ((size_t)6 * 1024 * 1024)

static unsigned grid_of(const struct call *call)
{
    if (arg_boolean(call->args, "grid"))
        return DEFAULT_GRID;
    return (unsigned)arg_integer(call->args, "grid");
}

bool pictures_are_shaped(const struct call *call)
{
    return json_get(call->args, "scale") || json_get(call->args, "crop") || grid_of(call) > 0;
}

static unsigned item_of(const cJSON *array, int index)
{
    return (unsigned)cJSON_GetArrayItem(array, index)->valuedouble;
}

bool pictures_begin(struct call *call, struct pictures *pictures)
{
    *pictures = (struct pictures){0};
    struct view_request *request = &pictures->request;
    request->scale = (unsigned)arg_integer(call->args, "scale");
    request->grid = grid_of(call);
    if (request->grid > 0 && request->grid < LEAST_GRID)
        return emu_fail(&call->err, EMU_RANGE,
                        "`grid` is the distance between lines, such as 8 or 16, not %u",
                        request->grid);
    const cJSON *crop = json_get(call->args, "crop");
    if (!crop)
        return true;
    request->crop =
        (struct rectangle){item_of(crop, 0), item_of(crop, 1), item_of(crop, 2), item_of(crop, 3)};
    return (request->crop.width > 0 && request->crop.height > 0) ||
           emu_fail(&call->err, EMU_RANGE,
                    "`crop` is [x, y, width, height], and its width and height cannot be 0");
}

bool pictures_add(struct call *call, struct pictures *pictures, cJSON *report)
{
    g_auto(view_t) view = {0};
    if (!view_take(call->session, &pictures->request, &view, &call->err))
        return false;
    size_t size = g_bytes_get_size(view.png);
    if (size > BYTES_LIMIT - pictures->bytes) {
        g_string_printf(view.remarks,
                        "Left out: a result holds %zu MiB of pictures at most; use `crop`, or a "
                        "smaller `scale`.",
                        BYTES_LIMIT >> 20);
    } else {
        pictures->bytes += size;
        call_add_image(call, view.png);
    }
    if (view.remarks->len > 0)
        cJSON_AddStringToObject(report, "picture", view.remarks->str);
    return true;
}

bool tool_screenshot(struct call *call)
{
    struct pictures pictures;
    g_autoptr(cJSON) report = cJSON_CreateObject();
    if (!pictures_begin(call, &pictures) || !pictures_add(call, &pictures, report))
        return false;
    const char *remarks = json_string(report, "picture");
    if (pictures.bytes == 0)
        return emu_fail(&call->err, EMU_TOO_BIG, "%s", remarks);
    return !remarks || call_say(call, "%s", remarks);
}
