#include "backends/libretro/slot_folder.h"

#include "backends/common/state_file.h"
#include "base/file.h"
#include "base/work.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool lr_slot_number(const char *prefix, const char *name, int *slot)
{
    const char *start = strrchr(prefix, '/') + 1;
    if (!g_str_has_prefix(name, start))
        return false;
    const char *digits = name + strlen(start);
    guint64 number = 0;
    if (*digits && !g_ascii_string_to_unsigned(digits, 10, 1, EMU_SLOT_MAX, &number, NULL))
        return false;
    *slot = (int)number;
    return true;
}

struct newcomer {
    const char *core_folder, *folder, *prefix;
    uint32_t crc32;
};

static void list_slots(const char *folder, const char *prefix, GPtrArray *paths)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    int slot = 0;
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        if (lr_slot_number(prefix, name, &slot))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    }
}

static int64_t time_of(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 ? info.st_mtim.tv_sec * SECONDS + info.st_mtim.tv_nsec / 1000 : 0;
}

static int newest_first(const void *a, const void *b)
{
    int64_t first = time_of(*(char *const *)a);
    int64_t second = time_of(*(char *const *)b);
    return (first < second) - (first > second);
}

/* Those in the core's folder itself are from before each file had a folder. */
static GPtrArray *slots_of_namesakes(const struct newcomer *newcomer)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    list_slots(newcomer->core_folder, newcomer->prefix, paths);
    g_autoptr(GDir) dir = g_dir_open(newcomer->core_folder, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *folder = g_build_filename(newcomer->core_folder, name, NULL);
        list_slots(folder, newcomer->prefix, paths);
    }
    g_ptr_array_sort(paths, newest_first);
    return paths;
}

static bool is_of_build(const char *path, uint32_t crc32)
{
    GString *content = file_read(path, LR_STATE_LIMIT, NULL);
    if (!content)
        return false;
    g_autoptr(GBytes) file = g_string_free_to_bytes(content);
    struct lr_state state;
    g_autoptr(GBytes) decoded = lr_state_decode(file, &state, NULL);
    return decoded && state.ours && state.crc32 == crc32;
}

/* A hard link is as good as a copy, since a save replaces the file, and it overwrites nothing. A
 * slot that cannot be linked stays where it is, and is empty here. */
static bool adopt_job(void *data, struct emu_error *err)
{
    (void)err;
    const struct newcomer *newcomer = data;
    g_autoptr(GPtrArray) paths = slots_of_namesakes(newcomer);
    if (paths->len == 0 || g_mkdir_with_parents(newcomer->folder, 0700) != 0)
        return true;
    for (unsigned i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        g_autofree char *own = g_build_filename(newcomer->folder, strrchr(path, '/'), NULL);
        if (access(own, F_OK) != 0 && is_of_build(path, newcomer->crc32) && link(path, own) != 0)
            g_debug("%s was not taken over", path);
    }
    return true;
}

char *lr_slot_prefix(struct lr *lr, const struct lr_line *player, struct emu_error *err)
{
    const struct lr_description *about = &player->description;
    g_autofree char *root = file_state_folder();
    g_autofree char *core_folder = g_build_filename(root, "slots", about->core_name, NULL);
    g_autofree char *folder = g_build_filename(core_folder, about->file_id, NULL);
    g_autofree char *game = g_strdelimit(g_strdup(about->status.game), "/", '_');
    g_autofree char *prefix = g_strdup_printf("%s/%s.state", folder, game);
    struct newcomer newcomer = {core_folder, folder, prefix,
                                (uint32_t)g_ascii_strtoull(about->status.crc32, NULL, 16)};
    if (access(folder, F_OK) != 0 && !work_run(lr->loop, adopt_job, &newcomer, err))
        return NULL;
    return g_steal_pointer(&prefix);
}
