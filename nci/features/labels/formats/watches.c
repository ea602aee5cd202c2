/* BizHawk's watch lists. */
#include "features/labels/formats/reader.h"
#include "model/bizhawk_names.h"

#include <string.h>

#define WATCH "([0-9a-f]{1,8})\t([bwd])\t([ushbf123])\t([01])\t([^\t]+)(?:\t(.*))?$"

static void add_watch(struct reader *reader)
{
    struct label *label =
        reader_add(reader, reader_text(reader, 6), LABEL_DOMAIN, reader_hex(reader, 1));
    char size = g_ascii_tolower(*reader_text(reader, 2));
    char shown = g_ascii_tolower(*reader_text(reader, 3));
    label->memory = reader_text(reader, 5);
    label->type = label_type_of_size(size == 'b' ? 1 : size == 'w' ? 2 : 4);
    label->type.order = reader_hex(reader, 4) ? ORDER_BIG : ORDER_LITTLE;
    /* Fixed-point numbers (1, 2 and 3) are taken as the signed integers that hold them. */
    if (strchr("s123", shown))
        label->type.kind = TYPE_SIGNED;
    if (shown == 'f' && size == 'd')
        label->type.kind = TYPE_FLOAT;
}

bool read_watches(struct reader *reader)
{
    while (reader_next(reader)) {
        if (reader_match(reader, WATCH))
            add_watch(reader);
        else if (reader->file->consoles->len == 0 && reader_match(reader, "SystemID\\s+(\\S+)$"))
            reader_allow_console(reader, bizhawk_system_id(reader_text(reader, 1)));
        else if (!reader_match(reader, "#|Domain\\s|[0-9a-f]+\tS\t"))
            reader_skip(reader,
                        "six fields with tabs between: address, size, type, order, domain, note");
    }
    return reader->file->consoles->len > 0 ||
           emu_fail(reader->err, EMU_INVALID, "line 1 of this %s file should be SystemID CONSOLE",
                    reader->file->format);
}
