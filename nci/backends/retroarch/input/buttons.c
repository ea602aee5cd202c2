#include "backends/retroarch/input/buttons.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#define DEFAULT_BASE_PORT 55400

bool ra_buttons_port(struct retroarch *ra, int player, int *port, struct emu_error *err)
{
    g_autoptr(ra_settings) settings = ra_settings_now(ra);
    *port = player + ra_config_number(&settings->config, "network_remote_base_port", 1,
                                      65535 - EMU_PLAYERS, DEFAULT_BASE_PORT);
    return ra_settings_usable(settings, err);
}

bool ra_buttons_fail_off(int player, int port, struct emu_error *err)
{
    return emu_fail(
        err, EMU_UNSUPPORTED,
        "RetroArch's network pad %d is not listening on port %d; quit it, and set "
        "network_remote_enable = \"true\", network_remote_enable_user_p%d = \"true\" and "
        "network_remote_base_port = \"%d\" in retroarch.cfg",
        player + 1, port, player + 1, port - player);
}

static void note_held(struct retroarch *ra, int player, uint16_t buttons)
{
    struct ra_facts facts = ra_remembered_get(&ra->remembered);
    facts.held[player] = buttons;
    ra_remembered_set(&ra->remembered, &facts);
}

/* RetroArch takes one datagram from the pad's port in each poll, and one more poll is to spare. A
 * frame advance has two before its frame: its key's, and the frame's own. Across a network a
 * refusal needs the time of one to come back. */
static unsigned polls_for(const struct retroarch *ra, unsigned datagrams, enum ra_arrival arrival)
{
    if (arrival == RA_BY_RETURN)
        return datagrams + 1;
    return net_is_loopback(&ra->address) ? datagrams - 1 : datagrams;
}

static bool send_changes(struct ra_sequencer *sequencer, int fd, uint16_t changes, uint16_t buttons,
                         enum ra_arrival arrival, int *refusal, struct emu_error *err)
{
    unsigned sent = 0;
    for (int button = 0; button < EMU_BUTTONS && !*refusal; button++) {
        if (!(changes & 1U << button))
            continue;
        uint8_t datagram[WIRE_PAD_SIZE];
        ra_wire_pad(datagram, button, buttons & 1U << button);
        *refusal = send(fd, datagram, sizeof datagram, 0) < 0 ? errno : 0;
        sent++;
    }
    unsigned polls = polls_for(sequencer->ra, sent, arrival);
    if (*refusal || !ra_sequencer_do(sequencer, STEP_WAIT, polls, err))
        return false;
    socklen_t size = sizeof *refusal;
    getsockopt(fd, SOL_SOCKET, SO_ERROR, refusal, &size);
    return !*refusal;
}

bool ra_buttons_hold(struct ra_sequencer *sequencer, int player, uint16_t buttons,
                     enum ra_arrival arrival, struct emu_error *err)
{
    struct retroarch *ra = sequencer->ra;
    int port = 0;
    if (!ra_buttons_port(ra, player, &port, err))
        return false;
    uint16_t held = ra_remembered_get(&ra->remembered).held[player];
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
    bool ok = !refusal && send_changes(sequencer, fd, changes, buttons, arrival, &refusal, err);
    task_unshield(ra->loop);
    if (fd >= 0)
        close(fd);
    note_held(ra, player, refusal ? 0 : buttons);
    if (refusal == ECONNREFUSED)
        return ra_buttons_fail_off(player, port, err);
    return refusal ? emu_fail_errno(err, refusal, "cannot reach RetroArch's network pad") : ok;
}

bool ra_buttons_start_would_resume(const struct ra_sequencer *sequencer)
{
    return sequencer->state == EMU_STATE_PAUSED &&
           ra_release_of(sequencer->game.version)->start_resumes;
}

bool ra_buttons_resume(struct ra_sequencer *sequencer, struct emu_error *err)
{
    uint16_t held = ra_remembered_get(&sequencer->ra->remembered).held[0];
    if (!(held & RA_BUTTON_START) || !ra_buttons_start_would_resume(sequencer))
        return true;
    return ra_buttons_hold(sequencer, 0, (uint16_t)(held ^ RA_BUTTON_START), RA_BY_RETURN, err) &&
           ra_buttons_hold(sequencer, 0, held, RA_BY_RETURN, err);
}
