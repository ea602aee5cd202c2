/* Ending a call when its caller is sent a signal.
 *
 * The kernel reports any signal, even a shell's SIGCHLD from a background job. A write that gave up
 * for that would be reported as failed, or sent again, after part of its effect. So a write ends
 * only for a signal that is meant to stop it; and as the kernel reports only the first, the caller
 * is watched from then on. */
#pragma once

#include "call.h"

void interrupt_watch(struct call *call);

/* Before the reply. */
void interrupt_forget(struct call *call);
