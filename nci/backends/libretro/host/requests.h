/* The player's answers to its clients, but for runs. */
#pragma once

#include "backends/libretro/host/stage.h"

/* Does it, and queues the reply if it gets one. */
void requests_serve(struct stage *stage, struct peer *peer, struct lr_message *message);
