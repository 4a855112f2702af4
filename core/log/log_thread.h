/* A log that never waits, for a program with a radio loop. Standard error may be a file on a slow
 * disk, or a pipe that nobody reads, so a thread of its own writes the lines. */
#pragma once

#include "core/base/error.h"

/* Call once, before any other thread starts. Lines that find the queue full are dropped, and the
 * log later says how many. At an exit or a crash, the queued lines get a moment to be written. A
 * forked child's standard error leads into the same queue. */
bool log_thread_start(struct error *err);
