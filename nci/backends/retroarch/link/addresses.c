#include "backends/retroarch/link/addresses.h"

GArray *addresses_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(uint64_t));
}

unsigned addresses_rank(const GArray *set, uint64_t address)
{
    unsigned low = 0;
    for (unsigned high = set->len; low < high;) {
        unsigned middle = low + (high - low) / 2;
        if (g_array_index(set, uint64_t, middle) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool addresses_contain(const GArray *set, uint64_t address)
{
    unsigned rank = addresses_rank(set, address);
    return rank > 0 && g_array_index(set, uint64_t, rank - 1) == address;
}

void addresses_add(GArray *set, uint64_t address)
{
    if (!addresses_contain(set, address))
        g_array_insert_val(set, addresses_rank(set, address), address);
}

uint64_t addresses_after(const GArray *set, uint64_t address)
{
    unsigned rank = addresses_rank(set, address);
    return rank < set->len ? g_array_index(set, uint64_t, rank) : UINT64_MAX;
}
