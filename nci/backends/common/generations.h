/* Generations for an emulator that does not count them.
 *
 * A generation ends when the emulator is seen to be gone, to run another game, or to have gained or
 * lost its bus. A transfer that is meant for one asks for the status too. A write cannot be taken
 * back, so it leaves only shortly after such a transfer has confirmed its game. */
#pragma once

#include "base/loop.h"
#include "emulator/types.h"

enum bus_seen {
    BUS_UNSEEN,
    BUS_PRESENT,
    BUS_ABSENT,
};

typedef bool transfer_fn(void *backend, struct emu_transfer *transfer, struct emu_error *err);

struct generations {
    transfer_fn *send; /* fills in transfer->status, and keeps to transfer->write_by */
    void *backend;

    uint64_t current;
    struct emu_status last;
    enum bus_seen bus;
    int64_t confirmed; /* when a transfer last found the current one running */
};

void generations_init(struct generations *generations, transfer_fn *send, void *backend);

/* Ends the current one, for a reason that only the back end can see. */
void generations_end(struct generations *generations);

/* Takes note of a status that was asked for in some other way, and sets its generation. */
void generations_see(struct generations *generations, struct emu_status *status);

/* The same for a request that failed. */
void generations_see_failure(struct generations *generations, const struct emu_error *failure);

/* As the slots of the same names. */
bool generations_is_current(const struct generations *generations, uint64_t generation);
bool generations_transfer(struct generations *generations, struct emu_transfer *transfer,
                          struct emu_error *err);
