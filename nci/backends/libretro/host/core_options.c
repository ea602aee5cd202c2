#include "backends/libretro/host/core_options.h"

#include "backends/libretro/channel.h"

#include <libretro.h>
#include <string.h>

static GHashTable *wanted;  /* values by key */
static GHashTable *offered; /* lists of values, the default first, by key */

bool core_options_give(const char *given, struct emu_error *err)
{
    wanted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    /* The lists are never freed: a core may keep a value that it was given. */
    offered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(GStrv) lines = g_strsplit(given, "\n", -1);
    for (char **line = lines; *line; line++) {
        const char *sign = strchr(*line, '=');
        if (!sign || sign == *line)
            return emu_fail(err, EMU_INVALID, "--core-option takes KEY=VALUE, not \"%s\"", *line);
        g_hash_table_insert(wanted, g_strndup(*line, (size_t)(sign - *line)), g_strdup(sign + 1));
    }
    return true;
}

/* Each is described as "Title; first|second". */
void core_options_declare(const struct retro_variable *variables)
{
    for (; variables && variables->key; variables++) {
        const char *list = variables->value ? strstr(variables->value, "; ") : NULL;
        if (list && list[2] && !strchr(variables->key, '/'))
            g_hash_table_insert(offered, g_strdup(variables->key), g_strsplit(list + 2, "|", -1));
    }
}

const char *core_options_value(const char *key)
{
    const char *const *values = key ? g_hash_table_lookup(offered, key) : NULL;
    if (!values)
        return NULL;
    const char *value = g_hash_table_lookup(wanted, key);
    return value && g_strv_contains(values, value) ? value : values[0];
}

static GList *sorted_keys(GHashTable *table)
{
    return g_list_sort(g_hash_table_get_keys(table), (GCompareFunc)strcmp);
}

static bool refuse_key(const char *core, const char *key, struct emu_error *err)
{
    g_autoptr(GList) keys = sorted_keys(offered);
    g_autoptr(GString) known = g_string_new(keys ? "its options are:" : "it has none");
    for (const GList *item = keys; item; item = item->next)
        g_string_append_printf(known, " %s", (const char *)item->data);
    return emu_fail(err, EMU_INVALID, "the core %s has no option \"%s\"; %s", core, key,
                    known->str);
}

bool core_options_check(const char *core, struct emu_error *err)
{
    g_autoptr(GList) keys = sorted_keys(wanted);
    for (const GList *item = keys; item; item = item->next) {
        const char *key = item->data;
        const char *value = g_hash_table_lookup(wanted, key);
        char **values = g_hash_table_lookup(offered, key);
        if (!values)
            return refuse_key(core, key, err);
        if (g_strv_contains((const char *const *)values, value))
            continue;
        g_autofree char *known = g_strjoinv(", ", values);
        return emu_fail(err, EMU_INVALID, "the core option %s cannot be \"%s\"; it takes: %s", key,
                        value, known);
    }
    return true;
}

void core_options_put(GByteArray *out)
{
    g_autoptr(GList) keys = sorted_keys(offered);
    for (const GList *item = keys; item; item = item->next) {
        lr_put_text(out, item->data);
        lr_put_text(out, core_options_value(item->data));
    }
}
