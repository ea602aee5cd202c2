#include "backends/retroarch/link/link.h"

#include "backends/retroarch/link/continuity.h"
#include "backends/retroarch/link/flight.h"
#include "backends/retroarch/link/ports.h"
#include "backends/retroarch/link/ration.h"

#include <arpa/inet.h>
#include <errno.h>
#include <sys/epoll.h>
#include <unistd.h>

/* RetroArch's queue holds 48 full datagrams, and other clients share it. */
#define WINDOW 24
#define WINDOW_TOGETHER 36
#define WINDOW_URGENT 40
#define QUEUE 48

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

#define FRESH_STARTS 8 /* of a batch whose pieces may be from two runs */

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
    struct ra_link_batch *batch;
    size_t next; /* the first call not yet looked at */
    struct ra_flight_load load;
    bool only_queries;
    bool urgent;
    bool joined;      /* its replies may be put together with those of other tries */
    int64_t patience; /* for each of its flights; 0 for the link's own estimate */
    int64_t progress; /* when it last got a reply, or was kept waiting by others' replies */
    int64_t last_sent;
    int64_t served; /* when one of its flights, or one ahead of them, last got a reply */
    unsigned flights;
    bool one_poll;
    int failure; /* an errno */
    struct task_event over;
};

struct ra_link {
    struct loop *loop;
    struct sockaddr_in address;
    const struct limits *limits;
    int64_t timeout;

    struct task *pump;
    struct task_event work, stopped;
    int epoll;
    GPtrArray *attempts, *flights;
    /* Flights that were given up, and may yet be in RetroArch's queue. Their replies show that it
     * is working its way towards the others. */
    GPtrArray *overdue;
    int64_t newest_answered; /* when the latest flight that got a reply was sent */

    bool held;
    int64_t bulk_heard; /* when a flight that is not small last got a reply */
    size_t burst;
    int64_t last_activity, round_trip, backoff;
    int64_t distrusted_until; /* the path has lately behaved unlike plain loopback */
    struct ra_ports ports;
    struct ra_continuity continuity;
    struct ra_ration ration;
    char buffer[65536];
};

static bool is_bulk(const struct ra_flight *flight)
{
    return !flight->urgent && flight->load.data > RATION_EXEMPT;
}

static int64_t patience_for(const struct ra_link *link, const struct ra_flight *flight)
{
    int64_t usual = MAX(link->backoff, MIN(3 * link->round_trip, link->timeout / 3));
    return flight->only_queries ? usual : MAX(usual, WRITE_PATIENCE);
}

/* Removes a flight; with an errno, the attempts that wait for it fail. */
static void land(struct ra_link *link, struct ra_flight *flight, int failure)
{
    for (unsigned i = 0; failure && i < link->attempts->len; i++) {
        struct attempt *attempt = link->attempts->pdata[i];
        if (ra_flight_awaited(flight, attempt))
            attempt->failure = failure;
    }
    g_ptr_array_remove(link->flights, flight);
    g_ptr_array_remove(link->overdue, flight);
    /* Closing is not enough while a forked child still has the descriptor. */
    epoll_ctl(link->epoll, EPOLL_CTL_DEL, flight->fd, NULL);
    ra_flight_free(flight);
}

static void launch(struct ra_link *link, struct ra_flight *flight)
{
    g_ptr_array_add(link->flights, flight);
    link->burst += flight->load.data;
    link->last_activity = loop_now();
    flight->patience = MAX(flight->patience, patience_for(link, flight));

    int fd = ra_ports_connect(&link->ports, &link->address);
    flight->due = ra_continuity_due(link->round_trip);
    int failure = fd < 0 ? errno : ra_flight_send(flight, fd);
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = flight};
    if (!failure && epoll_ctl(link->epoll, EPOLL_CTL_ADD, fd, &event) != 0)
        failure = errno;
    for (unsigned i = 0; i < link->attempts->len; i++) {
        struct attempt *attempt = link->attempts->pdata[i];
        if (ra_flight_awaited(flight, attempt))
            attempt->last_sent = flight->sent;
    }
    if (failure)
        land(link, flight, failure);
}

/* RetroArch serves datagrams in order: those behind one that it is answering are not late. */
static void note_served(struct ra_link *link, const struct ra_flight *answered)
{
    link->newest_answered = MAX(link->newest_answered, answered->sent);
    if (is_bulk(answered))
        link->bulk_heard = link->last_activity;
    for (unsigned i = 0; i < link->flights->len; i++) {
        struct ra_flight *flight = link->flights->pdata[i];
        if (flight->sent > answered->sent)
            flight->heard = link->last_activity;
    }
    for (unsigned i = 0; i < link->attempts->len; i++) {
        struct attempt *attempt = link->attempts->pdata[i];
        if (attempt->next < attempt->batch->count)
            attempt->progress = link->last_activity;
        if (answered->sent <= attempt->last_sent)
            attempt->served = link->last_activity;
    }
}

static bool is_expected(const struct ra_link *link, const struct ra_flight *flight)
{
    return ra_flight_awaited(flight, NULL) || g_ptr_array_find(link->overdue, flight, NULL);
}

static void receive(struct ra_link *link, struct ra_flight *flight)
{
    size_t replies = flight->replies;
    if (flight->urgent)
        ra_ration_note_action(&link->ration);
    int failure = ra_flight_receive(flight, link->buffer, sizeof link->buffer);
    if (flight->replies > replies) {
        link->last_activity = loop_now();
        link->backoff = FIRST_PATIENCE;
        if (replies == 0) {
            link->round_trip += (link->last_activity - flight->sent - link->round_trip) / 4;
            ra_continuity_note(&link->continuity, flight->sent, flight->due);
        }
        note_served(link, flight);
        /* The datagram has arrived, so its other replies come soon or never. */
        flight->patience = MIN(flight->patience, patience_for(link, flight));
    }
    if (flight->disordered)
        link->distrusted_until = loop_now() + DISTRUST;
    if (failure || !is_expected(link, flight))
        land(link, flight, failure);
}

static bool goes_together(const struct ra_link *link, const struct attempt *attempt)
{
    return attempt->batch->together && attempt->next == 0 && link->limits == &local_limits;
}

/* RetroArch empties its queue before it runs the next frame. So if the first of several datagrams
 * is still unanswered once the last is queued, one poll serves them all. */
static bool queued_in_time(struct ra_link *link, struct ra_flight *first)
{
    if (!g_ptr_array_find(link->flights, first, NULL))
        return false;
    receive(link, first);
    return g_ptr_array_find(link->flights, first, NULL);
}

/* Sends an attempt in datagrams of its own, as far as the window allows. */
static void send_alone(struct ra_link *link, struct attempt *attempt)
{
    struct ra_link_batch *batch = attempt->batch;
    bool together = goes_together(link, attempt);
    unsigned window = together ? WINDOW_TOGETHER : WINDOW;
    struct ra_flight *first = NULL;
    while (attempt->next < batch->count && !attempt->failure &&
           link->flights->len < (attempt->urgent ? WINDOW_URGENT : window) &&
           (together || !first || link->burst < link->limits->burst)) {
        struct ra_flight *flight = ra_flight_new();
        flight->patience = attempt->patience;
        flight->urgent = attempt->urgent;
        for (; attempt->next < batch->count; attempt->next++) {
            struct ra_link_call *call = &batch->calls[attempt->next];
            if (!call->answered &&
                ((flight->commands->len > 0 &&
                  !ra_flight_has_room(flight, ra_flight_load_of(call), link->limits->text)) ||
                 !ra_flight_add(flight, attempt, call)))
                break;
        }
        first = first ? first : flight;
        attempt->flights++;
        launch(link, flight);
    }
    attempt->one_poll = attempt->next == batch->count && !attempt->failure &&
                        (attempt->flights == 1 || (together && queued_in_time(link, first)));
}

static void share(struct ra_flight *flight, struct attempt *attempt)
{
    for (; attempt->next < attempt->batch->count; attempt->next++) {
        if (!attempt->batch->calls[attempt->next].answered)
            ra_flight_add(flight, attempt, &attempt->batch->calls[attempt->next]);
    }
    attempt->flights = 1;
    attempt->one_poll = true;
}

static void end_burst_if_quiet(struct ra_link *link)
{
    if (loop_now() - link->last_activity < QUIET)
        return;
    link->burst = 0;
    for (unsigned i = 0; i < link->flights->len; i++)
        link->burst += ((struct ra_flight *)link->flights->pdata[i])->load.data;
}

static bool has_unsent(struct attempt *attempt)
{
    if (attempt->batch->send_by && loop_now() > attempt->batch->send_by)
        attempt->next = attempt->batch->count;
    return attempt->next < attempt->batch->count && !attempt->failure;
}

static bool can_share(const struct ra_link *link, const struct attempt *attempt)
{
    return attempt->only_queries && attempt->next == 0 && attempt->load.data <= SMALL &&
           attempt->load.text <= link->limits->text;
}

/* Sends what it can of an attempt, or adds it to `*shared`. */
static void send_attempt(struct ra_link *link, struct attempt *attempt, struct ra_flight **shared)
{
    if (!can_share(link, attempt)) {
        send_alone(link, attempt);
        return;
    }
    if (!ra_flight_has_room(*shared, attempt->load, link->limits->text)) {
        launch(link, *shared);
        *shared = ra_flight_new();
    }
    share(*shared, attempt);
}

/* The urgent attempt, if it is to be sent now. Only its first datagrams may cut a quiet short. */
static struct attempt *find_urgent(const struct ra_link *link)
{
    for (unsigned i = 0; i < link->attempts->len; i++) {
        struct attempt *attempt = link->attempts->pdata[i];
        if (attempt->urgent && has_unsent(attempt) && link->flights->len < WINDOW_URGENT &&
            (attempt->next == 0 || link->burst < link->limits->burst))
            return attempt;
    }
    return NULL;
}

static void send_others(struct ra_link *link, bool ahead_of_urgent)
{
    struct ra_flight *shared = ra_flight_new();
    for (unsigned i = 0; i < link->attempts->len && link->flights->len < WINDOW; i++) {
        struct attempt *attempt = link->attempts->pdata[i];
        size_t size = attempt->load.data;
        if (attempt->urgent || !has_unsent(attempt) ||
            (link->burst >= link->limits->burst && size > SMALL))
            continue;
        /* What has a deadline would fail while it waited for a ration. */
        if (!attempt->batch->send_by &&
            (link->held || !ra_ration_allows(&link->ration, size, ahead_of_urgent)))
            continue;
        size_t before = attempt->next;
        send_attempt(link, attempt, &shared);
        ra_ration_use(&link->ration, size, size * (attempt->next - before) / attempt->batch->count);
    }
    if (shared->commands->len > 0)
        launch(link, shared);
    else
        ra_flight_free(shared);
}

/* A datagram that was lost must not keep the readers waiting until they time out. */
static bool action_awaits_reply(const struct ra_link *link)
{
    for (unsigned i = 0; i < link->flights->len; i++) {
        const struct ra_flight *flight = link->flights->pdata[i];
        if (flight->urgent && loop_now() - flight->sent < link->timeout / 4)
            return true;
    }
    return false;
}

/* The urgent attempt leaves last, so that its reply marks the end of the poll's work. */
static void send_waiting(struct ra_link *link)
{
    end_burst_if_quiet(link);
    struct attempt *urgent = find_urgent(link);
    if (urgent || link->held || action_awaits_reply(link))
        ra_ration_note_action(&link->ration);
    send_others(link, urgent != NULL);
    if (urgent)
        send_alone(link, urgent);
}

/* Keeps up the evidence for replies that will be put together; returns when to go on with it. */
static int64_t gather_evidence(struct ra_link *link)
{
    for (unsigned i = 0; i < link->attempts->len; i++) {
        const struct attempt *attempt = link->attempts->pdata[i];
        bool in_parts =
            attempt->flights > 1 || (attempt->flights > 0 && attempt->next < attempt->batch->count);
        if (attempt->only_queries && (attempt->joined || in_parts))
            ra_continuity_want(&link->continuity, loop_now() + QUIET);
    }
    return ra_continuity_probe(&link->continuity, link->round_trip);
}

static void give_up(struct ra_link *link, struct ra_flight *flight)
{
    for (unsigned i = 0; i < link->attempts->len; i++)
        ra_flight_abandon(flight, link->attempts->pdata[i]);
    g_ptr_array_remove(link->flights, flight);
    g_ptr_array_add(link->overdue, flight);
}

/* The oldest are kept, since what is sent to a full queue is dropped. */
static void forget_overdue(struct ra_link *link)
{
    for (unsigned i = link->overdue->len; i-- > 0;) {
        struct ra_flight *flight = link->overdue->pdata[i];
        if (i >= QUEUE || flight->sent < link->newest_answered ||
            loop_now() >= flight->heard + link->timeout)
            land(link, flight, 0);
    }
}

static void drop_lost(struct ra_link *link)
{
    bool silent = false;
    for (unsigned i = link->flights->len; i-- > 0;) {
        struct ra_flight *flight = link->flights->pdata[i];
        if (loop_now() < flight->heard + flight->patience)
            continue;
        silent |= flight->replies == 0;
        give_up(link, flight);
    }
    forget_overdue(link);
    if (silent)
        link->backoff = MIN(link->backoff * 3 / 2, LAST_PATIENCE);
}

static bool is_over(const struct ra_link *link, const struct attempt *attempt)
{
    if (attempt->failure)
        return true;
    for (unsigned i = 0; i < link->flights->len; i++) {
        if (ra_flight_awaited(link->flights->pdata[i], attempt))
            return false;
    }
    return attempt->next == attempt->batch->count;
}

/* Wakes the attempts that are over; returns when the pump next has something to do unprompted. */
static int64_t settle(struct ra_link *link)
{
    int64_t next = gather_evidence(link);
    int64_t expiry = ra_ration_expire(&link->ration);
    next = MIN(next, expiry);
    for (unsigned i = 0; i < link->attempts->len; i++) {
        struct attempt *attempt = link->attempts->pdata[i];
        if (is_over(link, attempt))
            task_event_fire(&attempt->over);
        else if (attempt->next < attempt->batch->count)
            next = MIN(next, loop_now() + QUIET);
    }
    for (unsigned i = 0; i < link->flights->len; i++) {
        const struct ra_flight *flight = link->flights->pdata[i];
        next = MIN(next, flight->heard + flight->patience);
    }
    if (link->overdue->len > 0)
        next = MIN(next, loop_now() + LAST_PATIENCE);
    return next;
}

/* Small transfers go at the pace of RetroArch's frames, so spinning for replies gains nothing. */
static bool is_in_a_hurry(const struct ra_link *link)
{
    return loop_urgent_task(link->loop) || link->burst > SMALL;
}

static void pump(void *data)
{
    struct ra_link *link = data;
    do {
        struct epoll_event events[WINDOW_URGENT];
        int count = epoll_wait(link->epoll, events, WINDOW_URGENT, 0);
        for (int i = 0; i < count; i++)
            receive(link, events[i].data.ptr);
        drop_lost(link);
        send_waiting(link);
        if (!is_in_a_hurry(link))
            loop_rest(link->loop);
    } while (task_event_wait(link->loop, &link->work, link->epoll, settle(link)) != WAIT_CANCELLED);
    link->pump = NULL;
    task_event_fire(&link->stopped);
}

struct ra_link *ra_link_new(struct loop *loop, const struct sockaddr_in *address, int64_t timeout,
                            struct emu_error *err)
{
    int epoll = epoll_create1(EPOLL_CLOEXEC);
    if (epoll < 0) {
        emu_fail_errno(err, errno, "cannot set up the link to RetroArch");
        return NULL;
    }
    struct ra_link *link = g_new0(struct ra_link, 1);
    link->loop = loop;
    link->address = *address;
    link->limits = net_is_loopback(address) ? &local_limits : &remote_limits;
    link->timeout = timeout;
    link->epoll = epoll;
    link->attempts = g_ptr_array_new();
    link->flights = g_ptr_array_new();
    link->overdue = g_ptr_array_new();
    link->backoff = FIRST_PATIENCE;
    ra_continuity_init(&link->continuity, &link->address, &link->ports);
    ra_ration_init(&link->ration, loop, address);
    link->pump = task_spawn(loop, pump, link);
    return link;
}

void ra_link_free(struct ra_link *link)
{
    task_shield(link->loop);
    while (link->pump) {
        task_cancel(link->pump);
        task_event_wait(link->loop, &link->stopped, -1, NEVER);
    }
    task_unshield(link->loop);
    while (link->flights->len > 0)
        land(link, link->flights->pdata[0], 0);
    while (link->overdue->len > 0)
        land(link, link->overdue->pdata[0], 0);
    g_ptr_array_unref(link->overdue);
    g_ptr_array_unref(link->flights);
    g_ptr_array_unref(link->attempts);
    ra_continuity_clear(&link->continuity);
    ra_ration_clear(&link->ration);
    close(link->epoll);
    g_free(link);
}

static bool fail_at(const struct ra_link *link, enum emu_code code, const char *what,
                    const char *advice, struct emu_error *err)
{
    char host[INET_ADDRSTRLEN];
    inet_ntop(AF_INET, &link->address.sin_addr, host, sizeof host);
    return emu_fail(err, code, "RetroArch at %s:%u %s; %s", host, ntohs(link->address.sin_port),
                    what, advice);
}

bool ra_link_silent(const struct ra_link *link, struct emu_error *err)
{
    return fail_at(link, EMU_TIMEOUT, "did not answer in time",
                   "check that it runs and is not stopped, or raise --timeout", err);
}

static bool fail_with(const struct ra_link *link, int failure, struct emu_error *err)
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

static size_t count_missing(const struct ra_link_batch *batch)
{
    size_t missing = 0;
    for (size_t i = 0; i < batch->count; i++) {
        const struct ra_link_call *call = &batch->calls[i];
        missing += !call->answered && !call->optional && ra_wire_is_answered(&call->command);
    }
    return missing;
}

static int64_t deadline_of(const struct ra_link *link, const struct attempt *attempt)
{
    return MAX(attempt->progress, attempt->served) + task_timeout(link->loop, link->timeout);
}

/* Makes one attempt. The timeout counts from `*progress`, which moves on while replies flow. Being
 * served prolongs only this attempt, or a piece that is always lost would be asked for forever. */
static bool attempt_once(struct ra_link *link, struct attempt attempt, int64_t *progress,
                         struct emu_error *err)
{
    struct ra_link_batch *batch = attempt.batch;
    attempt.only_queries = true;
    attempt.urgent = loop_urgent_task(link->loop) == task_current(link->loop);
    attempt.progress = *progress;
    bool whole = true;
    for (size_t i = 0; i < batch->count; i++) {
        whole &= !batch->calls[i].answered;
        if (batch->calls[i].answered)
            continue;
        struct ra_flight_load load = ra_flight_load_of(&batch->calls[i]);
        if (load.text == 0)
            return emu_fail(err, EMU_INVALID, "that cannot be said to RetroArch safely");
        attempt.load.text += load.text;
        attempt.load.data += load.data;
        attempt.only_queries &= ra_wire_is_query(&batch->calls[i].command);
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
        ra_flight_abandon(link->flights->pdata[i], &attempt);

    *progress = attempt.progress;
    batch->one_poll =
        whole && attempt.one_poll && (attempt.flights == 1 || loop_now() > link->distrusted_until);
    if (attempt.failure)
        return fail_with(link, attempt.failure, err);
    return count_missing(batch) == 0 ||
           (task_may_continue(link->loop, err) &&
            (loop_now() < deadline_of(link, &attempt) || ra_link_silent(link, err)));
}

/* Whether the replies so far are from one run of the emulator, and the same as at `*reached` if
 * that is set. It then moves on to the latest of them. */
static bool is_one_run(struct ra_link *link, const struct ra_link_batch *batch, int64_t *reached)
{
    int64_t first = *reached ? *reached : NEVER;
    int64_t last = *reached;
    int64_t held_to = 0;
    for (size_t i = 0; i < batch->count; i++) {
        const struct ra_link_call *call = &batch->calls[i];
        if (!call->answered || call->sent < *reached)
            continue;
        first = MIN(first, call->sent);
        last = MAX(last, call->sent);
        held_to = MAX(held_to, call->held_to);
    }
    /* The replies to probes can be overtaken. */
    int64_t deadline = loop_now() + FIRST_PATIENCE;
    while (last > first && !ra_continuity_holds(&link->continuity, first, MAX(last, held_to))) {
        if (link->continuity.direct || loop_now() > deadline)
            return false;
        ra_continuity_want(&link->continuity, loop_now() + 2 * QUIET);
        task_event_fire(&link->work);
        if (!task_sleep(link->loop, QUIET, NULL))
            return false;
    }
    *reached = last;
    return true;
}

/* Pieces from two tries are from two frames, so a batch starts over while that has a chance. After
 * that, only what is missing is asked for. */
static bool tries_for_one_poll(const struct ra_link *link, const struct ra_link_batch *batch,
                               size_t missing, unsigned tries)
{
    bool local = link->limits == &local_limits;
    if (!batch->together)
        return false;
    if (missing > 0)
        return (local || batch->one_poll) && (tries < WHOLE_TRIES || batch->count <= WHOLE_CALLS);
    return tries < WHOLE_TRIES && !batch->one_poll && local && loop_now() > link->distrusted_until;
}

static bool has_only_queries(const struct ra_link_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        if (!ra_wire_is_query(&batch->calls[i].command))
            return false;
    }
    return true;
}

static void forget_replies(struct ra_link_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++)
        batch->calls[i].answered = false;
}

static bool fail_broken(const struct ra_link *link, struct emu_error *err)
{
    return task_may_continue(link->loop, err) &&
           fail_at(link, EMU_TORN, "was restarted or fell silent in the middle of a long read",
                   "try again, or read less at once", err);
}

/* As ra_link_run. `*reached` is as in is_one_run. */
static bool run(struct ra_link *link, struct ra_link_batch *batch, int64_t *reached,
                struct emu_error *err)
{
    int64_t progress = loop_now();
    size_t fewest_missing = SIZE_MAX;
    bool only_queries = has_only_queries(batch);
    bool continues = *reached != 0;
    struct attempt plan = {.batch = batch, .joined = batch->series != NULL};

    for (unsigned tries = 1, fresh_starts = 0;; tries++) {
        if (!attempt_once(link, plan, &progress, err))
            return false;
        size_t missing = count_missing(batch);
        if (missing < fewest_missing && missing < batch->count) {
            fewest_missing = missing > 0 ? missing : SIZE_MAX;
            progress = loop_now();
        }
        bool again_whole = only_queries && tries_for_one_poll(link, batch, missing, tries);
        if (only_queries && !again_whole && !is_one_run(link, batch, reached)) {
            if (continues || ++fresh_starts > FRESH_STARTS)
                return fail_broken(link, err);
            again_whole = true;
            fewest_missing = SIZE_MAX;
            progress = loop_now();
        }
        if (missing == 0 && !again_whole)
            return true;
        if (batch->send_by && loop_now() > batch->send_by)
            return ra_link_silent(link, err);
        if (again_whole) {
            forget_replies(batch);
            *reached = continues ? *reached : 0;
        }
        plan.joined |= batch->count > WHOLE_CALLS || (!again_whole && missing < batch->count);
    }
}

bool ra_link_run(struct ra_link *link, struct ra_link_batch *batch, struct emu_error *err)
{
    struct emu_series *series = batch->series;
    if (!link->continuity.socket_since || (series && !series->reached))
        ra_continuity_look(&link->continuity);
    if (!series)
        return run(link, batch, &(int64_t){0}, err);
    bool ok = run(link, batch, &series->reached, err);
    ra_continuity_want(&link->continuity, loop_now() + series->pause);
    task_event_fire(&link->work);
    return ok;
}

bool ra_link_try(struct ra_link *link, struct ra_link_batch *batch, struct emu_error *err)
{
    int64_t progress = loop_now();
    return attempt_once(link, (struct attempt){.batch = batch}, &progress, err);
}

bool ra_link_once(struct ra_link *link, struct ra_link_batch *batch, struct emu_error *err)
{
    int64_t progress = loop_now();
    struct attempt plan = {.batch = batch, .patience = link->timeout};
    return attempt_once(link, plan, &progress, err) &&
           (count_missing(batch) == 0 || ra_link_silent(link, err));
}

/* A flight that a later one has overtaken is no longer in RetroArch's queue. */
static bool has_bulk_queued(const struct ra_link *link)
{
    for (unsigned i = 0; i < link->flights->len; i++) {
        const struct ra_flight *flight = link->flights->pdata[i];
        if (is_bulk(flight) && flight->sent >= link->newest_answered)
            return true;
    }
    return false;
}

int64_t ra_link_hold(struct ra_link *link, bool drain)
{
    link->held = true;
    if (!drain)
        return 0;
    int64_t deadline = loop_now() + link->timeout;
    while (has_bulk_queued(link) && loop_now() < deadline &&
           task_sleep(link->loop, MILLISECONDS, NULL))
        continue;
    return link->bulk_heard;
}

void ra_link_release(struct ra_link *link)
{
    link->held = false;
    task_event_fire(&link->work);
}

bool ra_link_has_waiting(const struct ra_link *link)
{
    return link->attempts->len > 0;
}

uint32_t ra_link_read_size(const struct ra_link *link)
{
    return link->limits->read;
}

uint32_t ra_link_write_size(const struct ra_link *link)
{
    return link->limits->write;
}
