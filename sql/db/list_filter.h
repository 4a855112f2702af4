/* Which rows of a list are wanted. A field that is 0 or NULL does not filter, and each list ignores
 * the fields that do not apply to it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct list_filter {
    int64_t limit;
    int64_t after_id; /* the id of the previous page's last row */
    int64_t after_time_ms;
    const char *search; /* part of a name */
    const char *state;
    int64_t mission_id;
    int64_t drone_id;
    int64_t sensor_id;
    bool has_no_drone;
};
