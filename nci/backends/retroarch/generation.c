#include "backends/retroarch/generation.h"

#include "backends/retroarch/checked_transfer.h"

static struct ra_generation *current(void *backend)
{
    struct ra_generation *generation = &((struct retroarch *)backend)->generation;
    if (generation->known != generation->generations.current) {
        generation->known = generation->generations.current;
        generation->ram_size = 0;
        generation->uses_ram = false;
    }
    return generation;
}

/* With a bus, ram may be only save RAM, whose size some cores change in the middle of a game. */
static bool relies_on_ram(const struct ra_generation *generation)
{
    return generation->ram_size > 0 &&
           (generation->uses_ram || generation->generations.bus != BUS_PRESENT);
}

static bool send_with_end_of_ram(void *backend, struct emu_transfer *transfer,
                                 struct emu_error *err)
{
    struct ra_generation *generation = current(backend);
    if (transfer->generation == EMU_ANY_GENERATION || !relies_on_ram(generation))
        return ra_checked_transfer(backend, transfer, err);

    uint8_t last[2];
    g_autofree struct emu_span *spans = g_new(struct emu_span, transfer->count + 1);
    for (size_t i = 0; i < transfer->count; i++)
        spans[i] = transfer->spans[i];
    spans[transfer->count] = (struct emu_span){
        .space = EMU_SPACE_RAM, .address = generation->ram_size - 1, .length = 2, .data = last};
    struct emu_transfer longer = *transfer;
    longer.spans = spans;
    longer.count++;
    if (!ra_checked_transfer(backend, &longer, err))
        return false;

    for (size_t i = 0; i < transfer->count; i++)
        transfer->spans[i] = spans[i];
    if (spans[transfer->count].done != 1 && transfer->generation == generation->generations.current)
        generations_end(&generation->generations);
    return true;
}

void ra_generation_init(struct retroarch *ra)
{
    generations_init(&ra->generation.generations, send_with_end_of_ram, ra);
}

bool ra_generation_status(void *backend, struct emu_status *status, struct emu_error *err)
{
    struct generations *generations = &current(backend)->generations;
    struct emu_error failure;
    if (!ra_status(backend, status, &failure)) {
        generations_see_failure(generations, &failure);
        return emu_fail(err, failure.code, "%s", failure.text);
    }
    generations_see(generations, status);
    return true;
}

bool ra_generation_is_current(void *backend, uint64_t generation)
{
    return generations_is_current(&current(backend)->generations, generation);
}

static bool touches_ram(const struct emu_transfer *transfer)
{
    for (size_t i = 0; i < transfer->count; i++) {
        if (transfer->spans[i].space == EMU_SPACE_RAM)
            return true;
    }
    return false;
}

bool ra_generation_transfer(void *backend, struct emu_transfer *transfer, struct emu_error *err)
{
    struct ra_generation *generation = current(backend);
    if (transfer->generation == generation->known && touches_ram(transfer)) {
        /* What confirmed the game so far did not look at ram, so a write must ask again. */
        if (!generation->uses_ram && !relies_on_ram(generation))
            generation->generations.confirmed = 0;
        generation->uses_ram = true;
    }
    return generations_transfer(&generation->generations, transfer, err);
}

bool ra_generation_space_size(void *backend, int space, uint64_t *size, struct emu_error *err)
{
    if (!ra_memory_size(&((struct retroarch *)backend)->memory, space, size, err))
        return false;
    if (space != EMU_SPACE_RAM)
        return true;
    struct ra_generation *generation = current(backend);
    if (relies_on_ram(generation) && generation->ram_size != *size)
        generations_end(&generation->generations);
    current(backend)->ram_size = *size;
    return true;
}
