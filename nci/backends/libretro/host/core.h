/* The one core that this process runs, with its game. */
#pragma once

#include "backends/libretro/protocol.h"

#include <libretro.h>

/* What a core needs so that the same input gives the same run. */
struct core_quirks {
    const char *name;
    uint16_t turbo_buttons; /* their rhythm is in no state, so they are not passed on */
    bool idles;             /* some calls of retro_run emulate nothing */
    bool loading_differs;   /* a loaded state goes on a little differently from the saved game */
};

struct core {
    void (*set_environment)(retro_environment_t);
    void (*set_video_refresh)(retro_video_refresh_t);
    void (*set_audio_sample)(retro_audio_sample_t);
    void (*set_audio_sample_batch)(retro_audio_sample_batch_t);
    void (*set_input_poll)(retro_input_poll_t);
    void (*set_input_state)(retro_input_state_t);
    void (*set_controller_port_device)(unsigned, unsigned);
    unsigned (*api_version)(void);
    void (*init)(void);
    void (*get_system_info)(struct retro_system_info *);
    void (*get_system_av_info)(struct retro_system_av_info *);
    bool (*load_game)(const struct retro_game_info *);
    void (*run)(void);
    void (*reset)(void);
    size_t (*serialize_size)(void);
    bool (*serialize)(void *, size_t);
    bool (*unserialize)(const void *, size_t);
    void *(*get_memory_data)(unsigned);
    size_t (*get_memory_size)(unsigned);

    struct retro_system_info info;
    struct core_quirks quirks;
    struct lr_rom *rom;
    uint64_t frame; /* since power-on */
};

extern struct core core;

/* `scratch` is a folder for whatever the core writes. After a failure the process has to end. */
bool core_power_on(const char *const settings[LR_SETTINGS], const char *path, const char *scratch,
                   struct lr_description *description, struct emu_error *err);

void core_run_frame(const uint16_t pads[EMU_PLAYERS]);

/* Sets the frame count, and the clock that goes by it. */
void core_set_frame(uint64_t frame);

/* Frames a second. */
double core_rate(void);
