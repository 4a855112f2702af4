/* Which rows of a list are wanted. A zero or a NULL asks for nothing; each list uses what fits. */
#pragma once

#include <stdint.h>

struct list_filter {
    int64_t limit;
    int64_t after_id; /* the last row of the page before */
    int64_t after_time_ms;
    const char *search; /* part of a name */
    const char *state;
    int64_t mission_id;
    int64_t drone_id;
    int64_t sensor_id;
};
