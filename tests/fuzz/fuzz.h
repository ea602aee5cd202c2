/* What the fuzz targets share. Each also checks a property, so a wrong result counts as a crash. */
#pragma once

#include "base/error.h"

#include <stdint.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The input up to its first NUL, in an allocation that ends with it. */
static inline char *fuzz_text(const uint8_t *data, size_t size)
{
    return g_strndup(size ? (const char *)data : "", size ? strnlen((const char *)data, size) : 0);
}

/* Returns `ok`, having checked that a failure has a code and one line of valid UTF-8. */
static inline bool fuzz_outcome(bool ok, const struct emu_error *err)
{
    g_assert_true(ok || (err->code != EMU_OK && *err->text && !strchr(err->text, '\n') &&
                         g_utf8_validate(err->text, -1, NULL)));
    return ok;
}
