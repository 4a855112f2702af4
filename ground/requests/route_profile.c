#include "ground/requests/route_profile.h"

#include <stdlib.h>

#include "core/base/memory.h"

/* Between its corners, a profile has at most this many samples of the ground. */
enum { MOST_SAMPLES = 400 };

struct corner {
    struct flight_place at;
    int64_t point_id; /* 0 unless the work at a point begins here. */
};

struct route {
    const struct battery *battery;
    const struct fleet_vehicle *vehicle;
    struct corner *corners;
    size_t count;
    size_t capacity;
};

static struct flight_place end_of(const struct route *route)
{
    return route->corners[route->count - 1].at;
}

static void add_corner(struct route *route, struct geo_point place, double height_m)
{
    if (route->count > 0 && geo_is_same(end_of(route).point, place) &&
        end_of(route).height_m == height_m) {
        return;
    }
    route->corners =
        memory_grow(route->corners, &route->capacity, route->count + 1, sizeof *route->corners);
    route->corners[route->count++] = (struct corner){ .at = { place, height_m } };
}

static void fly_to(struct route *route, struct flight_place to)
{
    const struct flight_place from = end_of(route);
    struct router *router = site_zones_router(route->battery->zones, route->vehicle);
    size_t turn_count = router_measure(router, from.point, to.point).turn_count;
    struct geo_point *turns = memory_new(turn_count, sizeof *turns);
    double crossing_m = route->vehicle->cruise_height_m;

    if (route->battery->separation->flies_at_point_height) {
        crossing_m = fmax(crossing_m, fmax(from.height_m, to.height_m));
    }
    router_list_turns(router, from.point, to.point, turns);
    add_corner(route, from.point, crossing_m);
    for (size_t i = 0; i < turn_count; i++) {
        add_corner(route, turns[i], crossing_m);
    }
    add_corner(route, to.point, crossing_m);
    add_corner(route, to.point, to.height_m);
    free(turns);
}

static void visit(struct route *route, const struct open_point *point)
{
    const struct battery *battery = route->battery;
    const struct fleet_vehicle *vehicle = route->vehicle;
    double height_m = isnan(point->height_m) ? vehicle->cruise_height_m : point->height_m;
    const struct flight_job job = { { point->place, height_m },
                                    open_mission_work(battery->mission, point).space };

    if (!flight_ground_allows_direct(battery->fleet, &battery->zones->routers.zones, vehicle,
                                     end_of(route), &job)) {
        fly_to(route, (struct flight_place){ vehicle->pad, vehicle->cruise_height_m });
    }
    fly_to(route, job.at);
    route->corners[route->count - 1].point_id = point->id;
    for (size_t i = 1; i < point->path.count; i++) {
        add_corner(route, point->path.places[i], height_m);
    }
}

static json_t *in_tenths(double metres)
{
    return json_real_unless_nan(round(10 * metres) / 10 + 0.0); /* never -0 */
}

static void add_sample(json_t *profile, const struct terrain *heights, double distance_m,
                       struct corner corner)
{
    json_array_append_new(
        profile, json_pack("{s:o, s:o*, s:o, s:o*}", "distance", in_tenths(distance_m), "ground",
                           in_tenths(terrain_altitude_m(heights, corner.at.point)), "height",
                           in_tenths(corner.at.height_m), "pointId",
                           json_integer_unless_zero(corner.point_id)));
}

static json_t *sample_route(const struct route *route)
{
    const struct terrain *heights = &route->battery->fleet->terrain.heights;
    const struct corner *corners = route->corners;
    json_t *profile = json_array();
    double length_m = 0;
    double flown_m = 0;

    for (size_t i = 1; i < route->count; i++) {
        length_m += geo_distance_m(corners[i - 1].at.point, corners[i].at.point);
    }
    double step_m = fmax(heights->cell_m, length_m / MOST_SAMPLES);

    add_sample(profile, heights, 0, corners[0]);
    for (size_t i = 1; i < route->count; i++) {
        struct geo_point from = corners[i - 1].at.point;
        struct geo_offset leg = geo_between(from, corners[i].at.point);
        double leg_m = hypot(leg.north_m, leg.east_m);

        for (int step = 1; step * step_m < leg_m; step++) {
            double share = step * step_m / leg_m;
            struct geo_point place =
                geo_moved(from, (struct geo_offset){ share * leg.north_m, share * leg.east_m });
            add_sample(profile, heights, flown_m + step * step_m,
                       (struct corner){ .at = { place, corners[i].at.height_m } });
        }
        flown_m += leg_m;
        add_sample(profile, heights, flown_m, corners[i]);
    }
    return profile;
}

json_t *route_profile_describe(const struct battery *battery, const struct fleet_vehicle *vehicle,
                               const struct open_point *const *points, size_t count)
{
    struct route route = { battery, .vehicle = vehicle };

    add_corner(&route, vehicle->pad, vehicle->pad_height_m);
    for (size_t i = 0; i < count; i++) {
        visit(&route, points[i]);
    }
    if (count > 0) {
        fly_to(&route, (struct flight_place){ vehicle->pad, vehicle->pad_height_m });
    }
    json_t *profile = sample_route(&route);
    free(route.corners);
    return profile;
}
