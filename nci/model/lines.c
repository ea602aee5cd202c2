#include "model/lines.h"

#include <string.h>

char *lines_take(const char **text)
{
    size_t length = strcspn(*text, "\r\n");
    char *line = g_strndup(*text, length);
    *text += length;
    *text += **text == '\r';
    *text += **text == '\n';
    return line;
}
