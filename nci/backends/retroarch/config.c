#include "backends/retroarch/config.h"

#define DEFAULT_PORT 55355

struct config *config_load(const struct ra_options *options, const struct sockaddr_in *address,
                           struct emu_error *err)
{
    if (options->config || !net_is_loopback(address))
        return config_read(options->config, err);

    g_autoptr(GPtrArray) paths = config_usual_places();

    /* RetroArch writes its file on exit, so commands may be on though the file says off. */
    struct config *likely = NULL;
    for (unsigned i = 0; i < paths->len; i++) {
        g_autoptr(ra_config) config = config_read(paths->pdata[i], NULL);
        if (!config ||
            config_number(config, "network_cmd_port", 1, 65535, DEFAULT_PORT) != options->port)
            continue;
        if (config_switch(config, "network_cmd_enable", false)) {
            g_clear_pointer(&likely, config_free);
            return g_steal_pointer(&config);
        }
        likely = likely ? likely : g_steal_pointer(&config);
    }
    return likely ? likely : config_read(NULL, err);
}
