#include "emulator/diagnosis.h"

#include "base/text.h"

void diagnosis_add(struct emu_diagnosis *diagnosis, enum emu_verdict verdict, const char *subject,
                   const char *format, ...)
{
    static const char *const marks[] = {
        [EMU_VERDICT_OK] = "ok", [EMU_VERDICT_WARNING] = "warning", [EMU_VERDICT_FAULT] = "FAULT"};

    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);

    g_autofree char *line = text_printable(text);
    g_string_append_printf(diagnosis->text, "%-8s %s: %s\n", marks[verdict], subject, line);
    diagnosis->faults += verdict == EMU_VERDICT_FAULT;
}
