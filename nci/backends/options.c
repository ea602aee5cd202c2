#include "backends/options.h"

#include "backends/list.h"
#include "base/text.h"

#include <locale.h>

#define DEFAULT_TIMEOUT_MS 2000
#define MAX_TIMEOUT_MS 60000

#define TEXT G_OPTION_ARG_FILENAME /* bytes as they are, whatever the locale */
#define SWITCH G_OPTION_ARG_NONE

/* What the command line gave for an option that some back end has. */
struct given {
    const char *name;
    char **texts;
    gboolean on;
};

static void given_free(void *data)
{
    g_strfreev(((struct given *)data)->texts);
    g_free(data);
}

static const struct given *find_given(const GPtrArray *all, const char *name)
{
    for (unsigned i = 0; i < all->len; i++) {
        if (g_str_equal(((const struct given *)all->pdata[i])->name, name))
            return all->pdata[i];
    }
    return NULL;
}

/* Every back end's options are accepted, and those of the others then ignored. */
static void add_entries(GOptionContext *context, const struct backend_type *type, GPtrArray *all)
{
    for (const struct backend_option *own = type->options; own && own->name; own++) {
        if (find_given(all, own->name))
            continue;
        struct given *given = g_new0(struct given, 1);
        given->name = own->name;
        g_ptr_array_add(all, given);
        const GOptionEntry entries[] = {
            {own->name, 0, 0, own->argument ? G_OPTION_ARG_FILENAME_ARRAY : SWITCH,
             own->argument ? (void *)&given->texts : (void *)&given->on, own->help, own->argument},
            {0},
        };
        g_option_context_add_main_entries(context, entries, NULL);
    }
}

/* An empty variable counts as unset. */
static const char *choose(const char *given, const char *variable, const char *fallback)
{
    if (given)
        return given;
    const char *set = variable ? g_getenv(variable) : NULL;
    return set && *set ? set : fallback;
}

/* NULL if it was not given. Of an option that does not repeat, the last value counts. */
static char *given_text(const GPtrArray *all, const struct backend_option *own)
{
    const struct given *given = find_given(all, own->name);
    if (!given->texts)
        return g_strdup(given->on ? "" : NULL);
    if (own->repeats)
        return g_strjoinv("\n", given->texts);
    return g_strdup(given->texts[g_strv_length(given->texts) - 1]);
}

/* An option such as --game means nothing to the other back ends, so it is never ignored. */
static const struct backend_type *choose_backend(const char *named, const GPtrArray *all,
                                                 struct emu_error *err)
{
    for (const struct backend_type *const *type = backend_types; *type; type++) {
        for (const struct backend_option *own = (*type)->options; own && own->name; own++) {
            g_autofree char *text = given_text(all, own);
            if (!own->selects || !text)
                continue;
            if (!named || g_ascii_strcasecmp(named, (*type)->id) == 0)
                return *type;
            emu_fail(err, EMU_INVALID, "--%s is for --backend %s, not %s", own->name, (*type)->id,
                     named);
            return NULL;
        }
    }
    return backend_type_find(choose(named, "EMUFS_BACKEND", BACKEND_DEFAULT), err);
}

static void take_own(struct emu_options *options, const GPtrArray *all)
{
    for (const struct backend_option *own = options->backend->options; own && own->name; own++) {
        g_autofree char *text = given_text(all, own);
        const char *value = choose(text, own->variable, own->fallback);
        if (value)
            options->own = g_environ_setenv(options->own, own->name, value, TRUE);
    }
    options->verbose |= choose(NULL, options->backend->verbose_variable, NULL) != NULL;
}

bool emu_options_parse(struct emu_options *options, GOptionContext *context, int *argc,
                       char ***argv, struct emu_error *err)
{
    g_autofree char *backend = NULL;
    g_autofree char *timeout = NULL;
    g_autoptr(GPtrArray) given = g_ptr_array_new_with_free_func(given_free);
    const GOptionEntry first[] = {
        {"backend", 0, 0, TEXT, &backend, "retroarch (default), bizhawk or libretro", "NAME"},
        {0},
    };
    const GOptionEntry last[] = {
        {"timeout", 0, 0, TEXT, &timeout, "Deadline of one exchange (default 2000)", "MS"},
        {"read-only", 0, 0, SWITCH, &options->read_only, "Change nothing in the emulator", NULL},
        {"system", 0, 0, TEXT, &options->system, "The console, where detection fails", "ID"},
        {"verbose", 'v', 0, SWITCH, &options->verbose, "Log each failure to standard error", NULL},
        {"version", 0, 0, SWITCH, &options->version, "Print the version and exit", NULL},
        {0},
    };

    /* In any other encoding, GLib's help and messages get question marks. */
    setlocale(LC_CTYPE, "C.UTF-8");
    *options = (struct emu_options){0};
    g_option_context_add_main_entries(context, first, NULL);
    for (const struct backend_type *const *type = backend_types; *type; type++)
        add_entries(context, *type, given);
    g_option_context_add_main_entries(context, last, NULL);
    g_autoptr(GError) failure = NULL;
    if (!g_option_context_parse(context, argc, argv, &failure))
        return emu_fail(err, EMU_INVALID, "%s", failure->message);

    options->backend = choose_backend(backend, given, err);
    if (!options->backend)
        return false;
    take_own(options, given);
    int64_t timeout_ms = DEFAULT_TIMEOUT_MS;
    if (timeout && !text_number(timeout, "--timeout", 1, MAX_TIMEOUT_MS, &timeout_ms, err))
        return false;
    options->timeout_ms = (int)timeout_ms;
    return true;
}

void emu_options_clear(struct emu_options *options)
{
    g_strfreev(options->own);
    g_free(options->system);
    *options = (struct emu_options){0};
}
