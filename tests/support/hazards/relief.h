/* Seeded hills for a third of the seeds: slopes, ridges and hollows, a hill or a valley under the
 * pads, a hole in the elevation model, and a model that is replaced in flight. They have their own
 * random sequence, so a flat seed flies as if they did not exist. */
#pragma once

#include "tests/support/fleet.h"

enum { RELIEF_MOST_RIDGES = 4 };

/* A hill with an elliptical outline; or a hollow, if its height is negative. */
struct ridge {
    struct geo_offset centre;
    struct geo_offset along; /* a unit vector */
    double length_m, width_m;
    double height_m;
};

struct relief {
    bool is_hilly;
    struct random random;
    struct fleet *fleet;

    struct plane plane;
    struct geo_offset pads_centre;
    double pads_radius_m;
    double base_m;
    struct ridge ridges[RELIEF_MOST_RIDGES];
    size_t ridge_count;
    struct geo_offset uphill; /* a unit vector */
    double slope_height_m;

    struct geo_offset hole;
    double hole_radius_m; /* 0 for none */
    int64_t replace_ms;   /* when the model is replaced, or 0 */
};

/* Chooses the ground, and gives it to the configuration of a fleet, which then points into
 * `relief`. HILLS=1 or HILLS=0 in the environment overrides the seed's choice. */
void relief_choose(struct relief *relief, struct fleet_config *config);
void relief_start(struct relief *relief, struct fleet *fleet);

/* Call once a second. It also checks that no aircraft flies where the model has no data. */
void relief_tend(struct relief *relief);

/* The lowest and the highest true ground within this distance of a straight line, above the datum.
 * Both are NAN near a place where the model has no data. */
struct terrain_range relief_range(const struct relief *relief, struct geo_point from,
                                  struct geo_point to, double beside_m);
