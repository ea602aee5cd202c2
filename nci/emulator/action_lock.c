#include "emulator/action_lock.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* Longer than any action but for a run of millions of frames. */
#define PATIENCE_MINUTES 20
#define RETRY (2 * MILLISECONDS)

void action_lock_init(struct action_lock *lock, struct loop *loop, const char *name)
{
    *lock = (struct action_lock){.loop = loop, .name = g_strdup(name), .fd = -1};
}

void action_lock_clear(struct action_lock *lock)
{
    g_free(lock->name);
}

static bool give_up(struct action_lock *lock, struct emu_error *err)
{
    return task_may_continue(lock->loop, err) &&
           emu_fail(err, EMU_TIMEOUT,
                    "another action has kept the emulator busy for %d minutes; stop it and retry",
                    PATIENCE_MINUTES);
}

/* The lock is an abstract socket address: it needs no shared folder, and dies with its process. */
static bool lock_machine(struct action_lock *lock, int64_t deadline, struct emu_error *err)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_strlcpy(address.sun_path + 1, lock->name, sizeof address.sun_path - 1);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    while (fd >= 0) {
        if (bind(fd, (struct sockaddr *)&address, sizeof address) == 0) {
            lock->fd = fd;
            return true;
        }
        if (errno != EADDRINUSE)
            break;
        if (loop_now() > deadline || !task_sleep(lock->loop, RETRY, NULL)) {
            close(fd);
            return give_up(lock, err);
        }
    }
    emu_fail_errno(err, errno, "cannot take turns with other emufs programs");
    if (fd >= 0)
        close(fd);
    return false;
}

static void leave_queue(struct action_lock *lock)
{
    g_queue_remove(&lock->queue, task_current(lock->loop));
    task_event_fire(&lock->passed);
}

bool action_lock_take(struct action_lock *lock, struct emu_error *err)
{
    task_assert_may_wait(lock->loop);
    struct task *self = task_current(lock->loop);
    if (g_queue_peek_head(&lock->queue) == self) {
        lock->depth++;
        return true;
    }

    int64_t deadline = loop_now() + SECONDS * 60 * PATIENCE_MINUTES;
    bool queued = lock->queue.length > 0;
    bool ok = task_may_continue(lock->loop, err);
    g_queue_push_tail(&lock->queue, self);
    while (ok && g_queue_peek_head(&lock->queue) != self) {
        if (task_event_wait(lock->loop, &lock->passed, -1, deadline) != WAIT_READY)
            ok = give_up(lock, err);
    }
    /* Between two of our own actions, a process that is waiting gets its chance. */
    ok = ok && (!queued || !lock->name || task_sleep(lock->loop, 2 * RETRY, err));
    if (!ok || (lock->name && !lock_machine(lock, deadline, err))) {
        leave_queue(lock);
        return false;
    }
    lock->depth = 1;
    task_set_urgent(lock->loop, true);
    return true;
}

void action_lock_release(struct action_lock *lock)
{
    if (--lock->depth > 0)
        return;
    task_set_urgent(lock->loop, false);
    if (lock->fd >= 0)
        close(lock->fd);
    lock->fd = -1;
    leave_queue(lock);
}
