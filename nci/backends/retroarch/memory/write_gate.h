/* Keeps memory writes out of the time in which frames run that will be taken back, since they would
 * be taken back too. It binds every emufs process on this machine.
 *
 * Writers pass in any number. Each side shows itself by an abstract socket address, which needs no
 * shared folder and goes with its process, and then looks for the other side's. */
#pragma once

#include "base/loop.h"
#include "base/net.h"

struct ra_write_gate {
    struct loop *loop;
    char *name;
    unsigned writers; /* of this process */
    int writing;      /* bound while there are any */
    int closed;       /* bound while this process keeps the gate closed */
};

void ra_write_gate_init(struct ra_write_gate *gate, struct loop *loop,
                        const struct sockaddr_in *address);
void ra_write_gate_clear(struct ra_write_gate *gate);

/* Waits while the gate is closed. Each success needs one ra_write_gate_leave. */
WAITS bool ra_write_gate_enter(struct ra_write_gate *gate, struct emu_error *err);
void ra_write_gate_leave(struct ra_write_gate *gate);

/* For the holder of the turn. Waits for the writes that are under way. Needs ra_write_gate_open
 * even after a failure. */
WAITS bool ra_write_gate_close(struct ra_write_gate *gate, struct emu_error *err);
void ra_write_gate_open(struct ra_write_gate *gate);
