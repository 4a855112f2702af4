#include "core/flight/band.h"

struct band band_over_range(const struct flight_limits *limits, struct terrain_range ground)
{
    return (struct band){ ground.high_m + limits->ground_clearance_m + MARGIN_BAND_M,
                          ground.low_m + limits->ceiling_m - MARGIN_BAND_M };
}

struct terrain_range band_ground_under(const struct terrain *terrain,
                                       const struct geo_point *places, size_t count,
                                       double radius_m)
{
    return terrain_range_over(terrain, places, count, radius_m + MARGIN_GROUND_BESIDE_M);
}

struct terrain_range band_ground_under_space(const struct terrain *terrain,
                                             const struct cleared_space *space)
{
    struct terrain_range ground = { INFINITY, -INFINITY };

    for (size_t i = 0; i < space_segment_count(space); i++) {
        const struct geo_point ends[] = { space->places[i], space_segment_end(space, i) };

        ground = band_join_ground(ground, band_ground_under(terrain, ends, 2, space->radius_m));
    }
    return ground;
}

struct terrain_range band_join_ground(struct terrain_range a, struct terrain_range b)
{
    if (isnan(a.low_m) || isnan(b.low_m)) {
        return (struct terrain_range){ NAN, NAN };
    }
    return (struct terrain_range){ fmin(a.low_m, b.low_m), fmax(a.high_m, b.high_m) };
}
