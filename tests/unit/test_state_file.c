#include "backends/common/little_endian.h"
#include "backends/common/state_file.h"
#include "unit.h"

#include <string.h>
#include <zlib.h>

static const char retroarchs[] = "RASTATE\1"
                                 "MEM \3\0\0\0abc\0\0\0\0\0"
                                 "ACHV\1\0\0\0x\0\0\0\0\0\0\0"
                                 "END \0\0\0\0";

static GBytes *ours(void)
{
    return lr_state_encode(&(struct lr_state){
        .core = {"the core's bytes", 13},
        .frame = 0x123456789,
        .crc32 = 0xFEDCBA98,
        .core_name = "Core",
        .core_version = "1.0",
        .picture = {LR_PIXELS_RGB565, 2, 2, 6, "aabb--ccdd"},
        .save_ram = {"save", 4},
        .clock = {"clock", 5},
    });
}

static bool decodes(const void *data, size_t size, struct emu_error *err)
{
    struct lr_state state;
    g_autoptr(GBytes) file = g_bytes_new(data, size);
    g_autoptr(GBytes) plain = lr_state_decode(file, &state, err);
    return plain != NULL;
}

/* In chunks of 16 bytes. */
static GByteArray *compressed(const void *data, size_t size)
{
    uint8_t bytes[64] = "#RZIPv\1#\x10";
    lr_put_number(bytes + 12, 8, size);
    GByteArray *file = g_byte_array_append(g_byte_array_new(), bytes, 20);
    for (size_t at = 0; at < size; at += 16) {
        uLongf length = sizeof bytes - 4;
        compress(bytes + 4, &length, (const uint8_t *)data + at, MIN(16, size - at));
        lr_put_number(bytes, 4, length);
        g_byte_array_append(file, bytes, 4 + length);
    }
    return file;
}

static void test_every_part_comes_back(void **unused)
{
    struct lr_state state;
    g_autoptr(GBytes) file = ours();
    g_autoptr(GBytes) plain = lr_state_decode(file, &state, NULL);
    assert_true(plain && state.ours && state.frame == 0x123456789 && state.crc32 == 0xFEDCBA98);
    assert_string_equal(state.core_name, "Core");
    assert_string_equal(state.core_version, "1.0");
    assert_true(state.core.size == 13 && state.save_ram.size == 4 && state.clock.size == 5);
    assert_memory_equal(state.core.data, "the core's by", 13);
    assert_memory_equal(state.save_ram.data, "save", 4);
    assert_memory_equal(state.clock.data, "clock", 5);
    assert_true(state.picture.format == LR_PIXELS_RGB565 && state.picture.width == 2 &&
                state.picture.height == 2 && state.picture.pitch == 4);
    assert_memory_equal(state.picture.pixels, "aabbccdd", 8);
}

static void test_any_flipped_bit_and_any_cut_is_refused(void **unused)
{
    size_t size = 0;
    g_autofree uint8_t *file = g_bytes_unref_to_data(ours(), &size);
    struct emu_error err;
    for (size_t bit = 0; bit < size * 8; bit++) {
        file[bit / 8] ^= 1 << bit % 8;
        if (decodes(file, size, &err))
            fail_msg("bit %zu of byte %zu", bit % 8, bit / 8);
        assert_non_null(strstr(err.text, "damaged"));
        file[bit / 8] ^= 1 << bit % 8;
    }
    for (size_t length = 0; length < size; length++)
        assert_false(decodes(file, length, &err) || err.code != EMU_INVALID);
}

static void test_a_newer_format_is_named(void **unused)
{
    size_t size = 0;
    g_autofree uint8_t *file = g_bytes_unref_to_data(ours(), &size);
    ((uint8_t *)memmem(file, size, "EFHD", 4))[8] = 2;
    lr_put_number(file + size - 16, 4, crc32_z(0, file, size - 24));
    struct emu_error err;
    assert_false(decodes(file, size, &err));
    assert_non_null(strstr(err.text, "format 2"));
}

static void test_retroarchs_plain_and_compressed(void **unused)
{
    GBytes *files[] = {
        g_bytes_new(retroarchs, sizeof retroarchs - 1),
        g_byte_array_free_to_bytes(compressed(retroarchs, sizeof retroarchs - 1)),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        struct lr_state state;
        g_autoptr(GBytes) file = files[i];
        g_autoptr(GBytes) plain = lr_state_decode(file, &state, NULL);
        assert_true(plain && !state.ours && state.core.size == 3 && state.picture.width == 0);
        assert_memory_equal(state.core.data, "abc", 3);
        for (size_t length = 0; length < g_bytes_get_size(file); length++)
            assert_false(decodes(g_bytes_get_data(file, NULL), length, NULL));
    }
}

static void test_a_compressed_state_is_held_to_its_stated_size(void **unused)
{
    g_autoptr(GByteArray) file = compressed(retroarchs, sizeof retroarchs - 1);
    struct emu_error err;
    lr_put_number(file->data + 12, 8, LR_STATE_LIMIT + 1);
    assert_true(!decodes(file->data, file->len, &err) && err.code == EMU_TOO_BIG);
    lr_put_number(file->data + 12, 8, 20);
    assert_true(!decodes(file->data, file->len, &err) && err.code == EMU_INVALID);
    file->data[6] = 2;
    assert_true(!decodes(file->data, file->len, &err) && strstr(err.text, "RZIP 2"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_part_comes_back),
        cmocka_unit_test(test_any_flipped_bit_and_any_cut_is_refused),
        cmocka_unit_test(test_a_newer_format_is_named),
        cmocka_unit_test(test_retroarchs_plain_and_compressed),
        cmocka_unit_test(test_a_compressed_state_is_held_to_its_stated_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
