#include "server.h"

#include "protocol.h"

#include <string.h>

#define PROGRESS_INTERVAL (100 * MILLISECONDS)

struct server {
    struct protocol protocol;
    struct loop *loop;
    server_send_fn *send;
    void *send_data;

    GString *partial; /* the line so far */
    bool skipping;    /* the rest of a line that is too long */

    GQueue running; /* of struct request */
    size_t weight;  /* of the lines alive */
    struct task_event finished;
};

/* A line of input, alive until all the requests in it have been answered. */
struct line {
    struct server *server;
    cJSON *json;
    size_t weight;
    cJSON *replies; /* gathered, if it is a batch */
    unsigned users;
};

struct request {
    struct line *line;
    struct exchange exchange;
    char *id, *progress_token; /* as JSON text */
    struct task *task;
    bool withdrawn; /* by the client, who must hear no more of it */
    uint64_t reported;
    int64_t report_after;
};

/* The JSON text of an id or a progress token; NULL if it cannot be one. */
static char *token_text(const cJSON *token)
{
    /* cJSON would print a large integer rounded. */
    if (json_is_integer(token))
        return g_strdup_printf("%" G_GINT64_FORMAT, (gint64)token->valuedouble);
    return cJSON_IsString(token) ? json_print(token) : NULL;
}

static cJSON *message_new(void)
{
    cJSON *message = cJSON_CreateObject();
    cJSON_AddStringToObject(message, "jsonrpc", "2.0");
    return message;
}

static void send_message(struct server *server, const cJSON *message, bool optional)
{
    g_autofree char *text = json_print(message);
    server->send(server->send_data, text, optional);
}

/* Sends the outcome of `exchange`, and takes it. */
static void reply(struct line *line, const char *id, struct exchange *exchange)
{
    const struct revision *revision = line->server->protocol.negotiated;
    g_autoptr(cJSON) message = message_new();
    if (id || (revision && !revision->optional_id))
        cJSON_AddRawToObject(message, "id", id ? id : "null");
    if (exchange->error)
        cJSON_AddItemToObject(message, "error", g_steal_pointer(&exchange->error));
    else
        cJSON_AddItemToObject(message, "result", g_steal_pointer(&exchange->result));

    if (line->replies)
        cJSON_AddItemToArray(line->replies, g_steal_pointer(&message));
    else
        send_message(line->server, message, false);
}

static void refuse(struct line *line, const char *id, enum rpc_code code, const char *why)
{
    struct exchange exchange = {0};
    exchange_fail(&exchange, code, "%s", why);
    reply(line, id, &exchange);
}

static void line_release(struct line *line)
{
    if (--line->users > 0)
        return;
    if (line->replies && line->replies->child)
        send_message(line->server, line->replies, false);
    line->server->weight -= line->weight;
    cJSON_Delete(line->replies);
    cJSON_Delete(line->json);
    g_free(line);
}

static void report_progress(void *data, uint64_t done, uint64_t total)
{
    struct request *request = data;
    if (request->withdrawn || done <= request->reported || loop_now() < request->report_after)
        return;
    request->reported = done;
    request->report_after = loop_now() + PROGRESS_INTERVAL;

    g_autoptr(cJSON) message = message_new();
    cJSON_AddStringToObject(message, "method", "notifications/progress");
    cJSON *params = cJSON_AddObjectToObject(message, "params");
    cJSON_AddRawToObject(params, "progressToken", request->progress_token);
    cJSON_AddNumberToObject(params, "progress", (double)done);
    if (total > 0)
        cJSON_AddNumberToObject(params, "total", (double)total);
    send_message(request->line->server, message, true);
}

static void finish_request(struct request *request)
{
    struct server *server = request->line->server;
    if (!request->withdrawn)
        reply(request->line, request->id, &request->exchange);

    g_queue_remove(&server->running, request);
    line_release(request->line);
    cJSON_Delete(request->exchange.result);
    cJSON_Delete(request->exchange.error);
    g_free(request->id);
    g_free(request->progress_token);
    g_free(request);
    task_event_fire(&server->finished);
}

static void run_request(void *data)
{
    struct request *request = data;
    exchange_run(&request->exchange);
    finish_request(request);
}

static void refuse_request(void *data)
{
    struct request *request = data;
    exchange_fail(&request->exchange, RPC_INTERNAL_ERROR,
                  "busy: there is no memory for another request while so many run; send this one "
                  "again when another has been answered");
    finish_request(request);
}

static struct request *find_request(const struct server *server, const char *id)
{
    for (const GList *link = server->running.head; id && link; link = link->next) {
        struct request *request = link->data;
        if (!request->withdrawn && strcmp(request->id, id) == 0)
            return request;
    }
    return NULL;
}

static bool start_request(struct line *line, const char *id, struct exchange *exchange)
{
    struct server *server = line->server;
    if (server->running.length >= SERVER_CALL_LIMIT || server->weight > SERVER_WEIGHT_LIMIT)
        return exchange_fail(exchange, RPC_INTERNAL_ERROR,
                             "busy: at most %d requests, with %zu MiB of arguments, run at once; "
                             "send this one again when another has been answered",
                             SERVER_CALL_LIMIT, SERVER_WEIGHT_LIMIT >> 20);

    struct request *request = g_new(struct request, 1);
    *request = (struct request){
        .line = line,
        .exchange = *exchange,
        .id = g_strdup(id),
        .progress_token =
            token_text(json_get(json_get(exchange->params, "_meta"), "progressToken")),
        .task = task_spawn(server->loop, run_request, request),
        .report_after = loop_now() + PROGRESS_INTERVAL,
    };
    task_on_no_room(request->task, refuse_request);
    if (request->progress_token)
        task_on_progress(request->task, report_progress, request);
    line->users++;
    g_queue_push_tail(&server->running, request);
    return true;
}

static void take_request(struct line *line, const char *id, const char *method, cJSON *params)
{
    struct exchange exchange = {.protocol = &line->server->protocol, .params = params};
    if (find_request(line->server, id)) {
        exchange_fail(&exchange, RPC_INVALID_REQUEST, "a request with this id is still running");
    } else if (line->replies && strcmp(method, "initialize") == 0) {
        exchange_fail(&exchange, RPC_INVALID_REQUEST, "`initialize` cannot be part of a batch");
    } else if (params && !cJSON_IsObject(params) && !cJSON_IsNull(params)) {
        exchange_fail(&exchange, RPC_INVALID_PARAMS, "`params` must be an object");
    } else if (exchange_begin(&exchange, method)) {
        if (!exchange_waits(&exchange))
            exchange_run(&exchange);
        else if (start_request(line, id, &exchange))
            return;
    }
    reply(line, id, &exchange);
}

static void take_notification(struct server *server, const char *method, const cJSON *params)
{
    g_autofree char *id = token_text(json_get(params, "requestId"));
    struct request *request = find_request(server, id);
    if (request && strcmp(method, "notifications/cancelled") == 0) {
        request->withdrawn = true;
        task_cancel(request->task);
    }
}

static void take_message(struct line *line, const cJSON *message)
{
    const char *method = json_string(message, "method");
    g_autofree char *id = token_text(json_get(message, "id"));
    /* We ask nothing, so a response is a stray; answering it could start an endless exchange. */
    if (!json_get(message, "method") && (json_get(message, "result") || json_get(message, "error")))
        return;

    if (!method || g_strcmp0(json_string(message, "jsonrpc"), "2.0") != 0)
        refuse(line, id, RPC_INVALID_REQUEST,
               "a request is an object with \"jsonrpc\":\"2.0\" and a `method`");
    else if (id)
        take_request(line, id, method, json_get(message, "params"));
    else if (json_get(message, "id"))
        refuse(line, NULL, RPC_INVALID_REQUEST, "`id` must be a string, or an integer below 2^53");
    else
        take_notification(line->server, method, json_get(message, "params"));
}

static void take_batch(struct line *line)
{
    const struct revision *revision = line->server->protocol.negotiated;
    int count = cJSON_GetArraySize(line->json);
    if (!revision || !revision->batches) {
        refuse(line, NULL, RPC_INVALID_REQUEST, "only protocol version 2025-03-26 has batches");
    } else if (count == 0 || count > SERVER_CALL_LIMIT) {
        refuse(line, NULL, RPC_INVALID_REQUEST,
               "a batch holds 1 to " G_STRINGIFY(SERVER_CALL_LIMIT) " messages");
    } else {
        line->replies = cJSON_CreateArray();
        const cJSON *message = NULL;
        cJSON_ArrayForEach (message, line->json)
            take_message(line, message);
    }
}

static void take_line(struct server *server, const GString *text)
{
    if (strspn(text->str, " \t\r\n") == text->len)
        return;

    struct emu_error err;
    struct line *line = g_new(struct line, 1);
    *line = (struct line){.server = server, .users = 1};
    line->json = json_parse(text->str, text->len, &line->weight, &err);
    server->weight += line->weight;
    if (!line->json)
        refuse(line, NULL, err.code == EMU_TOO_BIG ? RPC_INVALID_REQUEST : RPC_PARSE_ERROR,
               err.text);
    else if (cJSON_IsArray(line->json))
        take_batch(line);
    else
        take_message(line, line->json);
    line_release(line);
}

struct server *server_new(const struct toolbox *toolbox, server_send_fn *send, void *data)
{
    struct server *server = g_new(struct server, 1);
    *server = (struct server){
        .protocol.toolbox = *toolbox,
        .loop = emu_loop(toolbox->emu),
        .send = send,
        .send_data = data,
        .partial = g_string_new(NULL),
    };
    return server;
}

size_t server_feed(struct server *server, const char *bytes, size_t length)
{
    const char *end = memchr(bytes, '\n', length);
    size_t part = end ? (size_t)(end - bytes) : length;
    if (!server->skipping && part > SERVER_LINE_LIMIT - server->partial->len) {
        server->skipping = true;
        g_autofree char *why = g_strdup_printf("a line holds at most %zu bytes", SERVER_LINE_LIMIT);
        refuse(&(struct line){.server = server}, NULL, RPC_INVALID_REQUEST, why);
    }
    if (!server->skipping)
        g_string_append_len(server->partial, bytes, (gssize)part);
    if (!end)
        return length;

    if (!server->skipping)
        take_line(server, server->partial);
    server->skipping = false;
    g_string_truncate(server->partial, 0);
    return part + 1;
}

void server_close(struct server *server, int64_t deadline)
{
    while (server->running.length > 0 &&
           task_event_wait(server->loop, &server->finished, -1, deadline) == WAIT_READY) {
    }
    for (const GList *link = server->running.head; link; link = link->next)
        task_cancel(((struct request *)link->data)->task);

    task_shield(server->loop);
    while (server->running.length > 0)
        task_event_wait(server->loop, &server->finished, -1, NEVER);
    task_unshield(server->loop);
    g_string_free(server->partial, TRUE);
    g_free(server);
}
