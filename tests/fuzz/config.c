/* retroarch.cfg. */
#include "backends/retroarch/setup/config.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GHashTable) values = config_parse((const char *)data, size);
    const struct config config = {.path = (char *)"/retroarch.cfg", .values = values};
    g_autofree const char **keys = (const char **)g_hash_table_get_keys_as_array(values, NULL);
    for (const char **key = keys; *key; key++) {
        config_switch(&config, *key, false);
        int number = config_number(&config, *key, 1, 65535, 1);
        g_assert_true(number >= 1 && number <= 65535);
        g_autofree char *folder = config_folder(&config, *key);
        g_assert_true(!folder || g_path_is_absolute(folder));
    }
    return 0;
}
