/* stable-retro's data.json: the variables that a game's reward is made of. */
#include "base/text.h"
#include "features/labels/formats/reader.h"

#include <string.h>

#define WIDEST 8 /* bytes */

/* Where its addresses are not those of the bus, they count main RAM from here. */
static const struct {
    const char *console;
    uint32_t start;
} main_rams[] = {{"atari_2600", 0x80}, {"pc_engine", 0xf80000}};

/* "<u2" is the order, the kind and the bytes. What has no type here is taken as its bytes: mixed
 * orders, more than 32 bits, and a digit in each of several bytes. */
static bool parse_type(const char *text, struct type *type)
{
    text += strspn(text, " \t");
    size_t marks = strspn(text, "<>|=");
    char kind = g_ascii_tolower(text[marks]);
    int64_t size = 0;
    if (marks < 1 || marks > 2 || !kind || !strchr("uidn", kind) ||
        !text_number(text + marks + 1, "", 1, WIDEST, &size, NULL))
        return false;
    *type = label_type_of_size((uint64_t)size);
    if (kind == 'n' && size == 1)
        return label_type_of_mask(0x0f, type);
    if (size > 4 || kind == 'n' || (size > 1 && (marks == 2 || *text == '|'))) {
        type->kind = TYPE_HEX;
        return true;
    }
    if (kind != 'u')
        type->kind = kind == 'i' ? TYPE_SIGNED : TYPE_BCD;
    type->order = *text == '>' ? ORDER_BIG : ORDER_LITTLE;
    return true;
}

/* Narrows the label to the bits of the mask, if they are all of it or a run in one byte. */
static bool apply_mask(struct label *label, uint64_t mask)
{
    unsigned size = label->type.size;
    if (label->type.kind != TYPE_UNSIGNED && label->type.kind != TYPE_SIGNED)
        return false;
    uint64_t all = (UINT64_C(1) << 8 * size) - 1;
    mask &= all;
    if (mask == all) {
        label->type.kind = TYPE_UNSIGNED;
        return true;
    }
    unsigned byte = (unsigned)MAX(0, g_bit_nth_lsf(mask, -1)) / 8;
    label->address += label->type.order == ORDER_BIG ? size - 1 - byte : byte;
    return label_type_of_mask((uint32_t)(mask >> 8 * byte), &label->type);
}

static bool take_variable(struct reader *reader, const cJSON *variable)
{
    const cJSON *address = cJSON_GetObjectItem(variable, "address");
    const cJSON *mask = cJSON_GetObjectItem(variable, "mask");
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItem(variable, "type"));
    struct type type;
    if (!json_is_integer(address) || address->valuedouble < 0 ||
        address->valuedouble > UINT32_MAX || (mask && !json_is_integer(mask)) || !text ||
        !parse_type(text, &type))
        return false;

    struct label *label = reader_add(reader, reader_keep(reader, "%s", variable->string), LABEL_BUS,
                                     (uint32_t)address->valuedouble);
    label->type = type;
    label->ram_only = true;
    if (mask && !apply_mask(label, (uint64_t)(int64_t)mask->valuedouble))
        label->omission = READER_NO_TYPE;
    for (size_t i = 0; i < G_N_ELEMENTS(main_rams); i++) {
        if (reader_runs(reader, main_rams[i].console)) {
            label->space = LABEL_REGION;
            label->memory = "wram";
            label->address -= main_rams[i].start;
        }
    }
    return true;
}

void read_retro_data(struct reader *reader, const cJSON *info)
{
    reader->file->format = "stable-retro data.json";
    reader->file->counted = "variable";
    for (const cJSON *variable = info->child; variable; variable = variable->next) {
        reader->number++;
        if (!take_variable(reader, variable))
            reader_skip_entry(reader, variable, "a decimal address, and a type such as \"<u2\"");
    }
}
