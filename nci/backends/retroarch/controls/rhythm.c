#include "backends/retroarch/controls/rhythm.h"

#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define PATIENCE (3 * SECONDS)
#define REPLY_PATIENCE (100 * MILLISECONDS)
#define AFTER_REPLY (2 * MILLISECONDS)
/* Serving our other tasks would hide the rhythm, so they wait, but get a turn now and then,
 * well before they would time out. */
#define HOLD (150 * MILLISECONDS)
#define TURN (60 * MILLISECONDS) /* large reads leave only once an action has been quiet for 30 */

/* A menu that was held up catches up with a few short polls. So those must come in a row, and lead
 * the polls at the display's rate by as many. */
#define HITS_IN_A_ROW 3
#define SLEEP_MIN (9 * MILLISECONDS + 500)
#define SLEEP_MAX (12 * MILLISECONDS + 500)
/* A menu in a window can keep any rhythm, but drawing it takes longer than this. */
#define IDLE_WORK 700 /* microseconds */

#define MISSES_WITHOUT_A_HIT 15
#define DISPLAY_MIN (15 * MILLISECONDS)
#define DISPLAY_MAX (18 * MILLISECONDS + 500)

/* When the kernel took the reply in, however late this process gets to it; -1 if none came. */
static int64_t time_of_next_poll(struct loop *loop, int fd)
{
    struct ra_wire_datagram request = {0};
    char reply[64];
    while (recv(fd, reply, sizeof reply, 0) >= 0)
        continue;
    if (!ra_wire_append(&request, &(struct ra_wire_command){.verb = WIRE_VERSION}) ||
        send(fd, request.bytes, request.length, 0) < 0 ||
        task_wait_fd(loop, fd, POLLIN, loop_now() + REPLY_PATIENCE) != WAIT_READY)
        return -1;

    struct timeval time;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof time)];
    struct msghdr message = {.msg_iov = &(struct iovec){reply, sizeof reply},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    if (recvmsg(fd, &message, 0) < 0 || !CMSG_FIRSTHDR(&message))
        return -1;
    memcpy(&time, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof time);
    return time.tv_sec * SECONDS + time.tv_usec;
}

static bool hold_others(struct retroarch *ra, int64_t *until)
{
    if (loop_now() < *until)
        return true;
    ra_link_release(ra->link);
    if (*until && ra_link_has_waiting(ra->link) && !task_sleep(ra->loop, TURN, NULL))
        return false;
    ra_link_hold(ra->link, false);
    *until = loop_now() + MIN(HOLD, ra->memory.timeout / 3);
    return true;
}

static bool listen_for_pause(struct retroarch *ra, int fd)
{
    int64_t deadline = loop_now() + PATIENCE;
    int64_t last = -1;
    unsigned hits = 0;
    unsigned misses = 0;
    int lead = 0;
    int64_t held_until = 0;
    while (misses < MISSES_WITHOUT_A_HIT && loop_now() < deadline && hold_others(ra, &held_until)) {
        int64_t busy = ra_process_busy_time(&ra->process);
        int64_t time = time_of_next_poll(ra->loop, fd);
        int64_t interval = last < 0 || time < 0 ? 0 : time - last;
        last = time;
        if (!task_sleep(ra->loop, AFTER_REPLY, NULL))
            return false;
        bool idle = ra_process_busy_time(&ra->process) - busy < IDLE_WORK;
        bool hit = idle && interval >= SLEEP_MIN && interval <= SLEEP_MAX;
        bool miss = interval >= DISPLAY_MIN && interval <= DISPLAY_MAX;
        hits = hit ? hits + 1 : 0;
        misses = hit ? 0 : misses + miss;
        lead += hit - miss;
        if (hits >= HITS_IN_A_ROW && lead >= HITS_IN_A_ROW)
            return true;
    }
    return false;
}

bool ra_rhythm_is_of_pause(struct retroarch *ra)
{
    int on = 1;
    int fd = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return false;
    bool found = setsockopt(fd, SOL_SOCKET, SO_TIMESTAMP, &on, sizeof on) == 0 &&
                 connect(fd, (struct sockaddr *)&ra->address, sizeof ra->address) == 0 &&
                 listen_for_pause(ra, fd);
    ra_link_release(ra->link);
    close(fd);
    return found;
}
