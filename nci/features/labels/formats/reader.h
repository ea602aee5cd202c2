/* What the readers of the formats share. */
#pragma once

#include "features/labels/formats/label.h"

struct reader {
    struct label_file *file;
    struct emu_error *err;
    const char *text; /* all of it: UTF-8, with line feeds */

    const char *rest;
    GString *line; /* without the blanks around it */
    unsigned number;

    GHashTable *patterns;
    GMatchInfo *match;
};

/* Moves to the next line that is not blank; false at the end, or past LABELS_LIMIT. */
bool reader_next(struct reader *reader);

/* Whether the line matches `pattern`, a string literal, in any case. */
bool reader_match(struct reader *reader, const char *pattern);

/* A group of the last match: as text that lasts as long as the file, or as up to 8 hex digits. */
const char *reader_text(struct reader *reader, int group);
uint32_t reader_hex(struct reader *reader, int group);

/* Fails, saying that the line is not of the `expected` form. */
bool reader_refuse(struct reader *reader, const char *expected);

/* A u8 on the current line, valid until the next one is added. */
struct label *reader_add(struct reader *reader, const char *name, enum label_space space,
                         uint32_t address);

void reader_allow_console(struct reader *reader, const char *id);

/* The type for so many bytes of which nothing else is known. */
struct type label_type_of_size(uint64_t size);

/* Each reads a whole file. */
bool read_banked_symbols(struct reader *reader);
bool read_flat_symbols(struct reader *reader);
bool read_noice(struct reader *reader);
bool read_vice(struct reader *reader);
bool read_wla(struct reader *reader);
bool read_mesen(struct reader *reader);
bool read_fceux(struct reader *reader);
bool read_watches(struct reader *reader);
bool read_cheats(struct reader *reader);
bool read_notes(struct reader *reader);
bool read_local_notes(struct reader *reader);
