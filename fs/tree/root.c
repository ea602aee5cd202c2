/* The top folder. Nothing that lists it or touches mem and ram may ask for the status. */
#include "features/status.h"
#include "tree/tree.h"

static bool space_size(struct call *call, uint64_t *size)
{
    return emu_space_size(call->emu, call->inode->node->number, size, &call->err);
}

static bool space_read(struct call *call, uint64_t offset, void *data, size_t length, size_t *done)
{
    int space = call->inode->node->number;
    if (!call->series)
        return emu_read(call->emu, space, offset, data, length, done, &call->err);
    struct emu_span span = {.space = space, .address = offset, .length = length, .data = data};
    return emu_read_on(call->emu, call->series, span, done, &call->err);
}

static bool space_write(struct call *call, uint64_t offset, const void *data, size_t length,
                        size_t *done)
{
    struct emu_span span = {.space = call->inode->node->number,
                            .address = offset,
                            .length = length,
                            .data = (void *)data};
    bool ok = emu_write(call->emu, &span, &call->err);
    *done = span.done;
    return ok;
}

static bool status_render(struct call *call, GString *out)
{
    g_autoptr(cJSON) report = status_report(call->session, &call->err);
    if (report)
        status_lines(report, out);
    return report != NULL;
}

static bool status_json_render(struct call *call, GString *out)
{
    g_autoptr(cJSON) report = status_report(call->session, &call->err);
    g_autofree char *text = report ? json_print(report) : NULL;
    if (text)
        g_string_append_printf(out, "%s\n", text);
    return text != NULL;
}

static bool error_render(struct call *call, GString *out)
{
    if (call->fs->error)
        g_string_append_printf(out, "%s\n", call->fs->error);
    return true;
}

static const struct node top_nodes[] = {
    {"mem", &kind_memory, NODE_SPARSE, EMU_SPACE_MEM, .size = space_size, .read = space_read,
     .write = space_write},
    {"ram", &kind_memory, .number = EMU_SPACE_RAM, .size = space_size, .read = space_read,
     .write = space_write},
    {"status", &kind_text, .render = status_render},
    {"status.json", &kind_text, .render = status_json_render},
    {"error", &kind_text, .render = error_render},
    {"slot", &kind_text, .render = slot_render, .apply = slot_apply},
    {"screen.png", &kind_text, NODE_AT_OPEN, .render = screen_render},
    {"screen.y4m", &kind_film, .listed = node_never_listed},
    {"frame", &kind_text, .listed = emu_counts_frames, .render = frame_render},
    {"config", &kind_directory, .children = config_nodes},
    {"ctl", &kind_directory, .children = control_nodes},
    {"pad", &kind_directory, .children = pad_nodes},
    {"map", &kind_text, .render = map_render},
    {"regions", &kind_directory, .children = region_nodes},
    {"at", &kind_directory, .children = at_nodes},
    {"vars", &kind_directory, .children = variable_nodes},
    {"types", &kind_directory, .children = type_nodes},
    {"previous", &kind_directory, .children = previous_nodes},
    {"notes", &kind_directory, .children = note_nodes},
    {"labels", &kind_directory, .children = label_nodes},
    {"export", &kind_directory, .children = export_nodes},
    {"freeze", &kind_directory, .children = freeze_nodes},
    {"watch", &kind_directory, .children = watch_nodes},
    {"trace", &kind_directory, .children = trace_nodes},
    {"snap", &kind_directory, .children = snapshot_nodes},
    {"states", &kind_directory, .children = state_nodes},
    {"search", &kind_directory, .children = search_nodes},
    {"pointers", &kind_directory, .children = pointer_nodes},
    {"achievements", &kind_directory, .children = achievement_nodes},
    {0},
};

const struct node tree_root = {"", &kind_directory, .children = top_nodes};
