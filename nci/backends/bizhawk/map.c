#include "backends/bizhawk/map.h"

#include "backends/bizhawk/memory.h"
#include "backends/bizhawk/names.h"
#include "model/bizhawk_names.h"

#include <string.h>

#define NAME_LIMIT 4096

static int space_of(struct bz *bz, const char *domain)
{
    unsigned index = 0;
    if (!g_ptr_array_find_with_equal_func(bz->domain_names, domain, g_str_equal, &index)) {
        index = bz->domain_names->len;
        g_ptr_array_add(bz->domain_names, g_strdup(domain));
    }
    return EMU_SPACE_DOMAINS + (int)index;
}

static void add_domain(struct memory_map *map, const struct bz_domain *domain, int space)
{
    const struct region_spec *spec = console_region(map->console, domain->region);
    struct region region = {
        .start = {space, 0, 1},
        .size = domain->size,
        .flags = spec ? spec->flags : REGION_WRITABLE,
        .on_bus = spec && domain->size <= spec->size, /* else it is banked */
        .bus = spec ? spec->bus : 0,
    };
    if (!spec && strcmp(domain->region, "wram") == 0)
        region.flags |= REGION_RAM | REGION_MAIN;
    if (!spec && strcmp(domain->region, "sram") == 0)
        region.flags |= REGION_RAM | REGION_SAVE;
    if (!spec && strcmp(domain->region, "vram") == 0)
        region.flags |= REGION_RAM | REGION_VIDEO;
    if (bizhawk_is_rom(domain->name))
        region.flags &= ~(unsigned)(REGION_WRITABLE | REGION_RAM);
    g_strlcpy(region.name, domain->region, sizeof region.name);
    g_strlcpy(region.domain, domain->name, sizeof region.domain);

    /* A Game Boy Color's one domain is the same two regions as it is by a memory map. */
    const struct region_spec *banks = console_region(map->console, "wramx");
    if (banks && spec && spec->flags & REGION_MAIN && domain->size == spec->size + banks->size) {
        region.size = spec->size;
        g_array_append_val(map->regions, region);
        region.start.address = spec->size;
        region.size = banks->size;
        region.flags = banks->flags;
        g_strlcpy(region.name, banks->name, sizeof region.name);
    }
    g_array_append_val(map->regions, region);
}

bool bz_map(void *backend, struct memory_map *map, struct emu_error *err)
{
    struct bz *bz = backend;
    struct bz_info info;
    g_autoptr(GArray) found = bz_ask_domains(bz, &info, err);
    if (!found)
        return false;
    if (bz->domain_names->len > NAME_LIMIT)
        return emu_fail(err, EMU_TOO_BIG, "the bridge has named more than %d domains", NAME_LIMIT);

    struct bz_domain *domains = (struct bz_domain *)(void *)found->data;
    bz_name_regions(info.system, domains, found->len);
    for (unsigned i = 0; i < found->len; i++)
        add_domain(map, &domains[i], space_of(bz, domains[i].name));
    return true;
}
