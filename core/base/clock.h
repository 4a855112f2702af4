/* Mission time, in UNIX milliseconds. It comes from the system's clock, or from a simulated clock
 * that every process of one simulation reads from the same file. Only event loops read the clock;
 * logic takes the time as an argument. */
#pragma once

#include <stdint.h>

#include "core/base/error.h"

struct clock {
    bool simulated;
    double rate;                /* mission milliseconds in one real millisecond */
    int64_t epoch_ms;           /* the simulated time ... */
    int64_t epoch_monotonic_us; /* ... at this moment of the machine's monotonic clock */
};

/* Reads the simulated clock kept at `path`; NULL gives the system's clock. */
bool clock_open(struct clock *clock, const char *path, struct error *err);

/* Like clock_open, but a NULL path gives a monotonic clock, which never jumps and does not tell the
 * date. */
bool clock_open_steady(struct clock *clock, const char *path, struct error *err);

/* Starts a simulated clock at the current time, or later if the previous clock at `path` had run
 * further ahead. */
bool clock_start(struct clock *clock, const char *path, double rate, struct error *err);

/* Records the time that the clock has reached. The clock's owner calls this at least every
 * CLOCK_SAVE_PERIOD_MS. */
bool clock_save(const struct clock *clock, const char *path, struct error *err);
enum { CLOCK_SAVE_PERIOD_MS = 1000 };

int64_t clock_now_ms(const struct clock *clock);

/* Real microseconds until the clock shows `time_ms`; 0 if that time has passed. */
int64_t clock_wait_us(const struct clock *clock, int64_t time_ms);

/* Real time from an arbitrary start. Use these for timeouts that must not speed up in a
 * simulation. */
int64_t monotonic_us(void);
int64_t monotonic_ms(void);
