/* emufs-mcp: the command line, and the server's life. */
#include "backends/options.h"
#include "base/signals.h"
#include "features/loading.h"
#include "transport.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define EXIT_USAGE 2

struct program {
    struct emu_options options;
    enum tool_set set;
    struct loop *loop;
    struct emu_error err;
};

static bool parse_arguments(struct program *program, int argc, char **argv)
{
    g_autofree char *set = NULL;
    const GOptionEntry entries[] = {
        {"tools", 0, 0, G_OPTION_ARG_FILENAME, &set, "Which to offer: emu, compat or all (default)",
         "SET"},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, "Lets an MCP client see and play a running emulator.\n"
                                          "Speaks on standard input and output.");
    g_option_context_add_main_entries(context, entries, NULL);
    if (!emu_options_parse(&program->options, context, &argc, &argv, &program->err))
        return false;
    if (argc > 1)
        return emu_fail(&program->err, EMU_INVALID, "unexpected argument \"%s\"; see --help",
                        argv[1]);

    if (!set || g_str_equal(set, "all"))
        program->set = TOOLS_ALL;
    else if (g_str_equal(set, "emu"))
        program->set = TOOLS_EMU;
    else if (g_str_equal(set, "compat"))
        program->set = TOOLS_COMPAT;
    else
        return emu_fail(&program->err, EMU_INVALID,
                        "--tools must be emu, compat or all, not \"%s\"", set);
    return true;
}

static void serve(void *data)
{
    struct program *program = data;
    struct emu_error err;
    struct session *session = session_open(program->loop, &program->options, &err);
    if (!session) {
        program->err = err;
        return;
    }
    if (!loading_start(session, &err)) {
        program->err = err;
        session_close(session);
        return;
    }
    int signals = signals_catch();
    transport_serve(&(struct toolbox){.session = session, .emu = session->emu, .set = program->set},
                    signals);
    close(signals);
    session_close(session);
}

/* A closed one's number would go to the next descriptor that is opened. */
static bool check_streams(struct emu_error *err)
{
    return (fcntl(STDIN_FILENO, F_GETFD) >= 0 && fcntl(STDOUT_FILENO, F_GETFD) >= 0) ||
           emu_fail(err, EMU_INVALID, "standard input and output must be open");
}

int main(int argc, char **argv)
{
    struct program program = {0};
    bool usable = parse_arguments(&program, argc, argv);
    if (usable && program.options.version) {
        puts("emufs-mcp " EMUFS_VERSION);
    } else if (usable && check_streams(&program.err)) {
        program.loop = loop_new();
        loop_run(program.loop, serve, &program);
        loop_free(program.loop);
    }
    emu_options_clear(&program.options);

    enum emu_code code = program.err.code;
    if (code == EMU_OK)
        return EXIT_SUCCESS;
    fprintf(stderr, "emufs-mcp: %s\n", program.err.text);
    return code == EMU_INVALID || code == EMU_RANGE ? EXIT_USAGE : EXIT_FAILURE;
}
