#include "backends/retroarch/controls/pad.h"

#include "backends/retroarch/controls/frame_check.h"
#include "backends/retroarch/input/releases.h"
#include "backends/retroarch/setup/config.h"
#include "backends/retroarch/states/states.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#define DEFAULT_BASE_PORT 55400
#define START (1U << 3)

bool pad_port(struct retroarch *ra, int player, int *port, struct emu_error *err)
{
    g_autoptr(ra_config) config = config_load(ra->options, &ra->address, err);
    if (config)
        *port = player + config_number(config, "network_remote_base_port", 1, 65535 - EMU_PLAYERS,
                                       DEFAULT_BASE_PORT);
    return config != NULL;
}

bool pad_is_off(int player, int port, struct emu_error *err)
{
    return emu_fail(
        err, EMU_UNSUPPORTED,
        "RetroArch's network pad %d is not listening on port %d; set "
        "network_remote_enable = \"true\", network_remote_enable_user_p%d = \"true\" and "
        "network_remote_base_port = \"%d\" in retroarch.cfg, and restart it",
        player + 1, port, player + 1, port - player);
}

static void note_held(struct retroarch *ra, int player, uint16_t buttons)
{
    struct note note = notes_get(&ra->notes);
    note.held[player] = buttons;
    notes_set(&ra->notes, &note);
}

/* RetroArch takes one datagram from the pad's port in each poll. */
static bool send_changes(struct sequencer *sequencer, int fd, uint16_t changes, uint16_t buttons,
                         int *refusal, struct emu_error *err)
{
    unsigned polls = 1;
    for (int button = 0; button < EMU_BUTTONS && !*refusal; button++) {
        if (!(changes & 1U << button))
            continue;
        uint8_t datagram[WIRE_PAD_SIZE];
        wire_pad(datagram, button, buttons & 1U << button);
        *refusal = send(fd, datagram, sizeof datagram, 0) < 0 ? errno : 0;
        polls++;
    }
    if (*refusal || !sequencer_do(sequencer, STEP_WAIT, polls, err))
        return false;
    socklen_t size = sizeof *refusal;
    getsockopt(fd, SOL_SOCKET, SO_ERROR, refusal, &size);
    return !*refusal;
}

static bool hold(struct sequencer *sequencer, int player, uint16_t buttons, struct emu_error *err)
{
    struct retroarch *ra = sequencer->ra;
    int port = 0;
    if (!pad_port(ra, player, &port, err))
        return false;
    uint16_t held = notes_get(&ra->notes).held[player];
    /* Only a local RetroArch's restart, which lets go of everything, is sure to be noticed. */
    uint16_t changes = net_is_loopback(&ra->address) ? held ^ buttons : held | buttons;
    if (!changes)
        return true;

    struct sockaddr_in address = ra->address;
    address.sin_port = htons((uint16_t)port);
    int fd = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    int refusal = fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof address) ? errno : 0;

    /* Noted first, so that a crash leaves no button down that the next release would miss. */
    note_held(ra, player, held | buttons);
    task_shield(ra->loop);
    bool ok = !refusal && send_changes(sequencer, fd, changes, buttons, &refusal, err);
    task_unshield(ra->loop);
    if (fd >= 0)
        close(fd);
    note_held(ra, player, refusal ? 0 : buttons);
    if (refusal == ECONNREFUSED)
        return pad_is_off(player, port, err);
    return refusal ? emu_fail_errno(err, refusal, "cannot reach RetroArch's network pad") : ok;
}

static bool hold_and_pause(struct sequencer *sequencer, int buttons, struct emu_error *err)
{
    return hold(sequencer, 0, (uint16_t)buttons, err) &&
           sequencer_do(sequencer, STEP_ENSURE, EMU_STATE_PAUSED, err);
}

static bool would_start_resume(const struct sequencer *sequencer)
{
    return sequencer->state == EMU_STATE_PAUSED &&
           release_of(sequencer->game.version)->start_resumes;
}

static bool check_paused_for_menu(struct sequencer *sequencer, int unused, struct emu_error *err)
{
    (void)unused;
    return witness_no_menu(sequencer, "show its game", err);
}

/* The first pad also works the menu, where its presses could restart or close the game. */
static bool check_for_menu(struct sequencer *sequencer, struct emu_error *err)
{
    if (sequencer->state == EMU_STATE_PAUSED)
        return check_paused_for_menu(sequencer, 0, err);
    bool moving = false;
    return sequencer->state == EMU_STATE_UNKNOWN ||
           (witness_motion(sequencer, &moving, err) &&
            (moving || controls_while_paused(sequencer->ra, check_paused_for_menu, 0, err)));
}

bool pad_hold(void *backend, int player, uint16_t buttons, struct emu_error *err)
{
    struct retroarch *ra = backend;
    struct sequencer sequencer;
    if (!sequencer_begin_blind(&sequencer, ra, err))
        return false;
    unsigned pressed = buttons & ~notes_get(&ra->notes).held[player];
    if (player > 0 || !pressed)
        return hold(&sequencer, player, buttons, err);
    if (!(pressed & START) || !would_start_resume(&sequencer))
        return check_for_menu(&sequencer, err) && hold(&sequencer, player, buttons, err);

    struct emu_error failure;
    return states_detour(&sequencer, hold_and_pause, buttons, &failure) ||
           emu_fail(err, failure.code,
                    "Start resumes a paused RetroArch %s, which takes a saved state to undo: %s",
                    sequencer.game.version, failure.text);
}

bool pad_resume(struct sequencer *sequencer, struct emu_error *err)
{
    uint16_t held = notes_get(&sequencer->ra->notes).held[0];
    return !(held & START) || !would_start_resume(sequencer) ||
           (hold(sequencer, 0, (uint16_t)(held ^ START), err) && hold(sequencer, 0, held, err));
}

bool pad_held(void *backend, int player, uint16_t *buttons, struct emu_error *err)
{
    struct retroarch *ra = backend;
    if (!ra_ping(ra->link, err))
        return false;
    *buttons = notes_get(&ra->notes).held[player];
    return true;
}
