#include "backends/retroarch/link/wire.h"
#include "unit.h"

#include <string.h>

static const uint8_t some_bytes[WIRE_WRITE_MAX + 1] = {0x01, 0xff, 0x0a};

static void test_commands_are_spelled_as_retroarch_wants(void **state)
{
    static const struct {
        struct ra_wire_command command;
        const char *text;
    } cases[] = {
        {{.verb = WIRE_READ_MEMORY, 0xC000, 16}, "READ_CORE_MEMORY c000 16"},
        {{.verb = WIRE_READ_RAM, UINT32_MAX, 1}, "READ_CORE_RAM ffffffff 1"},
        {{.verb = WIRE_WRITE_MEMORY, 0, 3, some_bytes}, "WRITE_CORE_MEMORY 0 01 ff 0a"},
        {{.verb = WIRE_WRITE_RAM, 16, 2, some_bytes},
         "WRITE_CORE_RAM 10 01 ff\nREAD_CORE_RAM 10 2"},
        {{.verb = WIRE_STATUS}, "GET_STATUS"},
        {{.verb = WIRE_SETTING, .text = "log_dir"}, "GET_CONFIG_PARAM log_dir"},
        {{.verb = WIRE_MESSAGE, .text = "100% %s"}, "SHOW_MSG 100% %s"},
        {{.verb = WIRE_LOAD_SLOT, 12}, "LOAD_STATE_SLOT 12"},
        {{.verb = WIRE_HOTKEY, KEY_ADVANCE | KEY_LOAD}, "FRAMEADVANCE\nLOAD_STATE"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct ra_wire_datagram datagram = {0};
        assert_true(ra_wire_append(&datagram, &cases[i].command));
        assert_string_equal(datagram.bytes, cases[i].text);
        assert_int_equal(ra_wire_size(&cases[i].command), datagram.length + 1);
    }
}

static void test_unsafe_commands_are_refused(void **state)
{
    g_autofree char *essay = g_strnfill(WIRE_DATAGRAM_MAX, 'x');
    const struct ra_wire_command commands[] = {
        {.verb = WIRE_READ_MEMORY, 0, 0},
        {.verb = WIRE_READ_MEMORY, 0, WIRE_READ_MAX + 1},
        {.verb = WIRE_READ_RAM, UINT32_MAX, 2},
        {.verb = WIRE_WRITE_MEMORY, 0, 0, some_bytes},
        {.verb = WIRE_WRITE_MEMORY, UINT32_MAX - 1, 3, some_bytes},
        {.verb = WIRE_WRITE_RAM, 0, WIRE_WRITE_MAX + 1, some_bytes},
        {.verb = WIRE_SETTING},
        {.verb = WIRE_SETTING, .text = ""},
        {.verb = WIRE_SETTING, .text = "two words"},
        {.verb = WIRE_SETTING, .text = "a\nRESET"},
        {.verb = WIRE_MESSAGE, .text = "a\nRESET"},
        {.verb = WIRE_MESSAGE, .text = "a\r"},
        {.verb = WIRE_MESSAGE, .text = essay},
        {.verb = WIRE_HOTKEY, 0},
        {.verb = WIRE_HOTKEY, 1U << 31},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        struct ra_wire_datagram datagram = {0};
        assert_false(ra_wire_append(&datagram, &commands[i]));
        assert_int_equal(datagram.length, 0);
        assert_int_equal(ra_wire_size(&commands[i]), 0);
    }
}

static uint32_t random_address(GRand *random)
{
    return g_rand_int(random) >> g_rand_int_range(random, 0, 32);
}

static void test_any_run_of_writes_stays_whole_and_short_enough(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 2000; round++) {
        g_autoptr(GString) expected = g_string_new(NULL);
        struct ra_wire_datagram datagram = {0};
        uint8_t data[WIRE_WRITE_MAX];
        for (bool fits = true; fits;) {
            struct ra_wire_command command = {
                .verb = g_rand_boolean(random) ? WIRE_WRITE_RAM : WIRE_WRITE_MEMORY,
                .number = random_address(random) % (UINT32_MAX - WIRE_WRITE_MAX),
                .length = WIRE_WRITE_MAX >> g_rand_int_range(random, 0, 10),
                .data = data,
            };
            bool ram = command.verb == WIRE_WRITE_RAM;
            size_t before = expected->len;
            g_string_append_printf(expected, "%sWRITE_CORE_%s %x", before ? "\n" : "",
                                   ram ? "RAM" : "MEMORY", command.number);
            for (uint32_t i = 0; i < command.length; i++) {
                data[i] = (uint8_t)g_rand_int(random);
                g_string_append_printf(expected, " %02x", data[i]);
            }
            if (ram)
                g_string_append_printf(expected, "\nREAD_CORE_RAM %x %u", command.number,
                                       command.length);

            fits = ra_wire_append(&datagram, &command);
            assert_int_equal(fits, expected->len <= WIRE_DATAGRAM_MAX);
            assert_true(fits || before > 0);
            g_string_truncate(expected, fits ? expected->len : before);
            assert_int_equal(datagram.length, expected->len);
            assert_string_equal(datagram.bytes, expected->str);
        }
    }
}

static bool parse(const char *text, struct ra_wire_reply *reply)
{
    return ra_wire_parse(text, strlen(text), reply);
}

static void test_memory_replies(void **state)
{
    static const struct {
        const char *text;
        enum ra_wire_fault fault;
        uint32_t count;
    } cases[] = {
        {"READ_CORE_MEMORY c0 25 00\n", WIRE_NO_FAULT, 2},
        {"READ_CORE_MEMORY c0\n", WIRE_UNMAPPED, 0},
        {"READ_CORE_MEMORY c0 -1 no memory map defined\n", WIRE_NO_MAP, 0},
        {"READ_CORE_MEMORY c0 -1 no descriptor for address\n", WIRE_UNMAPPED, 0},
        {"READ_CORE_MEMORY c0 -1 no data for descriptor\n", WIRE_UNMAPPED, 0},
        {"READ_CORE_RAM c0 -1\n", WIRE_UNMAPPED, 0},
        {"WRITE_CORE_MEMORY c0 12\n", WIRE_NO_FAULT, 12},
        {"WRITE_CORE_MEMORY c0 -1 descriptor data is readonly\n", WIRE_READ_ONLY, 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct ra_wire_reply reply;
        assert_true(parse(cases[i].text, &reply));
        assert_int_equal(reply.number, 0xc0);
        assert_int_equal(reply.fault, cases[i].fault);
        assert_int_equal(reply.count, cases[i].count);
    }
}

static void test_malformed_replies_and_echoes_are_refused(void **state)
{
    static const char *const texts[] = {
        "",
        "\n",
        "HELLO\n",
        "READ_CORE_MEMORY c000 16",
        "READ_CORE_MEMORY c000 2\n",
        "READ_CORE_MEMORY c000 2g\n",
        "READ_CORE_MEMORY c000 25 \n",
        "READ_CORE_MEMORY 100000000 25\n",
        "READ_CORE_MEMORY  25\n",
        "WRITE_CORE_MEMORY c000 01 02\n",
        "WRITE_CORE_MEMORY c000 ff\n",
        "WRITE_CORE_RAM 0 01\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        assert_false(parse(texts[i], &(struct ra_wire_reply){0}));
}

static void test_a_reply_answers_only_its_own_command(void **state)
{
    struct ra_wire_reply reply;
    assert_true(parse("READ_CORE_RAM 10 01 02\n", &reply));
    assert_true(ra_wire_answers(&reply, &(struct ra_wire_command){.verb = WIRE_READ_RAM, 16, 2}));
    assert_true(ra_wire_answers(&reply, &(struct ra_wire_command){.verb = WIRE_WRITE_RAM, 16, 2}));
    assert_false(ra_wire_answers(&reply, &(struct ra_wire_command){.verb = WIRE_READ_RAM, 16, 1}));
    assert_false(ra_wire_answers(&reply, &(struct ra_wire_command){.verb = WIRE_READ_RAM, 17, 2}));
    assert_false(
        ra_wire_answers(&reply, &(struct ra_wire_command){.verb = WIRE_READ_MEMORY, 16, 2}));

    assert_true(parse("GET_CONFIG_PARAM log /a b", &reply));
    assert_true(ra_wire_answers(&reply, &(struct ra_wire_command){WIRE_SETTING, .text = "log"}));
    assert_false(
        ra_wire_answers(&reply, &(struct ra_wire_command){WIRE_SETTING, .text = "log_dir"}));
    assert_int_equal(reply.body_length, 4);
    assert_memory_equal(reply.body, "/a b", 4);
}

static void test_any_bytes_come_back_and_a_cut_reply_never_parses(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 500; round++) {
        uint8_t data[WIRE_READ_MAX], decoded[WIRE_READ_MAX];
        uint32_t address = random_address(random);
        size_t count = WIRE_READ_MAX >> g_rand_int_range(random, 0, 15);
        g_autoptr(GString) text = g_string_new(NULL);
        g_string_printf(text, "READ_CORE_MEMORY %x", address);
        for (size_t i = 0; i < count; i++) {
            data[i] = (uint8_t)g_rand_int(random);
            g_string_append_printf(text, round % 2 ? " %02x" : " %02X", data[i]);
        }
        g_string_append_c(text, '\n');

        struct ra_wire_reply reply;
        assert_true(ra_wire_parse(text->str, text->len, &reply));
        assert_int_equal(reply.number, address);
        assert_int_equal(reply.count, count);
        ra_wire_decode(&reply, decoded, count);
        assert_memory_equal(decoded, data, count);
        assert_false(ra_wire_parse(text->str, g_rand_int_range(random, 0, (int)text->len), &reply));
    }
}

/* Each input is an allocation of its exact size, so that the sanitizers see any overrun. */
static void test_damaged_replies_point_only_into_themselves(void **state)
{
    static const char *const seeds[] = {"READ_CORE_MEMORY c000 25 00 ff\n",
                                        "WRITE_CORE_MEMORY 1 2\n", "GET_CONFIG_PARAM a b",
                                        "GET_STATUS PAUSED nes,a,crc32=1\n", "1.14.0\n"};
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (size_t round = 0; round < 100000; round++) {
        const char *seed = seeds[round % G_N_ELEMENTS(seeds)];
        int length = g_rand_int_range(random, 1, (int)strlen(seed) + 1);
        g_autofree char *bytes = g_memdup2(seed, length);
        for (int damage = g_rand_int_range(random, 0, 3); damage > 0; damage--)
            bytes[g_rand_int_range(random, 0, length)] = " \n-1f,\0\xff"[g_rand_int(random) % 8];

        struct ra_wire_reply reply;
        if (!ra_wire_parse(bytes, length, &reply) || !reply.body)
            continue;
        assert_true(reply.body >= bytes && reply.body + reply.body_length <= bytes + length);
        assert_true((size_t)reply.count * 3 <= reply.body_length);
        g_autofree char *body = g_strndup(reply.body, reply.body_length);
        ra_wire_parse_status(body, &(struct emu_status){0});
    }
}

static void test_status(void **state)
{
    static const struct {
        const char *body;
        enum emu_state state;
        const char *system, *game, *crc32;
    } cases[] = {
        {"CONTENTLESS", EMU_STATE_CONTENTLESS, "", "", ""},
        {"PLAYING game_boy,A, The (B, C),crc32=1f", EMU_STATE_PLAYING, "game_boy", "A, The (B, C)",
         "1f"},
        {"PAUSED Genesis Plus GX,a,crc32=1,crc32=2", EMU_STATE_PAUSED, "Genesis Plus GX",
         "a,crc32=1", "2"},
        {"PLAYING nes,no crc, here", EMU_STATE_PLAYING, "nes", "no crc, here", ""},
        {"PLAYING nes,,crc32=0", EMU_STATE_PLAYING, "nes", "", "0"},
    };
    struct emu_status status;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_true(ra_wire_parse_status(cases[i].body, &status));
        assert_int_equal(status.state, cases[i].state);
        assert_string_equal(status.system, cases[i].system);
        assert_string_equal(status.game, cases[i].game);
        assert_string_equal(status.crc32, cases[i].crc32);
    }
    assert_false(ra_wire_parse_status("ERROR", &status));
}

static void test_pad(void **state)
{
    static const uint8_t expected[WIRE_PAD_SIZE] = {[4] = 1, [12] = 8, [16] = 1};
    uint8_t datagram[WIRE_PAD_SIZE];
    ra_wire_pad(datagram, 8, true);
    assert_memory_equal(datagram, expected, WIRE_PAD_SIZE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_commands_are_spelled_as_retroarch_wants),
        cmocka_unit_test(test_unsafe_commands_are_refused),
        cmocka_unit_test(test_any_run_of_writes_stays_whole_and_short_enough),
        cmocka_unit_test(test_memory_replies),
        cmocka_unit_test(test_malformed_replies_and_echoes_are_refused),
        cmocka_unit_test(test_a_reply_answers_only_its_own_command),
        cmocka_unit_test(test_any_bytes_come_back_and_a_cut_reply_never_parses),
        cmocka_unit_test(test_damaged_replies_point_only_into_themselves),
        cmocka_unit_test(test_status),
        cmocka_unit_test(test_pad),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
