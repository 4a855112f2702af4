/* Mission time, in UNIX milliseconds: the system's, or a simulated clock that every process of one
 * simulation reads from the same file. Only event loops read it; logic takes time as an argument.
 */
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

/* The same, but in place of the system's clock one that is never set, and tells no date. */
bool clock_open_steady(struct clock *clock, const char *path, struct error *err);

/* Starts a simulated clock at the present, or later if the last one at `path` had got further. */
bool clock_start(struct clock *clock, const char *path, double rate, struct error *err);

/* Records how far the clock has got. Its owner calls this every CLOCK_SAVE_PERIOD_MS or sooner. */
bool clock_save(const struct clock *clock, const char *path, struct error *err);
enum { CLOCK_SAVE_PERIOD_MS = 1000 };

int64_t clock_now_ms(const struct clock *clock);

/* Real microseconds until the clock shows `time_ms`; 0 if it has. */
int64_t clock_wait_us(const struct clock *clock, int64_t time_ms);

/* Real time from an arbitrary start, for timeouts of the machine rather than of the mission. */
int64_t monotonic_us(void);
int64_t monotonic_ms(void);
