/* An MCP client's side of a connection. Calls are interrupted once their arguments are checked. */
#include "backends/list.h"
#include "fuzz.h"
#include "server.h"

struct input {
    struct loop *loop;
    const char *bytes;
    size_t size;
};

static void check_message(void *data, const char *message, bool optional)
{
    g_autoptr(cJSON) json = cJSON_Parse(message);
    g_assert_true(json && !strchr(message, '\n') && g_utf8_validate(message, -1, NULL));
}

static void serve(void *data)
{
    const struct input *input = data;
    char *own[] = {"host=127.0.0.1", "port=9", NULL};
    const struct emu_options options = {
        .backend = backend_type_find(input->size % 2 ? "retroarch" : "bizhawk", NULL),
        .own = own,
        .timeout_ms = 1};
    struct session *session = session_open(input->loop, &options, NULL);
    const struct toolbox toolbox = {.session = session, .emu = session->emu, .set = TOOLS_ALL};
    struct server *server = server_new(&toolbox, check_message, NULL);
    for (size_t at = 0; at < input->size;)
        at += server_feed(server, input->bytes + at, input->size - at);
    server_close(server, 0);
    session_close(session);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct input input = {loop_new(), (const char *)data, size};
    loop_run(input.loop, serve, &input);
    loop_free(input.loop);
    return 0;
}
