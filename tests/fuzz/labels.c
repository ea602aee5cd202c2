/* Label files, and the names made from them. It is built once for each reader's corpus, with the
 * ids of the CONSOLES on which that reader's work differs. */
#include "features/labels/formats/naming.h"
#include "features/labels/formats/parse.h"
#include "fuzz.h"
#include "model/definitions.h"
#include "model/value.h"

#include <string.h>

static GBytes *text_of(void *file, const char *name, struct emu_error *err)
{
    const GArray *types = ((const struct label_file *)file)->types;
    for (unsigned i = 0; i < types->len; i++) {
        const struct label_type *type = &g_array_index(types, struct label_type, i);
        if (strcmp(type->name, name) == 0)
            return g_bytes_new_static(type->definition, strlen(type->definition));
    }
    emu_fail(err, EMU_NOT_FOUND, "no such type");
    return NULL;
}

/* The file has to bring every definition that its types need. */
static void complete(struct label_file *file, struct definitions *definitions, struct value *value)
{
    const struct definition *definition =
        definitions_get(definitions, value->needs, text_of, file, NULL);
    g_assert_true(definition && type_complete(&value->type, definition, NULL));
}

static void check_label(struct label_file *file, struct definitions *definitions,
                        const struct label *label)
{
    g_autofree char *name = label_name(label);
    g_autofree char *type = label->type_text ? g_strdup(label->type_text) : type_name(&label->type);
    g_autofree char *numbered = g_strdup_printf("%s@%s_500000", type, name);
    struct value value;
    g_assert_true(value_check_name(name, NULL) && value_parse(numbered, &value, NULL));
    g_assert_cmpstr(value.place.name, ==, strchr(numbered, '@') + 1);
    if (*value.needs)
        complete(file, definitions, &value);
    g_assert_cmpuint(value.type.size, ==, label->type.size);
    /* It is a line of the report. */
    g_assert_true(!label->is_odd || (label->omission && !strchr(label->name, '\n')));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_auto(GStrv) consoles = g_strsplit(CONSOLES, " ", -1);
    for (char **console = consoles; *console; console++) {
        struct emu_error err = {0};
        struct label_context context = {.console = *console};
        g_autoptr(label_file_t) file =
            label_file_parse(size ? (const char *)data : "", size, &context, &err);
        if (!fuzz_outcome(file, &err))
            return 0;
        g_autoptr(definitions_t) definitions = definitions_new();
        for (unsigned i = 0; i < file->labels->len; i++)
            check_label(file, definitions, &g_array_index(file->labels, struct label, i));
    }
    return 0;
}
