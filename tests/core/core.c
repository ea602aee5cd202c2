/* Presents the machine through the libretro API. */
#include "machine.h"

#include <libretro-common/libretro.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

/* The picture is the frame number in binary: 32 bars, white for 1, the highest bit first. */
#define BAR_WIDTH 8
#define WIDTH 256
#define HEIGHT 32

static struct machine machine;
static retro_environment_t environment;
static retro_video_refresh_t video_refresh;
static retro_input_poll_t input_poll;
static retro_input_state_t input_state;

static void announce_map(void)
{
    /*
     * RetroArch derives address masks, which suit only aligned powers of two, for each descriptor
     * until it meets one that it cannot do. An empty one in front keeps every range as given.
     */
    static struct retro_memory_descriptor descriptors[1 + MAX_REGIONS];
    size_t skipped = machine.layout.masks ? 1 : 0;
    struct retro_memory_map map = {descriptors + skipped,
                                   1 + machine.layout.region_count - skipped};

    for (size_t i = 0; i < machine.layout.region_count; i++) {
        const struct region *region = &machine.layout.regions[i];

        descriptors[1 + i] = (struct retro_memory_descriptor){
            .flags = region->kind == REGION_ROM ? RETRO_MEMDESC_CONST : 0,
            .ptr = machine.regions[i].data,
            .start = region->start,
            .select = region->select,
            .len = region->size,
        };
    }
    environment(RETRO_ENVIRONMENT_SET_MEMORY_MAPS, &map);
}

/* Into the first region, which has to be a Game Boy's ROM. */
static void write_header(void)
{
    uint8_t *rom = machine.regions[0].data;

    memcpy(rom + 0x104, (uint8_t[]){0xce, 0xed, 0x66, 0x66}, 4);
    rom[0x143] = machine.layout.colour ? 0x80 : 0;
    rom[0x147] = 0x1b;
    rom[0x149] = machine.layout.cartridge_ram;
}

bool retro_load_game(const struct retro_game_info *game)
{
    enum retro_pixel_format format = RETRO_PIXEL_FORMAT_XRGB8888;
    const char *folder = NULL;
    char path[PATH_MAX];

    if (!game || !environment(RETRO_ENVIRONMENT_SET_PIXEL_FORMAT, &format) ||
        !environment(RETRO_ENVIRONMENT_GET_SYSTEM_DIRECTORY, &folder) || !folder)
        return false;
    snprintf(path, sizeof(path), "%s/counters", folder);
    if (!layout_parse(&machine.layout, game->data, game->size) || !machine_init(&machine, path))
        return false;
    struct retro_hw_render_callback gpu = {.context_type = RETRO_HW_CONTEXT_OPENGL};
    if (machine.layout.gpu && !environment(RETRO_ENVIRONMENT_SET_HW_RENDER, &gpu))
        return false;
    if (machine.layout.header)
        write_header();
    if (machine.layout.region_count > 0)
        announce_map();
    return true;
}

static void draw(void)
{
    static uint32_t picture[HEIGHT][WIDTH];

    for (unsigned x = 0; x < WIDTH; x++)
        picture[0][x] = (machine.counters->state.frame >> (31 - x / BAR_WIDTH) & 1) ? 0xFFFFFF : 0;
    for (unsigned y = 1; y < HEIGHT; y++)
        memcpy(picture[y], picture[0], sizeof(picture[0]));
    video_refresh(picture, WIDTH, HEIGHT, sizeof(picture[0]));
}

static void misbehave_at(uint32_t frame)
{
    if (frame == 0 || (frame != machine.layout.crash_at && frame != machine.layout.hang_at))
        return;
    printf("test core: lost at frame %u\n", frame);
    while (frame == machine.layout.hang_at)
        pause();
    abort();
}

static void show_clock(void)
{
    struct timeval precise;

    gettimeofday(&precise, NULL);
    memcpy(machine.system_ram.data, (uint32_t[]){time(NULL), precise.tv_sec}, 8);
}

void retro_run(void)
{
    uint16_t pads[PLAYERS] = {0};

    misbehave_at(machine.counters->state.frame + 1);
    if (machine.layout.clock)
        show_clock();
    input_poll();
    for (unsigned player = 0; player < PLAYERS; player++)
        for (unsigned button = 0; button < 16; button++)
            if (input_state(player, RETRO_DEVICE_JOYPAD, 0, button))
                pads[player] |= 1u << button;
    machine_run(&machine, pads);
    draw();
}

void retro_reset(void)
{
    machine_reset(&machine);
}

size_t retro_serialize_size(void)
{
    return sizeof(struct state);
}

bool retro_serialize(void *data, size_t size)
{
    if (size < sizeof(struct state))
        return false;
    memcpy(data, &machine.counters->state, sizeof(struct state));
    return true;
}

bool retro_unserialize(const void *data, size_t size)
{
    if (size < sizeof(struct state))
        return false;
    uint32_t frame;

    memcpy(&frame, data, sizeof(frame));
    misbehave_at(frame);
    machine_load(&machine, data);
    return true;
}

static struct block memory(unsigned id)
{
    if (id == RETRO_MEMORY_SYSTEM_RAM)
        return machine.system_ram;
    return id == RETRO_MEMORY_SAVE_RAM ? machine.save_ram : (struct block){NULL, 0};
}

void *retro_get_memory_data(unsigned id)
{
    return memory(id).data;
}

size_t retro_get_memory_size(unsigned id)
{
    return memory(id).size;
}

void retro_get_system_info(struct retro_system_info *info)
{
    *info = (struct retro_system_info){
        .library_name = "emufs-test", .library_version = "1", .valid_extensions = "txt"};
}

void retro_get_system_av_info(struct retro_system_av_info *info)
{
    *info = (struct retro_system_av_info){
        .geometry = {WIDTH, HEIGHT, WIDTH, HEIGHT, 0},
        .timing = {.fps = 60, .sample_rate = 48000},
    };
}

unsigned retro_api_version(void)
{
    return RETRO_API_VERSION;
}

unsigned retro_get_region(void)
{
    return RETRO_REGION_NTSC;
}

void retro_set_environment(retro_environment_t callback)
{
    environment = callback;
}

void retro_set_video_refresh(retro_video_refresh_t callback)
{
    video_refresh = callback;
}

void retro_set_input_poll(retro_input_poll_t callback)
{
    input_poll = callback;
}

void retro_set_input_state(retro_input_state_t callback)
{
    input_state = callback;
}

/* RetroArch refuses a core that lacks any of the rest. */

/* clang-format off */
void retro_init(void) {}
void retro_deinit(void) {}
void retro_unload_game(void) {}
void retro_set_audio_sample(retro_audio_sample_t callback) {}
void retro_set_audio_sample_batch(retro_audio_sample_batch_t callback) {}
void retro_set_controller_port_device(unsigned port, unsigned device) {}
void retro_cheat_reset(void) {}
void retro_cheat_set(unsigned index, bool enabled, const char *code) {}
/* clang-format on */

bool retro_load_game_special(unsigned type, const struct retro_game_info *info, size_t count)
{
    return false;
}
