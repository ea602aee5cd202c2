#include "backends/retroarch/link/addresses.h"

GArray *ra_addresses_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(uint64_t));
}

unsigned ra_addresses_rank(const GArray *set, uint64_t address)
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

bool ra_addresses_contain(const GArray *set, uint64_t address)
{
    unsigned rank = ra_addresses_rank(set, address);
    return rank > 0 && g_array_index(set, uint64_t, rank - 1) == address;
}

void ra_addresses_add(GArray *set, uint64_t address)
{
    if (!ra_addresses_contain(set, address))
        g_array_insert_val(set, ra_addresses_rank(set, address), address);
}

uint64_t ra_addresses_after(const GArray *set, uint64_t address)
{
    unsigned rank = ra_addresses_rank(set, address);
    return rank < set->len ? g_array_index(set, uint64_t, rank) : UINT64_MAX;
}
