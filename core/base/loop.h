/* What every event loop shares: waiting, and being told to stop. */
#pragma once

#include <poll.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* From here on SIGINT, SIGTERM and SIGHUP ask the loop to stop, and a write that
 * cannot be made fails instead of killing us. */
void loop_catch_signals(void);

bool loop_stopping(void);

/* Waits for a descriptor, a signal or the timeout, and never longer than a second. */
void loop_wait(struct pollfd *watched, size_t count, int64_t timeout_us);
