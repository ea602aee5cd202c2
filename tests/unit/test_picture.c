#include "backends/common/raw_picture.h"
#include "model/screens.h"
#include "unit.h"

#include <png.h>
#include <string.h>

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

static struct image *noise(unsigned width, unsigned height)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(width);
    struct image *image = image_new(width, height);
    for (size_t i = 0; i < image_offset(image, 0, height); i++)
        image->rgb[i] = (uint8_t)g_rand_int(random);
    return image;
}

static void assert_same(const struct image *a, const struct image *b)
{
    assert_non_null(a);
    assert_int_equal(a->width, b->width);
    assert_int_equal(a->height, b->height);
    assert_memory_equal(a->rgb, b->rgb, image_offset(b, 0, b->height));
}

static void test_a_png_comes_back_whole_or_not_at_all(void **state)
{
    g_autofree struct image *image = noise(31, 7);
    g_autoptr(GBytes) png = image_to_png(image, NULL);
    g_autofree struct image *back = image_from_png(png, NULL);
    assert_same(back, image);

    struct emu_error err;
    for (size_t size = 0; size < g_bytes_get_size(png) - 20; size += 11) {
        g_autoptr(GBytes) cut = g_bytes_new_from_bytes(png, 0, size);
        assert_null(image_from_png(cut, &err));
        assert_int_equal(err.code, EMU_IO);
    }
    g_autofree struct image *wide = image_new(IMAGE_SIDE_LIMIT + 1, 1);
    g_autoptr(GBytes) too_wide = image_to_png(wide, NULL);
    assert_null(image_from_png(too_wide, &err));
    assert_int_equal(err.code, EMU_TOO_BIG);
}

static void test_a_stretched_screen_is_found_again(void **state)
{
    static const struct {
        const char *console;
        unsigned width, height, window_width, window_height;
    } cases[] = {
        {"game_boy", 160, 144, 480, 432},    {"game_boy", 256, 224, 878, 672},
        {"nes", 256, 224, 878, 672},         {"nes", 256, 240, 878, 672},
        {"nes", 256, 240, 256, 240},         {"super_nes", 256, 224, 1024, 896},
        {"super_nes", 512, 448, 1411, 1080}, {"pc_engine", 256, 224, 878, 672},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree struct image *screen = noise(cases[i].width, cases[i].height);
        g_autofree struct image *window =
            image_resample(screen, cases[i].window_width, cases[i].window_height);
        g_autofree struct image *found = screen_from_window(console_find(cases[i].console), window);
        assert_same(found, screen);
    }
}

static void test_a_window_without_pixels_has_the_usual_screen(void **state)
{
    g_autofree struct image *window = noise(640, 480);
    g_autofree struct image *found = screen_from_window(console_find("game_boy"), window);
    assert_true(found && found->width == 160 && found->height == 144);
    assert_null(screen_from_window(NULL, window));
}

/* The label of the line at 107, across and then down, as dots. */
static void test_a_grid_is_labelled_in_the_originals_pixels(void **state)
{
    static const char *const dots[] = {" #  ### ###", "##  # #   #", " #  # #   #", " #  # #  # ",
                                       "### ###  # "};
    const struct rectangle part = {100, 100, 40, 20};
    g_autofree struct image *screen = image_new(160, 144);
    g_autofree struct image *large = image_enlarge(screen, part, 3);
    g_autofree struct image *ruled = image_with_grid(large, part, 107);
    unsigned line_x = ruled->width - large->width + 7 * 3;
    unsigned line_y = ruled->height - large->height + 7 * 3;
    assert_int_not_equal(ruled->rgb[image_offset(ruled, line_x, ruled->height - 1)], 0);
    assert_int_not_equal(ruled->rgb[image_offset(ruled, ruled->width - 1, line_y)], 0);
    for (unsigned y = 0; y < G_N_ELEMENTS(dots); y++) {
        for (unsigned x = 0; x < strlen(dots[y]); x++) {
            int expected = dots[y][x] == '#' ? 255 : 0;
            assert_int_equal(ruled->rgb[image_offset(ruled, line_x + 2 * x, 1 + 2 * y)], expected);
            assert_int_equal(ruled->rgb[image_offset(ruled, 1 + 2 * x, line_y + 2 * y)], expected);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_format_gives_the_same_png),
        cmocka_unit_test(test_no_picture_is_an_error),
        cmocka_unit_test(test_a_png_comes_back_whole_or_not_at_all),
        cmocka_unit_test(test_a_stretched_screen_is_found_again),
        cmocka_unit_test(test_a_window_without_pixels_has_the_usual_screen),
        cmocka_unit_test(test_a_grid_is_labelled_in_the_originals_pixels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
