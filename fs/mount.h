/* Getting a mount from the system. */
#pragma once

#include "emulator/types.h"
#include "fs.h"

/* A session that is not mounted yet. `options`, which may be NULL, are those of -o; a bad one is
 * EMU_INVALID. */
struct fuse_session *mount_prepare(struct fs *fs, char *const *options, struct emu_error *err);

/* `mountpoint` must lead to an empty folder. `*device` gets a descriptor for mount_detach(). */
bool mount_attach(struct fuse_session *session, const char *mountpoint, int *device,
                  struct emu_error *err);
void mount_detach(struct fuse_session *session, int device);

/* Whether this user could mount. */
void mount_diagnose(struct emu_diagnosis *diagnosis);
