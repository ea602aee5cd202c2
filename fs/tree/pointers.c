/* pointers/. */
#include "features/search/pointer_scan.h"
#include "tree/tree.h"

#include <inttypes.h>

static const struct pointer_scan *scan_of(struct call *call)
{
    return pointer_scan_find(call->session, call->inode->parent->name, &call->err);
}

static bool ask(struct call *call, const struct scan_request *request)
{
    return scan_of(call) &&
           pointer_scan_apply(call->session, call->inode->parent->name, request, &call->err);
}

static bool setting_render(struct call *call, GString *out)
{
    const struct pointer_scan *scan = scan_of(call);
    if (!scan)
        return false;
    g_autofree char *text =
        pointer_scan_setting(scan, (enum scan_setting)call->inode->node->number);
    g_string_append_printf(out, "%s\n", text);
    return true;
}

static bool setting_apply(struct call *call, const char *text)
{
    struct scan_request request = {.start_over = true};
    request.settings[call->inode->node->number] = text;
    return ask(call, &request);
}

static bool target_render(struct call *call, GString *out)
{
    const struct pointer_scan *scan = scan_of(call);
    if (scan && pointer_scan_target(scan))
        g_string_append_printf(out, "%s\n", pointer_scan_target(scan));
    return scan != NULL;
}

static bool target_apply(struct call *call, const char *text)
{
    return ask(call, &(struct scan_request){.target = text});
}

static bool count_render(struct call *call, GString *out)
{
    const struct pointer_scan *scan = scan_of(call);
    if (scan)
        g_string_append_printf(out, "%" PRIu64 "\n", pointer_scan_count(scan));
    return scan != NULL;
}

static struct results *scan_listing(struct call *call)
{
    const struct pointer_scan *scan = scan_of(call);
    return scan ? pointer_scan_results(scan) : NULL;
}

static bool scan_exists(struct call *call)
{
    return pointer_scan_find(call->session, call->inode->name, &call->err) != NULL;
}

static bool scan_list(struct call *call, GPtrArray *names)
{
    pointer_scan_names(call->session, names);
    return true;
}

static bool scan_make(struct call *call)
{
    return pointer_scan_apply(call->session, call->inode->name, &(struct scan_request){0},
                              &call->err);
}

static bool scan_remove(struct call *call)
{
    return pointer_scan_end(call->session, call->inode->name, &call->err);
}

static const struct node part_nodes[] = {
    {"target", &kind_text, .render = target_render, .apply = target_apply},
    {"depth", &kind_text, .number = SCAN_DEPTH, .render = setting_render, .apply = setting_apply},
    {"reach", &kind_text, .number = SCAN_REACH, .render = setting_render, .apply = setting_apply},
    {"scope", &kind_text, .number = SCAN_SCOPE, .render = setting_render, .apply = setting_apply},
    {"type", &kind_text, .number = SCAN_TYPE, .render = setting_render, .apply = setting_apply},
    {"align", &kind_text, .number = SCAN_ALIGN, .render = setting_render, .apply = setting_apply},
    {"count", &kind_text, .render = count_render},
    {"results", &kind_listing, .results = scan_listing},
    {0},
};

const struct node pointer_nodes[] = {
    {NULL, &kind_directory, .children = part_nodes, .exists = scan_exists, .list = scan_list,
     .make = scan_make, .remove = scan_remove},
    {0},
};
