/* Sorted sets of addresses, as GArrays of uint64_t. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

GArray *addresses_new(void);
void addresses_add(GArray *set, uint64_t address);
bool addresses_contain(const GArray *set, uint64_t address);

/* How many members are at or below `address`. */
unsigned addresses_rank(const GArray *set, uint64_t address);

/* The first member above `address`, or UINT64_MAX. */
uint64_t addresses_after(const GArray *set, uint64_t address);
