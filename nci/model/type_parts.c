/* The parts of arrays and structs. */
#include "model/type.h"

#include <string.h>

bool type_is_compound(const struct type *type)
{
    return type->kind == TYPE_ARRAY || type->kind == TYPE_STRUCT;
}

struct type type_element(const struct type *array)
{
    g_assert(array->counts[0] > 0);
    struct type element = *array;
    element.size /= array->counts[0];
    element.rank--;
    for (unsigned i = 1; i < TYPE_RANK_LIMIT; i++)
        element.counts[i - 1] = i < array->rank ? array->counts[i] : 0;
    element.counts[TYPE_RANK_LIMIT - 1] = 0;
    if (element.rank == 0)
        element.kind = array->element_kind;
    return element;
}

struct type type_innermost(const struct type *type)
{
    struct type element = *type;
    while (element.kind == TYPE_ARRAY)
        element = type_element(&element);
    return element;
}

struct member type_member(const struct type *type, unsigned index)
{
    struct member member = g_array_index(type->definition->members, struct member, index);
    if (member.type.order == ORDER_CONSOLE)
        member.type.order = type->order;
    return member;
}

bool type_find_member(const struct type *type, const char *name, struct member *member,
                      struct emu_error *err)
{
    const GArray *members = type->definition->members;
    for (unsigned i = 0; i < members->len; i++) {
        *member = type_member(type, i);
        if (strcmp(member->name, name) == 0)
            return true;
    }
    g_autoptr(GString) names = g_string_new(NULL);
    for (unsigned i = 0; i < members->len; i++)
        g_string_append_printf(names, " %s", type_member(type, i).name);
    return emu_fail(err, EMU_NOT_FOUND, "%s has no member \"%s\"; it has:%s",
                    type->definition->name, name, names->str);
}

uint64_t type_weight(const struct type *type)
{
    struct type element = type_innermost(type);
    if (element.kind != TYPE_STRUCT)
        return type->size;
    return MIN(type->size / element.size * element.definition->weight, UINT32_MAX);
}

uint64_t type_columns(const struct type *type)
{
    struct type element = type_innermost(type);
    if (element.kind != TYPE_STRUCT)
        return 1;
    return MIN(type->size / element.size * element.definition->columns, UINT32_MAX);
}

/* NOLINTNEXTLINE(misc-no-recursion): structs nest to a limit */
bool type_each_leaf(const struct type *type, unsigned offset, type_leaf_fn *fn, void *data)
{
    if (type->kind == TYPE_ARRAY) {
        struct type element = type_innermost(type);
        for (unsigned at = 0; at < type->size; at += element.size) {
            if (!type_each_leaf(&element, offset + at, fn, data))
                return false;
        }
        return true;
    }
    if (type->kind != TYPE_STRUCT)
        return fn(data, type, offset);
    for (unsigned i = 0; i < type->definition->members->len; i++) {
        struct member member = type_member(type, i);
        if (!type_each_leaf(&member.type, offset + member.offset, fn, data))
            return false;
    }
    return true;
}
