#include "protocol.h"

#include "resources.h"

#include <string.h>

#define META "io.modelcontextprotocol/"
#define LIST_TTL_MS 3600000

/* Newest first. */
static const struct revision revisions[] = {
    {"2026-07-28", .annotations = true, .structured = true, .optional_id = true, .stateless = true},
    {"2025-11-25", .annotations = true, .structured = true, .optional_id = true},
    {"2025-06-18", .annotations = true, .structured = true},
    {"2025-03-26", .annotations = true, .batches = true},
    {"2024-11-05"},
};

enum method_flags {
    METHOD_HANDSHAKE_ERA = 1 << 0,
    METHOD_STATELESS_ERA = 1 << 1,
    METHOD_BOTH_ERAS = METHOD_HANDSHAKE_ERA | METHOD_STATELESS_ERA,
    METHOD_ANY_TIME = 1 << 2, /* also before `initialize` */
    METHOD_WAITS = 1 << 3,
    METHOD_FIXED = 1 << 4, /* its result lasts as long as the process */
    METHOD_LIVE = 1 << 5,  /* its result is stale at once */
};

struct method {
    const char *name;
    bool (*run)(struct exchange *exchange);
    unsigned flags;
};

bool exchange_fail(struct exchange *exchange, enum rpc_code code, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    struct emu_error fitted;
    emu_fail(&fitted, EMU_INVALID, "%s", text);

    g_clear_pointer(&exchange->result, cJSON_Delete);
    exchange->error = cJSON_CreateObject();
    cJSON_AddNumberToObject(exchange->error, "code", code);
    cJSON_AddStringToObject(exchange->error, "message", fitted.text);
    return false;
}

/* The revision of that name and era; with no name, the era's newest. */
static const struct revision *find_revision(const char *name, bool stateless)
{
    for (size_t i = 0; i < G_N_ELEMENTS(revisions); i++) {
        if (revisions[i].stateless == stateless && (!name || strcmp(revisions[i].name, name) == 0))
            return &revisions[i];
    }
    return NULL;
}

static void add_revisions(cJSON *object, const char *key)
{
    cJSON *names = cJSON_AddArrayToObject(object, key);
    for (size_t i = 0; i < G_N_ELEMENTS(revisions); i++)
        cJSON_AddItemToArray(names, cJSON_CreateString(revisions[i].name));
}

static void add_identity(cJSON *object, const char *key)
{
    cJSON *identity = cJSON_AddObjectToObject(object, key);
    cJSON_AddStringToObject(identity, "name", "emufs-mcp");
    cJSON_AddStringToObject(identity, "version", EMUFS_VERSION);
}

static bool introduce(struct exchange *exchange)
{
    cJSON *capabilities = cJSON_AddObjectToObject(exchange->result, "capabilities");
    cJSON_AddObjectToObject(capabilities, "tools");
    cJSON_AddObjectToObject(capabilities, "resources");
    g_autofree char *instructions = toolbox_instructions(&exchange->protocol->toolbox);
    cJSON_AddStringToObject(exchange->result, "instructions", instructions);
    return true;
}

static bool initialize(struct exchange *exchange)
{
    const char *wanted = json_string(exchange->params, "protocolVersion");
    if (!wanted)
        return exchange_fail(exchange, RPC_INVALID_PARAMS, "`protocolVersion` must be a string");
    const struct revision *known = find_revision(wanted, false);
    exchange->protocol->negotiated = known ? known : find_revision(NULL, false);
    cJSON_AddStringToObject(exchange->result, "protocolVersion",
                            exchange->protocol->negotiated->name);
    add_identity(exchange->result, "serverInfo");
    return introduce(exchange);
}

static bool discover(struct exchange *exchange)
{
    add_revisions(exchange->result, "supportedVersions");
    return introduce(exchange);
}

static bool ping(struct exchange *exchange)
{
    (void)exchange;
    return true;
}

/* Takes `list`. */
static bool answer_list(struct exchange *exchange, const char *key, cJSON *list)
{
    cJSON_AddItemToObject(exchange->result, key, list);
    const cJSON *cursor = json_get(exchange->params, "cursor");
    return !cursor || cJSON_IsNull(cursor) ||
           exchange_fail(exchange, RPC_INVALID_PARAMS, "unknown `cursor`: the list has one page");
}

static bool list_tools(struct exchange *exchange)
{
    return answer_list(exchange, "tools",
                       toolbox_list(&exchange->protocol->toolbox, exchange->revision->annotations));
}

static bool list_resources(struct exchange *exchange)
{
    return answer_list(exchange, "resources", resources_list());
}

static bool list_templates(struct exchange *exchange)
{
    return answer_list(exchange, "resourceTemplates", cJSON_CreateArray());
}

static bool call_tool(struct exchange *exchange)
{
    const struct toolbox *toolbox = &exchange->protocol->toolbox;
    const char *name = json_string(exchange->params, "name");
    cJSON *args = json_get(exchange->params, "arguments");
    if (!name || (args && !cJSON_IsObject(args) && !cJSON_IsNull(args)))
        return exchange_fail(exchange, RPC_INVALID_PARAMS,
                             "`name` must be a string, and `arguments` an object");
    const struct tool *tool = toolbox_find(toolbox, name);
    if (!tool)
        return exchange_fail(exchange, RPC_INVALID_PARAMS, "Unknown tool: %s", name);

    g_autoptr(cJSON) none = cJSON_CreateObject();
    toolbox_run(toolbox, tool, cJSON_IsObject(args) ? args : none, exchange->revision->structured,
                exchange->result);
    return true;
}

static bool read_resource(struct exchange *exchange)
{
    const char *uri = json_string(exchange->params, "uri");
    if (!uri)
        return exchange_fail(exchange, RPC_INVALID_PARAMS, "`uri` must be a string");
    const struct resource *resource = resource_find(uri);
    if (!resource)
        return exchange_fail(exchange,
                             exchange->revision->stateless ? RPC_INVALID_PARAMS : RPC_NO_RESOURCE,
                             "there is no resource %s", uri);

    struct emu_error err;
    cJSON *contents = cJSON_AddArrayToObject(exchange->result, "contents");
    return resource_read(resource, &exchange->protocol->toolbox, contents, &err) ||
           exchange_fail(exchange, RPC_INTERNAL_ERROR, "%s", err.text);
}

static const struct method methods[] = {
    {"initialize", initialize, METHOD_HANDSHAKE_ERA | METHOD_ANY_TIME},
    {"ping", ping, METHOD_HANDSHAKE_ERA | METHOD_ANY_TIME},
    {"server/discover", discover, METHOD_STATELESS_ERA | METHOD_FIXED},
    {"tools/list", list_tools, METHOD_BOTH_ERAS | METHOD_FIXED},
    {"tools/call", call_tool, METHOD_BOTH_ERAS | METHOD_WAITS},
    {"resources/list", list_resources, METHOD_BOTH_ERAS | METHOD_FIXED},
    {"resources/templates/list", list_templates, METHOD_BOTH_ERAS | METHOD_FIXED},
    {"resources/read", read_resource, METHOD_BOTH_ERAS | METHOD_WAITS | METHOD_LIVE},
};

static bool choose_revision(struct exchange *exchange)
{
    const cJSON *meta = json_get(exchange->params, "_meta");
    const cJSON *version = json_get(meta, META "protocolVersion");
    if (!version) {
        exchange->revision = exchange->protocol->negotiated;
        return true;
    }
    if (!cJSON_IsString(version))
        return exchange_fail(exchange, RPC_INVALID_PARAMS,
                             "`" META "protocolVersion` must be a string");

    exchange->revision = find_revision(version->valuestring, true);
    if (!exchange->revision) {
        exchange_fail(exchange, RPC_UNSUPPORTED_VERSION,
                      "unsupported protocol version; those before 2026 start with `initialize`");
        cJSON *data = cJSON_AddObjectToObject(exchange->error, "data");
        add_revisions(data, "supported");
        cJSON_AddStringToObject(data, "requested", version->valuestring);
        return false;
    }
    return cJSON_IsObject(json_get(meta, META "clientCapabilities")) ||
           exchange_fail(exchange, RPC_INVALID_PARAMS,
                         "`_meta` needs the object `" META "clientCapabilities`");
}

bool exchange_begin(struct exchange *exchange, const char *method)
{
    if (!choose_revision(exchange))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(methods); i++) {
        if (strcmp(methods[i].name, method) == 0)
            exchange->method = &methods[i];
    }

    const struct revision *revision = exchange->revision;
    unsigned flags = exchange->method ? exchange->method->flags : 0;
    if (flags && !revision && !(flags & METHOD_ANY_TIME))
        return exchange_fail(exchange, RPC_INVALID_PARAMS,
                             "send `initialize` first, or give `" META
                             "protocolVersion` in `_meta`");
    if (!(flags & (revision && revision->stateless ? METHOD_STATELESS_ERA : METHOD_HANDSHAKE_ERA)))
        return exchange_fail(exchange, RPC_NO_METHOD, "there is no method %s%s", method,
                             flags ? " in this protocol version" : "");
    return true;
}

bool exchange_waits(const struct exchange *exchange)
{
    return exchange->method->flags & METHOD_WAITS;
}

void exchange_run(struct exchange *exchange)
{
    exchange->result = cJSON_CreateObject();
    if (!exchange->method->run(exchange) || !exchange->revision || !exchange->revision->stateless)
        return;

    unsigned flags = exchange->method->flags;
    cJSON_AddStringToObject(exchange->result, "resultType", "complete");
    if (flags & (METHOD_FIXED | METHOD_LIVE)) {
        cJSON_AddNumberToObject(exchange->result, "ttlMs", flags & METHOD_FIXED ? LIST_TTL_MS : 0);
        cJSON_AddStringToObject(exchange->result, "cacheScope", "private");
    }
    add_identity(cJSON_AddObjectToObject(exchange->result, "_meta"), META "serverInfo");
}
