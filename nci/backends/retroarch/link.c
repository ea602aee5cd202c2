#include "backends/retroarch/link.h"

#include "backends/retroarch/flight.h"
#include "backends/retroarch/ports.h"

#include <arpa/inet.h>
#include <errno.h>
#include <sys/epoll.h>
#include <unistd.h>

/* RetroArch's queue holds 48 full datagrams, and other clients share it. */
#define WINDOW 24
#define WINDOW_TOGETHER 36

/* The game stands still while RetroArch serves us. After a burst we keep quiet until its poll has
 * ended; only small requests may still join in. */
#define QUIET (3 * MILLISECONDS)
#define SMALL ((size_t)4096)

#define FIRST_PATIENCE (100 * MILLISECONDS)
#define LAST_PATIENCE (500 * MILLISECONDS)
/* A write that was only late must not land after the caller's next one. */
#define WRITE_PATIENCE (250 * MILLISECONDS)
#define WHOLE_TRIES 4
#define WHOLE_CALLS 24 /* so few arrive together often enough, even if one in twenty is lost */
#define DISTRUST (10 * SECONDS)

struct limits {
    uint32_t read, write; /* data in one command */
    size_t text;          /* in one datagram */
    size_t burst;
};

/* Across a network, one lost fragment loses a whole datagram: stay within one packet. */
static const struct limits local_limits = {8192, WIRE_WRITE_MAX, WIRE_DATAGRAM_MAX, 256UL * 1024};
static const struct limits remote_limits = {448, 432, 1400, 64UL * 1024};

/* One try at a batch. */
struct attempt {
    struct link_batch *batch;
    size_t next; /* the first call not yet looked at */
    struct flight_load load;
    bool only_queries;
    int64_t patience; /* for each of its flights; 0 for the link's own estimate */
    int64_t progress; /* when it last got a reply, or was kept waiting by others' replies */
    unsigned flights;
    bool one_poll;
    int failure; /* an errno */
    struct task_event over;
};

struct link {
    struct loop *loop;
    struct sockaddr_in address;
    const struct limits *limits;
    int64_t timeout;

    struct task *pump;
    struct task_event work, stopped;
    int epoll;
    GPtrArray *attempts, *flights;

    size_t burst;
    int64_t last_activity, round_trip, backoff;
    int64_t distrusted_until; /* the path has lately behaved unlike plain loopback */
    struct ports ports;
    char buffer[65536];
};

static int64_t patience_for(const struct link *link, const struct flight *flight)
{
    int64_t usual = MAX(link->backoff, MIN(3 * link->round_trip, link->timeout / 3));
    return flight->only_queries ? usual : MAX(usual, WRITE_PATIENCE);
}

/* Removes a flight; with an errno, the attempts that wait for it fail. */
static void land(struct link *link, struct flight *flight, int failure)
{
    for (unsigned i = 0; failure && i < link->attempts->len; i++) {
        struct attempt *attempt = link->attempts->pdata[i];
        if (flight_awaited(flight, attempt))
            attempt->failure = failure;
    }
    g_ptr_array_remove(link->flights, flight);
    /* Closing is not enough while a forked child still has the descriptor. */
    epoll_ctl(link->epoll, EPOLL_CTL_DEL, flight->fd, NULL);
    flight_free(flight);
}

static void launch(struct link *link, struct flight *flight)
{
    g_ptr_array_add(link->flights, flight);
    link->burst += flight->load.data;
    link->last_activity = loop_now();
    flight->patience = MAX(flight->patience, patience_for(link, flight));

    int fd = ports_connect(&link->ports, &link->address);
    int failure = fd < 0 ? errno : flight_send(flight, fd);
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = flight};
    if (!failure && epoll_ctl(link->epoll, EPOLL_CTL_ADD, fd, &event) != 0)
        failure = errno;
    if (failure)
        land(link, flight, failure);
}

static void receive(struct link *link, struct flight *flight)
{
    size_t replies = flight->replies;
    int failure = flight_receive(flight, link->buffer, sizeof link->buffer);
    if (flight->replies > replies) {
        link->last_activity = loop_now();
        link->backoff = FIRST_PATIENCE;
        if (replies == 0)
            link->round_trip += (link->last_activity - flight->sent - link->round_trip) / 4;
        for (unsigned i = 0; i < link->attempts->len; i++) {
            struct attempt *attempt = link->attempts->pdata[i];
            if (attempt->next < attempt->batch->count)
                attempt->progress = link->last_activity;
        }
    }
    if (flight->disordered)
        link->distrusted_until = loop_now() + DISTRUST;
    if (failure || !flight_awaited(flight, NULL))
        land(link, flight, failure);
}

static bool goes_together(const struct link *link, const struct attempt *attempt)
{
    return attempt->batch->together && attempt->next == 0 && link->limits == &local_limits;
}

/* RetroArch empties its queue before it runs the next frame. So if the first of several datagrams
 * is still unanswered once the last is queued, one poll serves them all. */
static bool queued_in_time(struct link *link, struct flight *first)
{
    if (!g_ptr_array_find(link->flights, first, NULL))
        return false;
    receive(link, first);
    return g_ptr_array_find(link->flights, first, NULL);
}

/* Sends an attempt in datagrams of its own, as far as the window allows. */
static void send_alone(struct link *link, struct attempt *attempt)
{
    struct link_batch *batch = attempt->batch;
    bool together = goes_together(link, attempt);
    struct flight *first = NULL;
    while (attempt->next < batch->count && !attempt->failure &&
           link->flights->len < (together ? WINDOW_TOGETHER : WINDOW) &&
           (together || !first || link->burst < link->limits->burst)) {
        struct flight *flight = flight_new();
        flight->patience = attempt->patience;
        for (; attempt->next < batch->count; attempt->next++) {
            struct link_call *call = &batch->calls[attempt->next];
            if (!call->answered &&
                ((flight->commands->len > 0 &&
                  !flight_has_room(flight, flight_load_of(call), link->limits->text)) ||
                 !flight_add(flight, attempt, call)))
                break;
        }
        first = first ? first : flight;
        attempt->flights++;
        launch(link, flight);
    }
    attempt->one_poll = attempt->next == batch->count && !attempt->failure &&
                        (attempt->flights == 1 || (together && queued_in_time(link, first)));
}

static void share(struct flight *flight, struct attempt *attempt)
{
    for (; attempt->next < attempt->batch->count; attempt->next++) {
        if (!attempt->batch->calls[attempt->next].answered)
            flight_add(flight, attempt, &attempt->batch->calls[attempt->next]);
    }
    attempt->flights = 1;
    attempt->one_poll = true;
}

static void end_burst_if_quiet(struct link *link)
{
    if (loop_now() - link->last_activity < QUIET)
        return;
    link->burst = 0;
    for (unsigned i = 0; i < link->flights->len; i++)
        link->burst += ((struct flight *)link->flights->pdata[i])->load.data;
}

static void send_waiting(struct link *link)
{
    struct flight *shared = flight_new();
    end_burst_if_quiet(link);
    for (unsigned i = 0; i < link->attempts->len && link->flights->len < WINDOW; i++) {
        struct attempt *attempt = link->attempts->pdata[i];
        if (attempt->batch->send_by && loop_now() > attempt->batch->send_by)
            attempt->next = attempt->batch->count;
        if (attempt->next == attempt->batch->count || attempt->failure ||
            (link->burst >= link->limits->burst && attempt->load.data > SMALL))
            continue;

        if (!attempt->only_queries || attempt->next > 0 || attempt->load.data > SMALL ||
            attempt->load.text > link->limits->text) {
            send_alone(link, attempt);
            continue;
        }
        if (!flight_has_room(shared, attempt->load, link->limits->text)) {
            launch(link, shared);
            shared = flight_new();
        }
        share(shared, attempt);
    }
    if (shared->commands->len > 0)
        launch(link, shared);
    else
        flight_free(shared);
}

static void drop_lost(struct link *link)
{
    bool silent = false;
    for (unsigned i = link->flights->len; i-- > 0;) {
        struct flight *flight = link->flights->pdata[i];
        if (loop_now() < flight->heard + flight->patience)
            continue;
        silent |= flight->replies == 0;
        land(link, flight, 0);
    }
    if (silent)
        link->backoff = MIN(link->backoff * 3 / 2, LAST_PATIENCE);
}

static bool is_over(const struct link *link, const struct attempt *attempt)
{
    if (attempt->failure)
        return true;
    for (unsigned i = 0; i < link->flights->len; i++) {
        if (flight_awaited(link->flights->pdata[i], attempt))
            return false;
    }
    return attempt->next == attempt->batch->count;
}

/* Wakes the attempts that are over; returns when the pump next has something to do unprompted. */
static int64_t settle(struct link *link)
{
    int64_t next = NEVER;
    for (unsigned i = 0; i < link->attempts->len; i++) {
        struct attempt *attempt = link->attempts->pdata[i];
        if (is_over(link, attempt))
            task_event_fire(&attempt->over);
        else if (attempt->next < attempt->batch->count)
            next = loop_now() + QUIET;
    }
    for (unsigned i = 0; i < link->flights->len; i++) {
        const struct flight *flight = link->flights->pdata[i];
        next = MIN(next, flight->heard + flight->patience);
    }
    return next;
}

static void pump(void *data)
{
    struct link *link = data;
    do {
        struct epoll_event events[WINDOW_TOGETHER];
        int count = epoll_wait(link->epoll, events, WINDOW_TOGETHER, 0);
        for (int i = 0; i < count; i++)
            receive(link, events[i].data.ptr);
        drop_lost(link);
        send_waiting(link);
    } while (task_event_wait(link->loop, &link->work, link->epoll, settle(link)) != WAIT_CANCELLED);
    link->pump = NULL;
    task_event_fire(&link->stopped);
}

struct link *link_new(struct loop *loop, const struct sockaddr_in *address, int64_t timeout,
                      struct emu_error *err)
{
    int epoll = epoll_create1(EPOLL_CLOEXEC);
    if (epoll < 0) {
        emu_fail_errno(err, errno, "cannot set up the link to RetroArch");
        return NULL;
    }
    struct link *link = g_new0(struct link, 1);
    link->loop = loop;
    link->address = *address;
    link->limits = net_is_loopback(address) ? &local_limits : &remote_limits;
    link->timeout = timeout;
    link->epoll = epoll;
    link->attempts = g_ptr_array_new();
    link->flights = g_ptr_array_new();
    link->backoff = FIRST_PATIENCE;
    link->pump = task_spawn(loop, pump, link);
    return link;
}

void link_free(struct link *link)
{
    task_shield(link->loop);
    while (link->pump) {
        task_cancel(link->pump);
        task_event_wait(link->loop, &link->stopped, -1, NEVER);
    }
    task_unshield(link->loop);
    while (link->flights->len > 0)
        land(link, link->flights->pdata[0], 0);
    g_ptr_array_unref(link->flights);
    g_ptr_array_unref(link->attempts);
    close(link->epoll);
    g_free(link);
}

static bool fail_at(const struct link *link, enum emu_code code, const char *what,
                    const char *advice, struct emu_error *err)
{
    char host[INET_ADDRSTRLEN];
    inet_ntop(AF_INET, &link->address.sin_addr, host, sizeof host);
    return emu_fail(err, code, "RetroArch at %s:%u %s; %s", host, ntohs(link->address.sin_port),
                    what, advice);
}

bool link_silent(const struct link *link, struct emu_error *err)
{
    return fail_at(link, EMU_TIMEOUT, "did not answer in time",
                   "check that it runs and is not stopped, or raise --timeout", err);
}

static bool fail_with(const struct link *link, int failure, struct emu_error *err)
{
    if (failure == ECONNREFUSED)
        return fail_at(link, EMU_REFUSED, "is not listening",
                       "start it, with network_cmd_enable = \"true\" (Settings > Network > "
                       "Network Commands)",
                       err);
    bool no_route = failure == EHOSTUNREACH || failure == ENETUNREACH;
    return fail_at(link, no_route ? EMU_REFUSED : EMU_IO, "cannot be reached", g_strerror(failure),
                   err);
}

static size_t count_missing(const struct link_batch *batch)
{
    size_t missing = 0;
    for (size_t i = 0; i < batch->count; i++) {
        const struct link_call *call = &batch->calls[i];
        missing += !call->answered && !call->optional && wire_is_answered(&call->command);
    }
    return missing;
}

static int64_t deadline_of(const struct link *link, const struct attempt *attempt)
{
    return attempt->progress + task_timeout(link->loop, link->timeout);
}

/* Makes one attempt. The timeout counts from `*progress`, which moves on while replies flow. */
static bool attempt_once(struct link *link, struct link_batch *batch, int64_t patience,
                         int64_t *progress, struct emu_error *err)
{
    struct attempt attempt = {
        .batch = batch, .only_queries = true, .patience = patience, .progress = *progress};
    bool whole = true;
    for (size_t i = 0; i < batch->count; i++) {
        whole &= !batch->calls[i].answered;
        if (batch->calls[i].answered)
            continue;
        struct flight_load load = flight_load_of(&batch->calls[i]);
        if (load.text == 0)
            return emu_fail(err, EMU_INVALID, "that cannot be said to RetroArch safely");
        attempt.load.text += load.text;
        attempt.load.data += load.data;
        attempt.only_queries &= wire_is_query(&batch->calls[i].command);
    }
    if (!task_may_continue(link->loop, err))
        return false;
    if (attempt.load.text == 0)
        return true;

    g_ptr_array_add(link->attempts, &attempt);
    task_event_fire(&link->work);
    while (!is_over(link, &attempt) && loop_now() < deadline_of(link, &attempt) &&
           task_event_wait(link->loop, &attempt.over, -1, deadline_of(link, &attempt)) !=
               WAIT_CANCELLED)
        continue;
    g_ptr_array_remove(link->attempts, &attempt);
    for (unsigned i = 0; i < link->flights->len; i++)
        flight_abandon(link->flights->pdata[i], &attempt);

    *progress = attempt.progress;
    batch->one_poll =
        whole && attempt.one_poll && (attempt.flights == 1 || loop_now() > link->distrusted_until);
    if (attempt.failure)
        return fail_with(link, attempt.failure, err);
    return count_missing(batch) == 0 ||
           (task_may_continue(link->loop, err) &&
            (loop_now() < deadline_of(link, &attempt) || link_silent(link, err)));
}

bool link_run(struct link *link, struct link_batch *batch, struct emu_error *err)
{
    int64_t progress = loop_now();
    size_t fewest_missing = SIZE_MAX;
    bool only_queries = true;
    for (size_t i = 0; i < batch->count; i++)
        only_queries &= wire_is_query(&batch->calls[i].command);

    for (unsigned tries = 1;; tries++) {
        if (!attempt_once(link, batch, 0, &progress, err))
            return false;
        size_t missing = count_missing(batch);
        if (missing < fewest_missing && missing < batch->count) {
            fewest_missing = missing;
            progress = loop_now();
        }
        /* Pieces from two tries are from two frames, or even two runs of the emulator, so a batch
         * starts over while that has a chance. After that, only what is missing is asked for. */
        bool local = link->limits == &local_limits;
        bool unproven = !batch->one_poll && local && loop_now() > link->distrusted_until;
        bool has_chance = tries < WHOLE_TRIES || (missing > 0 && batch->count <= WHOLE_CALLS);
        bool again_whole = batch->together && only_queries && has_chance &&
                           (missing > 0 ? local || batch->one_poll : unproven);
        if (missing == 0 && !again_whole)
            return true;
        if (batch->send_by && loop_now() > batch->send_by)
            return missing == 0 || link_silent(link, err);
        for (size_t i = 0; again_whole && i < batch->count; i++)
            batch->calls[i].answered = false;
    }
}

bool link_try(struct link *link, struct link_batch *batch, struct emu_error *err)
{
    int64_t progress = loop_now();
    return attempt_once(link, batch, 0, &progress, err);
}

bool link_once(struct link *link, struct link_batch *batch, struct emu_error *err)
{
    int64_t progress = loop_now();
    return attempt_once(link, batch, link->timeout, &progress, err) &&
           (count_missing(batch) == 0 || link_silent(link, err));
}

uint32_t link_read_size(const struct link *link)
{
    return link->limits->read;
}

uint32_t link_write_size(const struct link *link)
{
    return link->limits->write;
}
