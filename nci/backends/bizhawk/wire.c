#include "backends/bizhawk/wire.h"

#include "base/text.h"

#include <string.h>

#define GREETING_START "EMUFS-BRIDGE "
#define DOMAIN_LIMIT 256

enum operation {
    OP_INFO = 1,
    OP_DOMAINS,
    OP_READ,
    OP_WRITE,
    OP_PAUSE,
    OP_STEP,
    OP_RESET,
    OP_SAVE,
    OP_LOAD,
    OP_SLOT,
    OP_SCREENSHOT,
    OP_MESSAGE,
    OP_HOLD,
    OP_HELD,
    OP_PRESS,
    OP_PIN,
    OP_BUTTONS,
    OP_EXAMINE,
    OP_SLOT_FILES,
    OP_OCCUPIED,
    OP_NEW_SCRATCH,
    OP_APPEND_SCRATCH,
    OP_READ_SCRATCH,
    OP_DROP_SCRATCH,
};

#define CODE_UNSUPPORTED 2
#define CODE_EXPIRED 10

/* By the bridge's result code. */
static const enum emu_code codes[] = {
    EMU_OK,        EMU_INVALID, EMU_UNSUPPORTED, EMU_NO_GAME, EMU_NOT_FOUND, EMU_PAST_END,
    EMU_READ_ONLY, EMU_IO,      EMU_BUSY,        EMU_TOO_BIG, EMU_TIMEOUT,   EMU_RANGE,
};

static enum emu_code code_of(uint64_t code)
{
    return code < G_N_ELEMENTS(codes) ? codes[code] : EMU_IO;
}

static void put(GByteArray *out, uint64_t number, unsigned width)
{
    uint64_t little = GUINT64_TO_LE(number);
    g_byte_array_append(out, (const uint8_t *)&little, width);
}

static void put_bytes(GByteArray *out, struct bz_bytes bytes)
{
    put(out, bytes.length, 4);
    g_byte_array_append(out, bytes.data, (unsigned)bytes.length);
}

static void put_text(GByteArray *out, const char *text)
{
    size_t length = text ? strnlen(text, UINT16_MAX) : 0;
    put(out, length, 2);
    g_byte_array_append(out, (const uint8_t *)text, (unsigned)length);
}

/* Returns where the body starts, for `end` to put its length in front. */
static unsigned begin(GByteArray *batch, enum operation operation)
{
    put(batch, operation, 1);
    put(batch, 0, 4);
    return batch->len;
}

static void end(GByteArray *batch, unsigned start)
{
    uint32_t length = GUINT32_TO_LE(batch->len - start);
    memcpy(batch->data + start - sizeof length, &length, sizeof length);
}

/* An operation of up to two numbers; a width of 0 leaves one out. */
static void put_plain(GByteArray *batch, enum operation operation, uint64_t first,
                      unsigned first_width, uint64_t second, unsigned second_width)
{
    unsigned start = begin(batch, operation);
    put(batch, first, first_width);
    put(batch, second, second_width);
    end(batch, start);
}

static void put_with_text(GByteArray *batch, enum operation operation, uint64_t number,
                          unsigned width, const char *text)
{
    unsigned start = begin(batch, operation);
    put(batch, number, width);
    put_text(batch, text);
    end(batch, start);
}

static void put_target(GByteArray *batch, struct bz_target target)
{
    put(batch, target.kind, 1);
    put_text(batch, target.name);
    put(batch, target.address, 4);
}

void bz_put_info(GByteArray *batch)
{
    begin(batch, OP_INFO);
}

void bz_put_domains(GByteArray *batch)
{
    begin(batch, OP_DOMAINS);
}

void bz_put_buttons(GByteArray *batch)
{
    begin(batch, OP_BUTTONS);
}

void bz_put_reset(GByteArray *batch)
{
    begin(batch, OP_RESET);
}

void bz_put_read(GByteArray *batch, struct bz_target target, bool whole, uint32_t length)
{
    unsigned start = begin(batch, OP_READ);
    put_target(batch, target);
    put(batch, whole, 1);
    put(batch, length, 4);
    end(batch, start);
}

void bz_put_write(GByteArray *batch, struct bz_target target, bool whole, struct bz_bytes data)
{
    unsigned start = begin(batch, OP_WRITE);
    put_target(batch, target);
    put(batch, whole, 1);
    put_bytes(batch, data);
    end(batch, start);
}

void bz_put_pause(GByteArray *batch, bool paused)
{
    put_plain(batch, OP_PAUSE, paused, 1, 0, 0);
}

void bz_put_step(GByteArray *batch, uint32_t frames, bool continuing)
{
    put_plain(batch, OP_STEP, frames, 4, continuing, 1);
}

void bz_put_state(GByteArray *batch, bool save, uint16_t slot, const char *path)
{
    put_with_text(batch, save ? OP_SAVE : OP_LOAD, slot, 2, path);
}

void bz_put_examine(GByteArray *batch, uint16_t slot, const char *path)
{
    put_with_text(batch, OP_EXAMINE, slot, 2, path);
}

void bz_put_slot_files(GByteArray *batch)
{
    begin(batch, OP_SLOT_FILES);
}

void bz_put_occupied(GByteArray *batch)
{
    begin(batch, OP_OCCUPIED);
}

void bz_put_new_scratch(GByteArray *batch, uint16_t slot)
{
    put_plain(batch, OP_NEW_SCRATCH, slot, 2, 0, 0);
}

void bz_put_append_scratch(GByteArray *batch, struct bz_bytes data)
{
    unsigned start = begin(batch, OP_APPEND_SCRATCH);
    put_bytes(batch, data);
    end(batch, start);
}

void bz_put_read_scratch(GByteArray *batch, uint32_t offset)
{
    put_plain(batch, OP_READ_SCRATCH, offset, 4, 0, 0);
}

void bz_put_drop_scratch(GByteArray *batch)
{
    begin(batch, OP_DROP_SCRATCH);
}

void bz_put_slot(GByteArray *batch, int32_t number, bool relative)
{
    put_plain(batch, OP_SLOT, (uint32_t)number, 4, relative, 1);
}

void bz_put_screenshot(GByteArray *batch, bool wanted, const char *path)
{
    put_with_text(batch, OP_SCREENSHOT, wanted, 1, path);
}

void bz_put_message(GByteArray *batch, const char *line)
{
    put_with_text(batch, OP_MESSAGE, 0, 0, line);
}

void bz_put_hold(GByteArray *batch, uint8_t player, uint16_t buttons)
{
    put_plain(batch, OP_HOLD, player, 1, buttons, 2);
}

void bz_put_held(GByteArray *batch, uint8_t player)
{
    put_plain(batch, OP_HELD, player, 1, 0, 0);
}

void bz_put_press(GByteArray *batch, const struct bz_press *presses, size_t count)
{
    unsigned start = begin(batch, OP_PRESS);
    for (size_t i = 0; i < count; i++) {
        put(batch, presses[i].player, 1);
        put_text(batch, presses[i].button);
        put(batch, presses[i].down, 1);
    }
    end(batch, start);
}

void bz_put_freezes(GByteArray *batch, const char *name, const char *hash, const GByteArray *list)
{
    unsigned start = begin(batch, OP_PIN);
    put_text(batch, name);
    put_text(batch, hash);
    g_byte_array_append(batch, list->data, list->len);
    end(batch, start);
}

void bz_put_freeze(GByteArray *list, struct bz_target target, uint8_t mask, struct bz_bytes data)
{
    put_target(list, target);
    put(list, mask, 1);
    put_bytes(list, data);
}

void bz_put_request(GByteArray *out, uint32_t id, int64_t expires, const GByteArray *batch)
{
    put(out, sizeof id + sizeof expires + batch->len, 4);
    put(out, id, 4);
    put(out, (uint64_t)expires, 8);
    g_byte_array_append(out, batch->data, batch->len);
}

static bool take_run(struct bz_bytes *from, uint64_t length, struct bz_bytes *run)
{
    if (length > from->length)
        return false;
    *run = (struct bz_bytes){from->data, length};
    if (length > 0)
        *from = (struct bz_bytes){from->data + length, from->length - length};
    return true;
}

static bool take(struct bz_bytes *from, size_t width, uint64_t *number)
{
    struct bz_bytes run;
    if (!take_run(from, width, &run))
        return false;
    *number = 0;
    for (size_t i = 0; i < width; i++)
        *number |= (uint64_t)run.data[i] << 8 * i;
    return true;
}

/* What does not fit in `size` is cut off. */
static bool take_text(struct bz_bytes *from, char *text, size_t size)
{
    uint64_t length = 0;
    struct bz_bytes run;
    if (!take(from, 2, &length) || !take_run(from, length, &run))
        return false;
    length = MIN(length, size - 1);
    memcpy(text, run.data, length);
    text[length] = '\0';
    return true;
}

static bool malformed(struct emu_error *err)
{
    return emu_fail(err, EMU_IO,
                    "the bridge's reply makes no sense; load the bridge.lua that came with emufs");
}

enum bz_parse bz_take_greeting(struct bz_bytes *stream, struct emu_error *err)
{
    size_t start = strlen(GREETING_START);
    struct bz_bytes line;
    if (stream->length > 0 && memcmp(stream->data, BZ_GREETING, MIN(stream->length, start)) != 0) {
        emu_fail(err, EMU_REFUSED,
                 "what listens there is not the emufs bridge; stop it, or correct --port");
        return BZ_MALFORMED;
    }
    if (!take_run(stream, strlen(BZ_GREETING), &line))
        return BZ_INCOMPLETE;
    if (memcmp(line.data, BZ_GREETING, line.length) == 0)
        return BZ_PARSED;
    emu_fail(err, EMU_UNSUPPORTED,
             "the bridge is of another version; load the bridge.lua that came with this emufs");
    return BZ_MALFORMED;
}

enum bz_parse bz_take_reply(struct bz_bytes *stream, struct bz_reply *reply, struct emu_error *err)
{
    struct bz_bytes rest = *stream;
    uint64_t length = 0;
    uint64_t id = 0;
    uint64_t clock = 0;
    if (!take(&rest, 4, &length) ||
        (length <= BZ_REPLY_LIMIT && !take_run(&rest, length, &reply->results)))
        return BZ_INCOMPLETE;
    if (length > BZ_REPLY_LIMIT || !take(&reply->results, 4, &id) ||
        !take(&reply->results, 8, &clock) || clock > INT64_MAX / 2) {
        malformed(err);
        return BZ_MALFORMED;
    }
    reply->id = (uint32_t)id;
    reply->clock = (int64_t)clock;
    *stream = rest;
    return BZ_PARSED;
}

bool bz_expired(struct bz_bytes results)
{
    return results.length > 0 && results.data[0] == CODE_EXPIRED;
}

bool bz_unsupported(struct bz_bytes results)
{
    return results.length > 0 && results.data[0] == CODE_UNSUPPORTED;
}

bool bz_take_result(struct bz_bytes *results, struct bz_bytes *body, struct emu_error *err)
{
    uint64_t code = 0;
    uint64_t length = 0;
    *body = (struct bz_bytes){0};
    if (!take(results, 1, &code) || !take(results, 4, &length) || !take_run(results, length, body))
        return malformed(err);
    if (code == 0)
        return true;
    g_autofree char *raw = g_strndup((const char *)body->data, MIN(length, BZ_TEXT_LIMIT));
    g_autofree char *text = text_printable(raw);
    return emu_fail(err, code_of(code), "%s", *text ? text : "the bridge failed, giving no cause");
}

bool bz_take_info(struct bz_bytes *results, struct bz_info *info, struct emu_error *err)
{
    struct bz_bytes body;
    uint64_t flags = 0;
    uint64_t slot = 0;
    uint64_t frame = 0;
    if (!bz_take_result(results, &body, err))
        return false;
    if (!take(&body, 1, &flags) || !take(&body, 1, &slot) || !take(&body, 4, &frame) ||
        !take_text(&body, info->version, sizeof info->version) ||
        !take_text(&body, info->system, sizeof info->system) ||
        !take_text(&body, info->name, sizeof info->name) ||
        !take_text(&body, info->hash, sizeof info->hash))
        return malformed(err);
    info->loaded = flags & 1;
    info->paused = flags & 2;
    info->confirms_saves = flags & 4;
    info->binary_strings = flags & 8;
    info->slot = (int)slot;
    info->frame = (uint32_t)frame;
    return true;
}

bool bz_take_domains(struct bz_bytes *results, GArray *domains, struct emu_error *err)
{
    struct bz_bytes body;
    if (!bz_take_result(results, &body, err))
        return false;
    for (unsigned count = 0; body.length > 0; count++) {
        struct bz_domain domain = {0};
        uint64_t roles = 0;
        if (count == DOMAIN_LIMIT || !take(&body, 1, &roles) || !take(&body, 8, &domain.size) ||
            domain.size > EMU_SPACE_LIMIT || !take_text(&body, domain.name, sizeof domain.name))
            return malformed(err);
        domain.bus = roles & 1;
        domain.main = roles & 2;
        domain.current = roles & 4;
        g_array_append_val(domains, domain);
    }
    return true;
}

bool bz_take_span(struct bz_bytes *results, struct emu_span *span, struct emu_error *err)
{
    struct bz_bytes body;
    uint64_t stop = 0;
    if (!bz_take_result(results, &body, err))
        return false;
    if (!take(&body, 1, &stop))
        return malformed(err);
    uint64_t done = body.length;
    if ((span->write && !take(&body, 4, &done)) || done > span->length ||
        (done == span->length && done > 0 && stop != 0) || (done < span->length && stop == 0))
        return malformed(err);
    if (!span->write && done > 0)
        memcpy(span->data, body.data, done);
    span->done = done;
    span->stop = code_of(stop);
    return true;
}

static bool take_member(struct bz_bytes *from, struct bz_member *member)
{
    uint64_t form = 0;
    uint64_t length = 0;
    if (!take(from, 1, &form) || !take(from, 4, &length))
        return false;
    member->form = form <= BZ_MEMBER_DEFLATED ? (enum bz_member_form)form : BZ_MEMBER_UNKNOWN;
    return take_run(from, length, &member->bytes);
}

bool bz_take_examined(struct bz_bytes *results, struct bz_state_members *state,
                      struct bz_state_members *running, struct emu_error *err)
{
    struct bz_bytes body;
    if (!bz_take_result(results, &body, err))
        return false;
    if (!take_member(&body, &state->release) || !take_member(&body, &state->settings) ||
        !take_member(&body, &running->release) || !take_member(&body, &running->settings))
        return malformed(err);
    return true;
}

bool bz_take_number(struct bz_bytes *results, uint32_t *number, struct emu_error *err)
{
    struct bz_bytes body;
    uint64_t wide = 0;
    if (!bz_take_result(results, &body, err))
        return false;
    if (body.length == 0 || body.length > sizeof *number || !take(&body, body.length, &wide))
        return malformed(err);
    *number = (uint32_t)wide;
    return true;
}
