/* labels/ and export/: names and cheats in other tools' files. */
#include "features/labels/export.h"
#include "features/labels/export_notes.h"
#include "features/labels/formats/label.h"
#include "features/labels/import.h"
#include "features/store/stored_labels.h"
#include "features/store/variables.h"
#include "tree/tree.h"

static bool file_exists(struct call *call)
{
    return stored_labels_exists(call->session, call->inode->name, &call->err);
}

static bool file_list(struct call *call, GPtrArray *names)
{
    return stored_labels_list(call->session, names, &call->err);
}

static bool file_render(struct call *call, GString *out)
{
    return stored_labels_source(call->session, call->inode->name, out, &call->err);
}

static bool file_size(struct call *call, uint64_t *size)
{
    g_autoptr(GString) source = g_string_new(NULL);
    bool ok = file_render(call, source);
    *size = source->len;
    return ok;
}

/* The file comes to be when it is closed. */
static bool file_make(struct call *call)
{
    return stored_labels_check_name(call->inode->name, &call->err);
}

static bool file_accept(struct call *call, const GString *content)
{
    return labels_import(call->session, call->inode->name, content, NULL, &call->err);
}

static bool file_forget(struct call *call)
{
    return variables_forget_labels(call->session, call->inode->name, &call->err);
}

static bool report_render(struct call *call, GString *out)
{
    return stored_labels_report(call->session, out, &call->err);
}

static bool watches_render(struct call *call, GString *out)
{
    return export_watches(call->session, NULL, out, &call->err);
}

static bool cheats_render(struct call *call, GString *out)
{
    return export_cheats(call->session, out, &call->err);
}

static bool code_notes_render(struct call *call, GString *out)
{
    return export_code_notes(call->session, out, &call->err);
}

const struct node label_nodes[] = {
    {"report", &kind_text, NODE_AT_OPEN, .render = report_render},
    {NULL, &kind_document, .number = LABEL_FILE_LIMIT, .exists = file_exists, .list = file_list,
     .make = file_make, .remove = file_forget, .render = file_render, .accept = file_accept,
     .size = file_size},
    {0},
};

const struct node export_nodes[] = {
    {"vars.wch", &kind_text, NODE_AT_OPEN, .render = watches_render},
    {"freezes.cht", &kind_text, NODE_AT_OPEN, .render = cheats_render},
    {"code-notes.txt", &kind_text, NODE_AT_OPEN, .render = code_notes_render},
    {0},
};
