/* From a file's bytes to text, and to the reader of its format. */
#pragma once

#include "features/labels/formats/label.h"

/* Tells the encoding and the format from the content. No I/O. A failure names the line. */
struct label_file *label_file_parse(const char *data, size_t length,
                                    const struct label_context *context, struct emu_error *err);
void label_file_free(struct label_file *file);

typedef struct label_file label_file_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(label_file_t, label_file_free)
