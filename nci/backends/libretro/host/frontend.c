#include "backends/libretro/host/frontend.h"

#include "backends/libretro/host/bus.h"
#include "backends/libretro/host/core_options.h"

#include <stdio.h>
#include <string.h>

struct frontend frontend = {.ports = 1};

static enum lr_pixel_format pixel_format = LR_PIXELS_0RGB1555;

/* Lesser messages come by the thousand from some cores, and would slow them down. */
G_GNUC_PRINTF(2, 3) static void log_message(enum retro_log_level level, const char *format, ...)
{
    if (level < RETRO_LOG_WARN)
        return;
    char line[sizeof frontend.complaint];
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    /* A game can make its core repeat itself every frame. */
    if (strcmp(g_strchomp(line), frontend.complaint) == 0)
        return;
    g_strlcpy(frontend.complaint, line, sizeof frontend.complaint);
    fprintf(stderr, "%s\n", line);
}

static bool set_pixel_format(enum retro_pixel_format format)
{
    if (format > RETRO_PIXEL_FORMAT_RGB565)
        return false;
    pixel_format = (enum lr_pixel_format)format;
    return true;
}

/* Some cores do not check the port that they are told of, so only those that they list are used. */
static void count_ports(const struct retro_controller_info *ports)
{
    frontend.ports = 0;
    while (frontend.ports < EMU_PLAYERS && ports[frontend.ports].types)
        frontend.ports++;
}

bool frontend_environment(unsigned command, void *data)
{
    switch (command) {
    case RETRO_ENVIRONMENT_GET_CAN_DUPE:
        *(bool *)data = true;
        return true;
    case RETRO_ENVIRONMENT_GET_SYSTEM_DIRECTORY:
        *(const char **)data = frontend.bios_folder;
        return true;
    case RETRO_ENVIRONMENT_GET_SAVE_DIRECTORY:
        *(const char **)data = frontend.save_folder;
        return true;
    case RETRO_ENVIRONMENT_GET_LOG_INTERFACE:
        ((struct retro_log_callback *)data)->log = log_message;
        return true;
    case RETRO_ENVIRONMENT_GET_INPUT_BITMASKS:
        return true;
    case RETRO_ENVIRONMENT_GET_VARIABLE: {
        struct retro_variable *variable = data;
        variable->value = core_options_value(variable->key);
        return variable->value != NULL;
    }
    case RETRO_ENVIRONMENT_GET_VARIABLE_UPDATE:
        *(bool *)data = false;
        return true;
    case RETRO_ENVIRONMENT_SET_VARIABLES:
        core_options_declare(data);
        return true;
    case RETRO_ENVIRONMENT_SET_PIXEL_FORMAT:
        return set_pixel_format(*(const enum retro_pixel_format *)data);
    case RETRO_ENVIRONMENT_SET_MEMORY_MAPS:
        bus_describe(data);
        return true;
    case RETRO_ENVIRONMENT_SET_SYSTEM_AV_INFO:
        frontend.av = *(const struct retro_system_av_info *)data;
        return true;
    case RETRO_ENVIRONMENT_SET_CONTROLLER_INFO:
        count_ports(data);
        return true;
    case RETRO_ENVIRONMENT_SET_HW_RENDER:
        frontend.asked_for_gpu = true;
        return false;
    default:
        return false;
    }
}

void frontend_keep_picture(const struct lr_picture *picture)
{
    static uint8_t *kept;
    static size_t room;
    size_t row = picture->width * lr_pixel_size(picture->format);
    if (row * picture->height > room) {
        room = row * picture->height;
        kept = g_realloc(kept, room);
    }
    for (size_t y = 0; kept && row > 0 && y < picture->height; y++)
        memcpy(kept + y * row, (const uint8_t *)picture->pixels + y * picture->pitch, row);
    frontend.picture = *picture;
    frontend.picture.pitch = row;
    frontend.picture.pixels = kept;
}

/* The core's buffer is valid only during this call. No pixels mean the same picture again. */
void frontend_video(const void *pixels, unsigned width, unsigned height, size_t pitch)
{
    if (!pixels || width > LR_PICTURE_SIDE_LIMIT || height > LR_PICTURE_SIDE_LIMIT)
        return;
    frontend.drew = true;
    frontend_keep_picture(&(struct lr_picture){pixel_format, width, height, pitch, pixels});
}

void frontend_audio_sample(int16_t left, int16_t right)
{
    (void)left;
    (void)right;
    frontend.sounded = true;
}

size_t frontend_audio_batch(const int16_t *samples, size_t count)
{
    (void)samples;
    frontend.sounded |= count > 0;
    return count;
}

void frontend_input_poll(void)
{
}

int16_t frontend_input_state(unsigned port, unsigned device, unsigned index, unsigned id)
{
    (void)index;
    if (port >= EMU_PLAYERS || (device & RETRO_DEVICE_MASK) != RETRO_DEVICE_JOYPAD)
        return 0;
    if (id == RETRO_DEVICE_ID_JOYPAD_MASK)
        return (int16_t)frontend.pads[port];
    return (int16_t)(id < EMU_BUTTONS && frontend.pads[port] >> id & 1);
}
