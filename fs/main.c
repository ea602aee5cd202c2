/* emufs: the command line, and the daemon's life. */
#include "backends/options.h"
#include "base/signals.h"
#include "base/work.h"
#include "features/game/regions.h"
#include "features/loading.h"
#include "mount.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define EXIT_USAGE 2

struct program {
    struct emu_options options;
    gboolean foreground, check;
    char **fuse_options;
    char *mountpoint;

    struct loop *loop;
    int status;
};

static void fail(struct program *program, const struct emu_error *err)
{
    fprintf(stderr, "emufs: %s\n", err->text);
    program->status =
        err->code == EMU_INVALID || err->code == EMU_RANGE ? EXIT_USAGE : EXIT_FAILURE;
}

static bool parse_arguments(struct program *program, int argc, char **argv, struct emu_error *err)
{
    const GOptionEntry entries[] = {
        {"foreground", 'f', 0, G_OPTION_ARG_NONE, &program->foreground, "Stay in the foreground",
         NULL},
        {"options", 'o', 0, G_OPTION_ARG_FILENAME_ARRAY, &program->fuse_options,
         "FUSE mount options, such as allow_other", "LIST"},
        {"check", 0, 0, G_OPTION_ARG_NONE, &program->check,
         "Diagnose FUSE and the emulator instead of mounting", NULL},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("MOUNTPOINT");
    g_option_context_set_summary(context,
                                 "Shows a running emulator's memory and controls as files.\n"
                                 "Unmount with: fusermount3 -u MOUNTPOINT");
    g_option_context_add_main_entries(context, entries, NULL);

    /* FUSE programs take -oLIST as one word too. */
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    for (int i = 0; i < argc; i++) {
        bool joined = g_str_has_prefix(argv[i], "-o") && argv[i][2];
        if (joined)
            g_ptr_array_add(words, (char *)"-o");
        g_ptr_array_add(words, argv[i] + (joined ? 2 : 0));
    }
    argc = (int)words->len;
    g_ptr_array_add(words, NULL);
    argv = (char **)words->pdata;
    if (!emu_options_parse(&program->options, context, &argc, &argv, err))
        return false;

    int first = argc > 1 && g_str_equal(argv[1], "--") ? 2 : 1;
    if (program->options.version || (program->check && argc == first))
        return true;
    if (program->check || argc != first + 1)
        return emu_fail(err, EMU_INVALID, "give either one mount point or --check; see --help");
    if (!*argv[first])
        return emu_fail(err, EMU_INVALID, "the mount point's name is empty");
    program->mountpoint = g_strdup(argv[first]);
    return true;
}

static void check(struct program *program, struct session *session)
{
    g_autoptr(GString) text = g_string_new(NULL);
    struct emu_diagnosis diagnosis = {.text = text, .inspect = regions_diagnose};
    mount_diagnose(&diagnosis);
    emu_diagnose(session->emu, &diagnosis);
    fputs(text->str, stdout);
    program->status = diagnosis.faults > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

static void serve(struct program *program, struct session *session)
{
    struct fs fs;
    struct emu_error err;
    struct fuse_session *mount = mount_prepare(&fs, program->fuse_options, &err);
    if (!mount) {
        fail(program, &err);
        return;
    }
    bool started = loading_start(session, &err);
    int signals = signals_catch();
    int device;
    if (started && mount_attach(mount, program->mountpoint, &device, &err)) {
        if (fuse_daemonize(program->foreground) == 0)
            fs_serve(session, &fs, mount, signals);
        else
            program->status = EXIT_FAILURE;
        mount_detach(mount, device);
    } else {
        fail(program, &err);
    }
    fuse_session_destroy(mount);
    close(signals);
}

static void run(void *data)
{
    struct program *program = data;
    struct emu_error err;
    struct session *session = session_open(program->loop, &program->options, &err);
    if (!session) {
        fail(program, &err);
        return;
    }
    (program->check ? check : serve)(program, session);
    session_close(session);
}

/* Else our own descriptors would take the place of closed ones, and be lost on daemonizing. */
static void open_standard_streams(void)
{
    for (int fd = 0; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDWR);
    }
}

static int run_command(void *data)
{
    char **argv = data;
    struct program program = {0};
    struct emu_error err;
    if (!parse_arguments(&program, (int)g_strv_length(argv), argv, &err)) {
        fail(&program, &err);
    } else if (program.options.version) {
        puts("emufs " EMUFS_VERSION);
    } else {
        program.loop = loop_new();
        loop_run(program.loop, run, &program);
        loop_free(program.loop);
    }
    emu_options_clear(&program.options);
    g_strfreev(program.fuse_options);
    g_free(program.mountpoint);
    return program.status;
}

int main(int argc, char **argv)
{
    (void)argc;
    open_standard_streams();
    /* The first thread writes the store, so that `strace -p`, which follows only it, sees that. */
    work_main(run_command, argv);
}
