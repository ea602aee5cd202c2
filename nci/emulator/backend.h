/* What a back end provides. Only nci/emulator calls it; emu.h states each operation's contract.
 *
 * Every operation but `open` and `close` runs in a task and may wait. Arguments arrive checked, and
 * --read-only has been enforced. Those under "controls" are called only while holding the action
 * lock. */
#pragma once

#include "base/loop.h"
#include "base/net.h"
#include "emulator/options.h"
#include "emulator/types.h"

struct backend_type {
    const char *id;   /* for --backend */
    const char *name; /* for people */
    const char *host_variable, *port_variable, *default_port;
    const char *verbose_variable; /* acts as -v; may be NULL */

    /* Sends nothing. `options` outlives the back end. */
    void *(*open)(struct loop *loop, const struct emu_options *options,
                  const struct sockaddr_in *address, struct emu_error *err);
    void (*close)(void *backend);

    bool (*status)(void *backend, struct emu_status *status, struct emu_error *err);
    /* NULL where `status` is harmless, and so will do. */
    bool (*version)(void *backend, struct emu_status *status, struct emu_error *err);
    bool (*setting)(void *backend, const char *name, char **value, struct emu_error *err);
    const char *const *setting_names;
    bool (*message)(void *backend, const char *line, struct emu_error *err);
    void (*diagnose)(void *backend, struct emu_diagnosis *diagnosis);

    bool (*transfer)(void *backend, struct emu_transfer *transfer, struct emu_error *err);
    bool (*space_size)(void *backend, int space, uint64_t *size, struct emu_error *err);

    /* These five may be NULL. */
    bool (*details)(void *backend, struct emu_details *details, struct emu_error *err);
    bool (*errand)(void *backend, struct emu_errand *errand, struct emu_error *err);
    bool (*domains)(void *backend, GArray *domains, struct emu_error *err);
    bool (*pin)(void *backend, const struct emu_status *game, const struct emu_pin *pins,
                size_t count, struct emu_error *err);
    void (*forget_pins)(void *backend);

    bool (*slots)(void *backend, const struct emu_status *status, struct emu_slots *slots,
                  struct emu_error *err);
    bool (*held)(void *backend, int player, uint16_t *buttons, struct emu_error *err);

    /* controls */
    bool (*pause)(void *backend, bool paused, bool *was_paused, struct emu_error *err);
    bool (*step)(void *backend, uint32_t frames, uint32_t *stepped, struct emu_error *err);
    bool (*reset)(void *backend, struct emu_error *err);
    bool (*save)(void *backend, int slot, struct emu_error *err);
    bool (*load)(void *backend, int slot, struct emu_error *err);
    bool (*select_slot)(void *backend, int slot, bool relative, struct emu_error *err);
    bool (*screenshot)(void *backend, GBytes **png, struct emu_error *err);
    bool (*hold)(void *backend, int player, uint16_t buttons, struct emu_error *err);
};
