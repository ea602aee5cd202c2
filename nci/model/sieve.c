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
    for (size_t i = 0, bit = type->bit; type->kind == TYPE_BIT && i < SIEVE_BLOCK; i++)
        keys[i] = keys[i] >> bit & 1;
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
    if (type->kind == TYPE_SIGNED) {
        uint32_t sign = 1U << (8 * type->size - 1);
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
    double bias = type->kind == TYPE_SIGNED ? 1U << (8 * type->size - 1) : 0;
    return (int64_t)CLAMP(number + bias, -1.0, UINT32_MAX + 1.0);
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

static void test_rise(const struct filter *filter, const uint32_t *restrict lower,
                      const uint32_t *restrict higher, uint8_t *restrict pass)
{
    for (size_t i = 0; i < SIEVE_BLOCK; i++)
        pass[i] &= higher[i] > lower[i];
    if (!filter->by_amount)
        return;
    if (filter->type.kind != TYPE_FLOAT) {
        uint32_t amount = (uint32_t)filter->amount;
        for (size_t i = 0; i < SIEVE_BLOCK; i++)
            pass[i] &= higher[i] - lower[i] == amount;
        return;
    }
    /* As the game would have worked it out, rounding included. */
    bool added = filter->kind == FILTER_INCREASED;
    float change = (float)(added ? filter->amount : -filter->amount);
    const uint32_t *from = added ? lower : higher;
    const uint32_t *to = added ? higher : lower;
    for (size_t i = 0; i < SIEVE_BLOCK; i++)
        pass[i] &= key_float(from[i]) + change == key_float(to[i]);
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
    size_t fits = real < filter->length ? 0 : real - filter->length + 1;
    if (fits < SIEVE_BLOCK)
        memset(pass + fits, 0, SIEVE_BLOCK - fits);
}

static void test_numbers(const struct filter *filter, const uint8_t *now_bytes,
                         const uint8_t *before_bytes, uint8_t *restrict pass)
{
    uint32_t now[SIEVE_BLOCK];
    uint32_t before[SIEVE_BLOCK];
    load_raw(&filter->type, now_bytes, now);
    if (filter->kind == FILTER_WITHIN || filter->kind == FILTER_OUTSIDE) {
        to_keys(&filter->type, now, pass);
        test_range(filter, now, pass);
        return;
    }

    load_raw(&filter->type, before_bytes, before);
    if (filter->kind == FILTER_CHANGED || filter->kind == FILTER_UNCHANGED) {
        uint8_t changed = filter->kind == FILTER_CHANGED;
        for (size_t i = 0; i < SIEVE_BLOCK; i++)
            pass[i] = (now[i] == before[i]) ^ changed;
        return;
    }
    to_keys(&filter->type, now, pass);
    to_keys(&filter->type, before, pass);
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
                 const uint8_t before[SIEVE_BEFORE], uint64_t alive[SIEVE_BLOCK / 64])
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
