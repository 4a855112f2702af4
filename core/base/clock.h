/* Mission time, in UNIX milliseconds. It comes from the system's clock, or from a simulated clock
 * that every process of one simulation reads from the same file. Only event loops read the clock;
 * logic takes the time as an argument.
 *
 * A simulated clock can be paced. It then stands still while a program that waits on it is late for
 * want of a processor, so a busy machine slows the simulation instead of breaking its links. */
#pragma once

#include <poll.h>
#include <stddef.h>
#include <stdint.h>

#include "core/base/error.h"

struct clock {
    bool simulated;
    double rate;                /* mission milliseconds in one real millisecond */
    int64_t epoch_ms;           /* the simulated time ... */
    int64_t epoch_monotonic_us; /* ... at this moment of the machine's monotonic clock */
    struct pace *pace;          /* in shared memory; NULL unless the clock is paced */
    struct pace_member *member; /* this program's part of the pace, once it has waited */
};

/* Reads the simulated clock kept at `path`; NULL gives the system's clock. */
bool clock_open(struct clock *clock, const char *path, struct error *err);

/* Like clock_open, but a NULL path gives a monotonic clock, which never jumps and does not tell the
 * date. */
bool clock_open_steady(struct clock *clock, const char *path, struct error *err);

/* Starts a simulated clock at the current time, or later if the previous clock at `path` had run
 * further ahead. */
bool clock_start(struct clock *clock, const char *path, double rate, bool is_paced,
                 struct error *err);

/* Records the time that the clock has reached. The clock's owner calls this at least every
 * CLOCK_SAVE_PERIOD_MS. */
bool clock_save(const struct clock *clock, const char *path, struct error *err);
enum { CLOCK_SAVE_PERIOD_MS = 1000 };

int64_t clock_now_ms(const struct clock *clock);

/* Like loop_wait, until the clock shows `wake_ms` at the latest. It may return earlier. A paced
 * clock does not run far past `wake_ms` until the next call, unless this program is stopped, dead,
 * or blocked somewhere else. Only a program's main thread may call this. */
void clock_wait(struct clock *clock, struct pollfd *watched, size_t count, int64_t wake_ms);

/* Real time from an arbitrary start. Use these for timeouts that must not speed up in a
 * simulation. */
int64_t monotonic_us(void);
int64_t monotonic_ms(void);
