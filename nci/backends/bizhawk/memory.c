#include "backends/bizhawk/memory.h"

#include "model/bizhawk_names.h"

/* NULL unless the space is a named domain. */
static const char *name_of(const struct bz *bz, int space)
{
    unsigned index = (unsigned)(space - EMU_SPACE_DOMAINS);
    return index < bz->domain_names->len ? bz->domain_names->pdata[index] : NULL;
}

struct bz_target bz_target_of(const struct bz *bz, int space, uint64_t address)
{
    enum bz_target_kind kind = space == EMU_SPACE_MEM   ? BZ_BUS
                               : space == EMU_SPACE_RAM ? BZ_MAIN
                                                        : BZ_NAMED;
    return (struct bz_target){kind, name_of(bz, space), (uint32_t)address};
}

static bool is_rom(const struct bz *bz, int space)
{
    const char *name = name_of(bz, space);
    return name && bizhawk_is_rom(name);
}

static bool take_span(struct bz *bz, struct bz_call *call, struct emu_span *span,
                      struct emu_error *err)
{
    if (span->write && is_rom(bz, span->space)) {
        span->stop = EMU_READ_ONLY;
        return true;
    }
    if (!bz_take_span(&call->results, span, err))
        return false;
    /* mem is as large as any bus, so what lies past this one's end is a hole. */
    if (span->space == EMU_SPACE_MEM && span->stop == EMU_PAST_END)
        span->stop = EMU_UNMAPPED;
    return true;
}

/* A batch runs between two frames, so every transfer is coherent. */
bool bz_transfer(void *backend, struct emu_transfer *transfer, struct emu_error *err)
{
    struct bz *bz = backend;
    g_auto(bz_call) call = bz_call_new(false);
    call.start_by = transfer->write_by;
    if (transfer->status)
        bz_put_info(call.batch);
    for (size_t i = 0; i < transfer->count; i++) {
        const struct emu_span *span = &transfer->spans[i];
        struct bz_target target = bz_target_of(bz, span->space, span->address);
        call.changes |= span->write;
        if (!span->write)
            bz_put_read(call.batch, target, false, (uint32_t)span->length);
        else if (!is_rom(bz, span->space))
            bz_put_write(call.batch, target, false, (struct bz_bytes){span->data, span->length});
    }

    struct bz_info info;
    if (!bz_link_run(bz->link, &call, err) ||
        (transfer->status && !bz_take_info(&call.results, &info, err)))
        return false;
    if (transfer->status)
        bz_status_of(&info, transfer->status);
    for (size_t i = 0; i < transfer->count; i++) {
        if (!take_span(bz, &call, &transfer->spans[i], err))
            return false;
    }
    return true;
}

GArray *bz_ask_domains(struct bz *bz, struct bz_info *info, struct emu_error *err)
{
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(struct bz_domain));
    g_auto(bz_call) call = bz_call_new(false);
    bz_put_info(call.batch);
    bz_put_domains(call.batch);
    if (!bz_link_run(bz->link, &call, err) || !bz_take_info(&call.results, info, err) ||
        !bz_take_domains(&call.results, found, err))
        return NULL;
    return g_steal_pointer(&found);
}

bool bz_space_size(void *backend, int space, uint64_t *size, struct emu_error *err)
{
    struct bz *bz = backend;
    *size = space == EMU_SPACE_MEM ? EMU_SPACE_LIMIT : 0;
    if (space == EMU_SPACE_MEM)
        return true;
    struct bz_info info;
    g_autoptr(GArray) found = bz_ask_domains(bz, &info, err);
    for (unsigned i = 0; found && i < found->len; i++) {
        const struct bz_domain *domain = &g_array_index(found, struct bz_domain, i);
        if (space == EMU_SPACE_RAM ? domain->main
                                   : g_strcmp0(domain->name, name_of(bz, space)) == 0)
            *size = domain->size;
    }
    return found != NULL;
}
