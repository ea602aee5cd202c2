/* The time of day as a core sees it. Cartridge clocks and some cores' power-on RAM come from it, so
 * it goes by the frame count, and the same input gives the same run. */
#pragma once

/* From now on, time() and gettimeofday() give this long after the start of the year 2000, UTC. */
void clock_set(double seconds);
