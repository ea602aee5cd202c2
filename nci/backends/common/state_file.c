#include "backends/common/state_file.h"

#include "backends/common/little_endian.h"
#include "backends/common/rzip.h"

#include <string.h>
#include <zlib.h>

#define MAGIC "RASTATE\1"
#define MAGIC_SIZE 8
#define HEAD_SIZE 8 /* of a block: its tag, then its length */
#define VERSION 1

/* Offsets in the blocks of our own. */
enum {
    ABOUT_VERSION = 0,
    ABOUT_CRC32 = 4,
    ABOUT_FRAME = 8,
    ABOUT_CORE_NAME = 16,
    ABOUT_CORE_VERSION = 80,
    ABOUT_SIZE = 144,
    PICTURE_FORMAT = 0,
    PICTURE_WIDTH = 4,
    PICTURE_HEIGHT = 8,
    PICTURE_PIXELS = 16,
    SUM_SIZE = 8, /* wide enough to leave no padding that it does not cover */
};

enum part {
    CORE,
    ABOUT,
    PICTURE,
    SAVE_RAM,
    CLOCK,
    SUM,
    END,
    PARTS
};

static const char *const tags[PARTS] = {
    [CORE] = "MEM ",  [ABOUT] = "EFHD", [PICTURE] = "EFPX", [SAVE_RAM] = "EFSR",
    [CLOCK] = "EFRT", [SUM] = "EFCK",   [END] = "END ",
};

static size_t padded(size_t size)
{
    return (size + 7) / 8 * 8;
}

/* Returns where its data goes. */
static uint8_t *begin_block(uint8_t **at, enum part part, size_t size)
{
    uint8_t *data = *at + HEAD_SIZE;
    memcpy(*at, tags[part], 4);
    lr_put_number(*at + 4, 4, size);
    memset(data + size, 0, padded(size) - size);
    *at = data + padded(size);
    return data;
}

static void put_block(uint8_t **at, enum part part, struct lr_block block)
{
    if (block.size > 0)
        memcpy(begin_block(at, part, block.size), block.data, block.size);
}

static void put_about(uint8_t **at, const struct lr_state *state)
{
    uint8_t *about = memset(begin_block(at, ABOUT, ABOUT_SIZE), 0, ABOUT_SIZE);
    lr_put_number(about + ABOUT_VERSION, 4, VERSION);
    lr_put_number(about + ABOUT_CRC32, 4, state->crc32);
    lr_put_number(about + ABOUT_FRAME, 8, state->frame);
    g_strlcpy((char *)about + ABOUT_CORE_NAME, state->core_name, sizeof state->core_name);
    g_strlcpy((char *)about + ABOUT_CORE_VERSION, state->core_version, sizeof state->core_version);
}

static size_t row_size(const struct lr_picture *picture)
{
    return picture->width * lr_pixel_size(picture->format);
}

static void put_picture(uint8_t **at, const struct lr_picture *picture)
{
    size_t row = row_size(picture);
    if (row * picture->height == 0)
        return;
    uint8_t *data = begin_block(at, PICTURE, PICTURE_PIXELS + row * picture->height);
    memset(data, 0, PICTURE_PIXELS);
    lr_put_number(data + PICTURE_FORMAT, 4, picture->format);
    lr_put_number(data + PICTURE_WIDTH, 4, picture->width);
    lr_put_number(data + PICTURE_HEIGHT, 4, picture->height);
    for (size_t y = 0; y < picture->height; y++)
        memcpy(data + PICTURE_PIXELS + y * row,
               (const uint8_t *)picture->pixels + y * picture->pitch, row);
}

GBytes *lr_state_encode(const struct lr_state *state)
{
    size_t room = MAGIC_SIZE + PARTS * (HEAD_SIZE + 8) + state->core.size + ABOUT_SIZE +
                  PICTURE_PIXELS + row_size(&state->picture) * state->picture.height +
                  state->save_ram.size + state->clock.size + SUM_SIZE;
    uint8_t *file = g_malloc(room);
    memcpy(file, MAGIC, MAGIC_SIZE); /* NOLINT(bugprone-not-null-terminated-result) */
    uint8_t *at = file + MAGIC_SIZE;
    put_block(&at, CORE, state->core);
    put_about(&at, state);
    put_picture(&at, &state->picture);
    put_block(&at, SAVE_RAM, state->save_ram);
    put_block(&at, CLOCK, state->clock);
    uLong sum = crc32_z(0, file, (size_t)(at - file));
    lr_put_number(begin_block(&at, SUM, SUM_SIZE), SUM_SIZE, sum);
    begin_block(&at, END, 0);
    return g_bytes_new_take(file, (size_t)(at - file));
}

static bool damaged(const char *how, struct emu_error *err)
{
    return emu_fail(err, EMU_INVALID, "the state is damaged: %s", how);
}

/* Blocks with other tags are skipped, as RetroArch skips ours. */
static bool find_parts(const uint8_t *file, size_t size, struct lr_block parts[PARTS],
                       struct emu_error *err)
{
    size_t at = MAGIC_SIZE;
    while (!parts[END].data) {
        if (at + HEAD_SIZE > size)
            return damaged("it is cut short", err);
        struct lr_block block = {file + at + HEAD_SIZE, lr_get_number(file + at + 4, 4)};
        if (block.size > size - at - HEAD_SIZE)
            return damaged("it is cut short", err);
        enum part part = CORE;
        while (part < PARTS && memcmp(file + at, tags[part], 4) != 0)
            part++;
        if (parts[SUM].data && part != END)
            return damaged("it goes on after its checksum", err);
        if (part < PARTS)
            parts[part] = block;
        at += HEAD_SIZE + padded(block.size);
    }
    return parts[CORE].size > 0 || damaged("the core's part is missing", err);
}

static bool take_picture(struct lr_block block, struct lr_picture *picture)
{
    const uint8_t *data = block.data;
    if (block.size < PICTURE_PIXELS || lr_get_number(data + PICTURE_FORMAT, 4) > LR_PIXELS_RGB565)
        return false;
    picture->format = (enum lr_pixel_format)lr_get_number(data + PICTURE_FORMAT, 4);
    picture->width = (uint32_t)lr_get_number(data + PICTURE_WIDTH, 4);
    picture->height = (uint32_t)lr_get_number(data + PICTURE_HEIGHT, 4);
    picture->pitch = row_size(picture);
    picture->pixels = data + PICTURE_PIXELS;
    return MIN(picture->width, picture->height) > 0 &&
           MAX(picture->width, picture->height) <= LR_PICTURE_SIDE_LIMIT &&
           block.size == PICTURE_PIXELS + picture->pitch * picture->height;
}

static bool take_ours(const uint8_t *file, const struct lr_block parts[PARTS],
                      struct lr_state *state, struct emu_error *err)
{
    const uint8_t *sum = parts[SUM].data;
    if (parts[SUM].size != SUM_SIZE ||
        lr_get_number(sum, SUM_SIZE) != crc32_z(0, file, (size_t)(sum - HEAD_SIZE - file)))
        return damaged("its checksum is wrong", err);

    const uint8_t *about = parts[ABOUT].data;
    if (!about || parts[ABOUT].size < 4)
        return damaged("its header is missing", err);
    uint64_t version = lr_get_number(about + ABOUT_VERSION, 4);
    if (version > VERSION)
        return emu_fail(err, EMU_INVALID,
                        "the state has format %u, and this emufs reads up to %d; use a newer emufs",
                        (unsigned)version, VERSION);
    if (version == 0 || parts[ABOUT].size != ABOUT_SIZE)
        return damaged("its header is wrong", err);
    if (parts[PICTURE].data && !take_picture(parts[PICTURE], &state->picture))
        return damaged("its picture has the wrong size", err);

    state->ours = true;
    state->crc32 = (uint32_t)lr_get_number(about + ABOUT_CRC32, 4);
    state->frame = lr_get_number(about + ABOUT_FRAME, 8);
    memcpy(state->core_name, about + ABOUT_CORE_NAME, sizeof state->core_name - 1);
    memcpy(state->core_version, about + ABOUT_CORE_VERSION, sizeof state->core_version - 1);
    state->save_ram = parts[SAVE_RAM];
    state->clock = parts[CLOCK];
    return true;
}

/* A wrong length can make the core's block swallow ours, but leaves their end where it was. */
static bool ends_like_ours(const uint8_t *file, size_t size)
{
    size_t tail = HEAD_SIZE + SUM_SIZE + HEAD_SIZE;
    return size >= tail && memcmp(file + size - tail, tags[SUM], 4) == 0;
}

static bool parse(const uint8_t *file, size_t size, struct lr_state *state, struct emu_error *err)
{
    if (size > LR_STATE_LIMIT)
        return emu_fail(err, EMU_TOO_BIG, "the state is over the limit of %zu MiB",
                        LR_STATE_LIMIT >> 20);
    if (size < MAGIC_SIZE || memcmp(file, MAGIC, MAGIC_SIZE) != 0)
        return emu_fail(err, EMU_INVALID,
                        "the state is damaged, or is not one of RetroArch or emufs; load one from "
                        "an old RetroArch in a newer one, and save it again");

    struct lr_block parts[PARTS] = {0};
    if (!find_parts(file, size, parts, err))
        return false;
    state->core = parts[CORE];
    bool ours = parts[ABOUT].data || parts[SUM].data || ends_like_ours(file, size);
    return !ours || take_ours(file, parts, state, err);
}

GBytes *lr_state_decode(GBytes *file, struct lr_state *state, struct emu_error *err)
{
    *state = (struct lr_state){0};
    g_autoptr(GBytes) plain = lr_rzip_unpack(file, LR_STATE_LIMIT, "the state", err);
    if (!plain || !parse(g_bytes_get_data(plain, NULL), g_bytes_get_size(plain), state, err))
        return NULL;
    return g_steal_pointer(&plain);
}
