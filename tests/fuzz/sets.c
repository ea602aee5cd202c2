/* Sets of achievements: read, evaluated for a few frames, described, saved and restored. */
#include "fuzz.h"
#include "model/achievements/judge.h"
#include "model/achievements/set_file.h"

static uint8_t memory[4096];

static bool find(void *data, const struct sight_range *range, uint32_t offset,
                 struct sight_stretch *stretch)
{
    *stretch = (struct sight_stretch){memory, 0, sizeof memory};
    return true;
}

static void on_event(void *data, const char *line)
{
    g_auto(GStrv) columns = g_strsplit(line, "\t", -1);
    g_assert_cmpuint(g_strv_length(columns), ==, 4);
}

static cJSON *ask(struct judge *judge, cJSON *request, const char *verb)
{
    cJSON_DeleteItemFromObject(request, "do");
    cJSON_AddStringToObject(request, "do", verb);
    cJSON *reply = judge_ask(judge, request, NULL);
    judge_arm(judge);
    return reply;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct emu_error err = {0};
    g_autoptr(cJSON) set = set_file_parse(size ? (const char *)data : "", size, &err);
    if (!fuzz_outcome(set, &err))
        return 0;
    struct sight_range range = {.size = sizeof memory};
    g_autofree char *ranges = g_base64_encode((const uint8_t *)&range, sizeof range);
    cJSON_AddStringToObject(set, "ranges", ranges);
    cJSON_AddStringToObject(set, "name", json_string(json_get(set, "rules")->child, "name"));

    struct judge *judge = judge_new(find, on_event, NULL);
    cJSON_Delete(ask(judge, set, "take"));
    for (unsigned frame = 0; frame < 4; frame++) {
        for (size_t i = 0; i < sizeof memory; i++)
            memory[i] = (uint8_t)(i * frame % 4);
        judge_rehearse(judge, true);
        judge_frame(judge);
    }
    cJSON_Delete(ask(judge, set, "describe"));
    cJSON_Delete(ask(judge, set, "presence"));
    cJSON_AddItemToObject(set, "progress", ask(judge, set, "save"));
    cJSON_Delete(ask(judge, set, "restore"));
    cJSON_Delete(ask(judge, set, "list"));
    judge_free(judge);
    return 0;
}
