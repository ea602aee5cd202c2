/* The FUSE operations on names: lookup, attributes, making and removing. */
#pragma once

#include "call.h"

void names_operations(struct fuse_lowlevel_ops *operations);
