#include "ground/terrain/flight_ground.h"

#include "core/base/memory.h"
#include "core/flight/heights.h"
#include "ground/fleet/pad_centre.h"

const struct terrain *flight_ground_grid(const struct fleet_state *fleet)
{
    return fleet->limits.shares_heights ? &fleet->terrain.copy.heights : &fleet->terrain.heights;
}

/* `places` has the pad, and then the corners of a convex ring round it. */
static bool is_any_zone_in_the_way(const struct zones *zones, const struct geo_point *places,
                                   size_t corner_count)
{
    for (size_t i = 0; zones->count > 0 && i < corner_count; i++) {
        const struct geo_point slice[] = { places[0], places[1 + i],
                                           places[1 + (i + 1) % corner_count] };
        if (!route_hull_is_unneeded(zones, -INFINITY, slice)) {
            return true;
        }
    }
    return false;
}

static struct terrain_range ground_under_routes(const struct terrain *grid,
                                                const struct zones *zones,
                                                const struct space_hull *hull, struct geo_point pad)
{
    struct geo_point places[1 + COUNT_OF(hull->corners)] = { geo_is_fix(pad) ? pad
                                                                             : hull->plane.origin };
    struct geo_point corners[ROUTE_HULL_SIDES];

    for (size_t i = 0; i < hull->count; i++) {
        places[1 + i] = plane_place(&hull->plane, hull->corners[i]);
    }
    if (!is_any_zone_in_the_way(zones, places, hull->count)) {
        return band_ground_under(grid, places, 1 + hull->count, 0);
    }
    const struct route_hull detours = route_hull_build(zones, -INFINITY, places, 1 + hull->count);
    const struct plane plane = plane_at(places[0]);

    for (int i = 0; i < ROUTE_HULL_SIDES; i++) {
        corners[i] = plane_place(&plane, route_hull_corner(&detours, i));
    }
    return band_ground_under(grid, corners, COUNT_OF(corners), 0);
}

/* A vehicle whose pad-height is too great flies lower than it believes, and the other way round. */
static struct terrain_range allow_for_excess(struct terrain_range ground, double excess_m)
{
    return (struct terrain_range){ ground.low_m + fmin(excess_m, 0),
                                   ground.high_m + fmax(excess_m, 0) };
}

struct flight_ground flight_ground_find(const struct fleet_state *fleet, const struct zones *zones,
                                        const struct fleet_vehicle *vehicle, struct geo_point from,
                                        const struct flight_job *job)
{
    const struct terrain *grid = flight_ground_grid(fleet);
    const struct cleared_space space = space_with_margin(&job->space, job->at.point, 0);
    struct geo_point pad = geo_is_fix(vehicle->pad) ? vehicle->pad : vehicle->site_pad;
    const struct geo_point others[] = { pad, pad_centre_of(vehicle), from };
    const struct space_hull hull = space_hull_build(&space, others, COUNT_OF(others));
    double excess_m = vehicle->height_excess_m;

    return (struct flight_ground){
        vehicle->id, .job = *job,
        .work = allow_for_excess(band_ground_under_space(grid, &space), excess_m),
        .all = allow_for_excess(ground_under_routes(grid, zones, &hull, pad), excess_m)
    };
}

static struct cleared_space space_at(const struct flight_ground *ground, double cruise_m)
{
    const struct flight_job *job = &ground->job;

    return space_around(&job->space, job->at.point,
                        isnan(job->at.height_m) ? cruise_m : job->at.height_m);
}

/* The conditions that a greater lift can only help. */
static bool is_high_enough(const void *context, const struct flight_limits *limits)
{
    const struct flight_ground *ground = context;
    double cruise_m = heights_cruise_m(limits, ground->vehicle_id);
    const struct cleared_space space = space_at(ground, cruise_m);

    return cruise_m >= band_over_range(limits, ground->all).floor_m &&
           space.low_m >= band_over_range(limits, ground->work).floor_m &&
           space.high_m <= (ground->stays_low ? cruise_m : heights_top_m(limits));
}

/* An autopilot that begins its return above its RTL height stays up there all the way home. */
static bool is_low_enough(const void *context, const struct flight_limits *limits)
{
    const struct flight_ground *ground = context;
    uint32_t id = ground->vehicle_id;
    double cruise_m = heights_cruise_m(limits, id);
    double return_m = heights_has_return(limits, id) ? heights_return_m(limits, id) : cruise_m;

    return fmax(return_m, space_at(ground, cruise_m).high_m) <=
           band_over_range(limits, ground->all).top_m;
}

static bool has_return(const void *context, const struct flight_limits *limits)
{
    return heights_has_return(limits, ((const struct flight_ground *)context)->vehicle_id);
}

static bool lands_in_place(const void *context, const struct flight_limits *limits)
{
    return heights_expects_landings(limits) && !has_return(context, limits);
}

bool flight_ground_allows(const struct flight_ground *ground, const struct flight_limits *limits)
{
    return is_high_enough(ground, limits) && is_low_enough(ground, limits) &&
           (has_return(ground, limits) || lands_in_place(ground, limits));
}

void flight_ground_find_lifts(const struct flight_ground *ground,
                              const struct flight_limits *limits,
                              struct lift_span spans[FLIGHT_GROUND_SPANS])
{
    const struct lift_span high = lift_span_where(LIFT_SPAN_ALL, limits, is_high_enough, ground);

    spans[0] = lift_span_where(high, limits, has_return, ground);
    spans[1] = lift_span_where(high, limits, lands_in_place, ground);
    for (size_t i = 0; i < FLIGHT_GROUND_SPANS; i++) {
        spans[i] = lift_span_where(spans[i], limits, is_low_enough, ground);
    }
}

/* Ground just below the datum would otherwise be printed as "-0 m". */
static double whole_m(double height_m)
{
    return (double)lround(height_m);
}

#define REFUSE(why, ...) FAIL(why, ERROR_INVALID, "unreachable_point", __VA_ARGS__)

bool flight_ground_explain(const struct flight_ground *ground, const struct flight_limits *limits,
                           struct error *why)
{
    const struct band all = band_over_range(limits, ground->all);
    const struct band work = band_over_range(limits, ground->work);
    const struct cleared_space space = space_at(ground, all.floor_m);

    if (isnan(work.floor_m)) {
        return REFUSE(why,
                      "lies where the elevation model has no data, or at the edge of its data");
    }
    if (isnan(all.floor_m)) {
        return REFUSE(why, "is cut off from the pads by ground for which the elevation model has "
                           "no data");
    }
    if (space.low_m < work.floor_m) {
        return REFUSE(
            why,
            "would be flown at a height of %g m over ground that reaches %.0f m, and "
            "ground-clearance is %g m; ask for a height of %.0f m or more above the datum",
            round(10 * space.low_m) / 10, whole_m(ground->work.high_m), limits->ground_clearance_m,
            ceil(work.floor_m));
    }
    if (ceil(all.floor_m) > all.top_m) {
        return REFUSE(why,
                      "has ground from %.0f to %.0f m between it and the pads, and no level flight "
                      "stays %g m above all of it and under the ceiling of %g m; move the pads",
                      whole_m(ground->all.low_m), whole_m(ground->all.high_m),
                      limits->ground_clearance_m, limits->ceiling_m);
    }
    if (space.high_m > all.top_m) {
        return REFUSE(
            why,
            "would be flown at a height of %g m, from where a return crosses ground at "
            "%.0f m, and the ceiling is %g m; ask for a height of %.0f m or less above the datum",
            round(10 * space.high_m) / 10, whole_m(ground->all.low_m), limits->ceiling_m,
            floor(all.top_m));
    }
    return REFUSE(why,
                  "needs a height of %.0f m, which leaves no room for vehicle %u's %s under "
                  "%.0f m; raise the ceiling%s",
                  ceil(fmax(all.floor_m, space.high_m)), ground->vehicle_id,
                  limits->shares_heights ? "RTL height" : "layer",
                  floor(fmin(all.top_m, limits->ceiling_m)),
                  limits->shares_heights ? ", or fly in layers" : "");
}

bool flight_ground_allows_direct(const struct fleet_state *fleet, const struct zones *zones,
                                 const struct fleet_vehicle *vehicle, struct flight_place from,
                                 const struct flight_job *job)
{
    const struct flight_ground ground = flight_ground_find(fleet, zones, vehicle, from.point, job);

    return flight_ground_allows(&ground, &fleet->limits) &&
           !(from.height_m - MARGIN_HEIGHT_HOLDING_M >
             band_over_range(&fleet->limits, ground.all).top_m);
}
