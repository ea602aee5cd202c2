#include "backends/retroarch/link/wire.h"

#include <string.h>

static const char *const verbs[] = {
    [WIRE_READ_MEMORY] = "READ_CORE_MEMORY",
    [WIRE_WRITE_MEMORY] = "WRITE_CORE_MEMORY",
    [WIRE_READ_RAM] = "READ_CORE_RAM",
    [WIRE_WRITE_RAM] = "WRITE_CORE_RAM",
    [WIRE_VERSION] = "VERSION",
    [WIRE_STATUS] = "GET_STATUS",
    [WIRE_SETTING] = "GET_CONFIG_PARAM",
    [WIRE_LOAD_SLOT] = "LOAD_STATE_SLOT",
    [WIRE_SAVE_SLOT] = "SAVE_STATE_SLOT",
    [WIRE_MESSAGE] = "SHOW_MSG",
};

/* In the order of enum ra_wire_hotkey's bits. */
static const char *const hotkeys[] = {
    "PAUSE_TOGGLE",    "FRAMEADVANCE",     "RESET",      "SAVE_STATE", "LOAD_STATE",
    "STATE_SLOT_PLUS", "STATE_SLOT_MINUS", "SCREENSHOT",
};

#define TEXT_MAX 1024

static bool is_safe_text(const char *text, bool is_name)
{
    if (!text || !*text || strlen(text) > TEXT_MAX)
        return false;
    for (; *text; text++) {
        if (is_name ? !g_ascii_isalnum(*text) && *text != '_' : g_ascii_iscntrl(*text))
            return false;
    }
    return true;
}

static bool is_safe(const struct ra_wire_command *command)
{
    bool in_range = command->length > 0 && command->length - 1 <= UINT32_MAX - command->number;
    switch (command->verb) {
    case WIRE_READ_MEMORY:
    case WIRE_READ_RAM:
        return in_range && command->length <= WIRE_READ_MAX;
    case WIRE_WRITE_MEMORY:
    case WIRE_WRITE_RAM:
        return in_range && command->length <= WIRE_WRITE_MAX;
    case WIRE_SETTING:
    case WIRE_MESSAGE:
        return is_safe_text(command->text, command->verb == WIRE_SETTING);
    case WIRE_HOTKEY:
        return command->number > 0 && command->number >> G_N_ELEMENTS(hotkeys) == 0;
    default:
        return true;
    }
}

static const char hex_digits[] = "0123456789abcdef";

/* Every safe command fits in an empty datagram, so `line` is never cut. Each is rendered a few
 * times a frame, and with printf that took a tenth of all the time of sampling. */
static void put(struct ra_wire_datagram *line, const char *text)
{
    size_t length = strlen(text);
    g_assert(line->length + length < WIRE_DATAGRAM_MAX);
    memcpy(line->bytes + line->length, text, length + 1);
    line->length += length;
}

/* With a space in front. */
static void put_number(struct ra_wire_datagram *line, uint32_t number, unsigned base)
{
    char text[sizeof " 4294967295"] = "";
    char *start = text + sizeof text - 1;
    do {
        *--start = hex_digits[number % base];
        number /= base;
    } while (number > 0);
    *--start = ' ';
    put(line, start);
}

static void put_read(struct ra_wire_datagram *line, enum ra_wire_verb verb,
                     const struct ra_wire_command *command)
{
    put(line, verbs[verb]);
    put_number(line, command->number, 16);
    put_number(line, command->length, 10);
}

static void put_write(struct ra_wire_datagram *line, const struct ra_wire_command *command)
{
    put(line, verbs[command->verb]);
    put_number(line, command->number, 16);
    for (uint32_t i = 0; i < command->length; i++) {
        line->bytes[line->length++] = ' ';
        line->bytes[line->length++] = hex_digits[command->data[i] >> 4];
        line->bytes[line->length++] = hex_digits[command->data[i] & 15];
    }
    if (command->verb == WIRE_WRITE_RAM) {
        put(line, "\n");
        put_read(line, WIRE_READ_RAM, command);
    }
}

static bool render(struct ra_wire_datagram *line, const struct ra_wire_command *command)
{
    line->length = 0;
    if (!is_safe(command))
        return false;
    switch (command->verb) {
    case WIRE_READ_MEMORY:
    case WIRE_READ_RAM:
        put_read(line, command->verb, command);
        break;
    case WIRE_WRITE_MEMORY:
    case WIRE_WRITE_RAM:
        put_write(line, command);
        break;
    case WIRE_VERSION:
    case WIRE_STATUS:
        put(line, verbs[command->verb]);
        break;
    case WIRE_SETTING:
    case WIRE_MESSAGE:
        put(line, verbs[command->verb]);
        put(line, " ");
        put(line, command->text);
        break;
    case WIRE_LOAD_SLOT:
    case WIRE_SAVE_SLOT:
        put(line, verbs[command->verb]);
        put_number(line, command->number, 10);
        break;
    case WIRE_HOTKEY:
        for (size_t bit = 0; bit < G_N_ELEMENTS(hotkeys); bit++) {
            if (!(command->number & 1U << bit))
                continue;
            put(line, line->length > 0 ? "\n" : "");
            put(line, hotkeys[bit]);
        }
        break;
    }
    return true;
}

bool ra_wire_append(struct ra_wire_datagram *datagram, const struct ra_wire_command *command)
{
    struct ra_wire_datagram line;
    if (!render(&line, command) || datagram->length + 1 + line.length > WIRE_DATAGRAM_MAX)
        return false;
    if (datagram->length > 0)
        datagram->bytes[datagram->length++] = '\n';
    memcpy(datagram->bytes + datagram->length, line.bytes, line.length);
    datagram->length += line.length;
    datagram->bytes[datagram->length] = '\0';
    return true;
}

size_t ra_wire_size(const struct ra_wire_command *command)
{
    struct ra_wire_datagram line;
    return render(&line, command) ? line.length + 1 : 0;
}

bool ra_wire_is_query(const struct ra_wire_command *command)
{
    enum ra_wire_verb verb = command->verb;
    return verb == WIRE_READ_MEMORY || verb == WIRE_READ_RAM || verb == WIRE_VERSION ||
           verb == WIRE_STATUS || verb == WIRE_SETTING;
}

bool ra_wire_is_answered(const struct ra_wire_command *command)
{
    return command->verb != WIRE_MESSAGE && command->verb != WIRE_HOTKEY;
}

static enum ra_wire_verb reply_verb(const struct ra_wire_command *command)
{
    return command->verb == WIRE_WRITE_RAM ? WIRE_READ_RAM : command->verb;
}

bool ra_wire_same_reply(const struct ra_wire_command *a, const struct ra_wire_command *b)
{
    return a->number == b->number && ra_wire_is_answered(a) && reply_verb(a) == reply_verb(b) &&
           g_strcmp0(a->text, b->text) == 0;
}

bool ra_wire_answers(const struct ra_wire_reply *reply, const struct ra_wire_command *command)
{
    if (reply->verb != reply_verb(command) || reply->number != command->number)
        return false;
    if (reply->verb == WIRE_SETTING)
        return strlen(command->text) == reply->name_length &&
               memcmp(command->text, reply->name, reply->name_length) == 0;
    return reply->count <= command->length;
}

/* A reply being taken apart. */
struct cursor {
    const char *at, *end;
};

static bool take(struct cursor *cursor, const char *word)
{
    size_t length = strlen(word);
    if ((size_t)(cursor->end - cursor->at) < length || memcmp(cursor->at, word, length) != 0)
        return false;
    cursor->at += length;
    return true;
}

static bool take_number(struct cursor *cursor, int base, uint32_t *number)
{
    const char *start = cursor->at;
    uint64_t value = 0;
    for (; cursor->at < cursor->end && value <= UINT32_MAX; cursor->at++) {
        int digit = g_ascii_xdigit_value(*cursor->at);
        if (digit < 0 || digit >= base)
            break;
        value = value * (unsigned)base + (unsigned)digit;
    }
    *number = (uint32_t)value;
    return cursor->at > start && value <= UINT32_MAX;
}

static bool take_bytes(struct cursor *cursor, struct ra_wire_reply *reply)
{
    reply->body = cursor->at;
    reply->body_length = (size_t)(cursor->end - cursor->at);
    if (reply->body_length % 3 != 0 || reply->body_length / 3 > WIRE_READ_MAX)
        return false;
    for (const char *at = cursor->at; at < cursor->end; at += 3) {
        if (at[0] != ' ' || !g_ascii_isxdigit(at[1]) || !g_ascii_isxdigit(at[2]))
            return false;
    }
    reply->count = (uint32_t)(reply->body_length / 3);
    return true;
}

static bool take_memory(struct cursor *cursor, struct ra_wire_reply *reply)
{
    if (!take_number(cursor, 16, &reply->number))
        return false;
    if (take(cursor, " -1")) {
        reply->fault = take(cursor, " no memory map")                 ? WIRE_NO_MAP
                       : take(cursor, " descriptor data is readonly") ? WIRE_READ_ONLY
                                                                      : WIRE_UNMAPPED;
        return true;
    }
    bool ok = reply->verb == WIRE_WRITE_MEMORY
                  ? take(cursor, " ") && take_number(cursor, 10, &reply->count) &&
                        cursor->at == cursor->end
                  : take_bytes(cursor, reply);
    if (reply->count == 0)
        reply->fault = WIRE_UNMAPPED;
    return ok;
}

static bool take_text(struct cursor *cursor, struct ra_wire_reply *reply)
{
    reply->body = cursor->at;
    reply->body_length = (size_t)(cursor->end - cursor->at);
    return true;
}

static bool take_setting(struct cursor *cursor, struct ra_wire_reply *reply)
{
    reply->name = cursor->at;
    while (cursor->at < cursor->end && *cursor->at != ' ')
        cursor->at++;
    reply->name_length = (size_t)(cursor->at - reply->name);
    take(cursor, " ");
    return take_text(cursor, reply);
}

bool ra_wire_parse(const char *bytes, size_t length, struct ra_wire_reply *reply)
{
    *reply = (struct ra_wire_reply){.verb = WIRE_VERSION};
    if (length == 0)
        return false;
    bool ended = bytes[length - 1] == '\n';
    struct cursor cursor = {bytes, bytes + length - ended};
    if (g_ascii_isdigit(bytes[0]))
        return take_text(&cursor, reply);

    size_t verb = 0;
    while (verb < G_N_ELEMENTS(verbs) && !take(&cursor, verbs[verb]))
        verb++;
    if (verb == G_N_ELEMENTS(verbs) || !take(&cursor, " "))
        return false;
    reply->verb = (enum ra_wire_verb)verb;
    switch (reply->verb) {
    case WIRE_READ_MEMORY:
    case WIRE_WRITE_MEMORY:
    case WIRE_READ_RAM:
        /* The line feed tells a reply from an echo of the request, whose length looks like a byte.
         */
        return ended && take_memory(&cursor, reply);
    case WIRE_STATUS:
        return take_text(&cursor, reply);
    case WIRE_SETTING:
        return take_setting(&cursor, reply);
    case WIRE_LOAD_SLOT:
    case WIRE_SAVE_SLOT:
        return take_number(&cursor, 10, &reply->number);
    default:
        return false;
    }
}

static unsigned nibble(char digit)
{
    return ((unsigned)digit & 15) + (digit > '9' ? 9 : 0);
}

void ra_wire_decode(const struct ra_wire_reply *reply, uint8_t *data, size_t count)
{
    for (size_t i = 0; i < count; i++)
        data[i] = (uint8_t)(nibble(reply->body[3 * i + 1]) << 4 | nibble(reply->body[3 * i + 2]));
}

static void copy_field(char *field, size_t size, const char *start, const char *end)
{
    g_strlcpy(field, start, MIN(size, (size_t)(end - start) + 1));
}

bool ra_wire_parse_status(const char *body, struct emu_status *status)
{
    struct cursor cursor = {body, body + strlen(body)};
    status->system[0] = status->game[0] = status->crc32[0] = '\0';
    if (take(&cursor, "CONTENTLESS")) {
        status->state = EMU_STATE_CONTENTLESS;
        return true;
    }
    if (take(&cursor, "PLAYING"))
        status->state = EMU_STATE_PLAYING;
    else if (take(&cursor, "PAUSED"))
        status->state = EMU_STATE_PAUSED;
    else
        return false;
    take(&cursor, " ");

    /* The name may hold commas, so the CRC is found from the end. Development builds omit it. */
    const char *crc = g_strrstr(cursor.at, ",crc32=");
    if (crc) {
        const char *digits = crc + strlen(",crc32=");
        size_t count = strspn(digits, "0123456789abcdefABCDEF");
        if (count > 0 && count <= 8 && !digits[count]) {
            copy_field(status->crc32, sizeof status->crc32, digits, cursor.end);
            cursor.end = crc;
        }
    }
    const char *comma = memchr(cursor.at, ',', (size_t)(cursor.end - cursor.at));
    copy_field(status->system, sizeof status->system, cursor.at, comma ? comma : cursor.end);
    if (comma)
        copy_field(status->game, sizeof status->game, comma + 1, cursor.end);
    return true;
}

void ra_wire_pad(uint8_t datagram[WIRE_PAD_SIZE], int button, bool down)
{
    /* Little-endian port, device, index and button of 32 bits each, then the state. */
    enum {
        DEVICE = 4,
        BUTTON = 12,
        STATE = 16,
        JOYPAD = 1
    };
    memset(datagram, 0, WIRE_PAD_SIZE);
    datagram[DEVICE] = JOYPAD;
    datagram[BUTTON] = (uint8_t)button;
    datagram[STATE] = down;
}
