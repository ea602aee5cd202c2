#include "backends/bizhawk/names.h"

#include "model/bizhawk_names.h"

#include <string.h>

/* Lower-case words joined by '_', starting with a letter, so that it also fits inside a VALUE. */
static GString *plain_name(const char *domain)
{
    GString *name = g_string_new(NULL);
    for (const char *c = domain; *c; c++) {
        if (!g_ascii_isalnum(*c))
            continue;
        if (name->len > 0 && !g_ascii_isalnum(c[-1]))
            g_string_append_c(name, '_');
        g_string_append_c(name, g_ascii_tolower(*c));
    }
    /* "ram:" and "mem:" already mean the two spaces. */
    if (!g_ascii_isalpha(name->str[0]) || strcmp(name->str, "ram") == 0 ||
        strcmp(name->str, "mem") == 0)
        g_string_prepend(name, "domain_");
    return name;
}

static bool is_taken(const char *region, const struct bz_domain *domains, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (strcmp(domains[i].region, region) == 0)
            return true;
    }
    return false;
}

void bz_name_regions(const char *system, struct bz_domain *domains, size_t count)
{
    for (size_t i = 0; i < count; i++)
        domains[i].region[0] = '\0';
    for (size_t i = 0; i < count; i++) {
        const char *usual = bizhawk_usual_region(bizhawk_system_id(system), domains[i].name);
        if (usual && !is_taken(usual, domains, count))
            g_strlcpy(domains[i].region, usual, sizeof domains[i].region);
    }
    /* On any other console too, so that a search and a snapshot have something to cover. */
    for (size_t i = 0; i < count; i++) {
        if (domains[i].main && !domains[i].region[0] && !is_taken("wram", domains, count))
            g_strlcpy(domains[i].region, "wram", sizeof domains[i].region);
    }
    for (size_t i = 0; i < count; i++) {
        if (domains[i].region[0])
            continue;
        char region[sizeof domains[i].region];
        g_autoptr(GString) plain = plain_name(domains[i].name);
        g_strlcpy(region, plain->str, sizeof region);
        for (unsigned number = 2; is_taken(region, domains, count); number++)
            g_snprintf(region, sizeof region, "%.50s_%u", plain->str, number);
        g_strlcpy(domains[i].region, region, sizeof domains[i].region);
    }
}
