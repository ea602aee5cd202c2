/* The player's answers to the keeper. */
#pragma once

#include "backends/libretro/host/stage.h"

/* Does it, and queues the reply if it gets one. The stage has a board once a game has loaded. */
void power_serve(struct stage *stage, struct lr_channel *keeper, struct lr_message *message);
