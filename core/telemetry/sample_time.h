/* Reads a sample's time, and judges the clock that it came from. */
#pragma once

#include "core/telemetry/document.h"

/* A clock that was never set counts from the start of its program, from 1970, from GPS's 1980, or
 * from a clock chip's 2000. This is September 2001, where times in seconds begin. */
#define SAMPLE_TIME_EARLIEST_MS INT64_C(1000000000000)

/* A clock that is further ahead of the server's than this is taken to be wrong. Past the limit, its
 * samples are refused. */
enum {
    SAMPLE_TIME_TOLERANCE_MS = 5 * 60 * 1000,
    SAMPLE_TIME_FUTURE_LIMIT_MS = 24 * 60 * 60 * 1000
};

/* For a sample that was stored before, whose time is kept whatever it is. */
bool sample_time_read_stored(const struct token *time, int64_t *time_ms, struct error *err);

/* For a sample that a device has sent. It also reads microseconds and nanoseconds, and fails for a
 * clock that is unset or more than a day ahead. */
bool sample_time_read_sent(const struct token *time, int64_t arrived_ms, int64_t *time_ms,
                           struct error *err);
