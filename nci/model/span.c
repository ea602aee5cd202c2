#include "model/span.h"

#include <inttypes.h>

bool emu_span_error(const struct emu_span *span, struct emu_error *err)
{
    uint64_t address = span->address + span->done;
    const char *space = span->space == EMU_SPACE_MEM   ? "mem"
                        : span->space == EMU_SPACE_RAM ? "ram"
                                                       : "its memory domain";
    switch (span->stop) {
    case EMU_UNSUPPORTED:
        return emu_fail(err, span->stop, "this core has no memory map; use ram instead of mem");
    case EMU_NO_GAME:
        return emu_fail(err, span->stop,
                        "nothing shows in %s: no game is loaded, or this core does not expose it",
                        space);
    case EMU_READ_ONLY:
        return emu_fail(err, span->stop, "0x%" PRIx64 " in %s is read-only", address, space);
    case EMU_PAST_END:
        return emu_fail(err, span->stop, "0x%" PRIx64 " is past the end of %s", address, space);
    case EMU_UNMAPPED:
        return emu_fail(err, span->stop, "nothing is mapped at 0x%" PRIx64 " in %s", address,
                        space);
    default:
        return emu_fail(err, EMU_IO, "0x%" PRIx64 " in %s did not take the byte written to it",
                        address, space);
    }
}
