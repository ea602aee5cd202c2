/* Every type is first turned into 32-bit keys that sort as its numbers do, so that one set of
 * loops, of fixed length and without branches, serves them all and is vectorised by the compiler.
 */
#include "model/sieve.h"

#include <string.h>

#define SIGN 0x80000000U
#define FLOAT_INFINITY 0x7f800000U

static void load_raw(const struct type *type, const uint8_t *restrict bytes,
                     uint32_t *restrict keys)
{
    if (type->size == 1) {
        for (size_t i = 0; i < SIEVE_BLOCK; i++)
            keys[i] = bytes[i];
    } else if (type->order == ORDER_BIG) {
        unsigned drop = 32 - 8 * type->size;
        for (size_t i = 0; i < SIEVE_BLOCK; i++)
            keys[i] = ((uint32_t)bytes[i] << 24 | (uint32_t)bytes[i + 1] << 16 |
                       (uint32_t)bytes[i + 2] << 8 | bytes[i + 3]) >>
                      drop;
    } else {
        uint32_t mask = UINT32_MAX >> (32 - 8 * type->size);
        for (size_t i = 0; i < SIEVE_BLOCK; i++)
            keys[i] = ((uint32_t)bytes[i + 3] << 24 | (uint32_t)bytes[i + 2] << 16 |
                       (uint32_t)bytes[i + 1] << 8 | bytes[i]) &
                      mask;
    }
}

static void load_own_bits(const struct type *type, const uint8_t *restrict bytes,
                          uint32_t *restrict keys)
{
    load_raw(type, bytes, keys);
    if (type->kind != TYPE_BIT)
        return;
    unsigned lowest = type->bit;
    uint32_t mask = UINT32_MAX >> (32 - type_width(type));
    for (size_t i = 0; i < SIEVE_BLOCK; i++)
        keys[i] = keys[i] >> lowest & mask;
}

/* 0 for a type without one. */
static uint32_t sign_bit(const struct type *type)
{
    return type->kind == TYPE_SIGNED || type->is_signed ? 1U << (type_width(type) - 1) : 0;
}

static uint32_t float_key(uint32_t raw)
{
    return raw & SIGN ? 0U - raw : raw + SIGN; /* both zeros meet at SIGN */
}

static float key_float(uint32_t key)
{
    uint32_t negative = (key >> 31) - 1; /* all ones, or none */
    uint32_t raw = (((key ^ negative) - negative) & ~SIGN) | (negative & SIGN);
    float number = 0;
    memcpy(&number, &raw, sizeof number);
    return number;
}

/* Turns raw values into keys, and clears `pass` where one is no number. */
static void to_keys(const struct type *type, uint32_t *restrict keys, uint8_t *restrict pass)
{
    uint32_t sign = sign_bit(type);
    if (sign) {
        for (size_t i = 0; i < SIEVE_BLOCK; i++)
            keys[i] ^= sign;
    } else if (type->kind == TYPE_FLOAT) {
        for (size_t i = 0; i < SIEVE_BLOCK; i++) {
            pass[i] &= (keys[i] & ~SIGN) <= FLOAT_INFINITY;
            keys[i] = float_key(keys[i]);
        }
    } else if (type->kind == TYPE_BCD) {
        for (size_t i = 0; i < SIEVE_BLOCK; i++) {
            uint32_t raw = keys[i];
            /* A digit over 9 has its top bit, and one of the next two. */
            pass[i] &= (raw & (raw << 1 | raw << 2) & 0x88888888) == 0;
            raw -= 6 * (raw >> 4 & 0x0f0f0f0f);
            raw -= 156 * (raw >> 8 & 0x00ff00ff);
            keys[i] = raw - 55536 * (raw >> 16);
        }
    }
}

/* A bound's key; one beyond the keys' range for a bound beyond the type's. */
static int64_t key_of(const struct type *type, double number)
{
    if (type->kind == TYPE_FLOAT) {
        float real = (float)number;
        uint32_t raw = 0;
        memcpy(&raw, &real, sizeof raw);
        return float_key(raw);
    }
    double key = number / type_step(type) + sign_bit(type);
    return (int64_t)CLAMP(key, -1.0, UINT32_MAX + 1.0);
}

static void test_range(const struct filter *filter, const uint32_t *restrict now,
                       uint8_t *restrict pass)
{
    int64_t low = MAX(key_of(&filter->type, filter->low), 0);
    int64_t high = MIN(key_of(&filter->type, filter->high), UINT32_MAX);
    uint32_t first = (uint32_t)low;
    uint32_t width = (uint32_t)(high - low);
    uint8_t possible = low <= high;
    uint8_t outside = filter->kind == FILTER_OUTSIDE;
    for (size_t i = 0; i < SIEVE_BLOCK; i++)
        pass[i] &= (uint8_t)((possible & (now[i] - first <= width)) ^ outside);
}

/* As the game would have worked it out, rounding included. */
static void test_float_rise(const struct filter *filter, const uint32_t *restrict lower,
                            const uint32_t *restrict higher, uint8_t *restrict pass)
{
    bool added = filter->kind == FILTER_INCREASED;
    float lowest = (float)(added ? filter->least : -filter->most);
    float highest = (float)(added ? filter->most : -filter->least);
    const uint32_t *from = added ? lower : higher;
    const uint32_t *to = added ? higher : lower;
    for (size_t i = 0; i < SIEVE_BLOCK; i++) {
        float was = key_float(from[i]);
        float is = key_float(to[i]);
        pass[i] &= (uint8_t)((was + lowest <= is) & (is <= was + highest));
    }
}

static void test_rise(const struct filter *filter, const uint32_t *restrict lower,
                      const uint32_t *restrict higher, uint8_t *restrict pass)
{
    if (filter->by_amount && filter->least == 0) {
        for (size_t i = 0; i < SIEVE_BLOCK; i++)
            pass[i] &= higher[i] >= lower[i];
    } else {
        for (size_t i = 0; i < SIEVE_BLOCK; i++)
            pass[i] &= higher[i] > lower[i];
    }
    if (!filter->by_amount)
        return;
    if (filter->type.kind == TYPE_FLOAT) {
        test_float_rise(filter, lower, higher, pass);
        return;
    }
    uint32_t least = (uint32_t)(filter->least / type_step(&filter->type));
    uint32_t width = (uint32_t)(filter->most / type_step(&filter->type)) - least;
    for (size_t i = 0; i < SIEVE_BLOCK; i++)
        pass[i] &= higher[i] - lower[i] - least <= width;
}

static void test_order(const struct filter *filter, const uint32_t *restrict now,
                       const uint32_t *restrict before, uint8_t *restrict pass)
{
    uint8_t less = (filter->orders & FILTER_LESS) != 0;
    uint8_t equal = (filter->orders & FILTER_EQUAL) != 0;
    uint8_t greater = (filter->orders & FILTER_GREATER) != 0;
    for (size_t i = 0; i < SIEVE_BLOCK; i++)
        pass[i] &= (uint8_t)((less & (now[i] < before[i])) | (equal & (now[i] == before[i])) |
                             (greater & (now[i] > before[i])));
}

/* Fails the places at which `length` bytes do not fit. */
static void fail_past_end(size_t real, size_t length, uint8_t *pass)
{
    size_t fits = real < length ? 0 : real - length + 1;
    if (fits < SIEVE_BLOCK)
        memset(pass + fits, 0, SIEVE_BLOCK - fits);
}

static void test_pattern(const struct filter *filter, const uint8_t *restrict now, size_t real,
                         uint8_t *restrict pass)
{
    uint8_t any = 1;
    for (size_t at = 0; any && at < filter->length; at++) {
        uint8_t mask = filter->mask[at];
        uint8_t byte = filter->pattern[at];
        const uint8_t *restrict shifted = now + at;
        any = 0;
        for (size_t i = 0; i < SIEVE_BLOCK; i++) {
            pass[i] &= (shifted[i] & mask) == byte;
            any |= pass[i];
        }
    }
    fail_past_end(real, filter->length, pass);
}

/* For a word whose characters start `stride` bytes apart. */
static void test_distances(const struct filter *filter, const uint8_t *restrict now, size_t real,
                           size_t stride, uint8_t *restrict pass)
{
    struct type character = {.size = filter_character_size(filter), .order = filter->type.order};
    uint32_t mask = UINT32_MAX >> (32 - 8 * character.size);
    uint32_t codes[SIEVE_BLOCK + FILTER_PATTERN_LIMIT];
    load_raw(&character, now, codes);
    for (size_t i = SIEVE_BLOCK; i + character.size <= SIEVE_NOW; i++)
        codes[i] = type_raw(&character, now + i);

    uint8_t any = 1;
    for (size_t at = 1; any && at < filter->length; at++) {
        const uint32_t *restrict own = codes + at * stride;
        const uint32_t *restrict anchor = codes + filter->anchor[at] * stride;
        uint32_t distance = (uint32_t)(filter->pattern[at] - filter->pattern[filter->anchor[at]]);
        any = 0;
        for (size_t i = 0; i < SIEVE_BLOCK; i++) {
            pass[i] &= ((own[i] - anchor[i] - distance) & mask) == 0;
            any |= pass[i];
        }
    }
    fail_past_end(real, (filter->length - 1) * stride + character.size, pass);
}

static void test_relative(const struct filter *filter, const uint8_t *restrict now, size_t real,
                          uint8_t *restrict pass)
{
    test_distances(filter, now, real, filter_character_size(filter), pass);
    if (filter_character_size(filter) > 1)
        return;
    /* Text on a screen, or with a colour for each character, has a byte between its letters. */
    uint8_t spaced[SIEVE_BLOCK];
    memset(spaced, 1, sizeof spaced);
    test_distances(filter, now, real, 2, spaced);
    for (size_t i = 0; i < SIEVE_BLOCK; i++)
        pass[i] |= spaced[i];
}

static void test_text_changed(const struct filter *filter, const uint8_t *restrict now,
                              const uint8_t *restrict before, uint8_t *restrict pass)
{
    uint8_t changed = filter->kind == FILTER_CHANGED;
    size_t size = filter->type.size;
    size_t same = 0; /* bytes in a row, from `i` on */
    for (size_t i = SIEVE_BLOCK + size - 1; i-- > 0;) {
        same = now[i] == before[i] ? same + 1 : 0;
        if (i < SIEVE_BLOCK)
            pass[i] = (same >= size) ^ changed;
    }
}

static void test_numbers(const struct filter *filter, const uint8_t *now_bytes,
                         const uint8_t *before_bytes, uint8_t *restrict pass)
{
    uint32_t now[SIEVE_BLOCK];
    uint32_t before[SIEVE_BLOCK];
    load_own_bits(&filter->type, now_bytes, now);
    if (filter->kind == FILTER_WITHIN || filter->kind == FILTER_OUTSIDE) {
        to_keys(&filter->type, now, pass);
        test_range(filter, now, pass);
        return;
    }

    load_own_bits(&filter->type, before_bytes, before);
    if (filter->kind == FILTER_CHANGED || filter->kind == FILTER_UNCHANGED) {
        uint8_t changed = filter->kind == FILTER_CHANGED;
        for (size_t i = 0; i < SIEVE_BLOCK; i++)
            pass[i] = (now[i] == before[i]) ^ changed;
        return;
    }
    to_keys(&filter->type, now, pass);
    to_keys(&filter->type, before, pass);
    if (filter->kind == FILTER_COMPARED) {
        test_order(filter, now, before, pass);
        return;
    }
    bool up = filter->kind == FILTER_INCREASED;
    test_rise(filter, up ? before : now, up ? now : before, pass);
}

static void sieve(const struct filter *filter, const uint8_t *now, size_t real,
                  const uint8_t *before, uint64_t *alive)
{
    uint8_t pass[SIEVE_BLOCK];
    memset(pass, 1, sizeof pass);
    if (filter->kind == FILTER_PATTERN)
        test_pattern(filter, now, real, pass);
    else if (filter->kind == FILTER_RELATIVE)
        test_relative(filter, now, real, pass);
    else if (!type_is_number(&filter->type))
        test_text_changed(filter, now, before, pass);
    else
        test_numbers(filter, now, before, pass);

    for (size_t word = 0; word < SIEVE_BLOCK / 64; word++) {
        uint64_t bits = 0;
        for (size_t eighth = 0; eighth < 8; eighth++) {
            uint64_t flags = 0;
            memcpy(&flags, pass + 64 * word + 8 * eighth, sizeof flags);
            /* The product gathers the low bit of each byte in its top byte. */
            bits |= (GUINT64_FROM_LE(flags) * 0x0102040810204080) >> 56 << 8 * eighth;
        }
        alive[word] &= bits;
    }
}

#ifdef __x86_64__
/* The same code with vectors twice as wide. */
__attribute__((target("avx2"), flatten)) static void sieve_wide(const struct filter *filter,
                                                                const uint8_t *now, size_t real,
                                                                const uint8_t *before,
                                                                uint64_t *alive)
{
    sieve(filter, now, real, before, alive);
}
#endif

void sieve_block(const struct filter *filter, const uint8_t now[SIEVE_NOW], size_t real,
                 const uint8_t *before, uint64_t alive[SIEVE_BLOCK / 64])
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
        sieve_wide(filter, now, real, before, alive);
        return;
    }
#endif
    sieve(filter, now, real, before, alive);
}

bool sieve_one(const struct filter *filter, const uint8_t *now, const uint8_t *before)
{
    uint8_t now_block[SIEVE_NOW] = {0};
    uint8_t before_block[SIEVE_BEFORE] = {0};
    uint64_t alive[SIEVE_BLOCK / 64] = {1};
    memcpy(now_block, now, filter->type.size);
    memcpy(before_block, before, filter->type.size);
    sieve_block(filter, now_block, filter->type.size, before_block, alive);
    return alive[0] != 0;
}
