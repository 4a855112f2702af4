/* The rectangle of ground that a site's flights may need. */
#pragma once

#include "core/site/site.h"

/* Both corners are GEO_NOWHERE for a site that has nothing in it. */
struct extent {
    struct geo_point south_west;
    struct geo_point north_east;
};

/* The rectangle round the points, the pads and the plain areas, with a margin. It also holds the
 * fence, unless that is far larger than the rest. */
struct extent extent_of_site(const struct site *site, double margin_m);

bool extent_contains(const struct extent *extent, struct geo_point place);
