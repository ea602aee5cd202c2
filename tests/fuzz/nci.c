/* RetroArch's replies. */
#include "backends/retroarch/link/wire.h"
#include "fuzz.h"

/* The decoded bytes must be those that the text spells. */
static void check_bytes(const struct ra_wire_reply *reply)
{
    g_autofree uint8_t *bytes = g_malloc(reply->count);
    ra_wire_decode(reply, bytes, reply->count);
    g_assert_cmpuint(reply->body_length, ==, 3 * (size_t)reply->count);
    for (size_t i = 0; i < reply->count; i++) {
        char spelled[4];
        g_snprintf(spelled, sizeof spelled, " %02x", bytes[i]);
        g_assert_true(g_ascii_strncasecmp(spelled, reply->body + 3 * i, 3) == 0);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct ra_wire_reply reply;
    if (!ra_wire_parse((const char *)data, size, &reply))
        return 0;
    if ((reply.verb == WIRE_READ_MEMORY || reply.verb == WIRE_READ_RAM) && !reply.fault) {
        check_bytes(&reply);
        struct ra_wire_command other = {reply.verb, reply.number + 1, reply.count, NULL, NULL};
        g_assert_false(ra_wire_answers(&reply, &other));
    } else if (reply.verb == WIRE_SETTING) {
        ra_wire_answers(&reply, &(struct ra_wire_command){.verb = WIRE_SETTING, .text = "log_dir"});
    } else if (reply.verb == WIRE_STATUS) {
        g_autofree char *body = g_strndup(reply.body, reply.body_length);
        struct emu_status status = {0};
        if (ra_wire_parse_status(body, &status))
            g_assert_cmpuint(strlen(status.game), <, sizeof status.game);
    }
    return 0;
}
