#include "backends/options.h"

#include "backends/list.h"
#include "base/text.h"

#include <locale.h>

#define DEFAULT_TIMEOUT_MS 2000
#define MAX_TIMEOUT_MS 60000

/* Leaves a value from the command line alone. An empty variable counts as unset. */
static void fall_back(char **value, const char *variable, const char *otherwise)
{
    const char *set = g_getenv(variable);
    if (!*value)
        *value = g_strdup(set && *set ? set : otherwise);
}

static bool resolve(struct emu_options *options, char **port, const char *timeout,
                    struct emu_error *err)
{
    fall_back(&options->backend, "EMUFS_BACKEND", "retroarch");
    const struct backend_type *type = backend_type_find(options->backend, err);
    if (!type)
        return false;
    g_free(options->backend);
    options->backend = g_strdup(type->id);

    fall_back(&options->host, type->host_variable, "127.0.0.1");
    fall_back(port, type->port_variable, type->default_port);
    const char *verbose = type->verbose_variable ? g_getenv(type->verbose_variable) : NULL;
    options->verbose |= verbose && *verbose;
    fall_back(&options->config, "RETROARCH_CONFIG", NULL);
    if (options->config) {
        g_autofree char *given = options->config;
        options->config = g_canonicalize_filename(given, NULL);
    }

    int64_t port_number = 0;
    int64_t timeout_ms = DEFAULT_TIMEOUT_MS;
    if (!text_number(*port, "the port", 1, 65535, &port_number, err) ||
        (timeout && !text_number(timeout, "--timeout", 1, MAX_TIMEOUT_MS, &timeout_ms, err)))
        return false;
    options->port = (int)port_number;
    options->timeout_ms = (int)timeout_ms;
    return true;
}

bool emu_options_parse(struct emu_options *options, GOptionContext *context, int *argc,
                       char ***argv, struct emu_error *err)
{
    g_autofree char *port = NULL;
    g_autofree char *timeout = NULL;
    const GOptionArg text = G_OPTION_ARG_FILENAME; /* bytes as they are, whatever the locale */
    const GOptionArg flag = G_OPTION_ARG_NONE;
    const GOptionEntry entries[] = {
        {"backend", 0, 0, text, &options->backend, "retroarch (default) or bizhawk", "NAME"},
        {"host", 0, 0, text, &options->host, "Where it runs (default 127.0.0.1)", "HOST"},
        {"port", 0, 0, text, &port, "Its port (default 55355; BizHawk 8766)", "PORT"},
        {"timeout", 0, 0, text, &timeout, "Deadline of one exchange (default 2000)", "MS"},
        {"read-only", 0, 0, flag, &options->read_only, "Change nothing in the emulator", NULL},
        {"config", 0, 0, text, &options->config, "RetroArch's retroarch.cfg (only read)", "FILE"},
        {"system", 0, 0, text, &options->system, "The console, where detection fails", "ID"},
        {"no-status", 0, 0, flag, &options->no_status, "Never ask RetroArch for its status", NULL},
        {"verbose", 'v', 0, flag, &options->verbose, "Log each failure to standard error", NULL},
        {"version", 0, 0, flag, &options->version, "Print the version and exit", NULL},
        {0},
    };

    /* In any other encoding, GLib's help and messages get question marks. */
    setlocale(LC_CTYPE, "C.UTF-8");
    *options = (struct emu_options){0};
    g_option_context_add_main_entries(context, entries, NULL);
    g_autoptr(GError) failure = NULL;
    if (!g_option_context_parse(context, argc, argv, &failure))
        return emu_fail(err, EMU_INVALID, "%s", failure->message);
    return resolve(options, &port, timeout, err);
}

void emu_options_clear(struct emu_options *options)
{
    g_free(options->backend);
    g_free(options->host);
    g_free(options->config);
    g_free(options->system);
    *options = (struct emu_options){0};
}
