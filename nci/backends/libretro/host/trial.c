#include "backends/libretro/host/trial.h"

#include <errno.h>
#include <glib.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Less than the keeper waits before it takes us to hang. */
#define PATIENCE_SECONDS 3
#define EXIT_FAILED 77

static bool has_one_thread(void)
{
    g_autoptr(GDir) threads = g_dir_open("/proc/self/task", 0, NULL);
    return threads && g_dir_read_name(threads) && !g_dir_read_name(threads);
}

enum trial_outcome trial_run(bool (*attempt)(const void *data), const void *data)
{
    pid_t copy = has_one_thread() ? fork() : -1;
    if (copy < 0)
        return TRIAL_SKIPPED;
    if (copy == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        prctl(PR_SET_DUMPABLE, 0);
        /* What it says must not pass for the core's last words later. */
        close(STDOUT_FILENO);
        close(STDERR_FILENO);
        alarm(PATIENCE_SECONDS);
        _exit(attempt(data) ? 0 : EXIT_FAILED);
    }
    int status = 0;
    while (waitpid(copy, &status, 0) < 0) {
        if (errno != EINTR)
            return TRIAL_SKIPPED;
    }
    if (status == 0)
        return TRIAL_PASSED;
    return WIFEXITED(status) && WEXITSTATUS(status) == EXIT_FAILED ? TRIAL_FAILED : TRIAL_CRASHED;
}
