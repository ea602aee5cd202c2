#include "features/labels/formats/dwarf_types.h"

#include "features/labels/formats/naming.h"
#include "model/definitions.h"

#include <dwarf.h>
#include <inttypes.h>
#include <string.h>

#define STEPS_LIMIT 20000000
#define TEXT_LIMIT ((size_t)8 * 1024 * 1024) /* of all of a file's definitions */
#define NESTING_LIMIT 64                     /* of entries that refer to each other */

/* A type of ours: `element`, or with a rank an array of it. A size of 0 is no type. */
struct shape {
    const char *element;
    unsigned size;
    unsigned rank, counts[TYPE_RANK_LIMIT];
    unsigned depth; /* of its structs */
    bool is_text;   /* the element is C's plain char */
};

struct dwarf_types {
    struct reader *reader;
    bool big_endian;
    GHashTable *shapes;  /* of structs and enums, by their entry's place */
    GHashTable *defined; /* this file's definitions, by name */
    size_t steps, text;
    unsigned nesting;
};

/* A struct's definition as it grows. */
struct layout {
    GString *text;
    GHashTable *names;
    unsigned size, depth;
};

struct dwarf_types *dwarf_types_new(struct reader *reader, bool big_endian)
{
    struct dwarf_types *types = g_new(struct dwarf_types, 1);
    *types = (struct dwarf_types){.reader = reader,
                                  .big_endian = big_endian,
                                  .shapes = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                                  .defined = g_hash_table_new(g_str_hash, g_str_equal)};
    return types;
}

void dwarf_types_free(struct dwarf_types *types)
{
    g_hash_table_unref(types->shapes);
    g_hash_table_unref(types->defined);
    g_free(types);
}

bool dwarf_types_spend(struct dwarf_types *types)
{
    return ++types->steps <= STEPS_LIMIT;
}

static bool first_child(struct dwarf_types *types, Dwarf_Die *parent, Dwarf_Die *child)
{
    return dwarf_types_spend(types) && dwarf_child(parent, child) == 0;
}

static bool next_child(struct dwarf_types *types, Dwarf_Die *child)
{
    return dwarf_types_spend(types) && dwarf_siblingof(child, child) == 0;
}

/* Only the signed forms have a sign: 200 in one byte is not -56. */
static bool number_of(Dwarf_Die *die, unsigned name, int64_t *number)
{
    Dwarf_Attribute attribute;
    Dwarf_Word word = 0;
    if (!dwarf_attr_integrate(die, name, &attribute))
        return false;
    unsigned form = dwarf_whatform(&attribute);
    if (form == DW_FORM_sdata || form == DW_FORM_implicit_const)
        return dwarf_formsdata(&attribute, number) == 0;
    if (dwarf_formudata(&attribute, &word) != 0)
        return false;
    *number = (int64_t)word;
    return true;
}

/* The same for a size, an offset or a count; 0 if there is none that could be true. */
static unsigned amount_of(Dwarf_Die *die, unsigned name)
{
    int64_t number = 0;
    bool ok = number_of(die, name, &number) && number > 0 && number <= (int64_t)TYPE_COMPOUND_LIMIT;
    return ok ? (unsigned)number : 0;
}

static bool follow_type(Dwarf_Die *die, Dwarf_Die *type)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type);
}

/* The type of `die` without its typedefs and qualifiers. `*alias` gets the last typedef's name. */
static bool find_type(Dwarf_Die *die, Dwarf_Die *type, const char **alias)
{
    bool found = follow_type(die, type);
    for (unsigned hops = 0; found && hops < NESTING_LIMIT; hops++) {
        int tag = dwarf_tag(type);
        if (tag == DW_TAG_typedef)
            *alias = dwarf_diename(type);
        else if (tag != DW_TAG_const_type && tag != DW_TAG_volatile_type &&
                 tag != DW_TAG_restrict_type && tag != DW_TAG_atomic_type)
            return true;
        found = follow_type(type, type);
    }
    return false;
}

static bool is_signed(Dwarf_Die *type)
{
    unsigned encoding = amount_of(type, DW_AT_encoding);
    return encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
}

static const char *keep(struct dwarf_types *types, char *text)
{
    const char *kept = g_string_chunk_insert_const(types->reader->file->strings, text);
    g_free(text);
    return kept;
}

static struct shape bytes(struct dwarf_types *types, unsigned size)
{
    if (size > TYPE_SIZE_LIMIT)
        return (struct shape){"u8", size, .rank = 1, .counts = {size}};
    return (struct shape){keep(types, g_strdup_printf("hex%u", size)), size, .rank = 0};
}

static struct shape number(struct dwarf_types *types, char prefix, unsigned size)
{
    if (size > 4)
        return bytes(types, size);
    return (struct shape){keep(types, g_strdup_printf("%c%u", prefix, 8 * size)), size, .rank = 0};
}

static struct shape bits(struct dwarf_types *types, unsigned low, unsigned count, bool has_sign)
{
    unsigned high = low + count - 1;
    char *text = count == 1 && low < 8 && !has_sign
                     ? g_strdup_printf("bit%u", low)
                     : g_strdup_printf("%sbits%u-%u", has_sign ? "s" : "", low, high);
    return (struct shape){keep(types, text), high / 8 + 1, .rank = 0};
}

static const char *text_of(struct dwarf_types *types, const struct shape *shape)
{
    GString *text = g_string_new(shape->element);
    for (unsigned i = 0; i < shape->rank; i++)
        g_string_append_printf(text, "[%u]", shape->counts[i]);
    return keep(types, g_string_free(text, FALSE));
}

/* Returns the name that the definition gets, or NULL if it cannot be one. Each unit of source has
 * its own copy of a type, and those share a name; another type of that name gets a number. */
static const char *define(struct dwarf_types *types, const char *wish, const GString *text)
{
    g_autofree char *base = label_name(&(struct label){.name = wish ? wish : "unnamed"});
    g_autoptr(GString) name = g_string_new(g_strdelimit(base, ".", '_'));
    GHashTable *others = types->reader->context->types;
    for (unsigned count = 2; dwarf_types_spend(types); count++) {
        const char *own = g_hash_table_lookup(types->defined, name->str);
        const char *known = own || !others ? own : g_hash_table_lookup(others, name->str);
        if (own && strcmp(own, text->str) == 0)
            return keep(types, g_strdup(name->str));
        if ((!known || strcmp(known, text->str) == 0) && type_check_name(name->str, NULL))
            break;
        g_string_printf(name, "%s_%u", base, count);
    }
    if (!dwarf_types_spend(types) || types->text + text->len > TEXT_LIMIT ||
        !definition_check(name->str, text->str, NULL))
        return NULL;
    struct label_type type = {keep(types, g_strdup(name->str)), keep(types, g_strdup(text->str))};
    types->text += text->len;
    g_array_append_val(types->reader->file->types, type);
    g_hash_table_insert(types->defined, (void *)type.name, (void *)type.definition);
    return type.name;
}

/* Strict DWARF 2 does not say, but a negative value does. */
static bool is_signed_enum(struct dwarf_types *types, Dwarf_Die *type)
{
    Dwarf_Die die;
    if (find_type(type, &die, &(const char *){NULL}))
        return is_signed(&die);
    for (bool more = first_child(types, type, &die); more; more = next_child(types, &die)) {
        int64_t value = 0;
        if (number_of(&die, DW_AT_const_value, &value) && value < 0)
            return true;
    }
    return is_signed(type);
}

/* The words whose values `stored`, a number type, can hold; with none, that type itself. */
static struct shape enumeration(struct dwarf_types *types, Dwarf_Die *type, const char *name,
                                struct shape stored)
{
    struct type parsed;
    if (!type_parse(stored.element, &parsed, NULL) || !type_is_number(&parsed) || stored.rank > 0)
        return stored;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "enum %s\n", stored.element);
    size_t empty = text->len;
    Dwarf_Die die;
    for (bool more = first_child(types, type, &die);
         more && text->len <= (size_t)DEFINITION_SIZE_LIMIT; more = next_child(types, &die)) {
        const char *word = dwarf_diename(&die);
        int64_t value = 0;
        if (!word || !number_of(&die, DW_AT_const_value, &value))
            continue;
        g_autofree char *digits = g_strdup_printf("%" PRId64, value);
        if (definition_check_word(word, NULL) &&
            type_parse_number(&parsed, digits, &(double){0}, NULL))
            g_string_append_printf(text, "%s %s\n", digits, word);
    }
    const char *defined = text->len > empty ? define(types, name, text) : NULL;
    stored.element = defined ? defined : stored.element;
    return stored;
}

static struct shape base(struct dwarf_types *types, Dwarf_Die *type, unsigned size, bool aliased)
{
    unsigned encoding = amount_of(type, DW_AT_encoding);
    if (encoding == DW_ATE_float && size == 4)
        return number(types, 'f', size);
    if (!is_signed(type) && encoding != DW_ATE_unsigned && encoding != DW_ATE_unsigned_char &&
        encoding != DW_ATE_boolean && encoding != DW_ATE_UTF)
        return bytes(types, size);
    struct shape shape = number(types, is_signed(type) ? 's' : 'u', size);
    /* Under a typedef it is a small number, as SGDK's s8 is. */
    shape.is_text = !aliased && size == 1 && g_strcmp0(dwarf_diename(type), "char") == 0;
    return shape;
}

static unsigned count_of(Dwarf_Die *subrange)
{
    int64_t last = 0;
    if (dwarf_hasattr(subrange, DW_AT_count))
        return amount_of(subrange, DW_AT_count);
    bool ok = number_of(subrange, DW_AT_upper_bound, &last) && last >= 0 &&
              last < (int64_t)TYPE_COMPOUND_LIMIT;
    return ok ? (unsigned)last + 1 : 0;
}

static struct shape array(struct dwarf_types *types, Dwarf_Die *type, struct shape element)
{
    g_autoptr(GArray) counts = g_array_new(FALSE, FALSE, sizeof(unsigned));
    uint64_t size = element.size;
    Dwarf_Die die;
    for (bool more = first_child(types, type, &die); more; more = next_child(types, &die)) {
        unsigned count = count_of(&die);
        size *= count;
        if (size == 0 || size > (uint64_t)TYPE_COMPOUND_LIMIT)
            return (struct shape){0};
        g_array_append_val(counts, count);
    }
    if (counts->len == 0)
        return (struct shape){0};
    struct shape shape = {element.element, (unsigned)size, .depth = element.depth};
    unsigned length = g_array_index(counts, unsigned, counts->len - 1);
    if (element.is_text && length <= TYPE_SIZE_LIMIT) {
        shape.element = keep(types, g_strdup_printf("str%u", length));
        g_array_set_size(counts, counts->len - 1);
    }
    g_array_append_vals(counts, element.counts, element.rank);
    if (counts->len > TYPE_RANK_LIMIT)
        return bytes(types, shape.size);
    for (; shape.rank < counts->len; shape.rank++)
        shape.counts[shape.rank] = g_array_index(counts, unsigned, shape.rank);
    return shape;
}

/* A union's members have none, and strict DWARF 2 has an expression. */
static bool offset_of(Dwarf_Die *member, unsigned *offset)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *steps = NULL;
    size_t count = 0;
    *offset = 0;
    if (!dwarf_attr(member, DW_AT_data_member_location, &attribute))
        return true;
    /* libdw makes this expression of a plain number too. */
    if (dwarf_getlocation(&attribute, &steps, &count) != 0 || count != 1 ||
        steps->atom != DW_OP_plus_uconst || steps->number >= (Dwarf_Word)TYPE_COMPOUND_LIMIT)
        return false;
    *offset = (unsigned)steps->number;
    return true;
}

/* In bits from the struct's start, counted as the processor allots them; negative if unknown.
 * Before DWARF 5 the count is from the top of a unit of storage. */
static int64_t first_bit(const struct dwarf_types *types, Dwarf_Die *member, Dwarf_Die *type,
                         unsigned offset)
{
    int64_t first = 0;
    int64_t unit =
        amount_of(dwarf_hasattr(member, DW_AT_byte_size) ? member : type, DW_AT_byte_size);
    if (number_of(member, DW_AT_data_bit_offset, &first))
        return first;
    if (!number_of(member, DW_AT_bit_offset, &first) || first < -64 || first > 64)
        return -1;
    if (!types->big_endian)
        first = 8 * unit - first - amount_of(member, DW_AT_bit_size);
    return 8 * (int64_t)offset + first;
}

static struct shape bit_field(struct dwarf_types *types, Dwarf_Die *member, unsigned *offset)
{
    Dwarf_Die type;
    const char *alias = NULL;
    unsigned count = amount_of(member, DW_AT_bit_size);
    int64_t first =
        find_type(member, &type, &alias) ? first_bit(types, member, &type, *offset) : -1;
    if (first < 0 || first / 8 >= (int64_t)TYPE_COMPOUND_LIMIT || count == 0 ||
        first % 8 + count > 32)
        return (struct shape){0};
    *offset = (unsigned)(first / 8);
    unsigned before = (unsigned)(first % 8);
    unsigned low = types->big_endian ? (8 - (before + count) % 8) % 8 : before;
    if (dwarf_tag(&type) != DW_TAG_enumeration_type)
        return bits(types, low, count, is_signed(&type));
    return enumeration(types, &type, dwarf_diename(member),
                       bits(types, low, count, is_signed_enum(types, &type)));
}

/* NOLINTBEGIN(misc-no-recursion): to NESTING_LIMIT */
static struct shape shape_of(struct dwarf_types *types, Dwarf_Die *die, const char *owner);
static void add_members(struct dwarf_types *types, Dwarf_Die *type, unsigned start,
                        struct layout *layout);

static void add_member(struct dwarf_types *types, Dwarf_Die *member, unsigned start,
                       struct layout *layout)
{
    const char *name = dwarf_diename(member);
    unsigned offset = 0;
    Dwarf_Die type;
    if (dwarf_hasattr(member, DW_AT_declaration) || !offset_of(member, &offset))
        return;
    /* The members of a base class, or of a union with no name, are the struct's own. */
    if (!name && find_type(member, &type, &(const char *){NULL}))
        add_members(types, &type, start + offset, layout);
    if (!name || !type_check_member(name, NULL) || g_hash_table_contains(layout->names, name))
        return;
    struct shape shape = dwarf_hasattr(member, DW_AT_bit_size) ? bit_field(types, member, &offset)
                                                               : shape_of(types, member, name);
    if (shape.size == 0 || (uint64_t)start + offset + shape.size > layout->size)
        return;
    if (shape.depth + 1 >= DEFINITION_DEPTH_LIMIT)
        shape = bytes(types, shape.size);
    layout->depth = MAX(layout->depth, shape.depth + 1);
    g_hash_table_add(layout->names, (void *)name);
    g_string_append_printf(layout->text, "0x%x %s %s\n", start + offset, text_of(types, &shape),
                           name);
}

static void add_members(struct dwarf_types *types, Dwarf_Die *type, unsigned start,
                        struct layout *layout)
{
    static const int tags[] = {DW_TAG_member, DW_TAG_inheritance};
    if (types->nesting == NESTING_LIMIT)
        return;
    types->nesting++;
    /* A class's own members first, since they hide those of its bases. */
    for (size_t i = 0; i < G_N_ELEMENTS(tags); i++) {
        Dwarf_Die die;
        for (bool more = first_child(types, type, &die); more; more = next_child(types, &die)) {
            if (dwarf_tag(&die) == tags[i] &&
                g_hash_table_size(layout->names) < DEFINITION_MEMBERS_LIMIT)
                add_member(types, &die, start, layout);
        }
    }
    types->nesting--;
}

static struct shape structure(struct dwarf_types *types, Dwarf_Die *type, const char *name,
                              unsigned size)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    struct layout layout = {text, names, size, .depth = 0};
    g_string_printf(text, "struct %u\n", size);
    add_members(types, type, 0, &layout);
    const char *defined = define(types, name, text);
    return defined ? (struct shape){defined, size, .depth = layout.depth} : bytes(types, size);
}

static struct shape named(struct dwarf_types *types, Dwarf_Die *type, const char *name,
                          unsigned size)
{
    struct shape *shape = g_hash_table_lookup(types->shapes, type->addr);
    if (shape)
        return *shape;
    /* What a struct that holds itself finds meanwhile. */
    shape = g_new0(struct shape, 1);
    g_hash_table_insert(types->shapes, type->addr, shape);
    if (dwarf_tag(type) == DW_TAG_enumeration_type)
        *shape = enumeration(types, type, name,
                             number(types, is_signed_enum(types, type) ? 's' : 'u', size));
    else
        *shape = structure(types, type, name, size);
    return *shape;
}

/* The type that `die` has. One with no name of its own is called after its `owner`. */
static struct shape shape_of(struct dwarf_types *types, Dwarf_Die *die, const char *owner)
{
    Dwarf_Die type;
    const char *alias = NULL;
    if (types->nesting == NESTING_LIMIT || !find_type(die, &type, &alias))
        return (struct shape){0};
    const char *name = alias ? alias : owner;
    unsigned size = amount_of(&type, DW_AT_byte_size);
    uint8_t address_size = 0;
    switch (dwarf_tag(&type)) {
    case DW_TAG_array_type:
        types->nesting++;
        struct shape element = shape_of(types, &type, name);
        types->nesting--;
        return array(types, &type, element);
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
        dwarf_diecu(&type, &(Dwarf_Die){0}, &address_size, NULL);
        return number(types, 'x', size ? size : address_size);
    case DW_TAG_base_type:
        return base(types, &type, size, alias != NULL);
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
    case DW_TAG_enumeration_type:
        name = dwarf_diename(&type) ? dwarf_diename(&type) : name;
        return size ? named(types, &type, name, size) : (struct shape){0};
    default:
        return bytes(types, size);
    }
}
/* NOLINTEND(misc-no-recursion) */

const char *dwarf_types_of(struct dwarf_types *types, Dwarf_Die *variable, unsigned *size)
{
    struct shape shape = shape_of(types, variable, dwarf_diename(variable));
    *size = shape.size;
    return shape.size > 0 ? text_of(types, &shape) : NULL;
}
