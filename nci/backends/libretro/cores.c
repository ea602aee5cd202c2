#include "backends/libretro/cores.h"

#include "backends/common/config.h"
#include "base/file.h"

#include <string.h>

#define CORE_SUFFIX "_libretro.so"
#define FIRMWARE_LIMIT 64
#define INFO_LIMIT ((size_t)1024 * 1024)

/* The cores that Debian packages, in order of preference. Their extensions are here so that a
 * package can be named before it is installed. Those that many consoles use are left out. */
static const struct packaged {
    const char *name, *package, *extensions;
} packaged[] = {
    {"gambatte", "libretro-gambatte", "gb|gbc|dmg"},
    {"mgba", "libretro-mgba", "gba|gb|gbc"},
    {"nestopia", "libretro-nestopia", "nes|fds|unf|unif"},
    {"bsnes_mercury_performance", "libretro-bsnes-mercury-performance", "sfc|smc"},
    {"bsnes_mercury_balanced", "libretro-bsnes-mercury-balanced", "sfc|smc"},
    {"bsnes_mercury_accuracy", "libretro-bsnes-mercury-accuracy", "sfc|smc"},
    {"snes9x", "libretro-snes9x", "sfc|smc|swc|fig"},
    {"genesis_plus_gx", "libretro-genesisplusgx", "md|smd|gen|sms|gg|sg"},
    {"mednafen_pce_fast", "libretro-beetle-pce-fast", "pce"},
    {"mednafen_wswan", "libretro-beetle-wswan", "ws|wsc"},
    {"mednafen_vb", "libretro-beetle-vb", "vb|vboy"},
    {"mednafen_psx", "libretro-beetle-psx", "pbp"},
    {"desmume", "libretro-desmume", "nds"},
};

/* The .info files call these optional, because cartridges run without them. */
static const struct {
    const char *core, *extensions, *file;
} disk_firmware[] = {
    {"nestopia", "fds", "disksys.rom"},
    {"mednafen_pce_fast", "cue|ccd|chd|toc|m3u", "syscard3.pce"},
};

static const char *const system_core_folders[] = {
    "/usr/local/lib/libretro",
    ("/usr/lib/" MULTIARCH "/libretro"),
    "/usr/lib64/libretro",
    "/usr/lib/libretro",
};

static const char *const system_info_folders[] = {
    "/usr/local/share/libretro/info",
    "/usr/share/libretro/info",
};

static bool has(char *const *list, const char *word)
{
    return g_strv_contains((const char *const *)list, word);
}

static bool lists(const char *extensions, const char *extension)
{
    g_auto(GStrv) each = g_strsplit(extensions, "|", 0);
    return has(each, extension);
}

static size_t rank_of(const char *name)
{
    size_t rank = 0;
    while (rank < G_N_ELEMENTS(packaged) && strcmp(packaged[rank].name, name) != 0)
        rank++;
    return rank;
}

static const char *packaged_extensions(const char *name)
{
    size_t rank = rank_of(name);
    return rank < G_N_ELEMENTS(packaged) ? packaged[rank].extensions : "";
}

/* The folder that retroarch.cfg gives for `key`, else RetroArch's default. */
static char *retroarch_folder(const char *key, const char *usual)
{
    g_autofree char *own = g_build_filename(g_get_user_config_dir(), "retroarch", NULL);
    g_autoptr(GPtrArray) places = ra_config_places(own, g_get_home_dir());
    unsigned first = 0;
    while (first < places->len && !g_file_test(places->pdata[first], G_FILE_TEST_EXISTS))
        first++;
    if (first == places->len)
        return g_build_filename(own, usual, NULL);

    struct ra_config config;
    g_autofree char *program = g_path_get_dirname(places->pdata[first]);
    ra_config_init(&config, g_get_home_dir(), program, NULL);
    ra_config_add_file(&config, places->pdata[first], NULL);
    char *folder = ra_config_path(&config, key);
    ra_config_clear(&config);
    return folder ? folder : g_build_filename(own, usual, NULL);
}

static char *retroarch_info_folder(void)
{
    return retroarch_folder("libretro_info_path", "cores");
}

static GString *read_info_in(const char *folder, const char *name)
{
    g_autofree char *path = g_strdup_printf("%s/%s_libretro.info", folder, name);
    return file_read(path, INFO_LIMIT, NULL);
}

static void read_info(const struct lr_core *core, const char *info_folder, struct ra_config *info)
{
    g_autofree char *beside = g_path_get_dirname(core->path);
    g_autoptr(GString) text = read_info_in(beside, core->name);
    if (!text)
        text = read_info_in(info_folder, core->name);
    for (size_t i = 0; !text && i < G_N_ELEMENTS(system_info_folders); i++)
        text = read_info_in(system_info_folders[i], core->name);
    ra_config_init(info, NULL, NULL, NULL);
    if (text)
        ra_config_add_text(info, text->str, text->len);
}

static char **required_firmware(const struct ra_config *info)
{
    g_autoptr(GStrvBuilder) files = g_strv_builder_new();
    int count = ra_config_number(info, "firmware_count", 0, FIRMWARE_LIMIT, 0);
    for (int i = 0; i < count; i++) {
        g_autofree char *path_key = g_strdup_printf("firmware%d_path", i);
        g_autofree char *optional_key = g_strdup_printf("firmware%d_opt", i);
        const char *file = ra_config_text(info, path_key);
        if (file && !ra_config_switch(info, optional_key, false))
            g_strv_builder_add(files, file);
    }
    return g_strv_builder_end(files);
}

static struct lr_core *describe(const char *path, const char *info_folder)
{
    struct lr_core *core = g_new0(struct lr_core, 1);
    core->path = g_canonicalize_filename(path, NULL);
    core->name = g_path_get_basename(path);
    if (g_str_has_suffix(core->name, CORE_SUFFIX))
        core->name[strlen(core->name) - strlen(CORE_SUFFIX)] = '\0';

    struct ra_config info;
    read_info(core, info_folder, &info);
    const char *listed = ra_config_text(&info, "supported_extensions");
    g_autofree char *lower = g_ascii_strdown(listed ? listed : packaged_extensions(core->name), -1);
    core->extensions = g_strsplit(lower, "|", 0);
    core->system = g_strdup(ra_config_text(&info, "systemid"));
    core->firmware = required_firmware(&info);
    ra_config_clear(&info);
    return core;
}

void lr_core_free(struct lr_core *core)
{
    if (!core)
        return;
    g_free(core->name);
    g_free(core->path);
    g_free(core->system);
    g_strfreev(core->extensions);
    g_strfreev(core->firmware);
    g_free(core);
}

static void add_folder(GPtrArray *cores, GHashTable *seen, const char *folder,
                       const char *info_folder)
{
    g_autoptr(GDir) dir = folder ? g_dir_open(folder, 0, NULL) : NULL;
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_str_has_suffix(name, CORE_SUFFIX) && g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
            g_hash_table_add(seen, g_strdup(name)))
            g_ptr_array_add(cores, describe(path, info_folder));
    }
}

static int by_preference(const void *left, const void *right)
{
    const char *a = (*(struct lr_core *const *)left)->name;
    const char *b = (*(struct lr_core *const *)right)->name;
    int order = (int)rank_of(a) - (int)rank_of(b);
    return order ? order : strcmp(a, b);
}

/* RetroArch's own folder comes before the system's, since a state suits one build of a core. */
GPtrArray *lr_cores_installed(void)
{
    GPtrArray *cores = g_ptr_array_new_with_free_func((GDestroyNotify)lr_core_free);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *info_folder = retroarch_info_folder();
    g_autofree char *own = retroarch_folder("libretro_directory", "cores");
    add_folder(cores, seen, g_getenv("LIBRETRO_DIRECTORY"), info_folder);
    add_folder(cores, seen, own, info_folder);
    for (size_t i = 0; i < G_N_ELEMENTS(system_core_folders); i++)
        add_folder(cores, seen, system_core_folders[i], info_folder);
    g_ptr_array_sort(cores, by_preference);
    return cores;
}

char *lr_cores_names(const GPtrArray *cores)
{
    GString *names = g_string_new(cores->len ? NULL : "none");
    for (unsigned i = 0; i < cores->len; i++) {
        const struct lr_core *core = cores->pdata[i];
        g_string_append_printf(names, "%s%s", i ? ", " : "", core->name);
    }
    return g_string_free(names, FALSE);
}

bool lr_core_is_file(const char *wanted)
{
    return strchr(wanted, '/') || g_str_has_suffix(wanted, ".so");
}

static struct lr_core *core_in_file(const char *path, struct emu_error *err)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        emu_fail(err, EMU_NOT_FOUND, "there is no core file %s", path);
        return NULL;
    }
    g_autofree char *info_folder = retroarch_info_folder();
    return describe(path, info_folder);
}

/* So that bsnes-mercury is enough for bsnes_mercury_performance. */
static bool is_variant(const char *name, const char *family)
{
    return g_str_has_prefix(name, family) && name[strlen(family)] == '_';
}

static void fail_not_installed(const char *wanted, const char *name, const GPtrArray *cores,
                               struct emu_error *err)
{
    for (size_t i = 0; i < G_N_ELEMENTS(packaged); i++) {
        if (strcmp(packaged[i].name, name) == 0 || is_variant(packaged[i].name, name)) {
            emu_fail(err, EMU_NOT_FOUND, "the core %s is not installed; install the package %s",
                     wanted, packaged[i].package);
            return;
        }
    }
    g_autofree char *names = lr_cores_names(cores);
    emu_fail(err, EMU_NOT_FOUND, "no core is called '%s'; installed: %s", wanted, names);
}

struct lr_core *lr_core_named(const char *wanted, struct emu_error *err)
{
    if (lr_core_is_file(wanted))
        return core_in_file(wanted, err);

    g_autofree char *name = g_strdelimit(g_ascii_strdown(wanted, -1), "- ", '_');
    if (g_str_has_suffix(name, "_libretro"))
        *strrchr(name, '_') = '\0';
    g_autoptr(GPtrArray) cores = lr_cores_installed();
    for (unsigned i = 0; i < cores->len; i++) {
        if (g_ascii_strcasecmp(((struct lr_core *)cores->pdata[i])->name, name) == 0)
            return g_ptr_array_steal_index(cores, i);
    }
    for (unsigned i = 0; i < cores->len; i++) {
        if (is_variant(((struct lr_core *)cores->pdata[i])->name, name))
            return g_ptr_array_steal_index(cores, i);
    }
    fail_not_installed(wanted, name, cores, err);
    return NULL;
}

static void fail_no_core(const char *extension, const char *game, struct emu_error *err)
{
    for (size_t i = 0; i < G_N_ELEMENTS(packaged); i++) {
        if (lists(packaged[i].extensions, extension)) {
            emu_fail(err, EMU_UNSUPPORTED, "no installed core runs %s; install the package %s",
                     game, packaged[i].package);
            return;
        }
    }
    if (lists("7z|rar|gz|xz|bz2|zst|tar|zip", extension))
        emu_fail(err, EMU_UNSUPPORTED, "the game in %s is in a .%s archive; unpack it first", game,
                 extension);
    else if (*extension)
        emu_fail(err, EMU_UNSUPPORTED,
                 "no installed core runs .%s files such as %s; install one (the packages are "
                 "called libretro-NAME), or name one with --core",
                 extension, game);
    else
        emu_fail(err, EMU_UNSUPPORTED,
                 "%s has no extension to choose a core by; name one with --core", game);
}

static bool are_for_one_console(const GPtrArray *cores)
{
    const struct lr_core *first = cores->pdata[0];
    for (unsigned i = 1; i < cores->len; i++) {
        if (g_strcmp0(((struct lr_core *)cores->pdata[i])->system, first->system) != 0)
            return false;
    }
    return true;
}

struct lr_core *lr_core_for(const char *extension, const char *game, struct emu_error *err)
{
    g_autoptr(GPtrArray) cores = lr_cores_installed();
    for (unsigned i = cores->len; i-- > 0;) {
        if (!*extension || !has(((struct lr_core *)cores->pdata[i])->extensions, extension))
            g_ptr_array_remove_index(cores, i);
    }
    if (cores->len == 0) {
        fail_no_core(extension, game, err);
        return NULL;
    }
    const struct lr_core *best = cores->pdata[0];
    if (lists(packaged_extensions(best->name), extension) || are_for_one_console(cores))
        return g_ptr_array_steal_index(cores, 0);

    g_autofree char *names = lr_cores_names(cores);
    emu_fail(err, EMU_INVALID, "the name of %s does not tell its console; give --core one of: %s",
             game, names);
    return NULL;
}

char **lr_cores_extensions(void)
{
    g_autoptr(GString) all = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(packaged); i++)
        g_string_append_printf(all, "|%s", packaged[i].extensions);
    g_autoptr(GPtrArray) cores = lr_cores_installed();
    for (unsigned i = 0; i < cores->len; i++) {
        for (char **each = ((struct lr_core *)cores->pdata[i])->extensions; *each; each++)
            g_string_append_printf(all, "|%s", *each);
    }
    return g_strsplit(all->str + 1, "|", 0);
}

char *lr_bios_folder(const char *given, struct emu_error *err)
{
    if (!given)
        return retroarch_folder("system_directory", "system");
    if (!g_file_test(given, G_FILE_TEST_IS_DIR)) {
        emu_fail(err, EMU_NOT_FOUND, "--bios: there is no folder %s", given);
        return NULL;
    }
    return g_canonicalize_filename(given, NULL);
}

static bool is_in(const char *folder, const char *file)
{
    g_autofree char *path = g_build_filename(folder, file, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static bool fail_no_bios(const struct lr_core *core, const char *files, const char *folder,
                         struct emu_error *err)
{
    return emu_fail(err, EMU_NOT_FOUND,
                    "the core %s needs the BIOS file %s; put it in %s, or name its folder with "
                    "--bios",
                    core->name, files, folder);
}

bool lr_core_has_bios(const struct lr_core *core, const char *extension, const char *folder,
                      struct emu_error *err)
{
    for (size_t i = 0; i < G_N_ELEMENTS(disk_firmware); i++) {
        if (strcmp(disk_firmware[i].core, core->name) == 0 &&
            lists(disk_firmware[i].extensions, extension) && !is_in(folder, disk_firmware[i].file))
            return fail_no_bios(core, disk_firmware[i].file, folder, err);
    }

    /* An .info file calls each region's BIOS required, though a game needs only one. */
    for (char **file = core->firmware; *file; file++) {
        if (is_in(folder, *file))
            return true;
    }
    g_autofree char *files = g_strjoinv(" or ", core->firmware);
    return !*core->firmware || fail_no_bios(core, files, folder, err);
}

bool lr_core_refused(const struct lr_core *core, const char *game, const char *bios_folder,
                     bool asked_for_gpu, const char *last_words, struct emu_error *err)
{
    if (asked_for_gpu)
        return emu_fail(err, EMU_UNSUPPORTED,
                        "the core %s needs a GPU, which the built-in emulator does not give; use "
                        "a core that draws in software, or run it in RetroArch",
                        core->name);

    g_autoptr(GString) why = g_string_new(NULL);
    if (last_words && *last_words)
        g_string_append_printf(why, "; it said: %s", last_words);
    for (char **file = core->firmware; *file; file++) {
        if (!is_in(bios_folder, *file))
            g_string_append_printf(why, "; it may need %s/%s", bios_folder, *file);
    }
    return emu_fail(err, EMU_INVALID, "the core %s refuses %s%s", core->name, game,
                    why->len ? why->str : "; check that it is a whole ROM for that console");
}
