/* The BizHawk bridge's side of a connection. */
#include "backends/bizhawk/wire.h"
#include "fuzz.h"

/* Which operation a result answers is not on the wire, so it is read as each. */
static void take_as_each(struct bz_bytes results)
{
    struct emu_error err = {0};
    struct bz_bytes rest = results;
    struct bz_info info;
    if (fuzz_outcome(bz_take_info(&rest, &info, &err), &err))
        g_assert_cmpuint(strlen(info.name), <, sizeof info.name);

    rest = results;
    g_autoptr(GArray) domains = g_array_new(FALSE, FALSE, sizeof(struct bz_domain));
    fuzz_outcome(bz_take_domains(&rest, domains, &err), &err);

    rest = results;
    uint32_t number = 0;
    fuzz_outcome(bz_take_number(&rest, &number, &err), &err);

    for (int write = 0; write <= 1; write++) {
        rest = results;
        uint8_t bytes[4];
        struct emu_span span = {.write = write, .length = sizeof bytes, .data = bytes};
        if (fuzz_outcome(bz_take_span(&rest, &span, &err), &err))
            g_assert_true(span.done == span.length || (span.done < span.length && span.stop));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct emu_error err = {0};
    struct bz_bytes stream = {data, size};
    if (bz_take_greeting(&stream, &err) != BZ_PARSED)
        return 0;
    for (struct bz_reply reply; bz_take_reply(&stream, &reply, &err) == BZ_PARSED;) {
        g_assert_true(stream.data + stream.length == data + size);
        bz_expired(reply.results);
        struct bz_bytes body;
        do
            take_as_each(reply.results);
        while (fuzz_outcome(bz_take_result(&reply.results, &body, &err), &err));
    }
    return 0;
}
