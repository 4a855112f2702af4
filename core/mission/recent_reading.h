/* A reading as a policy sees it, in world.readings. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "core/geo/geo.h"

struct recent_reading {
    int64_t time_ms;
    int64_t mission_id; /* 0 in a trial. */
    int64_t point_id;
    int64_t vehicle_id;
    char magnitude[64];
    char unit[32];
    double value;
    struct geo_point place;
    double height_m;
};
