#include "backends/common/network.h"

#include "base/text.h"

static const struct emu_limits limits = {
    .frames = 36000,
    .transfer = (size_t)1024 * 1024,
    /* The game stands still while a transfer is served: this much takes about 60 ms. */
    .capture = (size_t)500 * 1024,
    /* The replies to this much fit the buffer of one socket. */
    .frame_read = (size_t)128 * 1024,
    /* Writes of this many bytes fit one datagram, however they are scattered. */
    .frame_write = 16,
    /* Long enough for the emulator's poll to end. */
    .between_frames = 3 * MILLISECONDS,
};

bool network_open(const struct emu_options *options, struct sockaddr_in *address,
                  struct backend_info *info, struct emu_error *err)
{
    int64_t port = 0;
    if (!text_number(emu_own_option(options, "port"), "the port", 1, 65535, &port, err) ||
        !net_resolve(emu_own_option(options, "host"), (int)port, address, err))
        return false;
    g_autofree char *key = net_endpoint_key(address);
    g_strlcpy(info->identity, key, sizeof info->identity);
    info->limits = limits;
    return true;
}
