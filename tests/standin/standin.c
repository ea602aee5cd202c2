/* The stand-in for BizHawk: real Lua 5.4, with a libretro core for host.lua to drive.
 * Usage: standin HOST.lua [ARG...] */
#include <dlfcn.h>
#include <glib.h>
#include <lauxlib.h>
#include <libretro-common/libretro.h>
#include <lualib.h>
#include <png.h>
#include <stdio.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

#define PLAYERS 4
#define BLOCK "block"
#define CORE(name) ((__typeof__(name) *)dlsym(core.library, #name))

/* libretro's callbacks carry no context. */
static struct {
    void *library;
    char *folder;
    enum retro_pixel_format format;
    GArray *map;
    unsigned pads[PLAYERS];
    GByteArray *picture; /* RGB */
    unsigned width, height;
} core;

/* Memory of the core's, valid until its game is unloaded. */
struct block {
    uint8_t *data;
    size_t size;
};

static void on_log(enum retro_log_level level, const char *format, ...)
{
}

static bool on_environment(unsigned command, void *data)
{
    const struct retro_memory_map *map = data;
    switch (command) {
    case RETRO_ENVIRONMENT_GET_CAN_DUPE:
        *(bool *)data = true;
        return true;
    case RETRO_ENVIRONMENT_GET_LOG_INTERFACE:
        ((struct retro_log_callback *)data)->log = on_log;
        return true;
    case RETRO_ENVIRONMENT_GET_SYSTEM_DIRECTORY:
    case RETRO_ENVIRONMENT_GET_SAVE_DIRECTORY:
        *(const char **)data = core.folder;
        return true;
    case RETRO_ENVIRONMENT_SET_PIXEL_FORMAT:
        core.format = *(enum retro_pixel_format *)data;
        return core.format != RETRO_PIXEL_FORMAT_0RGB1555;
    case RETRO_ENVIRONMENT_SET_MEMORY_MAPS:
        g_array_set_size(core.map, 0);
        g_array_append_vals(core.map, map->descriptors, map->num_descriptors);
        return true;
    default:
        return false;
    }
}

static void on_video(const void *data, unsigned width, unsigned height, size_t pitch)
{
    if (!data)
        return;
    core.width = width;
    core.height = height;
    uint8_t *out = g_byte_array_set_size(core.picture, width * height * 3)->data;
    bool wide = core.format == RETRO_PIXEL_FORMAT_XRGB8888;
    for (unsigned y = 0; y < height; y++) {
        const void *row = (const uint8_t *)data + y * pitch;
        for (unsigned x = 0; x < width; x++) {
            uint32_t pixel = wide ? ((const uint32_t *)row)[x] : ((const uint16_t *)row)[x];
            *out++ = wide ? pixel >> 16 : (pixel >> 11) * 255 / 31;
            *out++ = wide ? pixel >> 8 : (pixel >> 5 & 63) * 255 / 63;
            *out++ = wide ? pixel : (pixel & 31) * 255 / 31;
        }
    }
}

static void on_sample(int16_t left, int16_t right)
{
}

static size_t on_samples(const int16_t *data, size_t frames)
{
    return frames;
}

static void on_poll(void)
{
}

static int16_t on_input(unsigned port, unsigned device, unsigned index, unsigned id)
{
    return (int16_t)(port < PLAYERS && device == RETRO_DEVICE_JOYPAD && id < 16 &&
                     core.pads[port] >> id & 1);
}

/* core.load(library, folder, path, content) */
static int core_load(lua_State *lua)
{
    struct retro_game_info game = {.path = luaL_checkstring(lua, 3)};
    game.data = luaL_checklstring(lua, 4, &game.size);
    core.library = dlopen(luaL_checkstring(lua, 1), RTLD_NOW);
    if (!core.library)
        return luaL_error(lua, "%s", dlerror());
    core.folder = g_strdup(luaL_checkstring(lua, 2));
    CORE(retro_set_environment)(on_environment);
    CORE(retro_set_video_refresh)(on_video);
    CORE(retro_set_audio_sample)(on_sample);
    CORE(retro_set_audio_sample_batch)(on_samples);
    CORE(retro_set_input_poll)(on_poll);
    CORE(retro_set_input_state)(on_input);
    CORE(retro_init)();
    if (!CORE(retro_load_game)(&game))
        return luaL_error(lua, "the core refused %s", game.path);
    for (unsigned port = 0; port < 2; port++)
        CORE(retro_set_controller_port_device)(port, RETRO_DEVICE_JOYPAD);
    return 0;
}

static int core_unload(lua_State *lua)
{
    CORE(retro_unload_game)();
    CORE(retro_deinit)();
    dlclose(core.library);
    g_free(core.folder);
    g_array_set_size(core.map, 0);
    return 0;
}

/* core.run(mask of pad 1, ...) */
static int core_run(lua_State *lua)
{
    for (int player = 0; player < PLAYERS; player++)
        core.pads[player] = luaL_optinteger(lua, player + 1, 0);
    CORE(retro_run)();
    return 0;
}

static int core_reset(lua_State *lua)
{
    CORE(retro_reset)();
    return 0;
}

static int core_save(lua_State *lua)
{
    luaL_Buffer buffer;
    size_t size = CORE(retro_serialize_size)();
    if (!CORE(retro_serialize)(luaL_buffinitsize(lua, &buffer, size), size))
        return luaL_error(lua, "the core cannot save");
    luaL_pushresultsize(&buffer, size);
    return 1;
}

static int core_restore(lua_State *lua)
{
    size_t size = 0;
    const char *data = luaL_checklstring(lua, 1, &size);
    lua_pushboolean(lua, CORE(retro_unserialize)(data, size));
    return 1;
}

/* core.screenshot(path): creates the folders, and raises on failure. */
static int core_screenshot(lua_State *lua)
{
    const char *path = luaL_checkstring(lua, 1);
    char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0777);
    g_free(folder);
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = core.width,
                       .height = core.height,
                       .format = PNG_FORMAT_RGB};
    if (!png_image_write_to_file(&image, path, 0, core.picture->data, 0, NULL))
        return luaL_error(lua, "cannot write %s: %s", path, image.message);
    return 0;
}

static void push_block(lua_State *lua, void *data, size_t size)
{
    *(struct block *)lua_newuserdatauv(lua, sizeof(struct block), 0) = (struct block){data, size};
    luaL_setmetatable(lua, BLOCK);
}

/* core.memory(id): a block, empty if the core has no such memory. */
static int core_memory(lua_State *lua)
{
    unsigned id = luaL_checkinteger(lua, 1);
    void *data = CORE(retro_get_memory_data)(id);
    push_block(lua, data, data ? CORE(retro_get_memory_size)(id) : 0);
    return 1;
}

/* core.descriptor(n): the block, start and constness of the memory map's nth entry, from 1. */
static int core_descriptor(lua_State *lua)
{
    lua_Integer number = luaL_checkinteger(lua, 1);
    if (number < 1 || number > core.map->len)
        return 0;
    const struct retro_memory_descriptor *entry =
        &g_array_index(core.map, struct retro_memory_descriptor, number - 1);
    push_block(lua, entry->ptr ? (uint8_t *)entry->ptr + entry->offset : NULL,
               entry->ptr ? entry->len : 0);
    lua_pushinteger(lua, (lua_Integer)entry->start);
    lua_pushboolean(lua, (entry->flags & RETRO_MEMDESC_CONST) != 0);
    return 3;
}

/* core.block(bytes): a block of its own, for memory that the core does not show. */
static int core_block(lua_State *lua)
{
    size_t size = 0;
    const char *bytes = luaL_checklstring(lua, 1, &size);
    struct block *block = lua_newuserdatauv(lua, sizeof *block + size, 0);
    *block = (struct block){memcpy(block + 1, bytes, size), size};
    luaL_setmetatable(lua, BLOCK);
    return 1;
}

/* core.userdata(metatable): what BizHawk's API functions look like to a script. */
static int core_userdata(lua_State *lua)
{
    lua_newuserdatauv(lua, 0, 0);
    lua_pushvalue(lua, 1);
    lua_setmetatable(lua, -2);
    return 1;
}

static int core_crc32(lua_State *lua)
{
    size_t size = 0;
    const char *bytes = luaL_checklstring(lua, 1, &size);
    lua_pushinteger(lua, (lua_Integer)crc32(0, (const Bytef *)bytes, size));
    return 1;
}

/* Runs the first argument through a zlib stream, which it ends, into at most `room` bytes. */
static int convert(lua_State *lua, z_stream *stream, int (*run)(z_stream *, int),
                   int (*end)(z_stream *), size_t room)
{
    luaL_Buffer buffer;
    size_t size = 0;
    stream->next_in = (const Bytef *)luaL_checklstring(lua, 1, &size);
    stream->avail_in = size;
    stream->next_out = (Bytef *)luaL_buffinitsize(lua, &buffer, room);
    stream->avail_out = room;
    int outcome = run(stream, Z_FINISH);
    end(stream);
    if (outcome != Z_STREAM_END)
        return luaL_error(lua, "zlib failed with %d", outcome);
    luaL_pushresultsize(&buffer, stream->total_out);
    return 1;
}

/* core.deflate(bytes): without a header, as in a zip. */
static int core_deflate(lua_State *lua)
{
    z_stream stream = {0};
    deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY);
    return convert(lua, &stream, deflate, deflateEnd, deflateBound(&stream, lua_rawlen(lua, 1)));
}

/* core.inflate(bytes, size) */
static int core_inflate(lua_State *lua)
{
    z_stream stream = {0};
    size_t size = luaL_checkinteger(lua, 2);
    inflateInit2(&stream, -MAX_WBITS);
    return convert(lua, &stream, inflate, inflateEnd, size);
}

static uint8_t *block_at(lua_State *lua, size_t length)
{
    struct block *block = luaL_checkudata(lua, 1, BLOCK);
    size_t offset = luaL_checkinteger(lua, 2);
    luaL_argcheck(lua, offset <= block->size && length <= block->size - offset, 2, "outside");
    return block->data + offset;
}

static int block_read(lua_State *lua)
{
    size_t length = luaL_checkinteger(lua, 3);
    lua_pushlstring(lua, (const char *)block_at(lua, length), length);
    return 1;
}

static int block_write(lua_State *lua)
{
    size_t length = 0;
    const char *bytes = luaL_checklstring(lua, 3, &length);
    memcpy(block_at(lua, length), bytes, length);
    return 0;
}

static int block_size(lua_State *lua)
{
    lua_pushinteger(lua, (lua_Integer)((struct block *)luaL_checkudata(lua, 1, BLOCK))->size);
    return 1;
}

static int open_core(lua_State *lua)
{
    static const luaL_Reg methods[] = {
        {"read", block_read}, {"write", block_write}, {"size", block_size}, {0}};
    static const luaL_Reg functions[] = {
        {"load", core_load},
        {"unload", core_unload},
        {"run", core_run},
        {"reset", core_reset},
        {"save", core_save},
        {"restore", core_restore},
        {"screenshot", core_screenshot},
        {"memory", core_memory},
        {"descriptor", core_descriptor},
        {"block", core_block},
        {"userdata", core_userdata},
        {"crc32", core_crc32},
        {"deflate", core_deflate},
        {"inflate", core_inflate},
        {0},
    };
    luaL_newmetatable(lua, BLOCK);
    luaL_newlib(lua, methods);
    lua_setfield(lua, -2, "__index");
    luaL_newlib(lua, functions);
    return 1;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fprintf(stderr, "usage: %s HOST.lua [ARG...]\n", argv[0]);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    core.map = g_array_new(FALSE, FALSE, sizeof(struct retro_memory_descriptor));
    core.picture = g_byte_array_new();

    lua_State *lua = luaL_newstate();
    luaL_openlibs(lua);
    luaL_requiref(lua, "core", open_core, 0);
    int status = luaL_loadfile(lua, argv[1]);
    for (int i = 2; status == LUA_OK && i < argc; i++)
        lua_pushstring(lua, argv[i]);
    if (status == LUA_OK && lua_pcall(lua, argc - 2, 0, 0) == LUA_OK)
        return 0;
    fprintf(stderr, "standin: %s\n", lua_tostring(lua, -1));
    return 1;
}
