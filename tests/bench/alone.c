/*
 * Usage: bench_alone CORE ROM FRAMES [DUMP]
 * Runs a libretro core with no input and next to no host, which is the limit of the built-in
 * emulator's speed. Prints the milliseconds that the frames took, and its peak memory in KiB.
 * DUMP gets the core's system RAM.
 */
#include <dlfcn.h>
#include <glib.h>
#include <libretro-common/libretro.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CORE(name) ((__typeof__(&(name)))dlsym(core, #name))

static void *core;
static GHashTable *options;
static bool emulated;

static void ignore_log(enum retro_log_level level, const char *format, ...)
{
}

/* Each is "Title; default|other". */
static void keep_defaults(const struct retro_variable *option)
{
    for (; option->key; option++) {
        const char *values = strstr(option->value, "; ") + 2;

        g_hash_table_insert(options, g_strdup(option->key),
                            g_strndup(values, strcspn(values, "|")));
    }
}

static bool environment(unsigned command, void *data)
{
    struct retro_variable *option = data;

    switch (command) {
    case RETRO_ENVIRONMENT_SET_PIXEL_FORMAT:
        return true;
    case RETRO_ENVIRONMENT_GET_CAN_DUPE:
        *(bool *)data = true;
        return true;
    case RETRO_ENVIRONMENT_GET_SYSTEM_DIRECTORY:
        *(const char **)data = ".";
        return true;
    case RETRO_ENVIRONMENT_GET_LOG_INTERFACE:
        ((struct retro_log_callback *)data)->log = ignore_log;
        return true;
    case RETRO_ENVIRONMENT_SET_VARIABLES:
        keep_defaults(data);
        return true;
    case RETRO_ENVIRONMENT_GET_VARIABLE:
        option->value = g_hash_table_lookup(options, option->key);
        return option->value != NULL;
    default:
        return false;
    }
}

static void video(const void *pixels, unsigned width, unsigned height, size_t pitch)
{
    emulated |= pixels != NULL;
}

static void sample(int16_t left, int16_t right)
{
    emulated = true;
}

static size_t samples(const int16_t *data, size_t count)
{
    emulated |= count > 0;
    return count;
}

static void poll_input(void)
{
}

static int16_t input(unsigned port, unsigned device, unsigned index, unsigned id)
{
    return 0;
}

static bool load(const char *library, const char *rom)
{
    static struct retro_game_info game;
    static char *bytes;

    core = dlopen(library, RTLD_NOW);
    if (!core || !g_file_get_contents(rom, &bytes, &game.size, NULL))
        return false;
    game.path = rom;
    game.data = bytes;
    options = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    CORE(retro_set_environment)(environment);
    CORE(retro_set_video_refresh)(video);
    CORE(retro_set_audio_sample)(sample);
    CORE(retro_set_audio_sample_batch)(samples);
    CORE(retro_set_input_poll)(poll_input);
    CORE(retro_set_input_state)(input);
    CORE(retro_init)();
    if (!CORE(retro_load_game)(&game))
        return false;
    CORE(retro_set_controller_port_device)(0, RETRO_DEVICE_JOYPAD);
    return true;
}

static double run(long frames)
{
    void (*run_frame)(void) = CORE(retro_run);
    gint64 start = g_get_monotonic_time();

    /* Some of Gambatte's calls emulate nothing. */
    for (long done = 0; done < frames; done += emulated) {
        emulated = false;
        run_frame();
    }
    return (double)(g_get_monotonic_time() - start) / 1000;
}

static long peak_kib(void)
{
    g_autofree char *status = NULL;

    if (!g_file_get_contents("/proc/self/status", &status, NULL, NULL))
        return -1;
    return strtol(strstr(status, "VmHWM:") + strlen("VmHWM:"), NULL, 10);
}

int main(int argc, char **argv)
{
    if (argc < 4 || !load(argv[1], argv[2])) {
        fputs("usage: bench_alone CORE ROM FRAMES [DUMP], with a ROM that the core takes\n",
              stderr);
        return 2;
    }
    double took = run(strtol(argv[3], NULL, 10));

    /* On a line of its own, after whatever the core has printed. */
    printf("\n%f %ld\n", took, peak_kib());
    if (argc == 4)
        return 0;
    return !g_file_set_contents(argv[4], CORE(retro_get_memory_data)(RETRO_MEMORY_SYSTEM_RAM),
                                (gssize)CORE(retro_get_memory_size)(RETRO_MEMORY_SYSTEM_RAM), NULL);
}
