/* Sorted sets of addresses, as GArrays of uint64_t. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

GArray *ra_addresses_new(void);
void ra_addresses_add(GArray *set, uint64_t address);
bool ra_addresses_contain(const GArray *set, uint64_t address);

/* How many members are at or below `address`. */
unsigned ra_addresses_rank(const GArray *set, uint64_t address);

/* The first member above `address`, or UINT64_MAX. */
uint64_t ra_addresses_after(const GArray *set, uint64_t address);
