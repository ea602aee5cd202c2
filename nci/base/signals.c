#include "base/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stddef.h>
#include <sys/eventfd.h>

/* Not a signalfd: that needs the signals blocked, and every fiber has a signal mask of its own. */
static volatile sig_atomic_t event = -1;

static void on_signal(int number)
{
    (void)number;
    int saved = errno;
    eventfd_write(event, 1);
    errno = saved;
}

int signals_catch(void)
{
    if (event < 0)
        event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* nohup's wish stands. */
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
    signal(SIGPIPE, SIG_IGN);
    return fcntl(event, F_DUPFD_CLOEXEC, 0);
}
