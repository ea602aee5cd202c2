#include "backends/common/raw_picture.h"
#include "unit.h"

#include <png.h>

/* Red and green above blue and a grey, with a pixel of padding after each row. */
static const uint16_t pixels_565[] = {0xF800, 0x07E0, 1, 0x001F, 0x8430, 1};
static const uint16_t pixels_1555[] = {0xFC00, 0x03E0, 1, 0x001F, 0x4210, 1};
static const uint32_t pixels_8888[] = {0xAAFF0000, 0x00FF00, 1, 0x0000FF, 0x848284, 1};

static void test_each_format_gives_the_same_png(void **state)
{
    static const struct {
        struct lr_picture picture;
        uint8_t green;
    } cases[] = {
        {{LR_PIXELS_RGB565, 2, 2, 6, pixels_565}, 0x86},
        {{LR_PIXELS_0RGB1555, 2, 2, 6, pixels_1555}, 0x84},
        {{LR_PIXELS_XRGB8888, 2, 2, 12, pixels_8888}, 0x82},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const uint8_t expected[] = {255, 0, 0, 0, 255, 0, 0, 0, 255, 0x84, cases[i].green, 0x84};
        g_autoptr(GBytes) png = lr_picture_png(&cases[i].picture, NULL);
        png_image image = {.version = PNG_IMAGE_VERSION};
        assert_true(png_image_begin_read_from_memory(&image, g_bytes_get_data(png, NULL),
                                                     g_bytes_get_size(png)));
        assert_true(image.width == 2 && image.height == 2 && image.format == PNG_FORMAT_RGB);
        uint8_t rgb[sizeof expected];
        assert_true(png_image_finish_read(&image, NULL, rgb, 0, NULL));
        assert_memory_equal(rgb, expected, sizeof expected);
    }
}

static void test_no_picture_is_an_error(void **state)
{
    struct emu_error err;
    assert_null(lr_picture_png(&(struct lr_picture){0}, &err));
    assert_int_equal(err.code, EMU_NOT_FOUND);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_format_gives_the_same_png),
        cmocka_unit_test(test_no_picture_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
