/* The bridge's protocol, described in docs/dev/bizhawk.md: building requests and parsing replies.
 * No I/O. The parsers accept any bytes, and fail on what is not the protocol. */
#pragma once

#include "emulator/types.h"

#define BZ_GREETING "EMUFS-BRIDGE 1\n"
#define BZ_REQUEST_LIMIT ((size_t)4 * 1024 * 1024)
#define BZ_REPLY_LIMIT ((size_t)16 * 1024 * 1024)
#define BZ_TEXT_LIMIT 4096 /* of a name or a path that is sent */
#define BZ_SLOT_SELECTED 0xFFFF
#define BZ_SLOT_NONE 0xFFFE

/* Bytes that belong to someone else. Parsers take what they use off the front. */
struct bz_bytes {
    const uint8_t *data;
    size_t length;
};

enum bz_target_kind {
    BZ_BUS,
    BZ_MAIN,
    BZ_CURRENT,
    BZ_NAMED,
};

struct bz_target {
    enum bz_target_kind kind;
    const char *name; /* only for BZ_NAMED */
    uint32_t address;
};

/* A button forced down or up for the next frame. Those of one batch replace what was pending for
 * their players; a NULL `button` only does that. */
struct bz_press {
    uint8_t player; /* from 1 */
    const char *button;
    bool down;
};

/* Each of these appends one operation to a batch. */
void bz_put_info(GByteArray *batch);
void bz_put_domains(GByteArray *batch);
void bz_put_buttons(GByteArray *batch);
/* With `whole`, what would stop short fails instead. */
void bz_put_read(GByteArray *batch, struct bz_target target, bool whole, uint32_t length);
void bz_put_write(GByteArray *batch, struct bz_target target, bool whole, struct bz_bytes data);
void bz_put_pause(GByteArray *batch, bool paused);
/* With `continuing`, it fails unless the game is still paused. */
void bz_put_step(GByteArray *batch, uint32_t frames, bool continuing);
void bz_put_reset(GByteArray *batch);
/* `path` is NULL for a slot. */
void bz_put_state(GByteArray *batch, bool save, uint16_t slot, const char *path);
void bz_put_examine(GByteArray *batch, uint16_t slot, const char *path);
void bz_put_slot_files(GByteArray *batch);
void bz_put_occupied(GByteArray *batch);
/* This client's scratch file: a copy of `slot`, or with BZ_SLOT_NONE empty. */
void bz_put_new_scratch(GByteArray *batch, uint16_t slot);
void bz_put_append_scratch(GByteArray *batch, struct bz_bytes data);
void bz_put_read_scratch(GByteArray *batch, uint32_t offset);
void bz_put_drop_scratch(GByteArray *batch);
void bz_put_slot(GByteArray *batch, int32_t number, bool relative);
void bz_put_screenshot(GByteArray *batch, bool wanted, const char *path);
void bz_put_message(GByteArray *batch, const char *line);
void bz_put_hold(GByteArray *batch, uint8_t player, uint16_t buttons);
void bz_put_held(GByteArray *batch, uint8_t player);
void bz_put_press(GByteArray *batch, const struct bz_press *presses, size_t count);
/* Replaces this client's freezes, for the game of that name and hash, with `list`. */
void bz_put_freezes(GByteArray *batch, const char *name, const char *hash, const GByteArray *list);

/* Appends to such a list. `mask` gives the bits of each byte that are held. With BZ_GUARD the bytes
 * are only compared: the next entry that is no guard rests for as long as they are not there. */
#define BZ_GUARD 0
void bz_put_freeze(GByteArray *list, struct bz_target target, uint8_t mask, struct bz_bytes data);

/* Appends the framed request. It is not run once the bridge's clock has passed `expires`. */
void bz_put_request(GByteArray *out, uint32_t id, int64_t expires, const GByteArray *batch);

enum bz_parse {
    BZ_PARSED,
    BZ_INCOMPLETE,
    BZ_MALFORMED,
};

struct bz_reply {
    uint32_t id;
    int64_t clock; /* milliseconds */
    struct bz_bytes results;
};

enum bz_parse bz_take_greeting(struct bz_bytes *stream, struct emu_error *err);
enum bz_parse bz_take_reply(struct bz_bytes *stream, struct bz_reply *reply, struct emu_error *err);

/* Whether the results say that the batch was not run, having waited too long. */
bool bz_expired(struct bz_bytes results);
/* Whether the next result says that the bridge cannot do its operation. */
bool bz_unsupported(struct bz_bytes results);

struct bz_info {
    bool loaded, paused;
    bool confirms_saves;
    bool binary_strings;
    int slot;
    uint32_t frame;
    char version[32], system[32], name[512], hash[160];
};

struct bz_domain {
    char name[64];
    char region[64]; /* see bz_name_regions */
    uint64_t size;
    bool bus, main;
    bool current; /* it is used where no domain is named */
};

enum bz_member_form {
    BZ_MEMBER_UNKNOWN,
    BZ_MEMBER_ABSENT,
    BZ_MEMBER_STORED,
    BZ_MEMBER_DEFLATED,
};

/* A file in a state's zip, as it lies there. */
struct bz_member {
    enum bz_member_form form;
    struct bz_bytes bytes;
};

struct bz_state_members {
    struct bz_member release, settings;
};

/* Each of these takes the next result. Where the operation failed, they fail with its cause. */
bool bz_take_result(struct bz_bytes *results, struct bz_bytes *body, struct emu_error *err);
bool bz_take_info(struct bz_bytes *results, struct bz_info *info, struct emu_error *err);
/* Appends a struct bz_domain for each. */
bool bz_take_domains(struct bz_bytes *results, GArray *domains, struct emu_error *err);
/* Of a read or a write: sets the span's `done` and `stop`, and for a read its bytes. */
bool bz_take_span(struct bz_bytes *results, struct emu_span *span, struct emu_error *err);
bool bz_take_examined(struct bz_bytes *results, struct bz_state_members *state,
                      struct bz_state_members *running, struct emu_error *err);
/* Of a pause, a step or a held. */
bool bz_take_number(struct bz_bytes *results, uint32_t *number, struct emu_error *err);
