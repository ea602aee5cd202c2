/* A fake back end: an array, a frame counter, and waits that the test releases.
 *
 * Its game is a Game Boy's work RAM. Each frame counts itself, notes the first pad, and moves a
 * position on while "right" is down. Frames run only when they are stepped, or when the test says.
 *
 * A test runs as a task, so it checks with GLib's assertions: cmocka's would jump off its stack. */
#pragma once

#include "emulator/backend.h"
#include "emulator/standing.h"
#include "features/session.h"
#include "unit.h"

#define FAKE_RAM 0xc000
#define FAKE_RAM_SIZE 8192
#define FAKE_FRAME 0xc000 /* u8 */
#define FAKE_PAD 0xc002   /* u16 */
#define FAKE_X 0xc004     /* u8 */
#define FAKE_FREE 0xc100  /* from here on, the game touches nothing */

/* What the back end does by itself. */
struct fake_kind {
    enum emu_keeps keeps;
    bool runs;
    bool probed; /* it does not tell its map */
};

/* While one is shut, its calls wait. */
struct fake_gate {
    bool shut;
    unsigned waiting, passed;
    struct task_event opened;
};

struct fake {
    struct loop *loop;
    struct session *session;

    uint8_t ram[FAKE_RAM_SIZE];
    bool ram_is_late; /* it shows nothing there yet */
    const char *game; /* NULL for none */
    uint64_t generation, frame;
    bool paused;
    uint16_t pads[EMU_PLAYERS];

    struct fake_gate transfers, steps, lists;
    unsigned refuse_lists; /* the next so many fail */
    unsigned statuses;     /* asked for so far */
    struct emu_standing standing;
    GPtrArray *kept; /* its own bindings for the frozen values of `standing` */
};

extern struct fake fake;

#define FAKE_AT(address) (fake.ram[(address)-FAKE_RAM])

/* A row for cmocka: `runner` gives the function `test` to fake_test, once for each kind of fake. */
#define FAKE_TEST(runner, test)                                                                    \
    {                                                                                              \
#test, runner, NULL, NULL, &(void (*)(void))                                               \
        {                                                                                          \
            test                                                                                   \
        }                                                                                          \
    }

/* Runs the test as a task, with fake.session open on a new fake. */
void fake_test(struct fake_kind kind, void **test);

/* Starts a new generation with blank memory. */
void fake_load(const char *game);

void fake_run_frame(void);
void fake_open(struct fake_gate *gate);

/* Lets the other tasks run until `condition` holds. */
#define FAKE_AWAIT(condition)                                                                      \
    for (int64_t fake_deadline = loop_now() + 20 * SECONDS; !(condition);                          \
         task_sleep(fake.loop, 100, NULL))                                                         \
    g_assert_true(loop_now() < fake_deadline)

/* Lets the sampler take up what has happened, and follow any pointers. */
void fake_settle(void);

/* One call in a task of its own. */
struct fake_job {
    bool (*call)(struct fake_job *job);
    const char *value, *text;

    struct task *task;
    bool done, ok;
    struct emu_error err;
};

void fake_start(struct fake_job *job);
