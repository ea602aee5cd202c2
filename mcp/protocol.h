/* The Model Context Protocol: its revisions and its methods. */
#pragma once

#include "toolbox.h"

enum rpc_code {
    RPC_PARSE_ERROR = -32700,
    RPC_INVALID_REQUEST = -32600,
    RPC_NO_METHOD = -32601,
    RPC_INVALID_PARAMS = -32602,
    RPC_INTERNAL_ERROR = -32603,
    RPC_UNSUPPORTED_VERSION = -32022,
    RPC_NO_RESOURCE = -32002,
};

struct revision {
    const char *name;
    bool batches, annotations, structured;
    bool optional_id; /* an error that answers no known request has no id, rather than null */
    bool stateless;
};

struct protocol {
    struct toolbox toolbox;
    const struct revision *negotiated; /* by `initialize`; NULL before */
};

/* One request, and its outcome. */
struct exchange {
    struct protocol *protocol;
    cJSON *params; /* an object or NULL; borrowed */

    const struct revision *revision;
    const struct method *method;
    cJSON *result, *error; /* at the end exactly one is set, for the caller to free */
};

/* Finds the revision and the method. On failure the exchange is at its end. */
bool exchange_begin(struct exchange *exchange, const char *method);

/* Whether exchange_run may wait, and so needs a task of its own. */
bool exchange_waits(const struct exchange *exchange);

void exchange_run(struct exchange *exchange);

/* Ends the exchange with an error, and returns false. */
bool exchange_fail(struct exchange *exchange, enum rpc_code code, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
