/* search/. */
#include "features/search/search.h"
#include "tree/tree.h"

#include <inttypes.h>

enum part {
    PART_TYPE,
    PART_SCOPE,
    PART_ALIGN,
    PART_COUNT,
    PART_HISTORY,
};

static const char *name_of(const struct call *call)
{
    return call->inode->parent->name;
}

static bool part_render(struct call *call, GString *out)
{
    const struct search *search = search_find(call->session, name_of(call), &call->err);
    if (!search)
        return false;
    g_autofree char *type = type_name(&search->type);
    switch (call->inode->node->number) {
    case PART_TYPE:
        g_string_append_printf(out, "%s\n", type);
        break;
    case PART_SCOPE:
        g_string_append_printf(out, "%s\n", search->scope);
        break;
    case PART_ALIGN:
        g_string_append_printf(out, "%u\n", search->align);
        break;
    case PART_COUNT:
        g_string_append_printf(out, "%" PRIu64 "\n", search_count(search));
        break;
    default:
        for (unsigned i = 0; i < search->steps->len; i++) {
            const struct search_step *step = &g_array_index(search->steps, struct search_step, i);
            g_string_append_printf(out, "%" PRIu64 "\t%s\n", step->count, step->filter);
        }
    }
    return true;
}

static bool restart_apply(struct call *call, const char *text)
{
    int part = call->inode->node->number;
    struct search_settings settings = {
        .type = part == PART_TYPE ? text : NULL,
        .scope = part == PART_SCOPE ? text : NULL,
        .align = part == PART_ALIGN ? text : NULL,
    };
    return search_find(call->session, name_of(call), &call->err) &&
           search_start(call->session, name_of(call), settings, &call->err);
}

static bool filter_apply(struct call *call, const char *text)
{
    return search_filter(call->session, name_of(call), text, &call->err);
}

static struct results *search_listing(struct call *call)
{
    const struct search *search = search_find(call->session, name_of(call), &call->err);
    return search ? search_results(search) : NULL;
}

static bool search_exists(struct call *call)
{
    return search_find(call->session, call->inode->name, &call->err) != NULL;
}

static bool search_list(struct call *call, GPtrArray *names)
{
    search_names(call->session, names);
    return true;
}

static bool search_make(struct call *call)
{
    return search_start(call->session, call->inode->name, (struct search_settings){0}, &call->err);
}

static bool search_remove(struct call *call)
{
    return search_end(call->session, call->inode->name, &call->err);
}

static const struct node part_nodes[] = {
    {"type", &kind_text, .number = PART_TYPE, .render = part_render, .apply = restart_apply},
    {"scope", &kind_text, .number = PART_SCOPE, .render = part_render, .apply = restart_apply},
    {"align", &kind_text, .number = PART_ALIGN, .render = part_render, .apply = restart_apply},
    {"filter", &kind_text, .apply = filter_apply},
    {"count", &kind_text, .number = PART_COUNT, .render = part_render},
    {"results", &kind_listing, .results = search_listing},
    {"history", &kind_text, .number = PART_HISTORY, .render = part_render},
    {0},
};

const struct node search_nodes[] = {
    {NULL, &kind_directory, .children = part_nodes, .exists = search_exists, .list = search_list,
     .make = search_make, .remove = search_remove},
    {0},
};
