/* What a core calls: its environment, the screen, the speakers and the pads. These callbacks carry
 * no pointer of ours, so there is one of each in a process. */
#pragma once

#include "backends/common/raw_picture.h"
#include "emulator/types.h"

#include <libretro.h>

struct frontend {
    /* For the core */
    const char *bios_folder, *save_folder;
    uint16_t pads[EMU_PLAYERS];

    /* From the core */
    struct retro_system_av_info av;
    struct lr_picture picture; /* the last that it drew, with no padding */
    bool drew, sounded;        /* since these were last cleared */
    unsigned ports;            /* for pads */
    bool asked_for_gpu;
    char complaint[256]; /* the last warning or error that it logged */
};

extern struct frontend frontend;

/* Makes a copy of `picture` the last that was drawn. */
void frontend_keep_picture(const struct lr_picture *picture);

bool frontend_environment(unsigned command, void *data);
void frontend_video(const void *pixels, unsigned width, unsigned height, size_t pitch);
void frontend_audio_sample(int16_t left, int16_t right);
size_t frontend_audio_batch(const int16_t *samples, size_t count);
void frontend_input_poll(void);
int16_t frontend_input_state(unsigned port, unsigned device, unsigned index, unsigned id);
