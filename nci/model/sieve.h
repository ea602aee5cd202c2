/* Applying a filter to memory. */
#pragma once

#include "model/filter.h"

#define SIEVE_BLOCK 2048 /* places tested at once */
#define SIEVE_NOW (SIEVE_BLOCK + FILTER_PATTERN_LIMIT)
#define SIEVE_BEFORE (SIEVE_BLOCK + 3)

/* Clears the bit in `alive` of each place that fails. Only the first `real` bytes of `now` are
 * memory. `before` has SIEVE_BEFORE bytes, or as many more as its last value needs. */
void sieve_block(const struct filter *filter, const uint8_t now[SIEVE_NOW], size_t real,
                 const uint8_t *before, uint64_t alive[SIEVE_BLOCK / 64]);

/* For one number, of the type's size. */
bool sieve_one(const struct filter *filter, const uint8_t *now, const uint8_t *before);
