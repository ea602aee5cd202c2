/* RetroArch's network commands as bytes. No I/O; the only place that builds a datagram.
 *
 * What would damage the game cannot be expressed here: a datagram never reaches the length at which
 * RetroArch cuts it, a write always ends in a hex digit, and text never holds a line feed. */
#pragma once

#include "emulator/types.h"

#define WIRE_DATAGRAM_MAX 2047
#define WIRE_READ_MAX 16384
#define WIRE_WRITE_MAX 640
#define WIRE_PAD_SIZE 20

enum ra_wire_verb {
    WIRE_READ_MEMORY,
    WIRE_WRITE_MEMORY,
    WIRE_READ_RAM,
    WIRE_WRITE_RAM, /* unanswered, so it is sent with a read of the same bytes */
    WIRE_VERSION,
    WIRE_STATUS,
    WIRE_SETTING,
    WIRE_LOAD_SLOT,
    WIRE_SAVE_SLOT,
    WIRE_MESSAGE,
    WIRE_HOTKEY,
};

/* A mask: keys given together act in the same poll. */
enum ra_wire_hotkey {
    KEY_PAUSE = 1 << 0,
    KEY_ADVANCE = 1 << 1,
    KEY_RESET = 1 << 2,
    KEY_SAVE = 1 << 3,
    KEY_LOAD = 1 << 4,
    KEY_SLOT_PLUS = 1 << 5,
    KEY_SLOT_MINUS = 1 << 6,
    KEY_SCREENSHOT = 1 << 7,
};

struct ra_wire_command {
    enum ra_wire_verb verb;
    uint32_t number;     /* an address, a slot, or a mask of hotkeys */
    uint32_t length;     /* bytes to read or write */
    const uint8_t *data; /* to write */
    const char *text;    /* a setting's name, or a message */
};

struct ra_wire_datagram {
    size_t length;
    char bytes[WIRE_DATAGRAM_MAX + 1];
};

/* Adds the command whole. Returns false, and changes nothing, if it is unsafe or does not fit. */
bool ra_wire_append(struct ra_wire_datagram *datagram, const struct ra_wire_command *command);

/* What the command adds to a datagram at most; 0 if ra_wire_append would always refuse it. */
size_t ra_wire_size(const struct ra_wire_command *command);

/* Whether sending the command twice is as good as sending it once, and changes nothing. */
bool ra_wire_is_query(const struct ra_wire_command *command);

bool ra_wire_is_answered(const struct ra_wire_command *command);

/* Whether the replies to the two could be taken for each other. */
bool ra_wire_same_reply(const struct ra_wire_command *a, const struct ra_wire_command *b);

enum ra_wire_fault {
    WIRE_NO_FAULT,
    WIRE_NO_MAP,
    WIRE_UNMAPPED,
    WIRE_READ_ONLY,
};

/* Points into the bytes that it was parsed from. */
struct ra_wire_reply {
    enum ra_wire_verb verb;
    uint32_t number;
    enum ra_wire_fault fault;
    uint32_t count;   /* bytes read or written */
    const char *body; /* hex bytes, or text */
    size_t body_length;
    const char *name; /* of a setting */
    size_t name_length;
};

/* False for anything but a well-formed reply. */
bool ra_wire_parse(const char *bytes, size_t length, struct ra_wire_reply *reply);

bool ra_wire_answers(const struct ra_wire_reply *reply, const struct ra_wire_command *command);

/* Decodes the first `count` (at most reply->count) bytes of a read's reply. */
void ra_wire_decode(const struct ra_wire_reply *reply, uint8_t *data, size_t count);

/* Fills in the state, system, game and CRC from the body of a status reply. */
bool ra_wire_parse_status(const char *body, struct emu_status *status);

/* One button's change, for the network pad's own port. */
void ra_wire_pad(uint8_t datagram[WIRE_PAD_SIZE], int button, bool down);
