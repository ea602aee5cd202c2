#include "base/error.h"

#include "base/printable.h"

#include <errno.h>

bool emu_fail(struct emu_error *err, enum emu_code code, const char *format, ...)
{
    if (!err)
        return false;

    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);

    /* Long user input sits in the middle of a sentence; the cause and the way out are its ends. */
    g_autofree char *line = text_printable(text);
    g_autofree char *fitted = text_abridge(line, sizeof err->text - 1);
    g_strlcpy(err->text, fitted, sizeof err->text);
    err->code = code;
    return false;
}

static enum emu_code code_of_errno(int errnum)
{
    switch (errnum) {
    case ENOENT:
        return EMU_NOT_FOUND;
    case EEXIST:
        return EMU_EXISTS;
    case EACCES:
    case EPERM:
    case EROFS:
        return EMU_DENIED;
    case ENOSPC:
    case EDQUOT:
        return EMU_DISK_FULL;
    case EFBIG:
    case ENOMEM:
        return EMU_TOO_BIG;
    default:
        return EMU_IO;
    }
}

bool emu_fail_errno(struct emu_error *err, int errnum, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    return emu_fail(err, code_of_errno(errnum), "%s: %s", text, g_strerror(errnum));
}
