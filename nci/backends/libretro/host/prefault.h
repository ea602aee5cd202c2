/* mGBA maps fresh memory for each state that it loads, and spends most of the load on its page
 * faults. The kernel supplies all the pages at once in far less time. */
#pragma once

#include <stdbool.h>

/* While this is on, small private mappings come with their pages. */
void prefault_switch(bool on);
