#include "backends/retroarch/link/ration.h"

#include <sys/socket.h>
#include <unistd.h>

/* Serving a ration takes RetroArch about 7 ms. */
#define RATION ((size_t)64 * 1024)
#define PERIOD (50 * MILLISECONDS)
/* An action that has been quiet for longer is waiting for something other than the next poll. */
#define BETWEEN_POLLS (30 * MILLISECONDS)
#define LOOK_INTERVAL (2 * MILLISECONDS)

void ra_ration_init(struct ra_ration *ration, struct loop *loop, const struct sockaddr_in *address)
{
    *ration = (struct ra_ration){.loop = loop, .name.sun_family = AF_UNIX, .own = -1};
    g_autofree char *endpoint = net_endpoint_key(address);
    /* An abstract address needs no shared folder, and dies with its process. */
    g_snprintf(ration->name.sun_path + 1, sizeof ration->name.sun_path - 1, "emufs-acting-%s",
               endpoint);
}

void ra_ration_clear(struct ra_ration *ration)
{
    if (ration->own >= 0)
        close(ration->own);
    ration->own = -1;
}

static int open_socket(void)
{
    return socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
}

/* Failing to tell the others only makes the action slower. */
void ra_ration_note_action(struct ra_ration *ration)
{
    ration->acted = loop_now();
    if (ration->own >= 0)
        return;
    ration->own = open_socket();
    if (ration->own >= 0 &&
        bind(ration->own, (struct sockaddr *)&ration->name, sizeof ration->name) != 0)
        ra_ration_clear(ration);
}

int64_t ra_ration_expire(struct ra_ration *ration)
{
    if (loop_now() >= ration->acted + BETWEEN_POLLS)
        ra_ration_clear(ration);
    return ration->own >= 0 ? ration->acted + BETWEEN_POLLS : NEVER;
}

static bool other_acts(struct ra_ration *ration)
{
    if (ration->own >= 0)
        return false;
    if (loop_now() - ration->looked < LOOK_INTERVAL)
        return ration->other_acts;
    int fd = open_socket();
    ration->looked = loop_now();
    ration->other_acts =
        fd >= 0 && connect(fd, (struct sockaddr *)&ration->name, sizeof ration->name) == 0;
    if (fd >= 0)
        close(fd);
    return ration->other_acts;
}

bool ra_ration_allows(struct ra_ration *ration, size_t size, bool ahead)
{
    if (size <= RATION_EXEMPT)
        return true;
    if (loop_now() - ration->issued >= PERIOD) {
        ration->issued = loop_now();
        ration->used = 0;
    }
    /* Sent behind a key, a read would keep its poll going after the reply that the action times
     * the next key by. */
    if (loop_urgent_task(ration->loop) && loop_now() - ration->acted < BETWEEN_POLLS)
        return ahead && ration->used < RATION;
    if (ration->used < RATION)
        return true;
    return !other_acts(ration);
}

void ra_ration_use(struct ra_ration *ration, size_t size, size_t sent)
{
    if (size > RATION_EXEMPT)
        ration->used += sent;
}
