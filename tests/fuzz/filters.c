/* A type, and on a second line a filter of a search or of ctl/until. */
#include "fuzz.h"
#include "model/sieve.h"

/* The test of a whole block agrees with the test of one value. */
static void compare(const struct filter *filter, const uint8_t *data, size_t size)
{
    uint8_t now[SIEVE_NOW];
    uint8_t before[SIEVE_NOW];
    uint64_t alive[SIEVE_BLOCK / 64] = {UINT64_MAX};
    for (size_t i = 0; i < sizeof now; i++)
        now[i] = (uint8_t)(data[i % size] - '0');
    for (size_t i = 0; i < sizeof before; i++)
        before[i] = (uint8_t)(now[i] - (i % 8 == 0));
    sieve_block(filter, now, sizeof now, before, alive);
    if (filter->kind == FILTER_PATTERN || filter->kind == FILTER_RELATIVE ||
        !type_is_number(&filter->type))
        return;
    for (size_t i = 0; i < 64; i++)
        g_assert_cmpint(alive[0] >> i & 1, ==, sieve_one(filter, now + i, before + i));
}

/* A number's type, or text through a table of any name. */
static bool parse_type(const char *text, struct type *type, struct emu_error *err)
{
    static struct definition table = {.name = "font.tbl"};
    if (!table.charset)
        table.charset = charset_parse("00=A\n01=B\n0203=the\n04= \n05=\xc3\xa9\n*FE\n/FF\n", NULL);
    char name[TYPE_NAME_LIMIT + 1];
    if (!fuzz_outcome(type_parse_named(text, type, name, err), err))
        return false;
    if (!*name)
        return type_is_number(type);
    return type->kind == TYPE_STRING && type->size <= FILTER_PATTERN_LIMIT &&
           type_complete(type, &table, err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct emu_error err = {0};
    g_autofree char *text = fuzz_text(data, size);
    char *rest = text;
    struct type type;
    if (!parse_type(strsep(&rest, "\n"), &type, &err) || !rest)
        return 0;
    type = type_ordered(type, size % 2);
    struct filter filter;
    if (fuzz_outcome(filter_parse_for_search(rest, &type, &filter, &err), &err))
        compare(&filter, data, size);
    return 0;
}
