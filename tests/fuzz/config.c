/* retroarch.cfg, and the journal of a backup. */
#include "backends/common/config.h"
#include "backends/retroarch/states/journal.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct ra_config config;
    ra_config_init(&config, "/home", "/opt", NULL);
    ra_config_add_text(&config, (const char *)data, size);
    g_autofree const char **keys =
        (const char **)g_hash_table_get_keys_as_array(config.values, NULL);
    for (const char **key = keys; *key; key++) {
        ra_config_switch(&config, *key, false);
        int number = ra_config_number(&config, *key, 1, 65535, 1);
        g_assert_true(number >= 1 && number <= 65535);
        g_autofree char *folder = ra_config_path(&config, *key);
        g_assert_true(!folder || g_path_is_absolute(folder));
    }
    ra_config_clear(&config);

    struct ra_journal journal;
    g_autofree char *text = g_strndup((const char *)data, size);
    ra_journal_init(&journal, "/backup");
    ra_journal_parse(&journal, text, NULL);
    ra_journal_clear(&journal);
    return 0;
}
