/* What the files of the bizhawk_* tools share. Their table is in bizhawk.c. */
#pragma once

#include "backends/bizhawk/requests.h"
#include "tool.h"

#define BIZHAWK_BYTE_LIMIT 4096
#define BIZHAWK_SCAN_LIMIT 16777216
#define BIZHAWK_OBSERVED_LIMIT 256
#define BIZHAWK_PICTURE_LIMIT 64

/* The tool's `number` is the width in bytes. */
bool bizhawk_read_value(struct call *call);
bool bizhawk_write_value(struct call *call);

bool bizhawk_read_range(struct call *call);
bool bizhawk_write_range(struct call *call);
bool bizhawk_search(struct call *call);

bool bizhawk_press(struct call *call);
bool bizhawk_press_multi(struct call *call);
bool bizhawk_play(struct call *call);
bool bizhawk_advance(struct call *call);

/* The bytes in the `width` member of checked arguments. */
size_t bizhawk_width(const cJSON *object);

/* A read of the `domain` and `address` members. */
struct bz_access bizhawk_access(const cJSON *object, size_t length, uint8_t *data);

uint32_t bizhawk_value(const uint8_t *little_endian, size_t width);

/* BizHawk would take a relative path from the bridge's own folder; this takes it from ours. */
char *bizhawk_path(const char *path);
