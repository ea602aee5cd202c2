#include "features/play/view.h"

#include "base/work.h"
#include "emulator/picture.h"
#include "model/screens.h"

static const char window_caveat[] =
    "The emulator's own messages may cover part of the game; emu_status with `check` says how to "
    "mend that.";

struct job {
    const struct view_request *request;
    const struct console *console;
    const struct emu_picture *picture;
    struct view *view;
};

void view_clear(struct view *view)
{
    g_clear_pointer(&view->png, g_bytes_unref);
    if (view->remarks)
        g_string_free(g_steal_pointer(&view->remarks), TRUE);
}

G_GNUC_PRINTF(2, 3) static void remark(struct view *view, const char *format, ...)
{
    if (view->remarks->len > 0)
        g_string_append_c(view->remarks, ' ');
    va_list args;
    va_start(args, format);
    g_string_append_vprintf(view->remarks, format, args);
    va_end(args);
}

static struct image *games_pixels(const struct job *job, struct emu_error *err)
{
    g_autofree struct image *image = image_from_png(job->picture->png, err);
    if (!image || !job->picture->of_window)
        return g_steal_pointer(&image);
    struct image *own = screen_from_window(job->console, image);
    if (own)
        return own;
    remark(job->view,
           "The game's own pixels were not found in the emulator's picture, so sizes and "
           "coordinates are those of its window, %ux%u.",
           image->width, image->height);
    return g_steal_pointer(&image);
}

static bool find_part(const struct job *job, const struct image *image, struct rectangle *part,
                      struct emu_error *err)
{
    struct rectangle crop = job->request->crop;
    *part = (struct rectangle){.width = image->width, .height = image->height};
    if (crop.width == 0)
        return true;
    if (crop.x >= image->width || crop.y >= image->height)
        return emu_fail(err, EMU_RANGE, "the crop starts at %u,%u, outside the %ux%u picture",
                        crop.x, crop.y, image->width, image->height);
    *part = (struct rectangle){crop.x, crop.y, MIN(crop.width, image->width - crop.x),
                               MIN(crop.height, image->height - crop.y)};
    if (part->width != crop.width || part->height != crop.height)
        remark(job->view, "The picture is %ux%u, so the crop is only %ux%u.", image->width,
               image->height, part->width, part->height);
    return true;
}

static unsigned find_scale(const struct job *job, struct rectangle part)
{
    unsigned most = MAX(VIEW_SIDE_LIMIT / MAX(part.width, part.height), 1);
    if (job->request->scale <= most)
        return MAX(job->request->scale, 1);
    remark(job->view, "The scale is only %u, to stay within %u pixels a side; crop for more.", most,
           VIEW_SIDE_LIMIT);
    return most;
}

static bool draw_job(void *data, struct emu_error *err)
{
    const struct job *job = data;
    struct rectangle part;
    g_autofree struct image *image = games_pixels(job, err);
    if (!image || !find_part(job, image, &part, err))
        return false;
    unsigned step = job->request->grid;
    g_autofree struct image *large = image_enlarge(image, part, find_scale(job, part));
    g_autofree struct image *ruled = step > 0 ? image_with_grid(large, part, step) : NULL;
    job->view->png = image_to_png(ruled ? ruled : large, err);
    return job->view->png != NULL;
}

/* A picture can be had even where the game is not known. */
static const struct console *running_console(struct session *session)
{
    g_autoptr(game_t) game = session_game(session, NULL);
    return game ? game->map->console : NULL;
}

bool view_take(struct session *session, const struct view_request *request, struct view *view,
               struct emu_error *err)
{
    *view = (struct view){.remarks = g_string_new(NULL)};
    g_auto(emu_picture_t) picture = {0};
    if (!emu_picture(session->emu, &picture, err))
        return false;
    if (picture.caveat)
        remark(view, "%s", picture.caveat);
    if (picture.of_window)
        remark(view, "%s", window_caveat);
    bool resized = request->scale > 1 || (request->scale == 1 && picture.of_window);
    if (!resized && request->crop.width == 0 && request->grid == 0) {
        view->png = g_steal_pointer(&picture.png);
        return true;
    }
    struct job job = {.request = request, .picture = &picture, .view = view};
    if (picture.of_window)
        job.console = running_console(session);
    return work_run(emu_loop(session->emu), draw_job, &job, err);
}

bool view_check(struct session *session, const struct view_request *request, struct emu_error *err)
{
    if (!emu_check_picture(session->emu, err))
        return false;
    const struct rectangle *crop = &request->crop;
    if (crop->width == 0 || screen_surely_holds(running_console(session), crop->x, crop->y))
        return true;
    g_auto(view_t) trial = {0};
    return view_take(session, &(struct view_request){.scale = 1, .crop = *crop}, &trial, err);
}
