#include "backends/bizhawk/check.h"

#include "backends/bizhawk/memory.h"
#include "emulator/diagnosis.h"
#include "emulator/status.h"

static void check_memory(const GArray *domains, const struct bz_info *info,
                         struct emu_diagnosis *diagnosis)
{
    const char *bus = NULL;
    const char *main_memory = NULL;
    for (unsigned i = 0; i < domains->len; i++) {
        const struct bz_domain *domain = &g_array_index(domains, struct bz_domain, i);
        bus = domain->bus ? domain->name : bus;
        main_memory = domain->main ? domain->name : main_memory;
    }
    if (!main_memory)
        diagnosis_add(diagnosis, EMU_VERDICT_FAULT, "memory",
                      "this core names no main memory; use another core");
    else
        diagnosis_add(diagnosis, EMU_VERDICT_OK, "memory", "%u domains; ram is %s; mem is %s",
                      domains->len, main_memory, bus ? bus : "empty, as this core has no bus");
    if (!info->binary_strings)
        diagnosis_add(diagnosis, EMU_VERDICT_WARNING, "speed",
                      "this BizHawk hands memory to Lua a byte at a time, so large reads slow the "
                      "game; a newer release has memory.read_bytes_as_binary_string");
}

static void check_pad(struct bz *bz, struct emu_diagnosis *diagnosis)
{
    struct emu_error err;
    struct bz_bytes names;
    g_auto(bz_call) call = bz_call_new(false);
    bz_put_buttons(call.batch);
    if (bz_link_run(bz->link, &call, &err) && bz_take_result(&call.results, &names, &err))
        diagnosis_add(diagnosis, EMU_VERDICT_OK, "pad", "%.*s",
                      (int)MIN(names.length, BZ_TEXT_LIMIT), (const char *)names.data);
    else
        diagnosis_add(diagnosis, EMU_VERDICT_FAULT, "pad", "%s", err.text);
}

static void check_slot_files(struct bz *bz, struct emu_diagnosis *diagnosis)
{
    struct emu_error err;
    struct bz_bytes start;
    g_auto(bz_call) call = bz_call_new(false);
    bz_put_slot_files(call.batch);
    bool answered = bz_link_run(bz->link, &call, &err);
    if (answered && bz_unsupported(call.results))
        diagnosis_add(diagnosis, EMU_VERDICT_WARNING, "slots",
                      "this bridge cannot examine states, so one of another release or core opens "
                      "a dialog in BizHawk; load the bridge.lua that came with this emufs");
    else if (answered && bz_take_result(&call.results, &start, &err))
        diagnosis_add(diagnosis, EMU_VERDICT_OK, "slots", "%.*s.QuickSave*.State",
                      (int)MIN(start.length, BZ_TEXT_LIMIT), (const char *)start.data);
    else
        diagnosis_add(diagnosis, EMU_VERDICT_WARNING, "slots", "%s", err.text);
}

void bz_check(void *backend, struct emu_diagnosis *diagnosis)
{
    struct bz *bz = backend;
    struct emu_error err;
    struct bz_info info;
    struct emu_status status;
    g_autoptr(GArray) domains = bz_ask_domains(bz, &info, &err);
    if (!domains) {
        diagnosis_add(diagnosis, EMU_VERDICT_FAULT, "emulator", "%s", err.text);
        return;
    }
    diagnosis_add(diagnosis, EMU_VERDICT_OK, "emulator", "BizHawk %s at %s", info.version,
                  bz->where);
    diagnosis_add(diagnosis, EMU_VERDICT_OK, "hardcore",
                  "opening the Lua Console, which runs the bridge, ends RetroAchievements' "
                  "hardcore mode");
    bz_status_of(&info, &status);
    if (!emu_require_game(&status, &err)) {
        diagnosis_add(diagnosis, EMU_VERDICT_FAULT, "game", "%s", err.text);
        return;
    }
    check_memory(domains, &info, diagnosis);
    if (info.confirms_saves)
        diagnosis_add(diagnosis, EMU_VERDICT_OK, "states", "slot %d is selected", info.slot);
    else
        diagnosis_add(diagnosis, EMU_VERDICT_WARNING, "states",
                      "this BizHawk may not say whether a save to a slot worked; watch its screen "
                      "for the message, or use a newer release");
    check_slot_files(bz, diagnosis);
    check_pad(bz, diagnosis);
    diagnosis_add(diagnosis, EMU_VERDICT_OK, "game", "%s (%s), %s", status.game, status.system,
                  emu_state_name(status.state));
}
