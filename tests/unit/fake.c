#include "fake.h"

#include "emulator/status.h"

#include <string.h>

#define RIGHT (1 << 7)

struct fake fake;
static struct fake_kind kind;

static bool pass(struct fake_gate *gate, struct emu_error *err)
{
    bool ok = task_sleep(fake.loop, 0, err);
    gate->waiting++;
    while (ok && gate->shut) {
        task_event_wait(fake.loop, &gate->opened, -1, NEVER);
        ok = task_may_continue(fake.loop, err);
    }
    gate->waiting--;
    gate->passed += ok;
    return ok;
}

void fake_open(struct fake_gate *gate)
{
    gate->shut = false;
    task_event_fire(&gate->opened);
}

static void move(struct emu_span *span)
{
    uint64_t offset = span->address - FAKE_RAM;
    bool inside = span->space == EMU_SPACE_MEM && offset < FAKE_RAM_SIZE && !fake.ram_is_late;
    span->done = inside ? MIN(span->length, FAKE_RAM_SIZE - offset) : 0;
    span->stop = span->done < span->length ? EMU_UNMAPPED : EMU_OK;
    if (span->done > 0 && span->write)
        memcpy(fake.ram + offset, span->data, span->done);
    else if (span->done > 0)
        memcpy(span->data, fake.ram + offset, span->done);
}

/* As an emulator's own process would do it: no waiting, and no transfer. */
static bool exchange_at_once(void *data, struct access *accesses, size_t count,
                             struct emu_error *err)
{
    for (size_t i = 0; i < count; i++) {
        struct access *access = &accesses[i];
        access->stopped = (struct emu_span){.space = access->at.space,
                                            .write = access->write,
                                            .address = access->at.address,
                                            .length = access->length,
                                            .data = access->data};
        move(&access->stopped);
    }
    return true;
}

static void write_frozen(void)
{
    g_autoptr(GArray) writes = g_array_new(FALSE, FALSE, sizeof(struct access));
    g_assert_true(bindings_follow(fake.kept, exchange_at_once, NULL, NULL));
    for (unsigned i = 0; i < fake.kept->len; i++) {
        struct binding *binding = fake.kept->pdata[i];
        if (binding->state == BINDING_SETTLED)
            binding_plan_write(binding, writes);
    }
    exchange_at_once(NULL, (struct access *)(void *)writes->data, writes->len, NULL);
}

static void sample(void)
{
    if (kind.keeps != EMU_KEEPS_ALL || !fake.standing.bindings)
        return;
    g_assert_true(bindings_follow(fake.standing.bindings, exchange_at_once, NULL, NULL));
    fake.standing.sampled(fake.standing.data, fake.frame, 0);
}

void fake_run_frame(void)
{
    write_frozen();
    FAKE_AT(FAKE_FRAME)++;
    FAKE_AT(FAKE_PAD) = (uint8_t)fake.pads[0];
    FAKE_AT(FAKE_PAD + 1) = (uint8_t)(fake.pads[0] >> 8);
    FAKE_AT(FAKE_X) += (fake.pads[0] & RIGHT) != 0;
    fake.frame++;
    sample();
}

static void drop_list(void)
{
    g_clear_pointer(&fake.standing.bindings, g_ptr_array_unref);
    g_ptr_array_set_size(fake.kept, 0);
}

void fake_load(const char *game)
{
    if (kind.keeps == EMU_KEEPS_ALL && fake.standing.bindings)
        fake.standing.ended(fake.standing.data);
    drop_list();
    memset(fake.ram, 0, sizeof fake.ram);
    fake.game = game;
    fake.generation++;
    fake.frame = 0;
}

static void *on_open(struct loop *loop, const struct emu_options *options,
                     struct backend_info *info, struct emu_error *err)
{
    g_snprintf(info->identity, sizeof info->identity, "%08x", g_random_int());
    info->limits = (struct emu_limits){.frames = 1000,
                                       .transfer = 65536,
                                       .capture = 4096,
                                       .frame_read = 4096,
                                       .frame_write = 16,
                                       .between_frames = 100};
    return &fake;
}

static void on_close(void *backend)
{
    drop_list();
}

static void on_diagnose(void *backend, struct emu_diagnosis *diagnosis)
{
}

static void describe(struct emu_status *status)
{
    *status = (struct emu_status){.state = EMU_STATE_CONTENTLESS,
                                  .generation = fake.generation,
                                  .has_frame = true,
                                  .frame = fake.frame,
                                  .system = "game_boy"};
    if (!fake.game)
        return;
    status->state = fake.paused ? EMU_STATE_PAUSED : EMU_STATE_PLAYING;
    g_strlcpy(status->game, fake.game, sizeof status->game);
}

static bool on_status(void *backend, struct emu_status *status, struct emu_error *err)
{
    fake.statuses++;
    bool ok = task_sleep(fake.loop, 0, err);
    describe(status);
    return ok;
}

static bool on_transfer(void *backend, struct emu_transfer *transfer, struct emu_error *err)
{
    if (!pass(&fake.transfers, err) ||
        !emu_require_generation(transfer->generation, fake.generation, err))
        return false;
    if (transfer->status)
        describe(transfer->status);
    for (size_t i = 0; i < transfer->count; i++)
        move(&transfer->spans[i]);
    if (emu_transfer_writes(transfer))
        sample();
    return true;
}

static bool on_space_size(void *backend, int space, uint64_t *size, struct emu_error *err)
{
    *size = space == EMU_SPACE_MEM ? EMU_SPACE_LIMIT : 0;
    return true;
}

static bool on_held(void *backend, int player, uint16_t *buttons, struct emu_error *err)
{
    *buttons = fake.pads[player];
    return true;
}

static bool on_pause(void *backend, bool paused, bool *was_paused, struct emu_error *err)
{
    *was_paused = fake.paused;
    fake.paused = paused;
    return true;
}

static bool on_step(void *backend, uint32_t frames, uint32_t *stepped, struct emu_error *err)
{
    fake.paused = true;
    if (!pass(&fake.steps, err))
        return false;
    for (; *stepped < frames; ++*stepped)
        fake_run_frame();
    return true;
}

static bool on_hold(void *backend, int player, uint16_t buttons, struct emu_error *err)
{
    fake.pads[player] = buttons;
    return true;
}

static bool on_is_current(void *backend, uint64_t generation)
{
    return generation == fake.generation;
}

static bool on_map(void *backend, struct memory_map *map, struct emu_error *err)
{
    map_add_region(map, console_region(map->console, "wram"),
                   (struct location){EMU_SPACE_MEM, FAKE_RAM, 1}, FAKE_RAM_SIZE);
    return true;
}

/* One that does not sample can keep a value behind a pointer only if it is told where that leads.
 */
static void keep(const struct binding *given)
{
    if (kind.keeps == EMU_KEEPS_FREEZES && given->value.place.depth > 0 &&
        given->state != BINDING_SETTLED)
        return;
    struct binding *own = binding_new(given->map, &given->value, true, NULL);
    memcpy(own->wanted, given->wanted, given->value.type.size);
    g_ptr_array_add(fake.kept, own);
}

static bool on_replace(void *backend, const struct emu_standing *standing, struct emu_error *err)
{
    g_clear_pointer(&fake.standing.bindings, g_ptr_array_unref);
    if (!pass(&fake.lists, err))
        return false;
    if (fake.refuse_lists > 0) {
        fake.refuse_lists--;
        return emu_fail(err, EMU_TIMEOUT, "the fake did not answer in time");
    }
    drop_list();
    if (standing->bindings->len == 0)
        return true;
    if (!emu_require_generation(standing->generation, fake.generation, err))
        return false;
    fake.standing = *standing;
    g_ptr_array_ref(standing->bindings);
    for (unsigned i = 0; i < standing->bindings->len; i++) {
        if (((struct binding *)standing->bindings->pdata[i])->wanted)
            keep(standing->bindings->pdata[i]);
    }
    sample();
    return true;
}

static bool advance_at_once(void *data, uint32_t frames, const GPtrArray *probes, uint32_t *ran,
                            struct emu_error *err)
{
    for (uint32_t i = 0; i < frames; i++)
        fake_run_frame();
    *ran += frames;
    return !probes || bindings_follow(probes, exchange_at_once, NULL, err);
}

static bool on_run(void *backend, uint64_t generation, struct run *run, struct emu_error *err)
{
    return emu_require_generation(generation, fake.generation, err) &&
           frame_loop(run, &(struct machine){NULL, on_hold, advance_at_once}, err);
}

static void open_and_test(void *test)
{
    struct backend_standing standing = {on_replace, .samples = kind.keeps == EMU_KEEPS_ALL};
    struct backend_type type = {
        .id = "fake",
        .name = "The fake",
        .open = on_open,
        .close = on_close,
        .diagnose = on_diagnose,
        .status = on_status,
        .transfer = on_transfer,
        .space_size = on_space_size,
        .held = on_held,
        .pause = on_pause,
        .step = on_step,
        .hold = on_hold,
        .is_current = on_is_current,
        .map = kind.probed ? NULL : on_map,
        .standing = kind.keeps == EMU_KEEPS_NOTHING ? NULL : &standing,
        .run = kind.runs ? on_run : NULL,
        .run_traces = true,
    };
    struct emu_options options = {.backend = &type, .timeout_ms = 20000};
    fake.session = session_open(fake.loop, &options, NULL);
    (*(void (**)(void))test)();
    session_close(fake.session);
}

void fake_test(struct fake_kind wanted, void **test)
{
    kind = wanted;
    fake = (struct fake){.loop = loop_new(), .kept = bindings_new()};
    fake_load("first");
    loop_run(fake.loop, open_and_test, *test);
    loop_free(fake.loop);
    g_ptr_array_unref(fake.kept);
}

void fake_settle(void)
{
    /* Far more turns of the loop than any chain of calls takes, and time for several samples. */
    for (unsigned turn = 0; turn < 100; turn++)
        task_sleep(fake.loop, 100, NULL);
    sample();
}

static void run_job(void *data)
{
    struct fake_job *job = data;
    job->ok = job->call(job);
    job->done = true;
}

void fake_start(struct fake_job *job)
{
    job->task = task_spawn(fake.loop, run_job, job);
}
