#include "features/labels/export_notes.h"

#include "features/live/value_io.h"
#include "features/store/notes.h"
#include "features/store/variables.h"
#include "model/achievements/sight.h"

#include <inttypes.h>

#define NEW_LINE "\\r\\n"

/* An address has one note, which the variables at it and behind it share. */
struct note {
    GString *own, *fields;
    struct type pointer; /* of the fields */
};

struct export
{
    struct session *session;
    const struct game *game;
    GArray *ranges;
    GTree *notes; /* by address */
    GString *omitted;
};

static void note_free(void *data)
{
    struct note *note = data;
    g_string_free(note->own, TRUE);
    g_string_free(note->fields, TRUE);
    g_free(note);
}

static int by_address(const void *a, const void *b, void *data)
{
    (void)data;
    return (GPOINTER_TO_UINT(a) > GPOINTER_TO_UINT(b)) -
           (GPOINTER_TO_UINT(a) < GPOINTER_TO_UINT(b));
}

static struct note *note_at(const struct export *export, uint32_t address)
{
    struct note *note = g_tree_lookup(export->notes, GUINT_TO_POINTER(address));
    if (note)
        return note;
    note = g_new(struct note, 1);
    *note = (struct note){.own = g_string_new(NULL), .fields = g_string_new(NULL)};
    g_tree_insert(export->notes, GUINT_TO_POINTER(address), note);
    return note;
}

static void add_escaped(GString *out, const char *text)
{
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            g_string_append_c(out, '\\');
        g_string_append_c(out, *text);
    }
}

static const char *word_for(const struct type *type)
{
    if (type->kind == TYPE_BCD)
        return " BCD";
    if (type->kind == TYPE_FLOAT)
        return " float";
    return type->kind == TYPE_SIGNED ? " signed" : "";
}

static void add_size(GString *out, const struct type *type, const char *word)
{
    bool big = type->size > 1 && type->order == ORDER_BIG;
    if (type_is_number(type))
        g_string_append_printf(out, "[%u-bit%s%s]", type->size * CHAR_BIT, big ? " BE" : "", word);
    else
        g_string_append_printf(out, "[%u bytes%s]", type->size,
                               type->kind == TYPE_STRING && !type_charset(type) ? " ASCII" : "");
}

static void add_variable(GString *out, const struct type *type, const char *name)
{
    add_size(out, type, word_for(type));
    g_string_append_c(out, ' ');
    add_escaped(out, name);
    if (type->kind == TYPE_BIT) {
        g_autofree char *bits = type_name(type);
        g_string_append_printf(out, NEW_LINE "%s", bits);
    }
}

/* Turns the place and the order of a value into those of the layout. Returns why it cannot. */
static const char *find(const struct export *export, struct location at, struct type *type,
                        uint32_t *address)
{
    unsigned swap = export->game->map->console->swap;
    uint32_t first = 0;
    uint32_t last = 0;
    bool found = sight_address_of(export->ranges, &at, &first);
    at.address += type->size - 1;
    if (!found || !sight_address_of(export->ranges, &at, &last))
        return "achievements have no address for it";
    *address = MIN(first, last);
    if (swap <= 1 || type->size == 1)
        return NULL;
    if (type_is_number(type) && first / swap == last / swap) {
        type->order = type->order == ORDER_BIG ? ORDER_LITTLE : ORDER_BIG;
        return NULL;
    }
    /* Its bytes are out of order there, so only their extent can be told. */
    *address = first - first % swap;
    *type = (struct type){.kind = TYPE_HEX, .size = last - last % swap + swap - *address};
    return NULL;
}

static const char *add_fixed(const struct export *export, const char *name,
                             const struct binding *binding)
{
    struct type type = binding->value.type;
    uint32_t address = 0;
    const char *why = find(export, binding->hops[0], &type, &address);
    if (why)
        return why;
    GString *own = note_at(export, address)->own;
    g_string_append(own, own->len > 0 ? NEW_LINE : "");
    add_variable(own, &type, name);
    g_autofree char *summary = notes_summary(export->game, name);
    if (summary && *summary) {
        g_string_append(own, NEW_LINE);
        add_escaped(own, summary);
    }
    return NULL;
}

static struct type pointer_type(const struct place *place, unsigned index)
{
    return (struct type){.kind = TYPE_UNSIGNED,
                         .size = place->pointers[index].size,
                         .order = place->pointers[index].order};
}

static const char *add_field(const struct export *export, const char *name,
                             const struct binding *binding)
{
    const struct place *place = &binding->value.place;
    struct type pointer = pointer_type(place, 0);
    uint32_t address = 0;
    if (export->game->map->console->swap > 1)
        return "it is behind a pointer, in memory whose bytes achievements see swapped";
    for (unsigned i = 1; i <= place->depth; i++) {
        if (place->offsets[i] < 0)
            return "a code note has no negative offset";
    }
    const char *why = find(export, binding->hops[0], &pointer, &address);
    if (why)
        return why;

    struct note *note = note_at(export, address);
    note->pointer = pointer;
    for (unsigned i = 1; i <= place->depth; i++) {
        g_autofree char *level = g_strnfill(i, '+');
        g_string_append_printf(note->fields, NEW_LINE "%s0x%" PRIx64 " | ", level,
                               (uint64_t)place->offsets[i]);
        if (i == place->depth) {
            add_variable(note->fields, &binding->value.type, name);
            break;
        }
        pointer = pointer_type(place, i);
        add_size(note->fields, &pointer, " pointer");
    }
    return NULL;
}

static const char *add(const struct export *export, const char *name, const struct binding *binding)
{
    if (!binding_moves(binding))
        return add_fixed(export, name, binding);
    if (binding->value.index_count > 0)
        return "its index is in the game's memory";
    return add_field(export, name, binding);
}

static void export_variable(void *data, const char *name, const char *definition)
{
    const struct export *export = data;
    struct emu_error failure;
    g_autoptr(binding_t) binding =
        value_bind_listed(export->session, export->game, name, definition, &failure);
    const char *why = binding ? add(export, name, binding) : failure.text;
    if (why)
        g_string_append_printf(export->omitted, "# left out: %s: %s\n", name, why);
}

/* Fields count only after the word "pointer" on the first line. */
static int write_note(void *address, void *data, void *out)
{
    const struct note *note = data;
    g_string_append_printf(out, "N0:0x%04x:\"", GPOINTER_TO_UINT(address));
    if (note->fields->len > 0) {
        add_size(out, &note->pointer, " pointer");
        g_string_append(out, note->own->len > 0 ? NEW_LINE : "");
    }
    g_string_append_printf(out, "%s%s\"\n", note->own->str, note->fields->str);
    return FALSE;
}

bool export_code_notes(struct session *session, GString *out, struct emu_error *err)
{
    g_autoptr(game_t) game = session_game(session, err);
    if (!game)
        return false;
    if (!game->map->console)
        return emu_fail(err, EMU_UNSUPPORTED,
                        "the addresses of code notes depend on the console: %s",
                        game->map->hint ? game->map->hint : "this one is not known");
    g_autoptr(GArray) ranges = sight_ranges(game->map);
    g_autoptr(GTree) notes = g_tree_new_full(by_address, NULL, NULL, note_free);
    g_autoptr(GString) omitted = g_string_new(NULL);
    struct export export = {session, game, ranges, notes, omitted};
    if (!variables_each(session, game, export_variable, &export, err))
        return false;
    g_tree_foreach(notes, write_note, out);
    g_string_append(out, omitted->str);
    return true;
}
