/* The game's frames as video, from when the file is opened. A read waits for a frame. */
#include "emulator/video.h"
#include "features/play/y4m.h"
#include "files.h"

#include <fcntl.h>
#include <poll.h>

#define POLL_AGAIN (5 * MILLISECONDS)

struct film {
    struct handle handle;
    struct emu *emu;
    struct emu_film *frames;
    struct y4m format;
    GString *encoded;
    size_t taken;             /* of `encoded` */
    struct task_lock reading; /* threads that share the descriptor can read at once */
    struct task *reminder;
};

static bool film_open(struct call *call, struct handle *handle)
{
    struct film *film = (struct film *)handle;
    film->emu = call->emu;
    film->encoded = g_string_new(NULL);
    film->frames = emu_film_open(call->emu, &call->err);
    return film->frames != NULL;
}

static bool is_ready(const struct film *film)
{
    return film->taken < film->encoded->len || emu_film_ready(film->emu, film->frames);
}

static bool encode_next(struct call *call, struct film *film)
{
    struct emu_pixels pixels;
    if (!emu_film_next(film->emu, film->frames, &pixels, &call->err))
        return false;
    g_string_truncate(film->encoded, 0);
    film->taken = 0;
    y4m_append(&film->format, &pixels, film->encoded);
    g_bytes_unref(pixels.rgb);
    return true;
}

static bool film_read(struct call *call, struct handle *handle, uint64_t offset, size_t size,
                      GString *out)
{
    (void)offset;
    struct film *film = (struct film *)handle;
    /* Ctrl-C is how a stream ends. */
    call->quiet = true;
    if (call->flags & O_NONBLOCK && !is_ready(film))
        return emu_fail(&call->err, EMU_NOT_YET, "no frame has run yet");
    if (!task_lock(call->fs->loop, &film->reading, &call->err))
        return false;
    bool ok = film->taken < film->encoded->len || encode_next(call, film);
    if (ok) {
        files_slice(film->encoded, film->taken, size, out);
        film->taken += out->len;
    }
    task_unlock(&film->reading);
    return ok;
}

/* Once this task is cancelled, the film is gone. */
struct reminder {
    struct loop *loop;
    struct film *film;
};

static void remind(void *data)
{
    g_autofree struct reminder *reminder = data;
    if (!task_sleep(reminder->loop, POLL_AGAIN, NULL))
        return;
    reminder->film->reminder = NULL;
    files_wake_poller(&reminder->film->handle);
}

/* A film does not announce its frames, so the kernel is soon told to ask again. */
static unsigned film_poll(struct handle *handle)
{
    struct film *film = (struct film *)handle;
    if (handle->poller && !film->reminder) {
        struct reminder reminder = {emu_loop(film->emu), film};
        film->reminder = task_spawn(reminder.loop, remind, g_memdup2(&reminder, sizeof reminder));
    }
    return is_ready(film) ? POLLIN | POLLRDNORM : 0;
}

static void film_release(struct handle *handle)
{
    struct film *film = (struct film *)handle;
    if (film->reminder)
        task_cancel(film->reminder);
    if (film->frames)
        emu_film_close(film->emu, film->frames);
    g_string_free(film->encoded, TRUE);
}

const struct kind kind_film = {
    .type = S_IFREG,
    .handle_size = sizeof(struct film),
    .open = film_open,
    .read = film_read,
    .poll = film_poll,
    .release = film_release,
};
