/* The player: the process that runs one core from one power-on, and serves clients between frames.
 * It has one thread and no tasks, since a core needs a real stack. */
#pragma once

int player_main(void);
