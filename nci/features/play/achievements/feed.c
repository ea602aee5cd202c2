#include "features/play/achievements/feed.h"

#include <inttypes.h>

void feed_add(struct feed *feed, char *line)
{
    g_queue_push_tail(&feed->lines, g_ref_string_acquire(line));
    if (feed->lines.length > feed->limit) {
        g_ref_string_release(g_queue_pop_head(&feed->lines));
        feed->missed++;
    }
    task_event_fire(&feed->arrived);
    if (feed->on_line)
        feed->on_line(feed->data);
}

bool feed_has_line(const struct feed *feed)
{
    return feed->lines.length > 0;
}

bool feed_await(struct feed *feed, struct loop *loop, struct emu_error *err)
{
    while (!feed_has_line(feed)) {
        task_event_wait(loop, &feed->arrived, -1, NEVER);
        if (!task_may_continue(loop, err))
            return false;
    }
    return true;
}

void feed_take(struct feed *feed, GString *out)
{
    if (feed->missed > 0) {
        g_string_append_printf(out, "# missed %" PRIu64 "\n", feed->missed);
        feed->missed = 0;
        return;
    }
    g_autoptr(GRefString) line = g_queue_pop_head(&feed->lines);
    g_string_append(out, line);
}

void feed_clear(struct feed *feed)
{
    while (feed_has_line(feed))
        g_ref_string_release(g_queue_pop_head(&feed->lines));
}
