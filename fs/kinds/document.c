/* Files that are written in any number of pieces, and take effect whole when they are closed. */
#include "files.h"

#include <fcntl.h>
#include <string.h>

struct document {
    struct handle handle;
    GString *content;
    GString *emptied; /* what was stored until this handle stored nothing */
    bool pending;     /* it has not been accepted as it is now */
    bool too_big;
};

/* Whether each write goes straight to the end of what is stored by then. */
static bool appends(const struct call *call)
{
    return call->inode->node->append && call->flags & O_APPEND;
}

static bool document_open(struct call *call, struct handle *handle)
{
    struct document *document = (struct document *)handle;
    document->content = g_string_new(NULL);
    document->pending = call->flags & O_TRUNC || (call->type != 0 && !appends(call));
    return document->pending || call->inode->node->render(call, document->content);
}

static bool document_read(struct call *call, struct handle *handle, uint64_t offset, size_t size,
                          GString *out)
{
    (void)call;
    files_slice(((struct document *)handle)->content, offset, size, out);
    return true;
}

static bool refuse_size(struct call *call)
{
    return emu_fail(&call->err, EMU_TOO_BIG, "this file holds at most %d bytes",
                    call->inode->node->number);
}

static void resize(GString *content, size_t size)
{
    size_t length = content->len;
    g_string_set_size(content, size);
    if (size > length)
        memset(content->str + length, 0, size - length);
}

/* Some editors empty a file in this way, and not as they open it. */
static bool document_truncate(struct call *call, struct handle *handle, uint64_t size)
{
    struct document *document = (struct document *)handle;
    if (size > (uint64_t)call->inode->node->number)
        return refuse_size(call);
    document->pending = true;
    resize(document->content, size);
    return true;
}

static bool append_now(struct call *call, struct document *document, const char *data, size_t size,
                       size_t *done)
{
    g_autoptr(GString) added = g_string_new_len(data, (gssize)size);
    if (!call->inode->node->append(call, added))
        return false;
    g_string_append_len(document->content, data, (gssize)size);
    *done = size;
    return true;
}

static bool document_write(struct call *call, struct handle *handle, uint64_t offset,
                           const char *data, size_t size, size_t *done)
{
    struct document *document = (struct document *)handle;
    if (appends(call) && !document->pending)
        return append_now(call, document, data, size, done);
    GString *content = document->content;
    size_t length = content->len;
    offset = call->flags & O_APPEND ? length : offset;
    /* A shell closes a copy of the descriptor before anything is written. */
    if (length == 0)
        call_retract_failure(call, call->inode->name);
    document->pending = true;
    document->too_big |= offset + size > (uint64_t)call->inode->node->number;
    if (document->too_big)
        return refuse_size(call);
    if (offset > length)
        resize(content, offset);
    g_string_overwrite_len(content, offset, data, (gssize)size);
    *done = size;
    if (!call->inode->node->check_start || offset != length)
        return true;
    /* Another holder of the descriptor may write while this waits. */
    g_autoptr(GString) start = g_string_new_len(content->str, (gssize)content->len);
    return call->inode->node->check_start(call, start);
}

static void forget_emptied(struct document *document)
{
    if (document->emptied)
        g_string_free(g_steal_pointer(&document->emptied), TRUE);
}

/* For `>`, a shell closes a copy of the descriptor before anything is written. Most documents
 * refuse to be empty; a free text takes it, and so must keep what it was until the rest is in. */
static bool store(struct call *call, struct document *document, const GString *content)
{
    const struct node *node = call->inode->node;
    g_autoptr(GString) before = content->len == 0 && node->append ? g_string_new(NULL) : NULL;
    bool empties = before && node->render(call, before) && before->len > 0;
    if (!node->accept(call, content))
        return false;
    forget_emptied(document);
    document->emptied = empties ? g_steal_pointer(&before) : NULL;
    return true;
}

/* Leaves alone what another has stored since, and keeps the call's error. */
static void undo_emptying(struct call *call, struct document *document)
{
    const struct node *node = call->inode->node;
    struct emu_error cause = call->err;
    g_autoptr(GString) before = g_steal_pointer(&document->emptied);
    g_autoptr(GString) now = g_string_new(NULL);
    if (before && node->render(call, now) && now->len == 0)
        node->accept(call, before);
    call->err = cause;
}

static bool document_flush(struct call *call, struct handle *handle)
{
    struct document *document = (struct document *)handle;
    if (!document->pending)
        return true;
    /* Another holder of the descriptor may write while this waits. */
    g_autoptr(GString) content =
        g_string_new_len(document->content->str, (gssize)document->content->len);
    document->pending = false;
    bool ok = document->too_big ? refuse_size(call) : store(call, document, content);
    if (!ok)
        undo_emptying(call, document);
    document->pending |= !ok;
    return ok;
}

static void document_release(struct handle *handle)
{
    struct document *document = (struct document *)handle;
    forget_emptied(document);
    g_string_free(document->content, TRUE);
}

const struct kind kind_document = {
    .type = S_IFREG,
    .handle_size = sizeof(struct document),
    .open = document_open,
    .read = document_read,
    .write = document_write,
    .truncate = document_truncate,
    .flush = document_flush,
    .release = document_release,
};
