/* Text files: rendered when read from the start and then sliced; acted on inside each write. */
#include "base/text.h"
#include "features/play/script.h"
#include "files.h"

#include <fcntl.h>
#include <string.h>

/* A write at least this long may have been cut by the writer's buffer. */
#define BUFFERED_WRITE 4096
#define LINE_LIMIT 65536

struct text_file {
    struct handle handle;
    GString *content;
    bool rendered;
    GString *unfinished; /* the start of a script's line or group */
};

static bool render(struct call *call, struct text_file *file)
{
    g_autoptr(GString) content = g_string_new(NULL);
    if (!call->inode->node->render(call, content))
        return false;
    g_string_free(file->content, TRUE);
    file->content = g_steal_pointer(&content);
    file->rendered = true;
    if (call->inode->node->flags & NODE_AT_OPEN) {
        call->inode->size = file->content->len;
        call->inode->has_size = true;
    }
    return true;
}

static bool text_open(struct call *call, struct handle *handle)
{
    struct text_file *file = (struct text_file *)handle;
    file->content = g_string_new(NULL);
    file->unfinished = g_string_new(NULL);
    return !(call->inode->node->flags & NODE_AT_OPEN) || (call->flags & O_ACCMODE) == O_WRONLY ||
           render(call, file);
}

static bool text_read(struct call *call, struct handle *handle, uint64_t offset, size_t size,
                      GString *out)
{
    const struct node *node = call->inode->node;
    struct text_file *file = (struct text_file *)handle;
    if (!node->render)
        return emu_fail(&call->err, EMU_DENIED, "this file can only be written");
    bool again = offset == 0 && !(node->flags & NODE_AT_OPEN);
    if ((again || !file->rendered) && !render(call, file))
        return false;
    files_slice(file->content, offset, size, out);
    return true;
}

/* Blank lines count only in a write that has nothing else: "3\n\n" is one request. */
static bool apply(struct call *call, char *text)
{
    const struct node *node = call->inode->node;
    text += text_mark_length(text);
    if (node->flags & NODE_WHOLE_WRITE)
        return node->apply(call, g_strchomp(text));

    bool any = false;
    for (char *rest = text; rest;) {
        const char *line = g_strstrip(strsep(&rest, "\n"));
        if (*line && !node->apply(call, line))
            return false;
        any |= *line != '\0';
    }
    return any || node->apply(call, "");
}

static bool text_write(struct call *call, struct handle *handle, uint64_t offset, const char *data,
                       size_t size, size_t *done)
{
    (void)offset;
    struct text_file *file = (struct text_file *)handle;
    g_autoptr(GString) text = g_steal_pointer(&file->unfinished);
    file->unfinished = g_string_new(NULL);
    if (memchr(data, '\0', size))
        return emu_fail(&call->err, EMU_INVALID, "this file takes text, and that holds a NUL byte");
    g_string_append_len(text, data, (gssize)size);

    *done = size;
    if (call->inode->node->flags & NODE_SCRIPT && size >= BUFFERED_WRITE) {
        size_t whole = script_whole_length(text->str);
        if (text->len - whole > LINE_LIMIT)
            return emu_fail(&call->err, EMU_TOO_BIG, "a line or a group holds at most %d bytes",
                            LINE_LIMIT);
        g_string_assign(file->unfinished, text->str + whole);
        g_string_truncate(text, whole);
    }
    if (text->len == 0 || apply(call, text->str))
        return true;
    g_string_truncate(file->unfinished, 0);
    return false;
}

static bool text_flush(struct call *call, struct handle *handle)
{
    struct text_file *file = (struct text_file *)handle;
    g_autofree char *line = g_strdup(file->unfinished->str);
    g_string_truncate(file->unfinished, 0);
    return !*line || apply(call, line);
}

static void text_release(struct handle *handle)
{
    struct text_file *file = (struct text_file *)handle;
    g_string_free(file->content, TRUE);
    g_string_free(file->unfinished, TRUE);
}

const struct kind kind_text = {
    .type = S_IFREG,
    .handle_size = sizeof(struct text_file),
    .open = text_open,
    .read = text_read,
    .write = text_write,
    .flush = text_flush,
    .release = text_release,
};
