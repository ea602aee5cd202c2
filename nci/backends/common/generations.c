#include "backends/common/generations.h"

#include "emulator/status.h"

/* A game seen running this recently still is: these emulators replace none that fast. */
#define TRUST (100 * MILLISECONDS)

void generations_init(struct generations *generations, transfer_fn *send, void *backend)
{
    *generations = (struct generations){.send = send, .backend = backend};
    generations_end(generations);
}

void generations_end(struct generations *generations)
{
    generations->current++;
    generations->bus = BUS_UNSEEN;
    generations->confirmed = loop_now() - TRUST;
}

void generations_see(struct generations *generations, struct emu_status *status)
{
    bool same = emu_require_game(status, NULL) ? emu_same_game(&generations->last, status)
                                               : generations->last.state == status->state;
    if (!same)
        generations_end(generations);
    status->generation = generations->current;
    generations->last = *status;
}

/* A game that was never known cannot be told from the next one, so it is taken to go on. */
void generations_see_failure(struct generations *generations, const struct emu_error *failure)
{
    if (failure->code == EMU_REFUSED && generations->last.state != EMU_STATE_UNKNOWN)
        generations_see(generations, &(struct emu_status){.state = EMU_STATE_OFFLINE});
}

/* The same game can come back in a core that has no bus, or set up its bus late. */
static void see_bus(struct generations *generations, const struct emu_transfer *transfer)
{
    for (size_t i = 0; i < transfer->count; i++) {
        const struct emu_span *span = &transfer->spans[i];
        if (span->space != EMU_SPACE_MEM || span->length == 0)
            continue;
        bool absent = span->stop == EMU_UNSUPPORTED || span->stop == EMU_NO_GAME;
        enum bus_seen bus = absent ? BUS_ABSENT : BUS_PRESENT;
        if (generations->bus != BUS_UNSEEN && generations->bus != bus)
            generations_end(generations);
        generations->bus = bus;
    }
}

bool generations_is_current(const struct generations *generations, uint64_t generation)
{
    return generation == generations->current && loop_now() - generations->confirmed < TRUST;
}

static bool send_and_see(struct generations *generations, struct emu_transfer *transfer,
                         struct emu_error *err)
{
    struct emu_error failure;
    if (!generations->send(generations->backend, transfer, &failure)) {
        generations_see_failure(generations, &failure);
        return emu_fail(err, failure.code, "%s", failure.text);
    }
    if (transfer->status)
        generations_see(generations, transfer->status);
    see_bus(generations, transfer);
    return true;
}

static bool send_checked(struct generations *generations, struct emu_transfer transfer,
                         struct emu_error *err)
{
    struct emu_status status;
    if (!transfer.status)
        transfer.status = &status;
    int64_t asked = loop_now();
    if (!emu_require_generation(transfer.generation, generations->current, err) ||
        !send_and_see(generations, &transfer, err) ||
        !emu_require_generation(transfer.generation, generations->current, err))
        return false;
    /* A quick reply is as good as new; a slow one may be of any moment since we asked. */
    generations->confirmed = MIN(loop_now(), asked + TRUST);
    return true;
}

bool generations_transfer(struct generations *generations, struct emu_transfer *transfer,
                          struct emu_error *err)
{
    if (transfer->generation == EMU_ANY_GENERATION)
        return send_and_see(generations, transfer, err);

    struct emu_transfer checked = *transfer;
    if (emu_transfer_writes(transfer)) {
        struct emu_transfer question = {.generation = transfer->generation};
        if (loop_now() - generations->confirmed >= TRUST / 2 &&
            !send_checked(generations, question, err))
            return false;
        if (transfer->repeated)
            checked.write_by = generations->confirmed + TRUST;
    }
    return send_checked(generations, checked, err);
}
