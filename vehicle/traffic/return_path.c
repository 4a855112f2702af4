#include "vehicle/traffic/return_path.h"

#include "core/flight/heights.h"
#include "vehicle/traffic/obstacles.h"

/* A status does not give the height of its sender's pad, which may be this far below the datum. */
static const double LOWEST_PAD_M = -20;
static const double PAD_HEIGHT_ERROR_M = 5; /* over terrain, from the ground at the pad */

static const double SAMPLE_STEP_M = 4;

static double lowest_pad_m(const struct vehicle_config *config, struct geo_point pad)
{
    return config->limits.has_terrain
               ? config_ground_near(config, pad, 0, config_cruise_height_m(config)).low_m -
                     PAD_HEIGHT_ERROR_M
               : LOWEST_PAD_M;
}

struct return_path return_path_of(const struct geofence *geofence, uint32_t id,
                                  struct geo_point place, const struct mesh_traffic *traffic)
{
    const struct flight_limits *limits = &geofence->config->limits;
    const struct geo_point corners[] = { traffic->pad, place, traffic->claim.head };
    struct geo_offset from = geo_between(traffic->pad, place);
    struct geo_offset to = geo_between(traffic->pad, traffic->claim.head);
    double furthest_m =
        fmax(plane_distance_m(TRAFFIC_HERE, from), plane_distance_m(TRAFFIC_HERE, to));
    double cone_m = lowest_pad_m(geofence->config, traffic->pad) +
                    geofence->autopilot->dialect->return_cone_slope *
                        plane_distance_to_segment_m(TRAFFIC_HERE, from, to);
    double cruise_m = heights_cruise_m(limits, id);
    double ground_m = config_ground_near(geofence->config, place,
                                         geo_distance_m(place, traffic->claim.head), cruise_m)
                          .low_m;
    struct return_path path = { .pad = traffic->pad,
                                .place = place,
                                .head = traffic->claim.head,
                                .low_m = fmax(traffic->claim.low_m, ground_m),
                                .high_m = heights_return_m(limits, id),
                                .length_m = furthest_m,
                                .is_over_pad = furthest_m < TRAFFIC_OVER_PAD_M };

    path.crossing_m = fmin(path.high_m, fmax(cone_m, path.low_m));
    if (path.is_over_pad && path.low_m < heights_top_m(limits) - 1) {
        path.high_m = heights_top_m(limits);
    }
    if (geofence->router && !route_hull_is_unneeded(&geofence->zones, cruise_m, corners)) {
        path.detour = route_hull_build(&geofence->zones, cruise_m, corners, 3);
        path.length_m *= HEIGHTS_DETOUR_FACTOR;
    }
    return path;
}

static bool detour_passes(const struct return_path *path, struct geo_offset from,
                          struct geo_offset to)
{
    double length_m = plane_distance_m(from, to);
    double bearing_rad = plane_bearing_rad(from, to);

    for (int step = 0; step <= (int)ceil(length_m / SAMPLE_STEP_M); step++) {
        struct geo_offset spot =
            plane_moved(from, bearing_rad, fmin(step * SAMPLE_STEP_M, length_m));
        if (route_hull_is_within(&path->detour, spot, TRAFFIC_CLEARANCE_M)) {
            return true;
        }
    }
    return false;
}

/* Whether the crossing may come near the line between two places, seen from above. */
static bool passes(const struct return_path *path, struct geo_point a, struct geo_point b)
{
    const struct geo_point corners[] = { path->pad, path->place, path->head };
    const struct plane plane = plane_at(path->pad);
    struct geo_offset from = plane_project(&plane, a);
    struct geo_offset to = plane_project(&plane, b);

    if (path->detour.is_drawn) {
        return detour_passes(path, from, to);
    }
    for (size_t i = 0; i < 3; i++) {
        if (plane_gap_m(plane_project(&plane, corners[i]),
                        plane_project(&plane, corners[(i + 1) % 3]), from,
                        to) < TRAFFIC_CLEARANCE_M) {
            return true;
        }
    }
    return plane_distance_to_triangle_m(a, corners) == 0;
}

static bool may_cross_at_its_heights(const struct return_path *path,
                                     const struct return_path *other,
                                     const struct flight_limits *limits)
{
    return !path->is_over_pad && path->crossing_m < other->high_m + (double)limits->layer_spacing_m;
}

/* A crossing below the vehicle's RTL height counts as part of its climb. */
bool return_path_crosses_climb(const struct return_path *path, const struct return_path *other,
                               const struct flight_limits *limits)
{
    bool other_crosses_low = other->crossing_m < other->high_m;

    return may_cross_at_its_heights(path, other, limits) &&
           (passes(path, other->place, other->head) ||
            (other_crosses_low &&
             (passes(path, other->place, other->pad) || passes(path, other->head, other->pad))));
}

bool return_path_crosses_descent(const struct return_path *path, const struct return_path *other,
                                 const struct flight_limits *limits)
{
    return may_cross_at_its_heights(path, other, limits) && passes(path, other->pad, other->pad);
}
