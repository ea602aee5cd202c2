#include "backends/libretro/binding_codec.h"

static void put_map(GByteArray *out, const struct memory_map *map)
{
    lr_put_text(out, map->console ? map->console->id : NULL);
    lr_put_text(out, map->hint);
    LR_PUT(out, map->has_bus);
    LR_PUT(out, map->ram_size);
    LR_PUT(out, map->quirks);
    LR_PUT(out, map->regions->len);
    lr_put(out, map->regions->data, map->regions->len * sizeof(struct region));
}

static struct memory_map *get_map(struct lr_reader *reader)
{
    struct memory_map *map = map_new();
    map->console = console_find(lr_get_text(reader));
    const char *hint = lr_get_text(reader);
    map->hint = *hint ? g_strdup(hint) : NULL;
    LR_GET(reader, map->has_bus);
    LR_GET(reader, map->ram_size);
    LR_GET(reader, map->quirks);
    unsigned count;
    LR_GET(reader, count);
    const uint8_t *regions = lr_get_bytes(reader, count * sizeof(struct region));
    if (regions)
        g_array_append_vals(map->regions, regions, count);
    return map;
}

/* The other process has no definitions, and needs none: it moves bytes and compares numbers. */
static struct type bare(struct type type)
{
    if (type_is_compound(&type))
        return (struct type){.kind = TYPE_HEX, .size = type.size, .order = type.order};
    type.definition = NULL;
    return type;
}

static void put_value(GByteArray *out, const struct value *value)
{
    struct type type = bare(value->type);
    LR_PUT(out, type);
    LR_PUT(out, value->place);
    LR_PUT(out, value->index_count);
    for (unsigned i = 0; i < value->index_count; i++) {
        struct value_index index = value->indexes[i];
        index.type = bare(index.type);
        LR_PUT(out, index);
    }
}

static void get_value(struct lr_reader *reader, struct value *value)
{
    *value = (struct value){.typed = true};
    LR_GET(reader, value->type);
    LR_GET(reader, value->place);
    LR_GET(reader, value->index_count);
    reader->bad |= value->index_count > VALUE_INDEX_LIMIT;
    for (unsigned i = 0; !reader->bad && i < value->index_count; i++)
        LR_GET(reader, value->indexes[i]);
}

void lr_put_bindings(GByteArray *out, const GPtrArray *bindings)
{
    LR_PUT(out, bindings->len);
    for (unsigned i = 0; i < bindings->len; i++) {
        const struct binding *binding = bindings->pdata[i];
        bool writing = binding->wanted != NULL;
        if (i == 0)
            put_map(out, binding->map);
        put_value(out, &binding->value);
        LR_PUT(out, writing);
        if (writing) {
            lr_put(out, binding->wanted, binding->value.type.size);
            lr_put(out, binding->mask, binding->value.type.size);
        }
    }
}

static struct binding *get_binding(struct lr_reader *reader, struct memory_map *map,
                                   struct emu_error *err)
{
    struct value value;
    bool writing;
    get_value(reader, &value);
    LR_GET(reader, writing);
    if (reader->bad) {
        emu_fail(err, EMU_IO, "a list of values arrived cut short");
        return NULL;
    }
    struct binding *binding = binding_new(map, &value, writing, err);
    if (binding && writing) {
        lr_get(reader, binding->wanted, value.type.size);
        lr_get(reader, binding->mask, value.type.size);
    }
    return binding;
}

GPtrArray *lr_get_bindings(struct lr_reader *reader, struct emu_error *err)
{
    GPtrArray *bindings = bindings_new();
    unsigned count;
    LR_GET(reader, count);
    if (count == 0)
        return bindings;
    struct memory_map *map = get_map(reader);
    while (bindings && bindings->len < count) {
        struct binding *binding = get_binding(reader, map, err);
        if (binding)
            g_ptr_array_add(bindings, binding);
        else
            g_clear_pointer(&bindings, g_ptr_array_unref);
    }
    map_unref(map);
    return bindings;
}
