#include "machine.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define COUNTERS_SIZE 4096
#define LOGGED_FRAMES 65536

/* The achievements space takes its pattern from here, so that it differs from the bus. */
#define RAM_PATTERN_BASE 0xA0000000u

/* Longer than any one request, so that an overrun cannot jump it. */
#define GUARD_SIZE 65536

/* The block ends right at a guard, so that an access past its end crashes the emulator. */
static struct block allocate(size_t size)
{
    size_t room = (size + GUARD_SIZE - 1) / GUARD_SIZE * GUARD_SIZE;

    if (size == 0)
        return (struct block){NULL, 0};

    uint8_t *base = mmap(NULL, room + GUARD_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (base == MAP_FAILED || mprotect(base, room, PROT_READ | PROT_WRITE) != 0) {
        perror("test core: mmap");
        abort();
    }
    return (struct block){base + room - size, size};
}

/* Which byte of a little-endian word is stored at this address. */
static unsigned lane(const struct layout *layout, size_t address)
{
    return (address ^ (layout->swap - 1)) & 3;
}

static struct block allocate_patterned(const struct layout *layout, size_t address, size_t size)
{
    struct block block = allocate(size);

    for (size_t i = 0; i < size; i++, address++) {
        uint32_t word = (uint32_t)(address / 4 + 1 + layout->seed) * 0x9E3779B1u;

        block.data[i] = (word ^ word >> 15) >> 8 * lane(layout, address);
    }
    return block;
}

static void stamp(const struct machine *machine, struct block block, size_t address)
{
    size_t done = 0;

    for (; done < 4 && done < block.size; done++)
        block.data[done] =
            machine->counters->state.frame >> 8 * lane(&machine->layout, address + done);
    for (; done < block.size; done *= 2)
        memcpy(block.data + done, block.data, done < block.size - done ? done : block.size - done);
}

static void show_frame(struct machine *machine)
{
    const struct layout *layout = &machine->layout;

    for (size_t i = 0; i < layout->region_count; i++)
        if (layout->regions[i].kind == REGION_STAMP)
            stamp(machine, machine->regions[i], layout->regions[i].start);
    if (layout->stamp_ram) {
        stamp(machine, machine->system_ram, 0);
        stamp(machine, machine->save_ram, layout->system_ram);
    }
    if (layout->frame_at != SIZE_MAX)
        stamp(machine, (struct block){machine->system_ram.data + layout->frame_at, 4}, 0);
}

static struct counters *share_counters(const char *path)
{
    int fd = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    void *counters = MAP_FAILED;

    if (fd < 0)
        return NULL;
    if (ftruncate(fd, COUNTERS_SIZE) == 0)
        counters = mmap(NULL, COUNTERS_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    return counters == MAP_FAILED ? NULL : counters;
}

static bool back_region(struct machine *machine, const struct region *region, struct block *block)
{
    struct block whole;

    switch (region->kind) {
    case REGION_NODATA:
        *block = (struct block){NULL, 0};
        return true;
    case REGION_OVERRUN:
        *block = machine->save_ram;
        return true;
    case REGION_COUNTERS:
        whole = (struct block){(uint8_t *)machine->counters, COUNTERS_SIZE};
        break;
    case REGION_PADLOG:
        whole = machine->pad_log;
        break;
    case REGION_SYSTEM:
        whole = machine->system_ram;
        break;
    case REGION_SAVE:
        whole = machine->save_ram;
        break;
    default:
        whole = allocate_patterned(&machine->layout, region->start, region->size);
        break;
    }
    if (region->offset + region->size > whole.size) {
        fprintf(stderr, "test core: the region at %zx is larger than its block\n", region->start);
        return false;
    }
    *block = (struct block){whole.data + region->offset, region->size};
    return true;
}

bool machine_init(struct machine *machine, const char *counters_path)
{
    const struct layout *layout = &machine->layout;

    if (layout->frame_at != SIZE_MAX && layout->frame_at + 4 > layout->system_ram) {
        fputs("test core: frame_at is outside the system RAM\n", stderr);
        return false;
    }
    machine->counters = share_counters(counters_path);
    if (!machine->counters) {
        perror(counters_path);
        return false;
    }
    machine->pad_log = allocate(LOGGED_FRAMES * sizeof(machine->counters->pads));
    machine->system_ram = allocate_patterned(layout, RAM_PATTERN_BASE, layout->system_ram);
    machine->save_ram =
        allocate_patterned(layout, RAM_PATTERN_BASE + layout->system_ram, layout->save_ram);
    for (size_t i = 0; i < layout->region_count; i++)
        if (!back_region(machine, &layout->regions[i], &machine->regions[i]))
            return false;
    show_frame(machine);
    return true;
}

void machine_run(struct machine *machine, const uint16_t pads[PLAYERS])
{
    struct counters *counters = machine->counters;
    uint32_t frame = counters->state.frame + 1;
    size_t size = sizeof(counters->pads);

    memcpy(counters->pads, pads, size);
    memcpy(machine->pad_log.data + frame % LOGGED_FRAMES * size, pads, size);
    for (size_t i = 0; i < PLAYERS; i++)
        counters->state.input_hash = counters->state.input_hash * 31 + pads[i];
    counters->state.frame = frame;
    counters->runs++;
    show_frame(machine);
}

void machine_reset(struct machine *machine)
{
    machine->counters->state = (struct state){0};
    machine->counters->resets++;
    show_frame(machine);
}

void machine_load(struct machine *machine, const void *state)
{
    memcpy(&machine->counters->state, state, sizeof(struct state));
    machine->counters->loads++;
    show_frame(machine);
}
