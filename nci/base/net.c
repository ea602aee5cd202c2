#include "base/net.h"

#include "base/file.h"
#include "base/text.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <string.h>

#define SOCKET_TABLE_LIMIT ((size_t)16 * 1024 * 1024)

bool net_resolve(const char *host, int port, struct sockaddr_in *address, struct emu_error *err)
{
    struct addrinfo hints = {.ai_family = AF_INET, .ai_socktype = SOCK_DGRAM};
    struct addrinfo *found = NULL;
    int failure = getaddrinfo(host, NULL, &hints, &found);
    if (failure)
        return emu_fail(err, EMU_INVALID, "cannot find an IPv4 address for the host \"%s\": %s",
                        host, gai_strerror(failure));
    memcpy(address, found->ai_addr, sizeof *address);
    freeaddrinfo(found);
    if (address->sin_addr.s_addr == htonl(INADDR_ANY))
        address->sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    address->sin_port = htons((uint16_t)port);
    return true;
}

bool net_is_loopback(const struct sockaddr_in *address)
{
    return ntohl(address->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

char *net_endpoint_key(const struct sockaddr_in *address)
{
    char text[INET_ADDRSTRLEN] = "local";
    if (!net_is_loopback(address))
        inet_ntop(AF_INET, &address->sin_addr, text, sizeof text);
    return g_strdup_printf("%s-%u", text, ntohs(address->sin_port));
}

bool net_find_udp_listener(int port, struct net_listener *listener)
{
    enum {
        LOCAL_ADDRESS = 1,
        INODE = 9
    };
    g_autoptr(GString) table = file_read("/proc/self/net/udp", SOCKET_TABLE_LIMIT, NULL);
    g_auto(GStrv) rows = text_words(table ? table->str : "", "\n");
    g_autofree char *suffix = g_strdup_printf(":%04X", (unsigned)port);
    for (char **row = rows; *row; row++) {
        g_auto(GStrv) fields = text_words(*row, " ");
        if (g_strv_length(fields) > INODE && g_str_has_suffix(fields[LOCAL_ADDRESS], suffix)) {
            listener->inode = g_ascii_strtoull(fields[INODE], NULL, 10);
            return true;
        }
    }
    return false;
}
