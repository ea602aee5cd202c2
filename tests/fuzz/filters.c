/* A type, and on a second line a filter of a search or of ctl/until. */
#include "fuzz.h"
#include "model/sieve.h"

/* The test of a whole block agrees with the test of one value. */
static void compare(const struct filter *filter, const uint8_t *data, size_t size)
{
    uint8_t now[SIEVE_NOW];
    uint8_t before[SIEVE_BEFORE];
    uint64_t alive[SIEVE_BLOCK / 64] = {UINT64_MAX};
    for (size_t i = 0; i < sizeof now; i++)
        now[i] = (uint8_t)(data[i % size] - '0');
    for (size_t i = 0; i < sizeof before; i++)
        before[i] = (uint8_t)(now[i] - (i % 8 == 0));
    sieve_block(filter, now, sizeof now, before, alive);
    for (size_t i = 0; filter->kind != FILTER_PATTERN && i < 64; i++)
        g_assert_cmpint(alive[0] >> i & 1, ==, sieve_one(filter, now + i, before + i));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct emu_error err = {0};
    g_autofree char *text = fuzz_text(data, size);
    char *rest = text;
    struct type type;
    if (!fuzz_outcome(type_parse(strsep(&rest, "\n"), &type, &err), &err) || !rest ||
        !type_is_number(&type))
        return 0;
    type = type_ordered(type, size % 2);
    struct filter filter;
    if (fuzz_outcome(filter_parse(rest, &type, &filter, &err), &err))
        compare(&filter, data, size);
    return 0;
}
