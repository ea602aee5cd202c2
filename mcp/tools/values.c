/* Reading and writing: typed values, and ranges of bytes. */
#include "features/live/value_io.h"

#include "base/text.h"
#include "features/store/variables.h"
#include "model/compound.h"
#include "tools/tools.h"

#include <inttypes.h>
#include <string.h>

#define ROW 16
#define DEFAULT_LENGTH 64

cJSON *tool_value_json(const struct type *type, const uint8_t *bytes)
{
    return compound_json(type, bytes);
}

bool tool_check_value(struct call *call, const char *value, bool writing)
{
    g_autoptr(game_t) game = session_game(call->session, &call->err);
    g_autoptr(binding_t) binding =
        game ? value_bind_text(call->session, game, value, writing, &call->err) : NULL;
    return binding != NULL;
}

char *tool_value_text(struct call *call, const char *value, const cJSON *given)
{
    if (cJSON_IsString(given))
        return arg_text(given);

    struct value parsed;
    if (!value_parse(value, &parsed, &call->err))
        return NULL;
    if (!parsed.typed || *parsed.needs) {
        g_autoptr(game_t) game = session_game(call->session, &call->err);
        if (!game || !variables_substitute(call->session, game, value, &parsed, &call->err))
            return NULL;
    }
    if (type_is_compound(&parsed.type))
        return json_print(given);
    if (!cJSON_IsNumber(given))
        emu_fail(&call->err, EMU_INVALID, "%s is no array or struct, so it takes a single value",
                 value);
    else if (type_is_number(&parsed.type))
        return arg_text(given);
    else /* as digits of a hex value, the number 10 would store sixteen */
        emu_fail(&call->err, EMU_INVALID,
                 "%s holds hex or text, so it takes a string, not a number", value);
    return NULL;
}

/* Among several values, a failure names the one that it is about. */
static bool add_value(struct call *call, GArray *values, const cJSON *all, const char *text)
{
    if (value_list_add(values, text, &call->err))
        return true;
    if (all->child->next)
        emu_fail(&call->err, call->err.code, "%s: %s", text, call->err.text);
    return call_blame(call, "values");
}

static GArray *listed_values(struct call *call)
{
    g_autoptr(GArray) values = value_list_new();
    const cJSON *list = json_get(call->args, "values");
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, list) {
        if (!add_value(call, values, list, item->valuestring))
            return NULL;
    }
    return g_steal_pointer(&values);
}

bool tool_check_values(struct call *call)
{
    g_autoptr(GArray) values = listed_values(call);
    if (!values)
        return false;
    return values->len == 0 || values_check(call->session, values, &call->err) ||
           call_blame(call, "values");
}

bool tool_read_values(struct call *call, cJSON *report)
{
    g_autoptr(GArray) values = listed_values(call);
    if (!values)
        return false;
    g_autoptr(GPtrArray) bindings = values_read(call->session, values, &call->err);
    if (!bindings)
        return call_blame(call, "values");

    cJSON *shown = cJSON_AddObjectToObject(report, "values");
    for (unsigned i = 0; i < bindings->len; i++) {
        const struct binding *binding = bindings->pdata[i];
        const char *name = value_list_at(values, i)->text;
        if (!json_get(shown, name))
            cJSON_AddItemToObject(shown, name,
                                  tool_value_json(&binding->value.type, binding->bytes));
    }
    return true;
}

/* Bytes at `address`: raw ones of a space, or else those of a PLACE, which are a hexN value. */
struct range {
    bool raw;
    int space;
    struct place place;
    struct place shown; /* the same, but a name's gives way to its address once it is read */
    char *address;
};

static void range_clear(struct range *range)
{
    g_free(range->address);
}

typedef struct range range_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(range_t, range_clear)

static bool parse_range(struct call *call, struct range *range)
{
    const char *space = arg_string(call->args, "space");
    g_autofree char *address = arg_text(json_get(call->args, "address"));
    struct place place = {0};
    struct value value;
    if (value_parse(address, &value, NULL) && value.typed)
        return emu_fail(&call->err, EMU_INVALID,
                        "`address` takes a PLACE, which has no type; %s belongs in `values`",
                        address);
    if (space ? !text_number(address, "with `space`, it", 0, UINT32_MAX, place.offsets, &call->err)
              : !place_parse(address, &place, &call->err))
        return call_blame(call, "address");
    *range = (struct range){
        .raw = space != NULL,
        .space = g_strcmp0(space, "ram") == 0 ? EMU_SPACE_RAM : EMU_SPACE_MEM,
        .place = place,
        .shown = place,
        .address = g_steal_pointer(&address),
    };
    return true;
}

static struct listed_value range_value(const struct range *range, size_t length)
{
    struct type hex = {.kind = TYPE_HEX, .size = (unsigned)length};
    return (struct listed_value){range->address,
                                 {.typed = true, .type = hex, .place = range->place}};
}

static uint64_t raw_start(const struct range *range)
{
    return (uint64_t)range->place.offsets[0];
}

/* A row starts with its own place, or with its distance from one that has no fixed address. */
static void label_row(struct call *call, const struct place *place, size_t at)
{
    if (place->depth > 0 || place->base == PLACE_VARIABLE)
        call_say(call, "+0x%04zX: ", at);
    else
        call_say(call, "%s%s0x%04" PRIX64 ": ", place->name, *place->name ? ":" : "",
                 (uint64_t)place->offsets[0] + at);
}

/* `extent` is the argument that goes with `address`. */
static bool check_form(struct call *call, const char *extent, bool required)
{
    bool address = json_get(call->args, "address");
    bool sized = json_get(call->args, extent);
    if (json_get(call->args, "values") ? !address && !sized && !json_get(call->args, "space")
                                       : address && (sized || !required))
        return true;
    return emu_fail(&call->err, EMU_INVALID, "give either `values`, or `address` and `%s`", extent);
}

/* Where a value that has been read lies, as a place without pointers if a region holds it. */
static struct place address_of(const struct binding *binding)
{
    const struct place *place = &binding->value.place;
    const struct location *at = &binding->hops[place->depth];
    const struct region *region = map_region_holding(binding->map, at, 1);
    if (!binding_moves(binding) || !region)
        return *place;
    struct place fixed = {.base = PLACE_REGION,
                          .offsets = {(int64_t)(at->address - region->start.address)}};
    g_strlcpy(fixed.name, region->name, sizeof fixed.name);
    return fixed;
}

static bool read_whole(struct call *call, struct range *range, uint8_t *bytes, size_t length)
{
    struct listed_value value = range_value(range, length);
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof value);
    g_array_append_val(values, value);
    g_autoptr(GPtrArray) bindings = values_read(call->session, values, &call->err);
    if (!bindings)
        return false;
    const struct binding *binding = bindings->pdata[0];
    memcpy(bytes, binding->bytes, length);
    if (range->place.base == PLACE_VARIABLE)
        range->shown = address_of(binding);
    return true;
}

static bool met_an_edge(const struct call *call)
{
    return call->err.code == EMU_UNMAPPED || call->err.code == EMU_PAST_END;
}

/* A value is read whole or not at all, so where memory ends first, this bisects for the longest
 * one that fits. The bytes are those of one read. */
static bool read_range(struct call *call, struct range *range, uint8_t *bytes, size_t *length)
{
    if (range->raw)
        return call_read(call, range->space, raw_start(range), bytes, length);
    if (read_whole(call, range, bytes, *length))
        return true;
    if (!met_an_edge(call) || !read_whole(call, range, bytes, 1))
        return call_blame(call, "address");

    size_t too_long = *length;
    for (*length = 1; too_long - *length > 1;) {
        size_t middle = (*length + too_long) / 2;
        if (read_whole(call, range, bytes, middle))
            *length = middle;
        else if (met_an_edge(call))
            too_long = middle;
        else
            return false;
    }
    return true;
}

static bool read_memory(struct call *call)
{
    if (!check_form(call, "length", false))
        return false;
    if (json_get(call->args, "values"))
        return tool_read_values(call, call_data(call));

    uint8_t bytes[TYPE_SIZE_LIMIT];
    size_t wanted =
        json_get(call->args, "length") ? (size_t)arg_integer(call->args, "length") : DEFAULT_LENGTH;
    size_t length = wanted;
    g_auto(range_t) range = {0};
    if (!parse_range(call, &range) || !read_range(call, &range, bytes, &length))
        return false;
    for (size_t at = 0; at < length; at += ROW) {
        g_string_append(call->text, at > 0 ? "\n" : "");
        label_row(call, &range.shown, at);
        hex_append(call->text, bytes + at, MIN(length - at, ROW));
    }
    return length == wanted ||
           call_say(call, "\nThis stretch of memory ends after %zu of %zu bytes", length, wanted);
}

static bool write_values(struct call *call)
{
    g_autoptr(GArray) values = value_list_new();
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    const cJSON *map = json_get(call->args, "values");
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, map) {
        char *text = tool_value_text(call, item->string, item);
        if (!text)
            return call_blame(call, "values");
        g_ptr_array_add(texts, text);
        if (!add_value(call, values, map, item->string))
            return false;
    }
    if (!values_write(call->session, values, (const char *const *)texts->pdata, &call->err))
        return call_blame(call, "values");
    return call_say(call, "Wrote %u value%s", texts->len, texts->len == 1 ? "" : "s");
}

/* Groups of whole bytes between blanks or commas, each with an optional 0x. */
static bool parse_hex(struct call *call, GByteArray *bytes)
{
    g_auto(GStrv) words = text_words(arg_string(call->args, "hex"), " \t\r\n,");
    for (char **word = words; *word; word++) {
        const char *at = *word + (g_ascii_strncasecmp(*word, "0x", 2) == 0 ? 2 : 0);
        do {
            int byte = text_hex_byte(at);
            if (byte < 0)
                return emu_fail(&call->err, EMU_INVALID,
                                "`hex` takes two hex digits a byte, as in \"0A FF\", not \"%s\"",
                                *word);
            g_byte_array_append(bytes, &(uint8_t){(uint8_t)byte}, 1);
            at += 2;
        } while (*at);
    }
    return (bytes->len > 0 && bytes->len <= TYPE_SIZE_LIMIT) ||
           emu_fail(&call->err, EMU_RANGE, "`hex` must hold from 1 to %d bytes, not %u",
                    TYPE_SIZE_LIMIT, bytes->len);
}

static bool write_place(struct call *call, const struct range *range, const GByteArray *bytes)
{
    if (!emu_may_change(call->emu, &call->err))
        return false;
    struct listed_value value = range_value(range, bytes->len);
    g_autoptr(game_t) game = session_game(call->session, &call->err);
    struct binding *binding =
        game ? value_bind(call->session, game, &value, true, &call->err) : NULL;
    if (!binding)
        return false;
    g_autoptr(GPtrArray) bindings = bindings_new();
    g_ptr_array_add(bindings, binding);
    memcpy(binding->wanted, bytes->data, bytes->len);
    return bindings_write(game, bindings, NULL, &call->err);
}

static bool write_range(struct call *call, const struct range *range, const GByteArray *bytes)
{
    if (range->raw)
        return call_write(call, range->space, raw_start(range), bytes);
    return write_place(call, range, bytes) || call_blame(call, "address");
}

static bool write_memory(struct call *call)
{
    if (!check_form(call, "hex", true))
        return false;
    if (json_get(call->args, "values"))
        return write_values(call);

    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_auto(range_t) range = {0};
    return parse_hex(call, bytes) && parse_range(call, &range) &&
           write_range(call, &range, bytes) &&
           call_say(call, "Wrote %u byte%s", bytes->len, bytes->len == 1 ? "" : "s");
}

#define ADDRESS_ARG                                                                                \
    {                                                                                              \
        "address", ARG_INTEGER_OR_STRING, "A PLACE: \"0xC000\", \"wram:0x10\"", .max = UINT32_MAX  \
    }
#define SPACE_ARG                                                                                  \
    {                                                                                              \
        "space", ARG_STRING,                                                                       \
            "Rarely needed: `address` is a plain offset into this space, with bytes as the core "  \
            "stores them",                                                                         \
            .choices = CHOICES("mem", "ram")                                                       \
    }

static const struct arg read_args[] = {
    VALUES_ARG("VALUEs: [\"lives\", \"u16@0xC012\"]"),
    ADDRESS_ARG,
    {"length", ARG_INTEGER, "With address; default " G_STRINGIFY(DEFAULT_LENGTH), .min = 1,
     .max = TYPE_SIZE_LIMIT},
    SPACE_ARG,
    {0},
};

static const struct arg write_args[] = {
    {"values", ARG_MAP, "Each VALUE and what to store: {\"lives\": 9, \"u16@0xC012\": \"0x1F4\"}",
     .min = 1, .max = VALUES_LIMIT, .items = ITEMS(ARG_DATA)},
    ADDRESS_ARG,
    {"hex", ARG_STRING, "Up to 4096 bytes, in memory order: \"0A FF 10\""},
    SPACE_ARG,
    {0},
};

const struct tool value_tools[] = {
    {"emu_read", read_memory,
     .description = "Read several typed `values` from one frame, or `length` bytes at `address` as "
                    "a hex dump. A VALUE is a name from emu_vars, or TYPE@PLACE: u8@0xC010, "
                    "s16be@wram:0x12, str8@ram:0x40, or through a pointer u32@[0x02000010]+4.",
     .args = read_args},
    {"emu_write", write_memory, TOOL_CHANGES_GAME | TOOL_DESTRUCTIVE | TOOL_IDEMPOTENT,
     "Write several typed `values` in one frame, or `hex` bytes at `address`. The game may "
     "overwrite them; emu_freeze holds a value.",
     write_args},
    {0},
};

const char value_instructions[] =
    "A VALUE is a variable's name or TYPE@PLACE, as in u8@0xC010. TYPE: u8 s8 u16 s16 u24 s24 u32 "
    "s32 f32 bcd8 bcd16 bcd24 bcd32 bit0..bit7, or hexN or strN for N bytes; in the console's byte "
    "order unless le or be is appended. PLACE: a bus address as the console's CPU sees it "
    "(0xC010), an offset in a region that emu_status lists (wram:0x10), or one in ram (ram:0x10), "
    "which is RetroArch's CHEEVOS space or BizHawk's main memory, then any +N or -N. [PLACE] "
    "follows the pointer stored there: u8@[0x02000010]+0x8c. Numbers are decimal or 0x hex. "
    "A TYPE is also an array (u8[16]), a struct or enum from emu_vars define_type, or text through "
    "a character table (str8:font); these are read and written as JSON, and their members are "
    "VALUEs: enemies[2].hp.";
