#include "backends/libretro/run_codec.h"

#include "backends/libretro/binding_codec.h"

#include <string.h>

struct head {
    uint64_t input_count;
    int64_t deadline;
    unsigned pads, conditions;
    bool looks, has_stop;
    struct run_place at;
};

static void put_memory(GByteArray *out, const struct condition *condition)
{
    lr_put(out, condition->terms->data, condition->terms->len * sizeof(struct term));
    lr_put(out, condition->starts->data, condition->starts->len);
}

static void get_memory(struct lr_reader *reader, struct condition *condition)
{
    lr_get(reader, condition->terms->data, condition->terms->len * sizeof(struct term));
    if (condition->starts->len > 0)
        lr_get(reader, condition->starts->data, condition->starts->len);
}

static void put_condition(GByteArray *out, const struct condition *condition)
{
    LR_PUT(out, condition->terms->len);
    LR_PUT(out, condition->starts->len);
    put_memory(out, condition);
    lr_put_bindings(out, condition->probes);
}

static bool fail_cut(struct emu_error *err)
{
    return emu_fail(err, EMU_IO, "a script arrived cut short");
}

static bool get_condition(struct lr_reader *reader, struct condition *condition,
                          struct emu_error *err)
{
    unsigned terms;
    unsigned starts;
    LR_GET(reader, terms);
    LR_GET(reader, starts);
    if (terms == 0 || terms > CONDITION_TERM_LIMIT || starts > reader->left)
        return fail_cut(err);
    g_array_set_size(condition->terms, terms);
    g_byte_array_set_size(condition->starts, starts);
    get_memory(reader, condition);
    GPtrArray *probes = lr_get_bindings(reader, err);
    if (!probes)
        return false;
    g_ptr_array_unref(condition->probes);
    condition->probes = probes;
    return true;
}

void lr_put_run(GByteArray *out, const struct run *run)
{
    struct head head;
    memset(&head, 0, sizeof head);
    head.input_count = run->input_count;
    head.deadline = run->deadline;
    head.pads = run->pads;
    head.conditions = run->conditions ? run->conditions->len : 0;
    head.looks = run->looks;
    head.has_stop = run->stop != NULL;
    head.at = run->at;
    LR_PUT(out, head);
    lr_put(out, run->inputs, run->input_count * sizeof *run->inputs);
    for (unsigned i = 0; i < head.conditions; i++)
        put_condition(out, run->conditions->pdata[i]);
    if (run->stop)
        put_condition(out, run->stop);
}

bool lr_get_run(struct lr_reader *reader, struct lr_run *got, struct emu_error *err)
{
    struct head head;
    LR_GET(reader, head);
    *got = (struct lr_run){.conditions = conditions_new()};
    size_t size = (size_t)MIN(head.input_count, reader->left) * sizeof(struct run_input);
    const uint8_t *sent = lr_get_bytes(reader, size);
    if (!sent)
        return fail_cut(err);
    got->inputs = g_memdup2(sent, size);
    for (unsigned i = 0; i < head.conditions + head.has_stop; i++) {
        g_ptr_array_add(got->conditions, condition_new());
        if (!get_condition(reader, got->conditions->pdata[i], err))
            return false;
    }
    got->run = (struct run){
        .inputs = got->inputs,
        .input_count = size / sizeof(struct run_input),
        .pads = head.pads,
        .looks = head.looks,
        .deadline = head.deadline,
        .conditions = got->conditions,
        .stop = head.has_stop ? got->conditions->pdata[head.conditions] : NULL,
        .at = head.at,
    };
    return !reader->bad || fail_cut(err);
}

void lr_run_clear(struct lr_run *run)
{
    g_free(run->inputs);
    g_ptr_array_unref(run->conditions);
}

void lr_put_run_outcome(GByteArray *out, const struct run *run)
{
    LR_PUT(out, run->at);
    if (run->stop)
        put_memory(out, run->stop);
}

void lr_get_run_outcome(struct lr_reader *reader, struct run *run)
{
    LR_GET(reader, run->at);
    if (run->stop)
        get_memory(reader, run->stop);
}
