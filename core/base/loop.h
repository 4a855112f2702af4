/* What every event loop shares: waiting, and being told to stop. */
#pragma once

#include <poll.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* After this call, SIGINT, SIGTERM and SIGHUP make loop_stopping return true. A write to a closed
 * pipe, or past the file size limit, fails instead of killing the program. */
void loop_catch_signals(void);

bool loop_stopping(void);

/* Waits for a descriptor, a signal or the timeout, and never longer than a second. */
void loop_wait(struct pollfd *watched, size_t count, int64_t timeout_us);
