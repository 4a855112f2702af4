#include "core/flight/space.h"

#include <assert.h>
#include <string.h>

#include "core/base/memory.h"

static const struct geo_offset ORIGIN = { 0 };

/* A line is sampled at least this finely. */
static const double SAMPLE_M = 0.25;

struct cleared_space space_around(const struct work_space *work, struct geo_point point,
                                  double height_m)
{
    struct cleared_space space = {
        .places = { point },
        .count = 1,
        .radius_m = work->radius_m,
        .low_m = work->low_m != 0 ? fmin(work->low_m, height_m) : height_m,
        .high_m = work->high_m != 0 ? fmax(work->high_m, height_m) : height_m,
    };

    if (work->path_length > 0) {
        memcpy(space.places, work->path, sizeof space.places);
        space.count = work->path_length;
    }
    return space;
}

struct cleared_space space_with_margin(const struct work_space *work, struct geo_point point,
                                       double height_m)
{
    struct cleared_space space = space_around(work, point, height_m);

    space.radius_m += work->radius_m > 0 || work->path_length > 0 ? SPACE_MARGIN_M : 0;
    return space;
}

struct cleared_space space_of_order(const struct mesh_order *order)
{
    const struct mesh_waypoint *target = &order->route[order->route_length - 1];

    return space_around(&order->work.space, target->point, target->height_m);
}

size_t space_segment_count(const struct cleared_space *space)
{
    return space->count > 1 ? space->count - 1 : 1;
}

struct geo_point space_segment_end(const struct cleared_space *space, size_t segment)
{
    return space->places[space->count > 1 ? segment + 1 : 0];
}

/* The offset from the plane's origin to the nearest place on a segment. */
static struct geo_offset nearest_on_segment(const struct cleared_space *space, size_t segment,
                                            const struct plane *plane)
{
    return plane_nearest_on_segment(ORIGIN, plane_project(plane, space->places[segment]),
                                    plane_project(plane, space_segment_end(space, segment)));
}

static struct geo_offset nearest_on_line(const struct cleared_space *space,
                                         const struct plane *plane)
{
    struct geo_offset best = nearest_on_segment(space, 0, plane);

    for (size_t segment = 1; segment < space_segment_count(space); segment++) {
        struct geo_offset spot = nearest_on_segment(space, segment, plane);
        best = plane_distance_m(ORIGIN, spot) < plane_distance_m(ORIGIN, best) ? spot : best;
    }
    return best;
}

double space_distance_m(const struct cleared_space *space, struct geo_point place)
{
    const struct plane plane = plane_at(place);

    return plane_distance_m(ORIGIN, nearest_on_line(space, &plane)) - space->radius_m;
}

double space_outside_m(const struct cleared_space *space, struct geo_point place, double height_m)
{
    double vertical_m = fmax(space->low_m - height_m, height_m - space->high_m);

    return fmax(0, fmax(space_distance_m(space, place), vertical_m));
}

struct geo_point space_nearest(const struct cleared_space *space, struct geo_point place)
{
    const struct plane plane = plane_at(place);
    struct geo_offset line = nearest_on_line(space, &plane);
    double outside_m = plane_distance_m(ORIGIN, line) - space->radius_m;

    return outside_m > 0 ? plane_place(&plane, plane_moved(ORIGIN, plane_bearing_rad(ORIGIN, line),
                                                           outside_m))
                         : place;
}

/* The space round one segment is convex, so it holds any line whose ends it holds. */
static bool is_round_one_segment(const struct cleared_space *space, struct geo_point from,
                                 struct geo_point to)
{
    const struct plane ends[] = { plane_at(from), plane_at(to) };

    for (size_t segment = 0; segment < space_segment_count(space); segment++) {
        if (fmax(plane_distance_m(ORIGIN, nearest_on_segment(space, segment, &ends[0])),
                 plane_distance_m(ORIGIN, nearest_on_segment(space, segment, &ends[1]))) <=
            space->radius_m + SPACE_SLACK_M) {
            return true;
        }
    }
    return false;
}

bool space_contains_line(const struct cleared_space *space, struct geo_point from,
                         struct geo_point to)
{
    const struct plane plane = plane_at(from);
    struct geo_offset end = plane_project(&plane, to);
    double length_m = plane_distance_m(ORIGIN, end);
    double bearing_rad = plane_bearing_rad(ORIGIN, end);
    double along_m = 0;

    if (is_round_one_segment(space, from, to)) {
        return true;
    }
    while (along_m < length_m) {
        struct geo_point place = plane_place(&plane, plane_moved(ORIGIN, bearing_rad, along_m));
        double room_m = SPACE_SLACK_M - space_distance_m(space, place);
        if (!(room_m >= 0)) {
            return false;
        }
        along_m += fmax(room_m, SAMPLE_M);
    }
    return space_distance_m(space, to) <= SPACE_SLACK_M;
}

bool space_check_zones(const struct cleared_space *space, const struct zones *zones,
                       double height_m, struct error *why)
{
    for (size_t segment = 0; segment < space_segment_count(space); segment++) {
        const struct zone *zone =
            zones_find_near_line(zones, space->places[segment], space_segment_end(space, segment),
                                 height_m, space->radius_m + ZONE_MARGIN_M);
        if (zone) {
            return FAIL(why, ERROR_INVALID, "unreachable_point",
                        "%s comes within %.0f m of the edge of %s, or crosses it",
                        space->count > 1 ? "has a path that" : "needs room to move in, and",
                        space->radius_m + ZONE_MARGIN_M, zone->label);
        }
    }
    return true;
}

struct space_hull space_hull_build(const struct cleared_space *space,
                                   const struct geo_point *others, size_t other_count)
{
    struct space_hull hull = { .plane = plane_at(space->places[0]) };
    struct geo_offset spots[COUNT_OF(hull.corners)];
    /* The polygon round each place has its sides on the circle, and its corners outside. */
    double reach_m = space->radius_m / cos(M_PI / SPACE_HULL_SIDES);
    size_t count = 0;

    assert(other_count <= SPACE_HULL_MAX_OTHERS);
    for (size_t i = 0; i < other_count; i++) {
        if (geo_is_fix(others[i])) {
            spots[count++] = plane_project(&hull.plane, others[i]);
        }
    }
    for (size_t i = 0; i < space->count; i++) {
        struct geo_offset centre = plane_project(&hull.plane, space->places[i]);
        for (int side = 0; side < SPACE_HULL_SIDES; side++) {
            spots[count++] = plane_moved(centre, 2 * M_PI * side / SPACE_HULL_SIDES, reach_m);
        }
    }
    hull.count = plane_convex_hull(spots, count, hull.corners);
    return hull;
}

double space_hull_gap_m(const struct space_hull *hull, struct geo_point from, struct geo_point to)
{
    return plane_gap_to_ring_m(plane_project(&hull->plane, from), plane_project(&hull->plane, to),
                               hull->corners, hull->count);
}
