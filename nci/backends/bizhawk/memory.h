/* Memory domains as spaces. backend.h states what each of these is. */
#pragma once

#include "backends/bizhawk/bizhawk.h"

bool bz_transfer(void *backend, struct emu_transfer *transfer, struct emu_error *err);
bool bz_space_size(void *backend, int space, uint64_t *size, struct emu_error *err);

struct bz_target bz_target_of(const struct bz *bz, int space, uint64_t address);

/* Returns an array of struct bz_domain, and `info` from the same frame. Waits. */
GArray *bz_ask_domains(struct bz *bz, struct bz_info *info, struct emu_error *err);
