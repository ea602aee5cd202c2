/* Input scripts. */
#include "emulator/buttons.h"
#include "features/play/script.h"
#include "fuzz.h"

#define LIMIT 36000

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct emu_error err = {0};
    g_autofree char *text = fuzz_text(data, size);
    g_autoptr(GArray) script = script_parse(text, LIMIT, &err);
    fuzz_outcome(script, &err);
    uint64_t frames = 0;
    for (unsigned i = 0; script && i < script->len; i++) {
        const struct run_input *line = &g_array_index(script, struct run_input, i);
        g_autofree char *names = buttons_format(line->buttons);
        uint16_t again = 0;
        g_assert_true(buttons_parse(names, &again, &err) && again == line->buttons);
        frames += line->frames;
    }
    g_assert_cmpuint(frames, <=, LIMIT);
    return 0;
}
