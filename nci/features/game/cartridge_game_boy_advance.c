#include "features/game/cartridges.h"
#include "features/game/probe.h"

#define K UINT64_C(1024)
#define M (K * K)
#define LARGEST_ROM (32 * M)
#define SAMPLES 32 /* between one power of two and the next */
#define SAMPLE_SIZE 32

/* Whether the `size` bytes from `bus` look like mGBA's padding. A ROM that reaches into them at all
 * has its end near their start, so half of the samples crowd there. */
static bool is_padding(struct game *game, uint64_t bus, uint64_t size, bool *padding,
                       struct emu_error *err)
{
    struct look looks[SAMPLES];
    for (unsigned i = 0; i < SAMPLES / 2; i++) {
        looks[i] = look_at(EMU_SPACE_MEM, bus + size * i / (SAMPLES / 2), SAMPLE_SIZE);
        looks[SAMPLES / 2 + i] = look_at(EMU_SPACE_MEM, bus + (size >> (i + 5)), SAMPLE_SIZE);
    }
    if (!looks_take(game, looks, SAMPLES, err))
        return false;
    *padding = true;
    for (unsigned i = 0; i < SAMPLES; i++)
        *padding &= look_is_all(&looks[i], 0);
    return true;
}

/* mGBA pads a ROM whose size is no power of two with zeros to 32 MiB, and repeats one of 1 MiB four
 * times. Without the file's size, or if the file has changed since, the ROM gets the size of the
 * smallest cartridge that holds it. */
bool cartridge_game_boy_advance(struct game *game, struct emu_error *err)
{
    const struct region *rom = map_region(game->map, "rom", NULL);
    uint64_t file = game->map->file_size;
    if (rom && rom->size == 4 * M && file == M)
        map_resize_region(game->map, "rom", M);
    if (!rom || rom->size != LARGEST_ROM || file >= LARGEST_ROM)
        return true;

    bool padding = false;
    if (file > 0 &&
        !is_padding(game, rom->bus + file, MIN(file, LARGEST_ROM - file), &padding, err))
        return false;
    if (padding) {
        map_resize_region(game->map, "rom", file);
        return true;
    }
    for (uint64_t half = LARGEST_ROM / 2; half >= 32 * K; half /= 2) {
        if (!is_padding(game, rom->bus + half, half, &padding, err))
            return false;
        if (!padding)
            break;
        map_resize_region(game->map, "rom", half);
    }
    return true;
}
