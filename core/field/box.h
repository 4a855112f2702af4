/* The box round some places, with sides that run north and east. */
#pragma once

#include "core/geo/geo.h"

struct field_box {
    struct geo_point centre;
    double height_deg;
    double width_deg;
};

/* There must be at least one place. The places may lie on both sides of 180 degrees. */
struct field_box field_box_around(const struct geo_point *places, size_t count);
