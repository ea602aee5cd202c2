/* The bizhawk_* tools that read, write and search memory. */
#include "tools/bizhawk.h"

#include <inttypes.h>
#include <string.h>

#define ADDRESS "0x%04" PRIX32
#define VALUE "%" PRIu32 " (0x%" PRIX32 ")"
#define CANDIDATES_AT_ONCE 2048U

size_t bizhawk_width(const cJSON *object)
{
    return g_ascii_strtoull(arg_string(object, "width") + 1, NULL, 10) / 8;
}

struct bz_access bizhawk_access(const cJSON *object, size_t length, uint8_t *data)
{
    return (struct bz_access){.domain = arg_string(object, "domain"),
                              .address = (uint32_t)arg_integer(object, "address"),
                              .length = length,
                              .data = data};
}

uint32_t bizhawk_value(const uint8_t *little_endian, size_t width)
{
    uint32_t value = 0;
    for (size_t i = 0; i < width; i++)
        value |= (uint32_t)little_endian[i] << 8 * i;
    return value;
}

static bool move(struct call *call, struct bz_access *accesses, size_t count)
{
    return bz_request_batch(
        call->emu, &(struct bz_batch){.accesses = accesses, .access_count = count}, &call->err);
}

/* Says nothing unless the caller named a domain. */
static bool say_domain(struct call *call, const char *before, const char *after)
{
    const char *domain = arg_string(call->args, "domain");
    return !domain || !*domain || call_say(call, "%s%s%s", before, domain, after);
}

bool bizhawk_read_value(struct call *call)
{
    uint8_t bytes[sizeof(uint32_t)] = {0};
    struct bz_access access = bizhawk_access(call->args, (size_t)call->tool->number, bytes);
    if (!move(call, &access, 1))
        return false;
    uint32_t value = bizhawk_value(bytes, access.length);
    return call_say(call, ADDRESS ": " VALUE, access.address, value, value);
}

bool bizhawk_read_range(struct call *call)
{
    uint8_t bytes[BIZHAWK_BYTE_LIMIT];
    struct bz_access access =
        bizhawk_access(call->args, (size_t)arg_integer(call->args, "length"), bytes);
    if (!move(call, &access, 1))
        return false;
    call_say(call, ADDRESS " [%zu bytes", access.address, access.length);
    say_domain(call, ", ", "");
    call_say(call, "]:\n");
    hex_append(call->text, bytes, access.length);
    return true;
}

/* Writes, and ends the sentence that the caller has begun. */
static bool write_bytes(struct call *call, uint8_t *bytes, size_t length)
{
    struct bz_access access = bizhawk_access(call->args, length, bytes);
    access.write = true;
    return move(call, &access, 1) && call_say(call, " → " ADDRESS, access.address) &&
           say_domain(call, " (", ")");
}

bool bizhawk_write_value(struct call *call)
{
    uint32_t value = (uint32_t)arg_integer(call->args, "value");
    uint32_t little = GUINT32_TO_LE(value);
    return call_say(call, "Wrote " VALUE, value, value) &&
           write_bytes(call, (uint8_t *)&little, (size_t)call->tool->number);
}

bool bizhawk_write_range(struct call *call)
{
    g_autoptr(GByteArray) bytes = arg_bytes(call->args, "bytes");
    return call_say(call, "Wrote %u bytes", bytes->len) &&
           write_bytes(call, bytes->data, bytes->len);
}

struct search {
    struct call *call;
    const char *domain;
    uint32_t value;
    size_t width;
    size_t count, to_show;
    GString *shown; /* each address after a space */
};

static void consider(struct search *search, uint32_t address, const uint8_t *bytes)
{
    if (bizhawk_value(bytes, search->width) == search->value && search->count++ < search->to_show)
        g_string_append_printf(search->shown, " " ADDRESS, address);
}

static bool narrow(struct search *search, const cJSON *candidates)
{
    g_autofree struct bz_access *accesses = g_new(struct bz_access, CANDIDATES_AT_ONCE);
    g_autofree uint8_t *bytes = g_malloc(CANDIDATES_AT_ONCE * search->width);
    for (const cJSON *next = candidates->child; next;) {
        size_t count = 0;
        for (; next && count < CANDIDATES_AT_ONCE; next = next->next, count++)
            accesses[count] = (struct bz_access){.domain = search->domain,
                                                 .address = (uint32_t)next->valuedouble,
                                                 .length = search->width,
                                                 .data = bytes + count * search->width};
        if (!move(search->call, accesses, count))
            return false;
        for (size_t i = 0; i < count; i++)
            consider(search, accesses[i].address, accesses[i].data);
    }
    return true;
}

/* A range that passes the domain's end is cut there. */
static bool scan_length(struct search *search, uint64_t start, uint64_t *length)
{
    struct call *call = search->call;
    struct bz_access nothing = {.domain = search->domain};
    struct bz_info info;
    if (!move(call, &nothing, 1))
        return false;
    g_autoptr(GArray) domains = bz_request_domains(call->emu, &info, &call->err);
    if (!domains)
        return false;
    *length = 0;
    for (unsigned i = 0; i < domains->len; i++) {
        const struct bz_domain *domain = &g_array_index(domains, struct bz_domain, i);
        if (search->domain && *search->domain ? strcmp(domain->name, search->domain) == 0
                                              : domain->current)
            *length = domain->size - MIN(start, domain->size);
    }
    if (json_get(call->args, "length"))
        *length = MIN(*length, (uint64_t)arg_integer(call->args, "length"));
    if (*length < search->width)
        return emu_fail(&call->err, EMU_RANGE,
                        "scan range smaller than one u%zu value; see that `start` is inside the "
                        "domain",
                        search->width * 8);
    if (*length > BIZHAWK_SCAN_LIMIT)
        return emu_fail(&call->err, EMU_TOO_BIG,
                        "scan length %" PRIu64 " exceeds the per-call cap of %d bytes; name a "
                        "smaller `domain`, or narrow with `start` and `length`",
                        *length, BIZHAWK_SCAN_LIMIT);
    return true;
}

static bool scan(struct search *search, uint64_t *length)
{
    const cJSON *args = search->call->args;
    uint64_t start = (uint64_t)arg_integer(args, "start");
    size_t stride = arg_boolean(args, "aligned") ? search->width : 1;
    if (!scan_length(search, start, length))
        return false;

    size_t at_once = emu_limits(search->call->emu)->transfer;
    g_autofree uint8_t *bytes = g_malloc(MIN(*length, at_once));
    for (uint64_t at = 0; at + search->width <= *length;) {
        struct bz_access access = {.domain = search->domain,
                                   .address = (uint32_t)(start + at),
                                   .length = MIN(*length - at, at_once),
                                   .data = bytes};
        if (!move(search->call, &access, 1))
            return false;
        size_t offset = 0;
        for (; offset + search->width <= access.length; offset += stride)
            consider(search, access.address + (uint32_t)offset, bytes + offset);
        at += offset;
    }
    return true;
}

bool bizhawk_search(struct call *call)
{
    g_autoptr(GString) shown = g_string_new(NULL);
    const cJSON *candidates = json_get(call->args, "addresses");
    struct search search = {.call = call,
                            .domain = arg_string(call->args, "domain"),
                            .value = (uint32_t)arg_integer(call->args, "value"),
                            .width = bizhawk_width(call->args),
                            .to_show = (size_t)arg_integer(call->args, "max_results"),
                            .shown = shown};
    uint64_t max = ((uint64_t)1 << 8 * search.width) - 1;
    uint64_t length = 0;
    if (search.value > max)
        return emu_fail(&call->err, EMU_RANGE,
                        "value %" PRIu32 " out of range for width u%zu (0..%" PRIu64 ")",
                        search.value, search.width * 8, max);
    if (!(candidates ? narrow(&search, candidates) : scan(&search, &length)))
        return false;

    if (candidates)
        call_say(call, "%zu of %d candidate(s) still equal ", search.count,
                 cJSON_GetArraySize(candidates));
    else
        call_say(call, "%zu match(es) for ", search.count);
    call_say(call, VALUE " (u%zu)", search.value, search.value, search.width * 8);
    say_domain(call, " in ", "");
    if (!candidates)
        call_say(call, " [scanned %" PRIu64 " bytes]", length);
    if (search.count > search.to_show)
        return call_say(
            call,
            ". Showing first %zu — raise max_results or narrow the search to see the rest.\n%s",
            search.to_show, shown->str + 1);
    if (search.count > 0)
        return call_say(call, ". Showing all %zu.\n%s", search.count, shown->str + 1);
    return call_say(call, ".");
}
