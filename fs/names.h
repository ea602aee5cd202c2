/* The FUSE operations on names: lookup and attributes. */
#pragma once

#include "call.h"

void names_operations(struct fuse_lowlevel_ops *operations);
