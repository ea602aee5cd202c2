/* A folder of the store's named texts, as files that editors can work on. */
#pragma once

#include "call.h"
#include "features/store/texts.h"

/* The members of such a folder's nameless node: {TEXT_NODE(&kind, LIMIT)}. `limit` is the kind's
 * size_limit, as a constant. */
#define TEXT_NODE(text_kind, limit)                                                                \
    .kind = &kind_document, .number = (limit), .texts = (text_kind), .exists = stored_text_exists, \
    .list = stored_text_list, .make = stored_text_make, .remove = stored_text_remove,              \
    .rename = stored_text_rename, .render = stored_text_render, .accept = stored_text_accept,      \
    .size = stored_text_size

bool stored_text_exists(struct call *call);
bool stored_text_list(struct call *call, GPtrArray *names);
bool stored_text_make(struct call *call);
bool stored_text_remove(struct call *call);
bool stored_text_rename(struct call *call);
bool stored_text_render(struct call *call, GString *out);
bool stored_text_accept(struct call *call, const GString *content);
bool stored_text_size(struct call *call, uint64_t *size);
