#include "backends/retroarch/retroarch.h"

#include <string.h>

#define SETTING_SIZE 8192

void status_query_init(const struct retroarch *ra, struct status_query *query)
{
    query->calls[0] = (struct link_call){
        .command.verb = WIRE_VERSION, .into = query->version, .room = sizeof query->version};
    query->calls[1] = (struct link_call){
        .command.verb = WIRE_STATUS, .into = query->body, .room = sizeof query->body};
    /* GET_STATUS crashes 1.20.0 and 1.22.2 if the core has no .info file. Only this sends it. */
    query->count = ra->options->no_status ? 1 : 2;
}

bool status_query_result(const struct status_query *query, struct emu_status *status,
                         struct emu_error *err)
{
    *status = (struct emu_status){.state = EMU_STATE_UNKNOWN, .why_unknown = RA_NO_STATUS};
    g_strlcpy(status->version, query->version, sizeof status->version);
    if (query->count > 1 && !wire_parse_status(query->body, status))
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
        notes_forget(&ra->notes);
    return false;
}

bool ra_version(void *backend, struct emu_status *status, struct emu_error *err)
{
    struct retroarch *ra = backend;
    struct status_query query;
    status_query_init(ra, &query);
    query.count = 1;
    return link_run(ra->link, &(struct link_batch){.calls = query.calls, .count = 1}, err) &&
           status_query_result(&query, status, err);
}

bool ra_transfer(void *backend, struct emu_transfer *transfer, struct emu_error *err)
{
    struct retroarch *ra = backend;
    if (!transfer->status)
        return memory_transfer(&ra->memory, transfer, NULL, 0, err);
    struct status_query query;
    status_query_init(ra, &query);
    return memory_transfer(&ra->memory, transfer, query.calls, query.count, err) &&
           status_query_result(&query, transfer->status, err);
}

bool ra_setting(void *backend, const char *name, char **value, struct emu_error *err)
{
    struct retroarch *ra = backend;
    char text[SETTING_SIZE];
    struct link_call call = {
        .command = {.verb = WIRE_SETTING, .text = name}, .into = text, .room = sizeof text};
    if (wire_size(&call.command) == 0)
        return emu_fail(err, EMU_NOT_FOUND,
                        "there is no setting \"%s\": a name is letters, digits and _", name);
    if (!link_run(ra->link, &(struct link_batch){.calls = &call, .count = 1}, err))
        return false;
    if (strcmp(text, "unsupported") == 0)
        return emu_fail(err, EMU_NOT_FOUND, "RetroArch does not report a setting \"%s\"", name);
    *value = g_strdup(text);
    return true;
}

bool ra_ping(struct link *link, struct emu_error *err)
{
    struct link_call call = {.command.verb = WIRE_VERSION};
    return link_run(link, &(struct link_batch){.calls = &call, .count = 1}, err);
}
