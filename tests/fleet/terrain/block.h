/* Ground that is level with the datum, except for one rectangle with upright sides. */
#pragma once

#include "tests/support/flights.h"

struct block {
    struct geo_offset south_west; /* from FLEET_ORIGIN */
    struct geo_offset north_east;
    double height_m; /* NAN for a hole in a model */
};

/* The block that covers everything beyond a line north of the pads. */
#define NORTH_OF(north_m, height_m) ((struct block){ { north_m, -1000 }, { 1000, 1000 }, height_m })

static inline double block_altitude_m(void *context, struct geo_point place)
{
    const struct block *block = context;
    struct geo_offset at = geo_between(FLEET_ORIGIN, place);
    bool is_inside = at.north_m > block->south_west.north_m &&
                     at.east_m > block->south_west.east_m &&
                     at.north_m < block->north_east.north_m && at.east_m < block->north_east.east_m;

    return FLEET_DATUM_M + (is_inside ? block->height_m : 0);
}

/* Returns once the vehicles have had time to fetch the terrain. The block must outlive the fleet.
 */
static inline struct fleet *block_fleet(struct block *block, struct fleet_config config)
{
    config.landscape = (struct landscape){ block_altitude_m, block };

    struct fleet *fleet = fleet_new(config);

    fleet_run_for(fleet, 25);
    return fleet;
}

static inline struct geo_offset offset_of(const struct fleet *fleet, uint32_t id)
{
    return geo_between(FLEET_ORIGIN, fleet_truth(fleet, id).place);
}
