#include "ground/terrain/level_work.h"

#include <string.h>

#include "ground/terrain/flight_ground.h"

/* The ground is sampled this finely, so no step is much shorter. */
static const double SAMPLE_M = 10;

static size_t count_samples(struct geo_point from, struct geo_point to)
{
    return (size_t)fmax(round(geo_distance_m(from, to) / SAMPLE_M), 1);
}

static struct geo_point sample_place(struct geo_point from, struct geo_point to, size_t index,
                                     size_t count)
{
    struct geo_offset leg = geo_between(from, to);
    double share = (double)index / (double)count;

    return index == count ? to
                          : geo_rounded(geo_moved(from, (struct geo_offset){ share * leg.north_m,
                                                                             share * leg.east_m }));
}

static struct terrain_range ground_at(const struct fleet_state *fleet, struct geo_point place)
{
    double ground_m = terrain_altitude_m(&fleet->terrain.heights, place);

    return isnan(ground_m) ? (struct terrain_range){ 0, 0 }
                           : (struct terrain_range){ ground_m, ground_m };
}

struct terrain_range level_work_ground(const struct fleet_state *fleet,
                                       const struct geo_point *places, size_t count)
{
    struct terrain_range ground = ground_at(fleet, places[0]);

    for (size_t i = 1; fleet->limits.has_terrain && i < count; i++) {
        size_t samples = count_samples(places[i - 1], places[i]);

        for (size_t j = 1; j <= samples; j++) {
            ground = band_join_ground(
                ground, ground_at(fleet, sample_place(places[i - 1], places[i], j, samples)));
        }
    }
    return ground;
}

static double greatest_excess_m(const struct fleet_state *fleet)
{
    double excess_m = 0;

    FOR_EACH_VEHICLE (vehicle, fleet) {
        excess_m = fmax(excess_m, vehicle->height_excess_m);
    }
    return excess_m;
}

/* NAN where the terrain has no data. */
static double floor_m(const struct level_wish *wish, const struct geo_point *places, size_t count)
{
    struct work_space work = { wish->radius_m, .path_length = count > 1 ? count : 0 };

    memcpy(work.path, places, count * sizeof *places);

    const struct cleared_space space = space_with_margin(&work, places[0], 0);
    return band_over_range(&wish->fleet->limits,
                           band_ground_under_space(flight_ground_grid(wish->fleet), &space))
               .floor_m +
           greatest_excess_m(wish->fleet);
}

static double highest_allowed_m(const struct level_wish *wish, struct terrain_range ground)
{
    return ground.low_m + wish->above_ground_m + LEVEL_WORK_TOLERANCE_M;
}

double level_work_height_m(const struct level_wish *wish, const struct geo_point *places,
                           size_t count)
{
    const struct terrain_range ground = level_work_ground(wish->fleet, places, count);
    double height_m = round(5 * (ground.low_m + ground.high_m)) / 10 + wish->above_ground_m;
    double least_m = floor_m(wish, places, count);
    bool may_be_raised = wish->above_ground_m >= wish->fleet->limits.ground_clearance_m &&
                         least_m <= highest_allowed_m(wish, ground);

    return may_be_raised ? fmax(height_m, ceil(10 * least_m) / 10) : height_m;
}

struct item_path level_work_take_step(const struct level_wish *wish, struct item_path *path)
{
    struct item_path step = *path;
    struct terrain_range ground = ground_at(wish->fleet, path->places[0]);
    double least_m = -INFINITY;

    for (size_t i = 1; wish->fleet->limits.has_terrain && i < path->count; i++) {
        size_t samples = count_samples(path->places[i - 1], path->places[i]);
        struct geo_point stretch[] = { GEO_NOWHERE, path->places[i - 1] };

        for (size_t j = 1; j <= samples; j++) {
            stretch[0] = stretch[1];
            stretch[1] = sample_place(path->places[i - 1], path->places[i], j, samples);
            ground = band_join_ground(ground, ground_at(wish->fleet, stretch[1]));
            least_m = fmax(fmax(least_m, floor_m(wish, stretch, 2)),
                           ground.high_m + wish->above_ground_m - LEVEL_WORK_TOLERANCE_M);
            if (least_m > highest_allowed_m(wish, ground) && (i > 1 || j > 1)) {
                step.count = j > 1 ? i + 1 : i;
                step.places[step.count - 1] = path->places[i - 1] = stretch[0];
                path->count -= i - 1;
                memmove(path->places, path->places + i - 1, path->count * sizeof *path->places);
                return step;
            }
        }
    }
    path->count = 0;
    return step;
}
