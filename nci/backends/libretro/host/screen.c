#include "backends/libretro/host/screen.h"

#include "backends/libretro/channel.h"
#include "backends/libretro/host/core.h"
#include "backends/libretro/host/frontend.h"

static struct lr_picture present(void)
{
    static const uint16_t black[LR_PICTURE_SIDE_LIMIT];
    if (frontend.picture.width > 0 && frontend.picture.height > 0)
        return frontend.picture;
    const struct retro_game_geometry *geometry = &frontend.av.geometry;
    return (struct lr_picture){
        .format = LR_PIXELS_RGB565,
        .width = CLAMP(geometry->base_width, 1, LR_PICTURE_SIDE_LIMIT),
        .height = CLAMP(geometry->base_height, 1, LR_PICTURE_SIDE_LIMIT),
        .pitch = 0, /* every row is the same one */
        .pixels = black,
    };
}

void screen_put_pixels(GByteArray *out, uint64_t missed)
{
    struct lr_picture picture = present();
    struct emu_pixels pixels = {.width = picture.width,
                                .height = picture.height,
                                .rate = core_rate(),
                                .frame = core.frame,
                                .undrawn = picture.pitch == 0,
                                .missed = missed};
    LR_PUT(out, pixels);
    lr_picture_rgb(&picture, lr_put_room(out, (size_t)picture.width * picture.height * 3));
}

GBytes *screen_png(struct emu_error *err)
{
    struct lr_picture picture = present();
    return lr_picture_png(&picture, err);
}
