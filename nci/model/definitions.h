/* The text of structs, enums and character tables, and the definitions that are made of it. No I/O.
 *
 * A definition is made once for each meaning that a name has had, and is kept until the whole set
 * is freed. That is what lets a struct type be plain data, which a watch or a search can go on
 * using while its file is edited. */
#pragma once

#include "model/type.h"

#define DEFINITION_SIZE_LIMIT (1024 * 1024) /* bytes of text */
#define DEFINITION_MEMBERS_LIMIT 1024
#define DEFINITION_WORDS_LIMIT 65536
#define DEFINITION_DEPTH_LIMIT 16 /* structs within each other */

struct definitions;

struct definitions *definitions_new(void);
void definitions_free(struct definitions *definitions);

typedef struct definitions definitions_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(definitions_t, definitions_free)

/* Gives a reference to the text that `name` has now, or fails with EMU_NOT_FOUND. Must not wait. */
typedef GBytes *definition_source_fn(void *data, const char *name, struct emu_error *err);

/* What `name` means now; a table's name ends in ".tbl". A mistake is named by its line, and a name
 * that `source` lacks is EMU_INVALID. */
const struct definition *definitions_get(struct definitions *definitions, const char *name,
                                         definition_source_fn *source, void *data,
                                         struct emu_error *err);

/* Checks all that can be told without the definitions that `text` names. */
bool definition_check(const char *name, const char *text, struct emu_error *err);

/* Whether `text`, in UTF-8, goes as far as its first member, word or entry. */
bool definition_is_begun(const char *name, const char *text);

/* Whether an enum can have this word. */
bool definition_check_word(const char *word, struct emu_error *err);
