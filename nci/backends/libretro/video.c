#include "backends/libretro/video.h"

#include "base/file.h"
#include "base/work.h"
#include "model/image.h"

#include <string.h>

#define WHILE_AWAY (250 * MILLISECONDS)

struct emu_film {
    struct lr *lr;
    uint32_t number;
    GQueue frames;    /* of struct emu_pixels */
    unsigned earlier; /* how many of them are of a game that has ended */
    struct task_event arrived;
};

static bool take_pixels(struct lr_reader *reader, struct emu_pixels *pixels)
{
    LR_GET(reader, *pixels);
    size_t size = (size_t)pixels->width * pixels->height * 3;
    const uint8_t *rgb = lr_get_bytes(reader, size);
    pixels->rgb = rgb ? g_bytes_new(rgb, size) : NULL;
    return rgb != NULL;
}

static bool on_pixels(void *backend, struct emu_pixels *pixels, struct emu_error *err)
{
    g_auto(lr_call) call = lr_call_new(LR_PIXELS);
    if (!lr_look(backend, &call, err))
        return false;
    return take_pixels(&call.reply.body, pixels) ||
           emu_fail(err, EMU_IO, "the built-in emulator's picture was cut short");
}

struct picture_file {
    const char *path;
    GBytes *png;
};

static bool write_picture(void *data, struct emu_error *err)
{
    const struct picture_file *file = data;
    return file_write(file->path, g_bytes_get_data(file->png, NULL), g_bytes_get_size(file->png),
                      err);
}

static bool keep_picture(struct lr *lr, GBytes *png, struct emu_error *err)
{
    g_autoptr(lr_line) player = lr_player(lr, err);
    if (!player)
        return false;
    g_autofree char *folder = file_state_folder();
    g_autofree char *game = g_strdelimit(g_strdup(player->description.status.game), "/", '_');
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *time = g_date_time_format(now, "%y%m%d-%H%M%S-%f");
    g_autofree char *path = g_strdup_printf("%s/screenshots/%s-%s.png", folder, game, time);
    task_shield(lr->loop);
    bool ok = work_run(lr->loop, write_picture, &(struct picture_file){path, png}, err);
    task_unshield(lr->loop);
    return ok;
}

bool lr_screenshot(void *backend, GBytes **png, struct emu_error *err)
{
    g_auto(lr_call) call = lr_call_new(LR_PNG);
    if (!lr_look(backend, &call, err))
        return false;
    if (!png)
        return keep_picture(backend, call.reply_bytes, err);
    *png = g_bytes_ref(call.reply_bytes);
    return true;
}

bool lr_take_picture(void *backend, struct emu_picture *picture, struct emu_error *err)
{
    struct emu_pixels pixels;
    if (!on_pixels(backend, &pixels, err))
        return false;
    g_autoptr(GBytes) rgb = pixels.rgb;
    g_autofree struct image *image = image_new(pixels.width, pixels.height);
    memcpy(image->rgb, g_bytes_get_data(rgb, NULL), g_bytes_get_size(rgb));
    if (pixels.undrawn)
        picture->caveat = "NO PICTURE YET: the game has drawn nothing since power-on, or since a "
                          "state without a picture was loaded. Run a frame.";
    picture->png = image_to_png(image, err);
    return picture->png != NULL;
}

void lr_films_take_frame(struct lr *lr, struct lr_reader *frame)
{
    uint32_t number;
    LR_GET(frame, number);
    for (GList *item = lr->films.head; item; item = item->next) {
        struct emu_film *film = item->data;
        struct emu_pixels pixels;
        if (film->number != number || !take_pixels(frame, &pixels))
            continue;
        g_queue_push_tail(&film->frames, g_memdup2(&pixels, sizeof pixels));
        task_event_fire(&film->arrived);
    }
}

void lr_films_resume(struct lr *lr, struct lr_line *player)
{
    for (GList *item = lr->films.head; item; item = item->next) {
        struct emu_film *film = item->data;
        film->earlier = film->frames.length;
        lr_listen(lr, player);
        lr_link_tell(&player->link, LR_FILM_OPEN, film->number);
    }
}

void lr_films_wake(struct lr *lr)
{
    for (GList *item = lr->films.head; item; item = item->next)
        task_event_fire(&((struct emu_film *)item->data)->arrived);
}

static void frame_free(void *data)
{
    g_bytes_unref(((struct emu_pixels *)data)->rgb);
    g_free(data);
}

static void on_film_close(struct emu_film *film)
{
    struct lr *lr = film->lr;
    if (lr->player)
        lr_link_tell(&lr->player->link, LR_FILM_CLOSE, film->number);
    g_queue_remove(&lr->films, film);
    g_queue_clear_full(&film->frames, frame_free);
    g_free(film);
}

static struct emu_film *on_film_open(void *backend, struct emu_error *err)
{
    struct lr *lr = backend;
    g_autoptr(lr_line) player = lr_player(lr, err);
    if (!player)
        return NULL;
    struct emu_film *film = g_new(struct emu_film, 1);
    *film = (struct emu_film){.lr = lr, .number = ++lr->last_film};
    g_queue_push_tail(&lr->films, film);
    lr_listen(lr, player);

    g_auto(lr_call) call = lr_call_new(LR_FILM_OPEN);
    LR_PUT(call.request, film->number);
    if (lr_call_on(lr, player, &call, err))
        return film;
    on_film_close(film);
    return NULL;
}

static bool on_film_ready(const struct emu_film *film)
{
    return film->frames.length > 0;
}

static bool on_film_next(struct emu_film *film, struct emu_pixels *pixels, struct emu_error *err)
{
    struct lr *lr = film->lr;
    while (!on_film_ready(film)) {
        /* Another program may load the next game, and nobody tells us. */
        g_autoptr(lr_line) player = lr_player(lr, NULL);
        if (!on_film_ready(film))
            task_event_wait(lr->loop, &film->arrived, -1, player ? NEVER : loop_now() + WHILE_AWAY);
        if (!task_may_continue(lr->loop, err))
            return false;
    }
    g_autofree struct emu_pixels *first = g_queue_pop_head(&film->frames);
    *pixels = *first;
    if (film->earlier > 0)
        film->earlier--;
    else if (lr->player)
        lr_link_tell(&lr->player->link, LR_FILM_TAKEN, film->number);
    return true;
}

const struct backend_video lr_video = {
    .pixels = on_pixels,
    .film_open = on_film_open,
    .film_next = on_film_next,
    .film_ready = on_film_ready,
    .film_close = on_film_close,
};
