#include "backends/retroarch/retroarch.h"

#include "backends/retroarch/input/releases.h"
#include "backends/retroarch/memory/transfer.h"

#include <string.h>

#define SETTING_SIZE 8192
#define FORBIDDEN                                                                                  \
    "this needs the emulator's status, which --no-status forbids asking for; install the core's "  \
    ".info file and drop that option"
#define WOULD_CRASH                                                                                \
    "this needs RetroArch's status, and asking would crash it, since it has no info on the core; " \
    "emufs --check says what is missing"

void ra_status_query_init(const struct retroarch *ra, struct ra_status_query *query)
{
    query->calls[0] = (struct ra_link_call){
        .command.verb = WIRE_VERSION, .into = query->version, .room = sizeof query->version};
    query->calls[1] = (struct ra_link_call){
        .command.verb = WIRE_STATUS, .into = query->body, .room = sizeof query->body};
    /* GET_STATUS crashes some releases if the core has no .info file. Only this sends it. */
    query->count = ra->options->no_status || ra->status_crashes ? 1 : 2;
    query->why_unknown = ra->options->no_status ? FORBIDDEN : WOULD_CRASH;
}

bool ra_status_query_result(const struct ra_status_query *query, struct emu_status *status,
                            struct emu_error *err)
{
    *status = (struct emu_status){.state = EMU_STATE_UNKNOWN, .why_unknown = query->why_unknown};
    g_strlcpy(status->version, query->version, sizeof status->version);
    if (query->count > 1 && !ra_wire_parse_status(query->body, status))
        return emu_fail(err, EMU_IO, "RetroArch's status is not understood: \"%s\"", query->body);
    return true;
}

bool ra_status(void *backend, struct emu_status *status, struct emu_error *err)
{
    struct retroarch *ra = backend;
    struct emu_error own;
    err = err ? err : &own;
    if (ra_transfer(ra, &(struct emu_transfer){.status = status}, err))
        return true;
    if (err->code == EMU_REFUSED)
        ra_remembered_forget(&ra->remembered);
    return false;
}

bool ra_version(void *backend, struct emu_status *status, struct emu_error *err)
{
    struct retroarch *ra = backend;
    struct ra_status_query query;
    ra_status_query_init(ra, &query);
    query.count = 1;
    return ra_link_run(ra->link, &(struct ra_link_batch){.calls = query.calls, .count = 1}, err) &&
           ra_status_query_result(&query, status, err);
}

struct ra_settings *ra_settings_now(struct retroarch *ra)
{
    ra_process_update(&ra->process);
    const char *game = ra->game_edition == ra->process.edition ? ra->game : NULL;
    return ra_settings_get(&ra->settings, ra->options, &ra->process, game);
}

static bool foresee_crash(struct retroarch *ra, struct emu_error *err)
{
    g_autoptr(ra_settings) settings = ra_settings_now(ra);
    struct emu_status status;
    if (!settings->core.surely_missing) {
        ra->status_crashes = false;
        ra->judged_edition = 0;
        return true;
    }
    if (ra->judged_edition == settings->edition)
        return true;
    if (!ra_version(ra, &status, err))
        return false;
    ra->judged_edition = settings->edition;
    ra->status_crashes = ra_release_of(status.version)->status_needs_info;
    return true;
}

static void remember_game(struct retroarch *ra, const struct emu_status *status)
{
    g_free(ra->game);
    ra->game = status->game[0] ? g_strdup(status->game) : NULL;
    ra->game_edition = ra->process.edition;
    ra->stepped &= status->state == EMU_STATE_PAUSED;
}

static bool send_spans(struct retroarch *ra, struct emu_transfer *transfer, struct emu_error *err)
{
    if (!transfer->status)
        return ra_memory_transfer(&ra->memory, transfer, NULL, 0, err);
    if (!foresee_crash(ra, err))
        return false;
    struct ra_status_query query;
    ra_status_query_init(ra, &query);
    if (!ra_memory_transfer(&ra->memory, transfer, query.calls, query.count, err) ||
        !ra_status_query_result(&query, transfer->status, err))
        return false;
    remember_game(ra, transfer->status);
    return true;
}

bool ra_transfer(void *backend, struct emu_transfer *transfer, struct emu_error *err)
{
    if (transfer->along_count == 0)
        return send_spans(backend, transfer, err);

    struct emu_transfer both = *transfer;
    both.count += transfer->along_count;
    g_autofree struct emu_span *spans = both.spans = g_new(struct emu_span, both.count);
    for (size_t i = 0; i < transfer->count; i++)
        spans[i] = transfer->spans[i];
    memcpy(spans + transfer->count, transfer->along, transfer->along_count * sizeof *spans);
    if (!send_spans(backend, &both, err))
        return false;
    for (size_t i = 0; i < transfer->count; i++)
        transfer->spans[i] = spans[i];
    return true;
}

bool ra_setting(void *backend, const char *name, char **value, struct emu_error *err)
{
    struct retroarch *ra = backend;
    char text[SETTING_SIZE];
    struct ra_link_call call = {
        .command = {.verb = WIRE_SETTING, .text = name}, .into = text, .room = sizeof text};
    if (ra_wire_size(&call.command) == 0)
        return emu_fail(err, EMU_NOT_FOUND,
                        "there is no setting \"%s\": a name is letters, digits and _", name);
    if (!ra_link_run(ra->link, &(struct ra_link_batch){.calls = &call, .count = 1}, err))
        return false;
    if (strcmp(text, "unsupported") == 0)
        return emu_fail(err, EMU_NOT_FOUND, "RetroArch does not report a setting \"%s\"", name);
    *value = g_strdup(text);
    return true;
}

bool ra_ping(struct ra_link *link, struct emu_error *err)
{
    struct ra_link_call call = {.command.verb = WIRE_VERSION};
    return ra_link_run(link, &(struct ra_link_batch){.calls = &call, .count = 1}, err);
}
