#include "core/geo/route_hull.h"

/* A route may turn this far from a corner. A route round a circle follows a hexagon, whose corners
 * lie further out than the circle by this ratio. */
static const double TURN_OFFSET_M = 12;
static const double HEXAGON_RADIUS_RATIO = 1.16;

/* Something that a route goes round as a whole: a keep-out area, or a bay in a fence. A bay is a
 * concave stretch of the fence, including the two corners at its mouth. The range of corners may
 * wrap round the end of the zone's list. */
struct obstacle {
    const struct zone *zone;
    size_t first;
    size_t count;
};

static double extent_along(struct geo_offset spot, int side)
{
    double bearing_rad = 2 * M_PI * side / ROUTE_HULL_SIDES;

    return spot.north_m * cos(bearing_rad) + spot.east_m * sin(bearing_rad);
}

static void enclose(struct route_hull *outline, struct geo_offset spot, double radius_m)
{
    for (int side = 0; side < ROUTE_HULL_SIDES; side++) {
        outline->reach_m[side] =
            fmax(outline->reach_m[side], ceil(extent_along(spot, side) + radius_m));
    }
}

bool route_hull_is_within(const struct route_hull *outline, struct geo_offset from_origin,
                          double distance_m)
{
    for (int side = 0; side < ROUTE_HULL_SIDES; side++) {
        if (!outline->is_drawn ||
            !(extent_along(from_origin, side) < outline->reach_m[side] + distance_m)) {
            return false;
        }
    }
    return true;
}

/* Clips the line against each side of the hull, moved outwards, and sees whether any is left. */
bool route_hull_meets_line(const struct route_hull *outline, struct geo_offset a,
                           struct geo_offset b, double distance_m)
{
    double first = 0;
    double last = 1;

    for (int side = 0; side < ROUTE_HULL_SIDES && first <= last; side++) {
        double a_beyond_m = extent_along(a, side) - outline->reach_m[side] - distance_m;
        double b_beyond_m = extent_along(b, side) - outline->reach_m[side] - distance_m;
        if (a_beyond_m > 0 && b_beyond_m > 0) {
            return false;
        }
        double crossing = a_beyond_m / (a_beyond_m - b_beyond_m);
        first = a_beyond_m > 0 ? fmax(first, crossing) : first;
        last = b_beyond_m > 0 ? fmin(last, crossing) : last;
    }
    return first <= last;
}

static struct geo_offset corner_of(const struct zones *zones, const struct zone *zone, size_t index)
{
    return zones->corners[zone->first_corner + index % zone->corner_count];
}

/* A corner is on the convex hull if all the other corners lie to one side of a line from it to some
 * other corner. */
static bool is_on_convex_hull(const struct zones *zones, const struct zone *zone, size_t index)
{
    struct geo_offset corner = corner_of(zones, zone, index);
    struct geo_offset next = corner_of(zones, zone, index + 1);

    for (size_t i = 2; i < zone->corner_count; i++) {
        struct geo_offset other = corner_of(zones, zone, index + i);
        next = plane_turn(corner, next, other) < 0 ? other : next;
    }
    for (size_t i = 1; i < zone->corner_count; i++) {
        if (plane_turn(corner, next, corner_of(zones, zone, index + i)) < -1e-6) {
            return false;
        }
    }
    return true;
}

static size_t list_bays(const struct zones *zones, const struct zone *fence, struct obstacle *bays)
{
    size_t count = 0;

    for (size_t first = 0; first < fence->corner_count; first++) {
        size_t last = first + 1;
        if (!is_on_convex_hull(zones, fence, first)) {
            continue;
        }
        while (!is_on_convex_hull(zones, fence, last)) {
            last++;
        }
        if (last > first + 1) {
            bays[count++] = (struct obstacle){ fence, first, last - first + 1 };
        }
    }
    return count;
}

static size_t list_obstacles(const struct zones *zones, double height_m, struct obstacle *obstacles)
{
    size_t count = 0;

    FOR_EACH_ZONE (zone, zones) {
        if (zone->is_fence && zone->radius_m == 0) {
            count += list_bays(zones, zone, obstacles + count);
        } else if (!zone->is_fence && zone_reaches(zone, height_m)) {
            obstacles[count++] = (struct obstacle){ zone, 0, zone->corner_count + 1 };
        }
    }
    return count;
}

/* If the hull touches the obstacle, grows the hull to enclose it and returns true. */
static bool enclose_if_touching(struct route_hull *outline, struct geo_offset origin,
                                const struct zones *zones, const struct obstacle *obstacle)
{
    const struct zone *zone = obstacle->zone;
    struct geo_offset corners[ZONES_MAX_CORNERS + 1] = { 0 };
    size_t mouth = zone->is_fence ? 1 : 0; /* no route turns at the corners of a bay's mouth */
    bool touches = false;

    for (size_t i = 0; i < obstacle->count; i++) {
        corners[i] = plane_between(origin, corner_of(zones, zone, obstacle->first + i));
        touches = touches || (i > 0 && route_hull_meets_line(outline, corners[i - 1], corners[i],
                                                             ZONE_MARGIN_M));
    }
    touches =
        touches || (zone->radius_m > 0 &&
                    route_hull_is_within(outline, corners[0], zone->radius_m + ZONE_MARGIN_M));
    for (size_t i = mouth; touches && i < obstacle->count - mouth; i++) {
        enclose(outline, corners[i], HEXAGON_RADIUS_RATIO * zone->radius_m + TURN_OFFSET_M);
    }
    return touches;
}

struct route_hull route_hull_build(const struct zones *zones, double height_m,
                                   const struct geo_point *places, size_t count)
{
    struct geo_offset origin = plane_project(&zones->plane, places[0]);
    struct route_hull outline = { .is_drawn = true };
    struct obstacle obstacles[ZONES_MAX_CORNERS];
    size_t left = list_obstacles(zones, height_m, obstacles);

    for (size_t i = 1; i < count; i++) {
        enclose(&outline, plane_between(origin, plane_project(&zones->plane, places[i])), 0);
    }
    for (size_t i = 0; i < left;) {
        if (enclose_if_touching(&outline, origin, zones, &obstacles[i])) {
            obstacles[i] = obstacles[--left];
            i = 0;
        } else {
            i++;
        }
    }
    return outline;
}

static bool is_in_the_way(const struct zones *zones, const struct zone *zone,
                          const struct geo_offset triangle[3])
{
    for (size_t side = 0; side < 3; side++) {
        if (zone_edge_distance_m(zones, zone, triangle[side]) < ZONE_MARGIN_M) {
            return true;
        }
        for (size_t i = 0; i < zone->corner_count && !(zone->is_fence && zone->radius_m > 0); i++) {
            if (plane_gap_m(triangle[side], triangle[(side + 1) % 3], corner_of(zones, zone, i),
                            corner_of(zones, zone, i + 1)) < zone->radius_m + ZONE_MARGIN_M) {
                return true;
            }
        }
    }
    return !zone->is_fence && plane_ring_contains(triangle, 3, zones->corners[zone->first_corner]);
}

bool route_hull_is_unneeded(const struct zones *zones, double height_m,
                            const struct geo_point places[3])
{
    struct geo_offset triangle[3];

    for (size_t i = 0; i < 3; i++) {
        triangle[i] = plane_project(&zones->plane, places[i]);
    }
    FOR_EACH_ZONE (zone, zones) {
        if (zone_reaches(zone, height_m) && is_in_the_way(zones, zone, triangle)) {
            return false;
        }
    }
    return true;
}

struct geo_offset route_hull_corner(const struct route_hull *outline, int side)
{
    double step_rad = 2 * M_PI / ROUTE_HULL_SIDES;
    double reach_m = outline->reach_m[side];
    double along_m =
        (outline->reach_m[(side + 1) % ROUTE_HULL_SIDES] - reach_m * cos(step_rad)) / sin(step_rad);

    return plane_moved(plane_moved((struct geo_offset){ 0 }, side * step_rad, reach_m),
                       side * step_rad + M_PI / 2, along_m);
}

struct route_hull route_hull_union(const struct route_hull *a, const struct route_hull *b)
{
    struct route_hull both = { .is_drawn = a->is_drawn || b->is_drawn };

    for (int side = 0; side < ROUTE_HULL_SIDES; side++) {
        both.reach_m[side] = fmax(a->reach_m[side], b->reach_m[side]);
    }
    return both;
}
