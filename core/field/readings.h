/* The readings from which a field is estimated: those of one magnitude that have a place, all in
 * one unit. */
#pragma once

#include <stdint.h>

#include "core/geo/geo.h"

struct field_reading {
    int64_t time_ms;
    struct geo_point place;
    double height_m; /* NAN if it is not known */
    double tilt_deg; /* NAN if it is not known */
    double value;
    int64_t sensor_id;
};

struct field_readings {
    const char *magnitude;
    const char *unit;
    struct field_reading *items; /* oldest first */
    size_t count;
    struct geo_offset wind; /* where the air moves to, in metres each second; NAN if not measured */
};
