/* Label files, and the names made from them. It is built once for each reader's corpus, with the
 * ids of the CONSOLES on which that reader's work differs. */
#include "features/labels/formats/parse.h"
#include "features/labels/naming.h"
#include "fuzz.h"
#include "model/value.h"

static void check_label(const struct label *label)
{
    g_autofree char *name = label_name(label);
    g_autofree char *type = type_name(&label->type);
    g_autofree char *numbered = g_strdup_printf("%s@%s_500000", type, name);
    struct value value;
    g_assert_true(value_check_name(name, NULL) && value_parse(numbered, &value, NULL));
    g_assert_cmpstr(value.place.name, ==, strchr(numbered, '@') + 1);
    g_assert_cmpuint(value.type.size, ==, label->type.size);
    /* It is a line of the report. */
    g_assert_true(!label->is_odd || (label->omission && !strchr(label->name, '\n')));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_auto(GStrv) consoles = g_strsplit(CONSOLES, " ", -1);
    for (char **console = consoles; *console; console++) {
        struct emu_error err = {0};
        g_autoptr(label_file_t) file =
            label_file_parse(size ? (const char *)data : "", size, *console, &err);
        if (!fuzz_outcome(file, &err))
            return 0;
        for (unsigned i = 0; i < file->labels->len; i++)
            check_label(&g_array_index(file->labels, struct label, i));
    }
    return 0;
}
