/* What the readers of the formats share. */
#pragma once

#include "base/json.h"
#include "features/labels/formats/label.h"

#define READER_CONSTANT "a constant, not an address"
#define READER_HINT "a hint for the disassembler, not a name"
#define READER_NO_TYPE "bits for which there is no type"

struct reader {
    struct label_file *file;
    struct emu_error *err;
    const struct label_context *context;
    const char *text; /* all of it: UTF-8, with line feeds */

    const char *rest;
    GString *line;  /* without the blanks around it */
    GString *ascii; /* what patterns see of it */
    unsigned number;

    GArray *odd;         /* a label for each line that was skipped */
    unsigned understood; /* lines that speak for the format, besides those that gave a label */

    GHashTable *patterns;
    GMatchInfo *match;
};

/* Whether it has passed LABELS_LIMIT, so that reading on is of no use. */
static inline bool reader_is_full(const struct reader *reader)
{
    return reader->file->labels->len > LABELS_LIMIT;
}

/* Moves to the next line that is not blank; false at the end, or past LABELS_LIMIT. */
bool reader_next(struct reader *reader);

/* Whether the line matches `pattern`, a string literal, in any case. */
bool reader_match(struct reader *reader, const char *pattern);

/* A group of the last match: as text that lasts as long as the file, or as up to 8 hex digits. */
const char *reader_text(struct reader *reader, int group);
uint32_t reader_hex(struct reader *reader, int group);

/* A copy that lasts as long as the file. */
const char *reader_keep(struct reader *reader, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The same for the start of a name, which is all that a variable keeps. */
const char *reader_keep_name(struct reader *reader, const char *name);

/* Notes that the line is not of the `expected` form. The file is refused unless most of it is. */
void reader_skip(struct reader *reader, const char *expected);

/* The same for an entry of a JSON file. */
void reader_skip_entry(struct reader *reader, const cJSON *entry, const char *expected);

/* A u8 on the current line, valid until the next one is added. */
struct label *reader_add(struct reader *reader, const char *name, enum label_space space,
                         uint32_t address);

/* The same for an address in a linker's flat numbering, with any bank above its low 16 bits. */
struct label *reader_add_linked(struct reader *reader, const char *name, uint32_t address);

static inline struct label *reader_label_at(const struct reader *reader, unsigned index)
{
    return &g_array_index(reader->file->labels, struct label, index);
}

bool reader_runs(const struct reader *reader, const char *console);
void reader_allow_console(struct reader *reader, const char *id);
void reader_allow_consoles(struct reader *reader, const char *const *ids);

/* The consoles that ca65 assembles for, as far as the labels so far tell them apart. */
void reader_allow_6502(struct reader *reader);

/* The type for so many bytes of which nothing else is known. */
struct type label_type_of_size(uint64_t size);

/* The type for one run of bits in a byte; false for any other mask. */
bool label_type_of_mask(uint32_t mask, struct type *type);

/* Each reads a whole file. */
bool read_banked_symbols(struct reader *reader);
bool read_flat_symbols(struct reader *reader);
bool read_noice(struct reader *reader);
bool read_vice(struct reader *reader);
bool read_wla(struct reader *reader);
bool read_nesasm(struct reader *reader);
bool read_nm(struct reader *reader);
bool read_ld65(struct reader *reader);
bool read_mesen(struct reader *reader);
bool read_fceux(struct reader *reader);
bool read_watches(struct reader *reader);
bool read_cheats(struct reader *reader);
bool read_local_notes(struct reader *reader);

bool is_elf(const char *data, size_t length);
bool read_elf(struct reader *reader, const char *data, size_t length);

/* Each reads the member of a JSON file that has its entries. */
void read_notes(struct reader *reader, const cJSON *notes);
void read_bookmarks(struct reader *reader, const cJSON *bookmarks);
void read_retro_data(struct reader *reader, const cJSON *info);
