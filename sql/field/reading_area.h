/* The area whose readings belong to a site: the box round the site's places, with a margin. */
#pragma once

#include "core/geo/geo.h"

/* A zeroed area is the whole world. */
struct reading_area {
    bool is_bounded;
    struct geo_point centre;
    double half_height_deg;
    double half_width_deg;
};

/* With no places, the area is the whole world. */
struct reading_area reading_area_around(const struct geo_point *places, size_t count);

bool reading_area_contains(const struct reading_area *area, struct geo_point place);
