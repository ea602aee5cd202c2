#include "interrupt.h"

#include "base/file.h"

#include <signal.h>
#include <string.h>

#define LOOK_AGAIN (50 * MILLISECONDS)
#define STATUS_LIMIT 65536

static uint64_t signal_set(const char *status, const char *key)
{
    const char *line = strstr(status, key);
    return line ? g_ascii_strtoull(line + strlen(key), NULL, 16) : 0;
}

static bool has_only_idle_signals(pid_t thread)
{
    static const int idle[] = {SIGCHLD, SIGWINCH, SIGURG, SIGCONT, SIGPROF, SIGTSTP, SIGSTOP};
    g_autofree char *path = g_strdup_printf("/proc/%d/status", thread);
    g_autoptr(GString) status = file_read(path, STATUS_LIMIT, NULL);
    if (!status)
        return false;
    uint64_t pending = signal_set(status->str, "\nSigPnd:") | signal_set(status->str, "\nShdPnd:");
    pending &= ~signal_set(status->str, "\nSigBlk:");
    uint64_t serious = pending;
    for (size_t i = 0; i < G_N_ELEMENTS(idle); i++)
        serious &= ~((uint64_t)1 << (idle[i] - 1));
    return pending && !serious;
}

/* Once this task is cancelled, the call may be gone. */
struct doubt {
    struct loop *loop;
    struct call *call;
};

static void end_call(struct call *call)
{
    task_cancel(call->task);
    call->doubt = NULL;
}

static void watch_caller(void *data)
{
    g_autofree struct doubt *doubt = data;
    for (int64_t wait = 0; task_sleep(doubt->loop, wait, NULL); wait = LOOK_AGAIN) {
        if (!has_only_idle_signals(fuse_req_ctx(doubt->call->request)->pid)) {
            end_call(doubt->call);
            return;
        }
    }
}

/* Without memory to watch the caller, any signal counts. */
static void skip_watching(void *data)
{
    g_autofree struct doubt *doubt = data;
    if (task_may_continue(doubt->loop, NULL))
        end_call(doubt->call);
}

/* libfuse may call this with the request locked, so it only sets tasks going. */
static void on_interrupt(fuse_req_t request, void *data)
{
    (void)request;
    struct call *call = data;
    struct doubt doubt = {call->fs->loop, call};
    if (!call->is_write) {
        task_cancel(call->task);
    } else if (!call->doubt) {
        call->doubt = task_spawn(doubt.loop, watch_caller, g_memdup2(&doubt, sizeof doubt));
        task_on_no_room(call->doubt, skip_watching);
    }
}

void interrupt_watch(struct call *call)
{
    fuse_req_interrupt_func(call->request, on_interrupt, call);
}

void interrupt_forget(struct call *call)
{
    if (call->doubt)
        task_cancel(g_steal_pointer(&call->doubt));
}
