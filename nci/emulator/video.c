#include "emulator/video.h"

#include "emulator/private.h"

static bool offers_video(const struct emu *emu, struct emu_error *err)
{
    return emu_offers(emu, emu->type->video,
                      "give its frames as video; the built-in emulator (--game FILE) can", err);
}

bool emu_pixels(struct emu *emu, struct emu_pixels *pixels, struct emu_error *err)
{
    return offers_video(emu, err) && emu->type->video->pixels(emu->backend, pixels, err);
}

struct emu_film *emu_film_open(struct emu *emu, struct emu_error *err)
{
    return offers_video(emu, err) ? emu->type->video->film_open(emu->backend, err) : NULL;
}

bool emu_film_next(struct emu *emu, struct emu_film *film, struct emu_pixels *pixels,
                   struct emu_error *err)
{
    return emu->type->video->film_next(film, pixels, err);
}

bool emu_film_ready(struct emu *emu, const struct emu_film *film)
{
    return emu->type->video->film_ready(film);
}

void emu_film_close(struct emu *emu, struct emu_film *film)
{
    emu->type->video->film_close(film);
}
