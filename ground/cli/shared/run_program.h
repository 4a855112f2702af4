/* Runs a system program, such as tar, and waits for it to end. */
#pragma once

#include "core/base/error.h"

/* `input` and `output` become the program's standard input and output; with -1 it inherits ours.
 * Fails unless the program exits with 0. */
bool run_program(const char *const *arguments, int input, int output, struct error *err);
