#include "emulator/turn.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* Longer than the longest single action, a step of EMU_STEP_LIMIT frames. */
#define PATIENCE_MINUTES 20
#define RETRY (2 * MILLISECONDS)

void turn_init(struct turn *turn, struct loop *loop, const char *name)
{
    *turn = (struct turn){.loop = loop, .name = g_strdup(name), .lock = -1};
}

void turn_clear(struct turn *turn)
{
    g_free(turn->name);
}

static bool give_up(struct turn *turn, struct emu_error *err)
{
    return task_may_continue(turn->loop, err) &&
           emu_fail(err, EMU_TIMEOUT,
                    "another action has kept the emulator busy for %d minutes; stop it and retry",
                    PATIENCE_MINUTES);
}

/* The lock is an abstract socket address: it needs no shared folder, and dies with its process. */
static bool lock_machine(struct turn *turn, int64_t deadline, struct emu_error *err)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_strlcpy(address.sun_path + 1, turn->name, sizeof address.sun_path - 1);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    while (fd >= 0) {
        if (bind(fd, (struct sockaddr *)&address, sizeof address) == 0) {
            turn->lock = fd;
            return true;
        }
        if (errno != EADDRINUSE)
            break;
        if (loop_now() > deadline || !task_sleep(turn->loop, RETRY, NULL)) {
            close(fd);
            return give_up(turn, err);
        }
    }
    emu_fail_errno(err, errno, "cannot take turns with other emufs programs");
    if (fd >= 0)
        close(fd);
    return false;
}

static void leave_queue(struct turn *turn)
{
    g_queue_remove(&turn->queue, task_current(turn->loop));
    task_event_fire(&turn->passed);
}

bool turn_begin(struct turn *turn, struct emu_error *err)
{
    struct task *self = task_current(turn->loop);
    if (g_queue_peek_head(&turn->queue) == self) {
        turn->depth++;
        return true;
    }

    int64_t deadline = loop_now() + SECONDS * 60 * PATIENCE_MINUTES;
    bool queued = turn->queue.length > 0;
    bool ok = task_may_continue(turn->loop, err);
    g_queue_push_tail(&turn->queue, self);
    while (ok && g_queue_peek_head(&turn->queue) != self) {
        if (task_event_wait(turn->loop, &turn->passed, -1, deadline) != WAIT_READY)
            ok = give_up(turn, err);
    }
    /* Between two of our own actions, a process that is waiting gets its chance. */
    ok = ok && (!queued || task_sleep(turn->loop, 2 * RETRY, err));
    if (!ok || !lock_machine(turn, deadline, err)) {
        leave_queue(turn);
        return false;
    }
    turn->depth = 1;
    task_set_urgent(turn->loop, true);
    return true;
}

void turn_end(struct turn *turn)
{
    if (--turn->depth > 0)
        return;
    task_set_urgent(turn->loop, false);
    close(turn->lock);
    turn->lock = -1;
    leave_queue(turn);
}
