/* Running one of the system's programs to its end. */
#pragma once

#include "core/base/error.h"

/* Its standard input and output are these descriptors, or ours for -1. Fails unless it exits 0. */
bool run_program(const char *const *arguments, int input, int output, struct error *err);
