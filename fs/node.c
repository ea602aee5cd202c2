#include "node.h"

#include <string.h>

bool node_is_readable(const struct node *node)
{
    return node->render || node->read || node->results || node->kind == &kind_stream ||
           node->kind == &kind_events || node->kind == &kind_film;
}

bool node_is_writable(const struct node *node)
{
    return node->apply || node->write || node->accept;
}

bool node_never_listed(const struct emu *emu)
{
    (void)emu;
    return false;
}

const struct node *node_child(const struct node *folder, const char *name)
{
    const struct node *nameless = NULL;
    for (const struct node *child = folder->children; child && child->kind; child++) {
        if (!child->name)
            nameless = child;
        else if (strcmp(child->name, name) == 0)
            return child;
    }
    return nameless;
}
