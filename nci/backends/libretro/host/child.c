#include "backends/libretro/host/child.h"

#include "backends/libretro/shared_memory.h"
#include "base/printable.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* A hang is counted in our own looks, so that a suspended machine does not pass for one. */
#define LOOK_EVERY (250 * MILLISECONDS)
#define LOOKS_A_SECOND 4
#define HANG_SECONDS 5
#define LOADING_SECONDS 20
#define OPEN_FOLDERS 16

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    remove(path);
    return 0;
}

static void remove_scratch(struct child *child)
{
    if (child->scratch)
        nftw(child->scratch, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    g_clear_pointer(&child->scratch, g_free);
}

static void child_clear(void *data)
{
    struct child *child = data;
    remove_scratch(child);
    if (child->link.loop)
        lr_link_clear(&child->link);
    const int fds[] = {child->output, child->board_fd, child->mirror_fd};
    for (size_t i = 0; i < G_N_ELEMENTS(fds); i++) {
        if (fds[i] >= 0)
            close(fds[i]);
    }
    if (child->board)
        munmap(child->board, sizeof *child->board);
    g_clear_pointer(&child->mirror, save_mirror_unmap);
    g_clear_pointer(&child->description, g_bytes_unref);
    g_free(child->cause);
}

struct child *child_ref(struct child *child)
{
    return g_rc_box_acquire(child);
}

void child_unref(struct child *child)
{
    g_rc_box_release_full(child, child_clear);
}

/* Keeps the end of what it has written. Returns what read(2) did. */
static ssize_t hear(struct child *child)
{
    char text[CHILD_WORDS + 65536];
    size_t kept = g_strlcpy(text, child->words, sizeof text);
    ssize_t got = read(child->output, text + kept, sizeof text - kept - 1);
    if (got > 0) {
        size_t length = kept + (size_t)got;
        text[length] = '\0';
        g_strlcpy(child->words, text + length - MIN(length, CHILD_WORDS - 1), CHILD_WORDS);
    }
    return got;
}

static int hang_seconds(const struct child *child)
{
    return child->description ? HANG_SECONDS : LOADING_SECONDS;
}

static char *word_end(const struct child *child, int status)
{
    GString *text = g_string_new("the core ");
    if (child->hung)
        g_string_append_printf(text, "hung for %d seconds, and was ended", hang_seconds(child));
    else if (WIFSIGNALED(status))
        g_string_append_printf(text, "crashed (%s)", strsignal(WTERMSIG(status)));
    else
        g_string_append_printf(text, "ended its process (status %d)", WEXITSTATUS(status));
    if (child->description)
        g_string_append_printf(text,
                               " after frame %" PRIu64 "; ctl/game or emu_game starts it again",
                               (uint64_t)child->board->frame);
    else
        g_string_append(text, " while loading the game");
    g_autofree char *words = g_strstrip(text_printable(child->words));
    if (*words)
        g_string_append_printf(text, ". Its last words: %s", words);
    return g_string_free(text, FALSE);
}

static void bury(struct child *child, int status)
{
    hear(child);
    child->cause = word_end(child, status);
    child->dead = true;
    child->board->ended = true;
    remove_scratch(child);
    lr_link_hang_up(&child->link);
    task_event_fire(&child->died);
}

/* Its output ends as it dies, which is soon enough to need no SIGCHLD. */
static void watch(void *data)
{
    g_autoptr(child_t) child = data;
    uint64_t pulse = 0;
    int still = 0;
    int status = 0;
    int64_t next_look = loop_now() + LOOK_EVERY;
    int64_t nap = 0; /* once its output has ended */
    while (waitpid(child->pid, &status, WNOHANG) == 0) {
        if (nap > 0) {
            task_sleep(child->loop, nap, NULL);
            nap = MIN(nap * 2, LOOK_EVERY);
        } else if (task_wait_fd(child->loop, child->output, POLLIN, next_look) == WAIT_READY &&
                   hear(child) == 0) {
            nap = MILLISECONDS / 4;
        }
        if (loop_now() < next_look)
            continue;
        next_look = loop_now() + LOOK_EVERY;
        still = child->board->pulse == pulse && !child->halted ? still + 1 : 0;
        pulse = child->board->pulse;
        if (still == hang_seconds(child) * LOOKS_A_SECOND) {
            child->hung = true;
            kill(child->pid, SIGKILL);
        }
    }
    bury(child, status);
}

static bool prepare(struct child *child, bool has_battery, struct emu_error *err)
{
    child->board_fd = lr_shared_new("emufs-board", sizeof *child->board);
    child->board = lr_shared_map(child->board_fd, sizeof *child->board);
    if (has_battery) {
        child->mirror_fd = lr_shared_new("emufs-save", save_mirror_size());
        child->mirror = lr_shared_map(child->mirror_fd, save_mirror_size());
    }
    if (!child->board || (has_battery && !child->mirror))
        return emu_fail(err, EMU_IO, "cannot share memory with the core");

    g_autoptr(GError) failure = NULL;
    child->scratch = g_dir_make_tmp("emufs-core-XXXXXX", &failure);
    return child->scratch ||
           emu_fail(err, EMU_IO, "cannot make a folder for the core: %s", failure->message);
}

/* After an upgrade, only /proc still has this very build. */
static bool spawn(struct child *child, const char *program, struct emu_error *err)
{
    int line[2];
    int output[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, line) != 0)
        return emu_fail_errno(err, errno, "cannot start the core");
    lr_link_init(&child->link, child->loop, line[0]);
    if (pipe2(output, O_CLOEXEC) != 0) {
        close(line[1]);
        return emu_fail_errno(err, errno, "cannot start the core");
    }
    child->output = output[0];
    fcntl(child->output, F_SETFL, O_NONBLOCK);

    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    bool replaced = !self || g_str_has_suffix(self, " (deleted)");
    const char *arguments[] = {replaced ? "/proc/self/exe" : self, program, "--core", NULL};
    g_autoptr(GError) failure = NULL;
    bool started = g_spawn_async_with_pipes_and_fds(
        child->scratch, arguments, NULL, G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_FILE_AND_ARGV_ZERO,
        NULL, NULL, -1, output[1], output[1], &line[1], &(int){LR_FD_LINE}, 1, &child->pid, NULL,
        NULL, NULL, &failure);
    close(line[1]);
    close(output[1]);
    if (!started)
        return emu_fail(err, EMU_IO, "cannot start the core: %s", failure->message);
    task_spawn(child->loop, watch, child_ref(child));
    return true;
}

static void await_death(struct child *child)
{
    while (!child->dead)
        task_event_wait(child->loop, &child->died, -1, NEVER);
}

void child_halt(struct child *child, bool halted)
{
    if (!child || child->dead)
        return;
    child->halted = halted;
    kill(child->pid, halted ? SIGSTOP : SIGCONT);
}

void child_stop(struct child *child)
{
    child->board->ended = true;
    if (!child->dead)
        kill(child->pid, SIGKILL);
    await_death(child);
}

/* The watch ends a child that hangs, and so this wait. */
static bool ask(struct child *child, struct lr_call *call, struct emu_error *err)
{
    call->acts = true;
    call->patience = NEVER / 2;
    if (lr_link_call(&child->link, call, err))
        return true;
    if (!call->hung_up)
        return false;
    await_death(child);
    return emu_fail(err, EMU_IO, "%s", child->cause);
}

struct child *child_start(struct loop *loop, const char *program, char *const settings[LR_SETTINGS],
                          const char *path, bool has_battery, struct emu_error *err)
{
    g_autoptr(child_t) child = g_rc_box_new0(struct child);
    child->loop = loop;
    child->output = child->board_fd = child->mirror_fd = -1;
    if (!prepare(child, has_battery, err) || !spawn(child, program, err))
        return NULL;

    g_auto(lr_call) call = lr_call_new(LR_POWER_ON);
    for (int setting = 0; setting < LR_SETTINGS; setting++)
        lr_put_text(call.request, settings[setting]);
    lr_put_text(call.request, path);
    lr_put_text(call.request, child->scratch);
    call.request_fds[0] = child->board_fd;
    call.request_fds[1] = child->mirror_fd;
    call.request_fd_count = has_battery ? 2 : 1;
    if (!ask(child, &call, err)) {
        child_stop(child);
        return NULL;
    }
    child->description = g_bytes_ref(call.reply_bytes);
    return g_steal_pointer(&child);
}

bool child_give_battery(struct child *child, struct emu_error *err)
{
    g_auto(lr_call) call = lr_call_new(LR_TAKE_BATTERY);
    return ask(child, &call, err);
}

int child_connect(struct child *child, struct emu_error *err)
{
    int line[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, line) != 0) {
        emu_fail_errno(err, errno, "cannot reach the core");
        return -1;
    }
    lr_channel_begin(&child->link.channel, LR_ADD_CLIENT, 0);
    lr_channel_attach(&child->link.channel, line[1]);
    lr_channel_end(&child->link.channel);
    lr_channel_flush(&child->link.channel);
    close(line[1]);
    return line[0];
}
