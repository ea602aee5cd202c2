/*
 * A libretro core that passes every call to a real one, and tells the tests where that core's
 * memory is, so that they can judge the built-in emulator without asking it. Installed as FILE, it
 * runs FILE.real and keeps FILE.view up to date, which tests/rig/tap.py reads.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <libretro-common/libretro.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#define PLAYERS 4
#define MAX_SPANS 128

struct span {
    uint64_t start, size, pointer;
};

struct view {
    uint64_t pid, runs;
    uint64_t delay;         /* microseconds added to each frame */
    uint16_t pads[PLAYERS]; /* buttons that a test holds, as a player would */
    struct span system_ram, save_ram, map[MAX_SPANS];
};

static void *real;
static struct view *view;
static struct span map[MAX_SPANS];
static retro_environment_t environment;
static retro_input_state_t input_state;

#define REAL(name) ((__typeof__(&(name)))dlsym(real, #name))

static const char *beside(const char *suffix)
{
    static char path[PATH_MAX];
    Dl_info self;

    dladdr(&real, &self);
    snprintf(path, sizeof(path), "%s.%s", self.dli_fname, suffix);
    return path;
}

__attribute__((constructor)) static void open_files(void)
{
    int fd = open(beside("view"), O_RDWR | O_CLOEXEC);

    view = mmap(NULL, sizeof(*view), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    real = dlopen(beside("real"), RTLD_NOW | RTLD_LOCAL);
    if (view == MAP_FAILED || !real) {
        fprintf(stderr, "tap: cannot open %s\n", beside(real ? "view" : "real"));
        abort();
    }
    close(fd);
    /* Yama would keep the tests, which are not this process's parent, from its memory. */
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
}

static void keep_map(const struct retro_memory_map *given)
{
    memset(map, 0, sizeof(map));
    for (unsigned i = 0; i < given->num_descriptors && i < MAX_SPANS; i++) {
        const struct retro_memory_descriptor *part = &given->descriptors[i];

        if (part->ptr)
            map[i] = (struct span){part->start, part->len, (uintptr_t)part->ptr + part->offset};
    }
}

static bool tap_environment(unsigned command, void *data)
{
    if (command == RETRO_ENVIRONMENT_SET_MEMORY_MAPS)
        keep_map(data);
    return environment(command, data);
}

static int16_t tap_input(unsigned port, unsigned device, unsigned index, unsigned id)
{
    int state = input_state(port, device, index, id);

    if (device != RETRO_DEVICE_JOYPAD || port >= PLAYERS)
        return (int16_t)state;
    if (id == RETRO_DEVICE_ID_JOYPAD_MASK)
        return (int16_t)(state | view->pads[port]);
    return (int16_t)(state | (view->pads[port] >> id & 1));
}

static struct span block(unsigned id)
{
    uintptr_t pointer = (uintptr_t)retro_get_memory_data(id);

    return (struct span){0, pointer ? retro_get_memory_size(id) : 0, pointer};
}

static void publish(void)
{
    view->system_ram = block(RETRO_MEMORY_SYSTEM_RAM);
    view->save_ram = block(RETRO_MEMORY_SAVE_RAM);
    memcpy(view->map, map, sizeof(map));
}

bool retro_load_game(const struct retro_game_info *game)
{
    if (!REAL(retro_load_game)(game))
        return false;
    view->pid = getpid();
    publish();
    return true;
}

void retro_run(void)
{
    if (view->delay)
        usleep(view->delay);
    REAL(retro_run)();
    /* A process that is being replaced may still run a frame. */
    if (view->pid != (uint64_t)getpid())
        return;
    publish();
    view->runs++;
}

void retro_set_environment(retro_environment_t callback)
{
    environment = callback;
    REAL(retro_set_environment)(tap_environment);
}

void retro_set_input_state(retro_input_state_t callback)
{
    input_state = callback;
    REAL(retro_set_input_state)(tap_input);
}

/* clang-format off */
#define UNPACK(...) __VA_ARGS__
#define PASS(name, parameters, call) void name parameters { REAL(name)(UNPACK call); }
#define RETURN(type, name, parameters, call) type name parameters { return REAL(name)(UNPACK call); }

PASS(retro_init, (void), ())
PASS(retro_deinit, (void), ())
PASS(retro_reset, (void), ())
PASS(retro_unload_game, (void), ())
PASS(retro_cheat_reset, (void), ())
PASS(retro_cheat_set, (unsigned index, bool enabled, const char *code), (index, enabled, code))
PASS(retro_get_system_info, (struct retro_system_info *info), (info))
PASS(retro_get_system_av_info, (struct retro_system_av_info *info), (info))
PASS(retro_set_video_refresh, (retro_video_refresh_t callback), (callback))
PASS(retro_set_input_poll, (retro_input_poll_t callback), (callback))
PASS(retro_set_audio_sample, (retro_audio_sample_t callback), (callback))
PASS(retro_set_audio_sample_batch, (retro_audio_sample_batch_t callback), (callback))
PASS(retro_set_controller_port_device, (unsigned port, unsigned device), (port, device))
RETURN(unsigned, retro_api_version, (void), ())
RETURN(unsigned, retro_get_region, (void), ())
RETURN(size_t, retro_serialize_size, (void), ())
RETURN(bool, retro_serialize, (void *data, size_t size), (data, size))
RETURN(bool, retro_unserialize, (const void *data, size_t size), (data, size))
RETURN(void *, retro_get_memory_data, (unsigned id), (id))
RETURN(size_t, retro_get_memory_size, (unsigned id), (id))
