/* Filters, the sieve and the candidates, against a reference that looks at one place at a time and
 * shares no code with them. */
#include "features/search/candidates.h"
#include "model/sieve.h"
#include "unit.h"

#include <math.h>
#include <string.h>

#define AREAS 3
#define LARGEST (AREAS * (3 * SIEVE_BLOCK + 8))
#define STEPS 4

enum test {
    EQUAL,
    UNEQUAL,
    LESS,
    AT_MOST,
    GREATER,
    AT_LEAST,
    RANGE,
    CHANGED,
    UNCHANGED,
    INCREASED,
    DECREASED,
    INCREASED_BY,
    DECREASED_BY,
    INCREASED_WITHIN,
    DECREASED_WITHIN,
    PREVIOUS,
    FIRST,
    BYTES,
    TEXT,
    RELATIVE,
    TESTS,
};

static const char *const signs[] = {"=", "==", "!=", "<", "<=", ">", ">="};

struct question {
    enum test test;
    double a, b;
    size_t sign; /* of `signs` */
    size_t length;
    int pattern[FILTER_PATTERN_LIMIT]; /* -1 is any byte */
};

struct model {
    GRand *random;
    struct type type;
    GArray *areas;
    size_t size;
    uint8_t now[LARGEST], before[LARGEST], first[LARGEST];
    unsigned align;
    bool alive[LARGEST];
};

static uint32_t bits_at(const struct type *type, const uint8_t *bytes)
{
    uint32_t bits = 0;
    for (unsigned i = 0; i < type->size; i++)
        bits = bits * 256 + bytes[type->order == ORDER_BIG ? i : type->size - 1 - i];
    return type->kind == TYPE_BIT ? (bits >> type->bit) % (2U << type->more_bits) : bits;
}

static double number_at(const struct type *type, const uint8_t *bytes)
{
    uint32_t bits = bits_at(type, bytes);
    double all = ldexp(1, 8 * (int)type->size);
    double digits = 0;
    float real = 0;
    switch (type->kind) {
    case TYPE_SIGNED:
        return ldexp(bits >= all / 2 ? bits - all : bits, -type->fraction);
    case TYPE_FLOAT:
        memcpy(&real, &bits, sizeof real);
        return real;
    case TYPE_BCD:
        for (int shift = 28; shift >= 0; shift -= 4)
            digits = (bits >> shift) % 16 > 9 ? NAN : digits * 10 + (bits >> shift) % 16;
        return digits;
    default:
        return bits;
    }
}

static bool moved_by(const struct type *type, double from, double to, double amount)
{
    return to != from &&
           (type->kind == TYPE_FLOAT ? (float)from + (float)amount : from + amount) == to;
}

static bool moved_within(const struct type *type, double from, double to, double low, double high)
{
    if (type->kind == TYPE_FLOAT)
        return (float)from + (float)low <= to && to <= (float)from + (float)high;
    return from + low <= to && to <= from + high;
}

static bool compares(size_t sign, double now, double then)
{
    const bool verdicts[] = {now == then,       now == then, islessgreater(now, then),
                             isless(now, then), now <= then, isgreater(now, then),
                             now >= then};
    return verdicts[sign];
}

/* Each two letters of one case are as far apart in memory as they are in the alphabet. */
static bool spells(const struct model *model, const struct question *q, size_t at, size_t room,
                   size_t stride)
{
    struct type code = {.size = model->type.size, .order = model->type.order};
    if ((q->length - 1) * stride + code.size > room)
        return false;
    for (size_t i = 0; i < q->length; i++) {
        for (size_t j = 0; j < i; j++) {
            if (q->pattern[i] == ' ' || q->pattern[j] == ' ' ||
                g_ascii_isupper(q->pattern[i]) != g_ascii_isupper(q->pattern[j]))
                continue;
            int64_t apart = (int64_t)bits_at(&code, model->now + at + i * stride) -
                            bits_at(&code, model->now + at + j * stride);
            if ((apart - (q->pattern[i] - q->pattern[j])) % ((int64_t)1 << 8 * code.size) != 0)
                return false;
        }
    }
    return true;
}

static bool passes(const struct model *model, const struct question *q, size_t at, size_t room)
{
    const struct type *type = &model->type;
    if (q->test == RELATIVE)
        return spells(model, q, at, room, type->size) ||
               (type->size == 1 && spells(model, q, at, room, 2));
    double now = number_at(type, model->now + at);
    double before = number_at(type, model->before + at);
    bool same = bits_at(type, model->now + at) == bits_at(type, model->before + at);
    bool matches = q->length <= room;
    for (size_t i = 0; matches && i < q->length; i++)
        matches = q->pattern[i] < 0 || q->pattern[i] == model->now[at + i];
    const bool verdicts[TESTS] = {
        [EQUAL] = now == q->a,
        [UNEQUAL] = !isnan(now) && now != q->a,
        [LESS] = isless(now, q->a),
        [AT_MOST] = now <= q->a,
        [GREATER] = isgreater(now, q->a),
        [AT_LEAST] = now >= q->a,
        [RANGE] = now >= q->a && now <= q->b,
        [CHANGED] = !same,
        [UNCHANGED] = same,
        [INCREASED] = isgreater(now, before),
        [DECREASED] = isless(now, before),
        [INCREASED_BY] = moved_by(type, before, now, q->a),
        [DECREASED_BY] = moved_by(type, before, now, -q->a),
        [INCREASED_WITHIN] = (now > before || (now == before && q->a == 0)) &&
                             moved_within(type, before, now, q->a, q->b),
        [DECREASED_WITHIN] = (now < before || (now == before && q->a == 0)) &&
                             moved_within(type, before, now, -q->b, -q->a),
        [PREVIOUS] = compares(q->sign, now, before),
        [FIRST] = compares(q->sign, now, number_at(type, model->first + at)),
        [BYTES] = matches,
        [TEXT] = matches,
    };
    return verdicts[q->test];
}

static size_t pick(const struct model *model, size_t count)
{
    return (size_t)g_rand_int_range(model->random, 0, (int)count);
}

/* Mostly bytes that make edge cases: extremes, BCD, infinities, NaNs, both zeros, and letters. */
static uint8_t random_byte(const struct model *model)
{
    static const uint8_t usual[] = {0, 0, 0, 1, 9, 0x10, 0x7f, 0x80, 0x99, 0xff, 0xff, 'A', 'b'};
    return pick(model, 8) ? usual[pick(model, sizeof usual)] : (uint8_t)pick(model, 256);
}

/* A number that is in memory, or with `moved` a distance that one has moved; else 1. */
static double random_number(const struct model *model, bool moved)
{
    for (int tries = 0; tries < 1000; tries++) {
        size_t at = pick(model, model->size);
        double number = model->alive[at] ? number_at(&model->type, model->now + at) : NAN;
        if (moved && isfinite(number))
            number = fabs(number - number_at(&model->type, model->before + at));
        if (model->type.kind == TYPE_FLOAT)
            number = (float)number;
        if (isfinite(number) && (!moved || number > 0))
            return number;
    }
    return 1;
}

static void ask_pattern(const struct model *model, struct question *q, GString *text)
{
    q->length = 1 + pick(model, q->test == TEXT ? 2 : pick(model, 2) ? 3 : FILTER_PATTERN_LIMIT);
    for (size_t i = 0; i < q->length; i++) {
        if (q->test == TEXT) {
            q->pattern[i] = pick(model, 2) ? 'A' : 'b';
            g_string_append_c(text, (char)q->pattern[i]);
        } else if (pick(model, q->length) > 1) {
            q->pattern[i] = -1;
            g_string_append(text, " ??");
        } else {
            q->pattern[i] = random_byte(model);
            g_string_append_printf(text, " %02x", q->pattern[i]);
        }
    }
}

/* Writes the word into memory too, often across the end of a block or an area. */
static void ask_relative(struct model *model, struct question *q, GString *text)
{
    unsigned size = model->type.size;
    size_t stride = size == 1 ? 1 + pick(model, 2) : size;
    q->length = 2 + pick(model, pick(model, 2) ? 2 : FILTER_PATTERN_LIMIT / MAX(size, 2) - 1);
    size_t at = pick(model, 2) ? pick(model, model->size) : SIEVE_BLOCK - pick(model, 8);
    uint32_t upper = g_rand_int(model->random);
    uint32_t lower = g_rand_int(model->random);
    for (size_t i = 0; i < q->length; i++, at += stride) {
        q->pattern[i] =
            i == 0 || i == q->length - 1 ? "ABZ"[pick(model, 3)] : "ABZ aez"[pick(model, 7)];
        g_string_append_c(text, (char)q->pattern[i]);
        uint32_t code = (uint32_t)q->pattern[i] + (g_ascii_isupper(q->pattern[i]) ? upper : lower);
        for (unsigned byte = 0; byte < size && at + size <= model->size; byte++)
            model->now[at + (model->type.order == ORDER_BIG ? size - 1 - byte : byte)] =
                (uint8_t)(code >> 8 * byte);
    }
}

static char *ask(struct model *model, struct question *q)
{
    static const char *const starts[TESTS] = {"= ",
                                              "!=",
                                              "< ",
                                              "<= ",
                                              ">",
                                              ">= ",
                                              "",
                                              "changed",
                                              "UNCHANGED",
                                              "increased",
                                              "decreased",
                                              "increased ",
                                              "decreased by ",
                                              "increased by ",
                                              "decreased ",
                                              "",
                                              "",
                                              "bytes",
                                              "text ",
                                              "relative "};
    GString *text = g_string_new(starts[q->test]);
    bool by = q->test >= INCREASED_BY && q->test <= DECREASED_WITHIN;
    bool is_range = q->test == RANGE || q->test == INCREASED_WITHIN || q->test == DECREASED_WITHIN;
    double one = random_number(model, by);
    double other = is_range ? random_number(model, by) : one;
    q->a = by && is_range && pick(model, 4) == 0 ? 0 : MIN(one, other);
    q->b = MAX(one, other);
    q->sign = pick(model, G_N_ELEMENTS(signs));
    if (q->test <= RANGE || by)
        g_string_append_printf(text, "%.17g", q->a);
    if (is_range)
        g_string_append_printf(text, "..%.17g", q->b);
    if (q->test == PREVIOUS || q->test == FIRST)
        g_string_append_printf(text, "%s%s", signs[q->sign],
                               q->test == FIRST ? " First" : "previous");
    if (q->test == BYTES || q->test == TEXT)
        ask_pattern(model, q, text);
    if (q->test == RELATIVE)
        ask_relative(model, q, text);
    return g_string_free(text, FALSE);
}

static const struct area *area_at(const struct model *model, unsigned index)
{
    return &g_array_index(model->areas, struct area, index);
}

/* Areas end at, just before and just after the end of a block; their addresses index `now`. */
static void begin(struct model *model)
{
    model->areas = g_array_new(FALSE, FALSE, sizeof(struct area));
    model->size = 0;
    model->align = pick(model, 2) ? 1 : 2U << pick(model, 2);
    for (unsigned i = 0; i < AREAS; i++) {
        size_t blocks = pick(model, i == 0 ? 4 : 2);
        struct area area = {.base = {(char)('a' + i)},
                            .offset = 0x100 * pick(model, 2) + pick(model, 4),
                            .size = blocks ? blocks * SIEVE_BLOCK - 4 + pick(model, 9)
                                           : 1 + pick(model, 70),
                            .start.address = model->size};
        g_array_append_val(model->areas, area);
        for (size_t at = 0; at < area.size; at++, model->size++) {
            model->now[model->size] = random_byte(model);
            model->alive[model->size] =
                at + model->type.size <= area.size && (area.offset + at) % model->align == 0;
        }
    }
    memcpy(model->first, model->now, model->size);
}

/* Now and then a whole block stays as it is, so that `changed` leaves gaps between blocks. */
static void play(struct model *model)
{
    memcpy(model->before, model->now, model->size);
    size_t quiet = pick(model, 2) ? SIEVE_BLOCK : LARGEST;
    for (size_t at = 0; at < model->size; at++) {
        if (at - quiet >= SIEVE_BLOCK + 4 && pick(model, 4) == 0)
            model->now[at] = pick(model, 2) ? random_byte(model)
                                            : (uint8_t)(model->now[at] + pick(model, 3) - 1);
    }
}

/* Exactly what was asked for, so that the sanitizer sees any read beyond it. */
static uint8_t *capture(const struct model *model, const GArray *wanted)
{
    uint8_t *data = g_malloc(capture_size(wanted) + (wanted->len == 0));
    for (size_t i = 0, used = 0; i < wanted->len; i++) {
        const struct area *area = &g_array_index(wanted, struct area, i);
        memcpy(data + used, model->now + area->start.address, area->size);
        used += area->size;
    }
    return data;
}

static void assert_line(const struct model *model, const char *line, const struct area *area,
                        size_t offset)
{
    g_autofree char *name = type_name(&model->type);
    g_autoptr(GString) expected = g_string_new(NULL);
    g_string_printf(expected, "%s@%s:0x%zx ", name, area->base, (size_t)area->offset + offset);
    type_format(&model->type, model->now + area->start.address + offset, true, expected);
    g_string_append_c(expected, ' ');
    type_format(&model->type, model->before + area->start.address + offset, true, expected);
    g_string_append_c(expected, '\n');
    assert_string_equal(line, expected->str);
}

/* Returns how many places are left. */
static uint64_t compare(struct model *model, const struct question *q, const char *text,
                        struct results *results)
{
    g_autoptr(GString) line = g_string_new(NULL);
    uint64_t count = 0;
    for (unsigned i = 0; i < AREAS; i++) {
        const struct area *area = area_at(model, i);
        uint64_t earlier = count;
        for (size_t offset = 0, at = area->start.address; offset < area->size; offset++, at++) {
            model->alive[at] = model->alive[at] && passes(model, q, at, area->size - offset);
            if (!model->alive[at])
                continue;
            /* A place too many or too few shifts all that follow, so a sample of lines tells. */
            bool sampled = count++ % 16 == 0;
            if (!results->next(results, sampled ? g_string_truncate(line, 0) : NULL))
                fail_msg("\"%s\" lost a candidate", text);
            if (sampled)
                assert_line(model, line->str, area, offset);
        }
        assert_int_equal(results->area_counts[i], count - earlier);
    }
    assert_false(results->next(results, line));
    assert_int_equal(results->count, count);
    return count;
}

/* Returns how many places passed the first filter, which is `first`. */
static uint64_t hunt(struct model *model, enum test first)
{
    begin(model);
    uint64_t passed = 0;
    struct candidates *last =
        candidates_all(model->areas, model->type.size, model->align, model->now, NULL);
    struct candidates *changed = NULL;
    for (int step = 0; step < STEPS; step++) {
        play(model);
        struct question q = {.test = step == 0 ? first : (enum test)pick(model, TESTS)};
        g_autofree char *text = ask(model, &q);
        struct filter filter;
        struct emu_error err;
        if (!filter_parse_for_search(text, &model->type, &filter, &err))
            fail_msg("%s: %s", text, err.text);
        const uint8_t *then = q.test == FIRST ? model->first : model->before;
        for (size_t at = 0; q.test < BYTES && at + 4 <= MIN(model->size, 8); at++)
            assert_int_equal(sieve_one(&filter, model->now + at, then + at),
                             passes(model, &q, at, 4));

        g_autoptr(GArray) wanted = candidates_wanted(last);
        g_autofree uint8_t *data = capture(model, wanted);
        struct first_capture start = {last, changed};
        struct candidates *kept = candidates_filter(last, &filter, data, &start, NULL);
        g_autoptr(results_t) results = candidates_list(kept, last, &model->type, false);
        uint64_t count = compare(model, &q, text, results);
        passed += step == 0 ? count : 0;
        /* As if the undo history held one step. */
        struct candidates *changed_now = candidates_changed_since(&start, kept, NULL);
        g_clear_pointer(&changed, candidates_unref);
        changed = changed_now;
        candidates_unref(last);
        last = kept;
    }
    candidates_unref(changed);
    candidates_unref(last);
    g_array_unref(model->areas);
    return passed;
}

static void test_every_type_and_filter_agrees_with_the_reference(void **state)
{
    g_auto(GStrv) names = g_strsplit(
        "u8 s8 bcd8 u16le u16be s16le s16be u24le u24be s24le s24be u32le u32be s32le s32be f32le "
        "f32be bcd16le bcd16be bcd24le bcd24be bcd32le bcd32be bit0 bit1 bit2 bit3 bit4 bit5 bit6 "
        "bit7 bits4-7 bits1-2 x16 fixed8.8 fixed16.16be",
        " ", 0);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree struct model *model = g_new0(struct model, 1);
    model->random = random;
    for (char **name = names; *name; name++) {
        assert_true(type_parse(*name, &model->type, NULL));
        model->type = type_ordered(model->type, false);
        for (enum test test = 0; test < TESTS; test++) {
            /* Agreeing on nothing would prove nothing. */
            uint64_t passed = 0;
            for (int round = 0; round < 3 || passed == 0; round++) {
                assert_in_range(round, 0, 50);
                passed += hunt(model, test);
            }
        }
    }
}

static void test_bounds_at_the_ends_of_a_type(void **state)
{
    static const struct {
        const char *type, *filter;
        uint8_t now[4], before[4];
        bool passes;
    } rows[] = {
        {"u8", "< 0", {0}, {0}, false},
        {"u32", "> 0xffffffff", {255, 255, 255, 255}, {0}, false},
        {"u32", "0..$ffffffff", {255, 255, 255, 255}, {0}, true},
        {"s32", "< -2147483648", {0x80}, {0}, false},
        {"s8", "-128 .. -1", {0x80}, {0}, true},
        {"s8", "increased 255", {0x7f}, {0x80}, true},
        {"u8", "increased 1", {0}, {255}, false},
        {"s8", "decreased 1..255", {0x80}, {0x7f}, true},
        {"u32", "increased 0..0xffffffff", {0}, {0, 0, 0, 1}, false},
        {"fixed8.8", "> 1.5", {1, 0x81}, {0}, true},
        {"fixed8.8", "> 1.5", {1, 0x80}, {0}, false},
        {"u8", "3", {3}, {0}, true},
        {"bcd16", "increased 1", {0x01, 0x00}, {0x00, 0x99}, true},
        {"bcd8", "!= 5", {0x0a}, {0}, false},
        {"f32", "== 0", {0x80}, {0}, true},
        {"f32", "< 0", {0x80}, {0}, false},
        {"f32", "changed", {0x80}, {0}, true},
        {"f32", "> 3.4028235e38", {0x7f, 0x80}, {0}, true},
        {"f32", "= 0.1", {0x3d, 0xcc, 0xcc, 0xcd}, {0}, true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        struct type type;
        struct filter filter;
        assert_true(type_parse(rows[i].type, &type, NULL));
        type = type_ordered(type, true);
        assert_true(filter_parse(rows[i].filter, &type, &filter, NULL));
        if (sieve_one(&filter, rows[i].now, rows[i].before) != rows[i].passes)
            fail_msg("%s %s", rows[i].type, rows[i].filter);
    }
}

/* The places of a str6 through a table that pass, as their lines. */
static char *find_text(const char *text, const uint8_t *before, const uint8_t *now, size_t size)
{
    struct definition table = {.name = "font.tbl",
                               .charset = charset_parse("80=A\n81=B\n8283=th\n9A= \n/FF\n", NULL)};
    char name[TYPE_NAME_LIMIT + 1];
    struct type type;
    assert_true(type_parse_named("str6:font", &type, name, NULL) &&
                type_complete(&type, &table, NULL));
    g_autoptr(GArray) areas = g_array_new(FALSE, FALSE, sizeof(struct area));
    g_array_append_vals(areas, &(struct area){.size = size}, 1);
    struct candidates *all = candidates_all(areas, type.size, 1, before, NULL);
    struct filter filter;
    GString *lines = g_string_new("refused");
    if (filter_parse_for_search(text, &type, &filter, NULL)) {
        struct candidates *kept =
            candidates_filter(all, &filter, now, &(struct first_capture){all, NULL}, NULL);
        g_autoptr(results_t) results = candidates_list(kept, all, &type, false);
        for (g_string_truncate(lines, 0); results->next(results, lines);)
            continue;
        candidates_unref(kept);
    }
    candidates_unref(all);
    charset_free(table.charset);
    return g_string_free(lines, FALSE);
}

static void test_text_through_a_table_across_two_blocks(void **state)
{
    static const char found[] = "str6:font@0x7ff AB\\sthA AB\\sthB\n";
    static const char *const rows[][2] = {
        {"text AB th", found},    {"relative KL", found}, {"text BA", ""},
        {"text AC", "refused"},   {"= 3", "refused"},     {"< first", "refused"},
        {"increased", "refused"},
    };
    uint8_t before[SIEVE_BLOCK + 5] = {[SIEVE_BLOCK - 1] = 0x80, 0x81, 0x9a, 0x82, 0x83, 0x81};
    uint8_t now[SIEVE_BLOCK + 5] = {[SIEVE_BLOCK - 1] = 0x80, 0x81, 0x9a, 0x82, 0x83, 0x80};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *lines = find_text(rows[i][0], before, now, sizeof now);
        assert_string_equal(lines, rows[i][1]);
    }
    for (int i = 0; i < 2; i++) {
        g_autofree char *lines = find_text(i ? "changed" : "!= first", before, now, sizeof now);
        assert_string_equal(lines, found);
    }
}

static void test_bad_filters(void **state)
{
    static const char *const invalid[] = {"",
                                          "=",
                                          "=> 1",
                                          "= x",
                                          "same",
                                          "changed 1",
                                          "changedx",
                                          "1..",
                                          "..2",
                                          "5..4",
                                          "1..2..3",
                                          "bytes",
                                          "bytes 1",
                                          "bytes ?1",
                                          "text",
                                          "= 1.5",
                                          "= 1 2",
                                          "increased by",
                                          "decreased x",
                                          "increased 5..4",
                                          "increased 1..",
                                          "previous",
                                          "< firsts",
                                          "relative",
                                          "relative A",
                                          "relative Aa1",
                                          "relative \xc3\x84RGER",
                                          "relative ABCDEFGHIJKLMNOPQRSTUVWXYZABCDEFG"};
    static const char *const out_of_range[] = {
        "= 256", "< -1", "0..256", "increased 0", "256", "increased 0..0", "decreased 1..256"};
    const struct type type = {.kind = TYPE_UNSIGNED, .size = 1, .order = ORDER_LITTLE};
    struct filter filter;
    struct emu_error err;
    for (size_t i = 0; i < G_N_ELEMENTS(invalid); i++) {
        if (filter_parse_for_search(invalid[i], &type, &filter, &err) || err.code != EMU_INVALID)
            fail_msg("\"%s\" was not refused as invalid", invalid[i]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(out_of_range); i++) {
        assert_false(filter_parse(out_of_range[i], &type, &filter, &err));
        assert_int_equal(err.code, EMU_RANGE);
    }
    /* In a condition, these words can be variables. */
    assert_false(filter_parse("< first", &type, &filter, NULL));
    g_autofree char *word = g_strnfill(2 * FILTER_PATTERN_LIMIT + 2, 'a');
    g_autofree char *bytes = g_strconcat("bytes ", word, NULL);
    g_autofree char *text = g_strconcat("text ", word + FILTER_PATTERN_LIMIT + 1, NULL);
    assert_false(filter_parse(bytes, &type, &filter, NULL));
    assert_false(filter_parse(text, &type, &filter, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_type_and_filter_agrees_with_the_reference),
        cmocka_unit_test(test_bounds_at_the_ends_of_a_type),
        cmocka_unit_test(test_text_through_a_table_across_two_blocks),
        cmocka_unit_test(test_bad_filters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
