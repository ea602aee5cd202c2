/* Memory files: pread and pwrite at any offset, with read-ahead for a handle that reads forwards.
 */
#include "files.h"

#include <fcntl.h>

/* Counted from before the emulator was asked, so no byte handed out is older. */
#define AHEAD_LIFE (50 * MILLISECONDS)
#define AHEAD_FIRST ((size_t)4096)
#define AHEAD_GROWTH 32

/* The kernel cuts a longer read() into requests of 256 pages, the first of which may be partly
 * used, and sends each as soon as the last is answered. Nothing else tells them from separate
 * reads. */
#define CUT_REQUEST ((size_t)255 * 4096)
#define BETWEEN_REQUESTS (500 * MILLISECONDS)

struct memory_file {
    struct handle handle;
    bool has_read;
    uint64_t next; /* where the last read ended */
    size_t window; /* how much the last read asked the emulator for */

    /* Bytes from `next` on, valid while the game is as it was when they were asked for. */
    GString *ahead;
    size_t taken;
    int64_t asked;
    uint64_t changes;

    /* The last read, which the next may be the rest of until `rest_by`. */
    struct emu_series series;
    int64_t rest_by;
};

static void drop_ahead(struct memory_file *file)
{
    if (file->ahead)
        g_string_free(g_steal_pointer(&file->ahead), TRUE);
}

static bool refuse_append(struct call *call)
{
    if (call->flags & O_APPEND)
        return emu_fail(&call->err, EMU_INVALID,
                        "memory cannot be appended to; write at an offset, as dd seek= does");
    return true;
}

static bool memory_open(struct call *call, struct handle *handle)
{
    (void)handle;
    return refuse_append(call);
}

/* A read is served from one fetch, never two, so that it shows one frame. */
static bool take_ahead(struct call *call, struct memory_file *file, size_t size, GString *out)
{
    if (!file->ahead || file->ahead->len - file->taken < size ||
        loop_now() - file->asked > AHEAD_LIFE || file->changes != emu_changes(call->emu))
        return false;
    files_slice(file->ahead, file->taken, size, out);
    file->taken += size;
    file->next += size;
    return true;
}

static bool fetch(struct call *call, struct memory_file *file, uint64_t offset, GString *out,
                  size_t *done)
{
    bool is_rest = offset == file->next && loop_now() < file->rest_by;
    bool may_be_cut = out->len > CUT_REQUEST;
    struct emu_series series = {.reached = is_rest ? file->series.reached : 0,
                                .pause = may_be_cut ? BETWEEN_REQUESTS : 0};
    call->series = is_rest || may_be_cut ? &series : NULL;
    bool ok = call->inode->node->read(call, offset, out->str, out->len, done);
    call->series = NULL;
    file->series = series;
    file->rest_by = ok && *done == out->len ? loop_now() + series.pause : 0;
    return ok;
}

static bool memory_read(struct call *call, struct handle *handle, uint64_t offset, size_t size,
                        GString *out)
{
    struct memory_file *file = (struct memory_file *)handle;
    bool forwards = file->has_read && offset == file->next;
    if (forwards && take_ahead(call, file, size, out))
        return true;

    /* A reader that let the last lot go stale is slow, and gets no more than before. */
    bool kept_up = !file->ahead || file->ahead->len - file->taken < size;
    size_t window = MAX(kept_up ? file->window * AHEAD_GROWTH : file->window / 2, AHEAD_FIRST);
    window =
        forwards ? MAX(MIN(window, emu_limits(call->emu)->frame_read) / size * size, size) : size;
    drop_ahead(file);

    int64_t asked = loop_now();
    uint64_t changes = emu_changes(call->emu);
    size_t done = 0;
    g_string_set_size(out, window);
    if (!fetch(call, file, offset, out, &done))
        return false;

    drop_ahead(file);
    if (done > size)
        file->ahead = g_string_new_len(out->str + size, (gssize)(done - size));
    g_string_truncate(out, MIN(done, size));
    file->has_read = true;
    file->next = offset + out->len;
    file->window = window;
    file->taken = 0;
    file->asked = asked;
    file->changes = changes;
    return true;
}

static bool memory_write(struct call *call, struct handle *handle, uint64_t offset,
                         const char *data, size_t size, size_t *done)
{
    (void)handle;
    return refuse_append(call) && call->inode->node->write(call, offset, data, size, done);
}

static void memory_release(struct handle *handle)
{
    drop_ahead((struct memory_file *)handle);
}

const struct kind kind_memory = {
    .type = S_IFREG,
    .handle_size = sizeof(struct memory_file),
    .open = memory_open,
    .read = memory_read,
    .write = memory_write,
    .release = memory_release,
};
