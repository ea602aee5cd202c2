#include "backends/retroarch/input/remembered.h"

#include "base/file.h"

#include <unistd.h>

#define GROUP "retroarch"
#define FILE_LIMIT 4096

void ra_remembered_init(struct ra_remembered *remembered, const struct sockaddr_in *address)
{
    g_autofree char *folder = file_state_folder();
    g_autofree char *endpoint = net_endpoint_key(address);
    remembered->address = *address;
    remembered->path = g_strdup_printf("%s/run/retroarch-%s", folder, endpoint);
    remembered->file = g_key_file_new();
}

void ra_remembered_clear(struct ra_remembered *remembered)
{
    g_free(remembered->path);
    g_key_file_unref(remembered->file);
}

/* Tells one run of a local RetroArch from the next. 0 where that cannot be seen. */
static uint64_t instance(const struct ra_remembered *remembered)
{
    struct net_listener listener = {0};
    if (net_is_loopback(&remembered->address))
        net_find_udp_listener(ntohs(remembered->address.sin_port), &listener);
    return listener.inode;
}

struct ra_facts ra_remembered_get(struct ra_remembered *remembered)
{
    struct ra_facts facts = {0};
    g_autoptr(GString) text = file_read(remembered->path, FILE_LIMIT, NULL);
    if (text)
        g_key_file_load_from_data(remembered->file, text->str, text->len, G_KEY_FILE_NONE, NULL);
    if (g_key_file_get_uint64(remembered->file, GROUP, "instance", NULL) != instance(remembered))
        return facts;

    facts.has_slot = g_key_file_get_boolean(remembered->file, GROUP, "has_slot", NULL);
    facts.slot = CLAMP(g_key_file_get_integer(remembered->file, GROUP, "slot", NULL), EMU_SLOT_AUTO,
                       EMU_SLOT_MAX);
    facts.slot_time = g_key_file_get_int64(remembered->file, GROUP, "slot_time", NULL);
    gsize count = 0;
    g_autofree int *held =
        g_key_file_get_integer_list(remembered->file, GROUP, "held", &count, NULL);
    for (size_t player = 0; player < MIN(count, EMU_PLAYERS); player++)
        facts.held[player] = (uint16_t)held[player];
    return facts;
}

void ra_remembered_set(struct ra_remembered *remembered, const struct ra_facts *facts)
{
    int held[EMU_PLAYERS];
    for (size_t player = 0; player < EMU_PLAYERS; player++)
        held[player] = facts->held[player];
    g_key_file_set_uint64(remembered->file, GROUP, "instance", instance(remembered));
    g_key_file_set_boolean(remembered->file, GROUP, "has_slot", facts->has_slot);
    g_key_file_set_integer(remembered->file, GROUP, "slot", facts->slot);
    g_key_file_set_int64(remembered->file, GROUP, "slot_time", facts->slot_time);
    g_key_file_set_integer_list(remembered->file, GROUP, "held", held, EMU_PLAYERS);

    gsize length = 0;
    g_autofree char *text = g_key_file_to_data(remembered->file, &length, NULL);
    if (!file_write_unsynced(remembered->path, text, length, NULL))
        unlink(remembered->path);
}

void ra_remembered_set_slot(struct ra_remembered *remembered, int slot)
{
    struct ra_facts facts = ra_remembered_get(remembered);
    facts.has_slot = true;
    facts.slot = slot;
    facts.slot_time = g_get_real_time();
    ra_remembered_set(remembered, &facts);
}

void ra_remembered_forget(struct ra_remembered *remembered)
{
    g_key_file_remove_group(remembered->file, GROUP, NULL);
    unlink(remembered->path);
}
