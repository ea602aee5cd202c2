#include "backends/bizhawk/origin.h"

#include "base/text.h"

#include <cJSON.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

#define MEMBER_LIMIT (256U * 1024) /* once inflated */
#define SHOWN_PATH 160
#define SHOWN_VALUE 64
#define DEVELOPER_BUILD "GIT "

/* Each is the line of a member that BizHawk compares: empty without the member, NULL if unknown. */
struct origin {
    char *release;
    char *settings;
};

static char *inflate_text(struct bz_bytes packed)
{
    z_stream stream = {.next_in = packed.data, .avail_in = (unsigned)packed.length};
    if (inflateInit2(&stream, -MAX_WBITS) != Z_OK)
        return NULL;
    g_autofree char *text = g_malloc((size_t)MEMBER_LIMIT);
    stream.next_out = (Bytef *)text;
    stream.avail_out = MEMBER_LIMIT;
    int outcome = inflate(&stream, Z_FINISH);
    inflateEnd(&stream);
    return outcome == Z_STREAM_END ? g_strndup(text, stream.total_out) : NULL;
}

static char *text_of(struct bz_member member)
{
    switch (member.form) {
    case BZ_MEMBER_ABSENT:
        return g_strdup("");
    case BZ_MEMBER_STORED:
        return g_strndup((const char *)member.bytes.data, member.bytes.length);
    case BZ_MEMBER_DEFLATED:
        return inflate_text(member.bytes);
    default:
        return NULL;
    }
}

/* Line ends differ between Windows and Linux, and BizHawk leaves them out. */
static char *first_line(struct bz_member member)
{
    g_autofree char *text = text_of(member);
    if (!text)
        return NULL;
    const char *start = text + text_mark_length(text);
    start += strspn(start, "\r\n");
    return g_strndup(start, strcspn(start, "\r\n"));
}

static struct origin origin_of(struct bz_state_members members)
{
    return (struct origin){first_line(members.release), first_line(members.settings)};
}

static void origin_clear(struct origin *origin)
{
    g_free(origin->release);
    g_free(origin->settings);
}

static char *shown(const char *text, size_t limit)
{
    g_autofree char *printable = text_printable(text);
    return text_abridge(printable, limit);
}

static bool require_same_release(const char *name, const char *its, const char *ours,
                                 struct emu_error *err)
{
    if (!its || !ours || !*ours || strcmp(its, ours) == 0)
        return true;
    /* Such a build loads the states of any release without asking. */
    if (g_str_has_prefix(ours, DEVELOPER_BUILD))
        return true;
    g_autofree char *its_shown = shown(*its ? its : "one that it does not name", SHOWN_VALUE);
    g_autofree char *ours_shown = shown(ours, SHOWN_VALUE);
    return emu_fail(err, EMU_INVALID,
                    "%s is of another release of BizHawk (%s) than this one (%s); load it in that "
                    "release, or try it from BizHawk's own menu",
                    name, its_shown, ours_shown);
}

/* A state names its core only by the class of the settings: "Namespace.Core+Class, Assembly". */
static char *class_of(const cJSON *settings)
{
    const char *type = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(settings, "$type"));
    if (!type)
        return g_strdup("none");
    g_autofree char *full = g_strndup(type, strcspn(type, ","));
    const char *dot = strrchr(full, '.');
    return shown(dot ? dot + 1 : full, SHOWN_VALUE);
}

static char *value_of(const cJSON *settings, const char *key)
{
    char *json = cJSON_PrintUnformatted(cJSON_GetObjectItemCaseSensitive(settings, key));
    char *value = shown(json ? json : "not set", SHOWN_VALUE);
    cJSON_free(json);
    return value;
}

/* The first key of `one` that `other` lacks or has another value for. */
static const char *differing_key(const cJSON *one, const cJSON *other)
{
    if (!cJSON_IsObject(one))
        return NULL;
    for (const cJSON *item = one->child; item; item = item->next) {
        if (!cJSON_Compare(item, cJSON_GetObjectItemCaseSensitive(other, item->string), true))
            return item->string;
    }
    return NULL;
}

static void explain_settings(const char *name, const cJSON *its, const cJSON *ours,
                             struct emu_error *err)
{
    g_autofree char *its_class = class_of(its);
    g_autofree char *our_class = class_of(ours);
    if (strcmp(its_class, our_class) != 0) {
        emu_fail(err, EMU_INVALID,
                 "%s is of another core (sync settings: %s) than the running one (%s); choose its "
                 "core in BizHawk",
                 name, its_class, our_class);
        return;
    }
    const char *key = differing_key(its, ours);
    if (!key)
        key = differing_key(ours, its);
    if (!key) {
        emu_fail(err, EMU_INVALID,
                 "%s spells its sync settings (%s) otherwise than the running core does, so "
                 "BizHawk would not load it",
                 name, its_class);
        return;
    }
    g_autofree char *key_shown = shown(key, SHOWN_VALUE);
    g_autofree char *its_value = value_of(its, key);
    g_autofree char *our_value = value_of(ours, key);
    emu_fail(err, EMU_INVALID,
             "%s has other sync settings: %s is %s in it, and %s in the running core; change that "
             "in BizHawk and reboot the core",
             name, key_shown, its_value, our_value);
}

static bool require_same_settings(const char *name, struct origin its, struct origin ours,
                                  struct emu_error *err)
{
    if (!its.settings || !ours.settings || strcmp(its.settings, ours.settings) == 0)
        return true;
    /* Without settings here, BizHawk compares nothing, and the state may be a later release's. */
    if (!*ours.settings && g_strcmp0(its.release, ours.release) != 0)
        return true;
    cJSON *its_json = cJSON_Parse(its.settings);
    cJSON *our_json = cJSON_Parse(ours.settings);
    explain_settings(name, cJSON_GetObjectItemCaseSensitive(its_json, "o"),
                     cJSON_GetObjectItemCaseSensitive(our_json, "o"), err);
    cJSON_Delete(its_json);
    cJSON_Delete(our_json);
    return false;
}

static char *name_of(uint16_t slot, const char *path)
{
    if (path)
        return shown(path, SHOWN_PATH);
    if (slot == BZ_SLOT_SELECTED)
        return g_strdup("the state in the selected slot");
    return g_strdup_printf("the state in slot %u", slot);
}

bool bz_require_same_origin(struct bz *bz, uint16_t slot, const char *path, int64_t runs_for,
                            struct emu_error *err)
{
    g_auto(bz_call) call = bz_call_new(false);
    call.runs_for = runs_for;
    bz_put_examine(call.batch, slot, path);
    if (!bz_link_run(bz->link, &call, err))
        return false;
    /* An older bridge cannot examine states, and still loads them. */
    if (bz_unsupported(call.results))
        return true;
    struct bz_state_members state;
    struct bz_state_members running;
    if (!bz_take_examined(&call.results, &state, &running, err))
        return false;

    g_autofree char *name = name_of(slot, path);
    struct origin its = origin_of(state);
    struct origin ours = origin_of(running);
    bool same = require_same_release(name, its.release, ours.release, err) &&
                require_same_settings(name, its, ours, err);
    origin_clear(&its);
    origin_clear(&ours);
    return same;
}
