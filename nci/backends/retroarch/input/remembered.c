#include "backends/retroarch/input/remembered.h"

#include "base/file.h"

#include <unistd.h>

#define GROUP "retroarch"
#define FILE_LIMIT 4096

void notes_init(struct notes *notes, const struct sockaddr_in *address)
{
    g_autofree char *folder = file_state_folder();
    g_autofree char *endpoint = net_endpoint_key(address);
    notes->address = *address;
    notes->path = g_strdup_printf("%s/run/retroarch-%s", folder, endpoint);
    notes->file = g_key_file_new();
}

void notes_clear(struct notes *notes)
{
    g_free(notes->path);
    g_key_file_unref(notes->file);
}

/* Tells one run of a local RetroArch from the next. 0 where that cannot be seen. */
static uint64_t instance(const struct notes *notes)
{
    struct net_listener listener = {0};
    if (net_is_loopback(&notes->address))
        net_find_udp_listener(ntohs(notes->address.sin_port), &listener);
    return listener.inode;
}

struct note notes_get(struct notes *notes)
{
    struct note note = {0};
    g_autoptr(GString) text = file_read(notes->path, FILE_LIMIT, NULL);
    if (text)
        g_key_file_load_from_data(notes->file, text->str, text->len, G_KEY_FILE_NONE, NULL);
    if (g_key_file_get_uint64(notes->file, GROUP, "instance", NULL) != instance(notes))
        return note;

    note.has_slot = g_key_file_get_boolean(notes->file, GROUP, "has_slot", NULL);
    note.slot = CLAMP(g_key_file_get_integer(notes->file, GROUP, "slot", NULL), EMU_SLOT_AUTO,
                      EMU_SLOT_MAX);
    note.slot_time = g_key_file_get_int64(notes->file, GROUP, "slot_time", NULL);
    gsize count = 0;
    g_autofree int *held = g_key_file_get_integer_list(notes->file, GROUP, "held", &count, NULL);
    for (size_t player = 0; player < MIN(count, EMU_PLAYERS); player++)
        note.held[player] = (uint16_t)held[player];
    return note;
}

void notes_set(struct notes *notes, const struct note *note)
{
    int held[EMU_PLAYERS];
    for (size_t player = 0; player < EMU_PLAYERS; player++)
        held[player] = note->held[player];
    g_key_file_set_uint64(notes->file, GROUP, "instance", instance(notes));
    g_key_file_set_boolean(notes->file, GROUP, "has_slot", note->has_slot);
    g_key_file_set_integer(notes->file, GROUP, "slot", note->slot);
    g_key_file_set_int64(notes->file, GROUP, "slot_time", note->slot_time);
    g_key_file_set_integer_list(notes->file, GROUP, "held", held, EMU_PLAYERS);

    gsize length = 0;
    g_autofree char *text = g_key_file_to_data(notes->file, &length, NULL);
    if (!file_write_unsynced(notes->path, text, length, NULL))
        unlink(notes->path);
}

void notes_set_slot(struct notes *notes, int slot)
{
    struct note note = notes_get(notes);
    note.has_slot = true;
    note.slot = slot;
    note.slot_time = g_get_real_time();
    notes_set(notes, &note);
}

void notes_forget(struct notes *notes)
{
    g_key_file_remove_group(notes->file, GROUP, NULL);
    unlink(notes->path);
}
