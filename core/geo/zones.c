#include "core/geo/zones.h"

#include <string.h>

static const double SMALLEST_M2 = 0.5;

/* ArduCopter's path planner finds no route at all, and the aircraft hovers, in two cases: a
 * polygon's corner is in line with its neighbours, or there is no free space at the planner's
 * margin from a corner. */
static const double COLLINEAR_M = 0.05;
static const double AUTOPILOT_MARGIN_M = 5;

/* Beyond this distance, one tangent plane is too inaccurate. */
static const double FARTHEST_M = 100000;

/* A circle has 13 bytes and 6 turns, and a triangle has 26 and 3. So 3 times a zone's bytes and 13
 * times its turns come to at least 117. */
_Static_assert(ZONES_MAX == (3 * ZONES_MAX_BYTES + 13 * ZONES_MAX_TURNS) / 117, "see zones.h");

static double rounded(double value, double parts)
{
    return round(value * parts) / parts;
}

size_t zone_bytes(const struct zone *zone)
{
    return zone->radius_m > 0 ? ZONE_CIRCLE_BYTES
                              : ZONE_POLYGON_BYTES + ZONE_CORNER_BYTES * zone->corner_count;
}

size_t zone_turns(const struct zone *zone)
{
    return zone->radius_m > 0 ? ZONE_CIRCLE_TURNS : zone->corner_count;
}

static bool check_capacity(const struct zones *zones, const struct zone *zone, struct error *err)
{
    size_t bytes = zone_bytes(zone);
    size_t turns = zone_turns(zone);

    FOR_EACH_ZONE (other, zones) {
        bytes += zone_bytes(other);
        turns += zone_turns(other);
    }
    return (zones->count < ZONES_MAX && bytes <= ZONES_MAX_BYTES && turns <= ZONES_MAX_TURNS &&
            zones->corner_count + zone->corner_count <= ZONES_MAX_CORNERS) ||
           FAIL(err, ERROR_TOO_LARGE, "too_many_corners",
                "with %s, the fence and keep-out areas do not fit in an autopilot", zone->label);
}

static bool check_corners(const struct zones *zones, const struct zone *zone, struct error *err)
{
    for (size_t i = 0; i < zone->corner_count; i++) {
        struct zone_corner corner = zone_corner_at(zones, zone, i);
        struct geo_offset off =
            plane_moved(zones->corners[zone->first_corner + i],
                        corner.facing_rad + corner.turn_rad / 2, AUTOPILOT_MARGIN_M);
        struct geo_point place = zones->places[zone->first_corner + i];
        if (zone_edge_distance_m(zones, zone, off) < COLLINEAR_M) {
            return FAIL(err, ERROR_INVALID, "bad_area",
                        "%s leaves a sliver at %.7f, %.7f that is too narrow for an autopilot; "
                        "redraw it without the sliver",
                        zone->label, place.latitude_deg, place.longitude_deg);
        }
    }
    return true;
}

static void drop_collinear_corners(struct zones *zones, struct zone *zone)
{
    struct geo_offset *corners = zones->corners + zone->first_corner;
    struct geo_point *places = zones->places + zone->first_corner;

    for (size_t i = 0; i < zone->corner_count && zone->corner_count > 3;) {
        size_t count = zone->corner_count;
        if (plane_distance_to_segment_m(corners[i], corners[(i + count - 1) % count],
                                        corners[(i + 1) % count]) >= COLLINEAR_M) {
            i++;
            continue;
        }
        memmove(corners + i, corners + i + 1, (count - i - 1) * sizeof *corners);
        memmove(places + i, places + i + 1, (count - i - 1) * sizeof *places);
        zone->corner_count--;
        i = 0;
    }
}

static bool check_shape(const struct zones *zones, const struct zone *zone, struct error *err)
{
    const struct geo_offset *corners = zones->corners + zone->first_corner;

    for (size_t i = 0; i < zone->corner_count; i++) {
        if (!(plane_distance_m(corners[i], zones->corners[0]) <= FARTHEST_M)) {
            return FAIL(err, ERROR_INVALID, "bad_area", "%s has a corner more than 100 km from %s",
                        zone->label, zones->count ? zones->list[0].label : "its first corner");
        }
    }
    if (zone->radius_m > 0) {
        return zone->corner_count == 1 ||
               FAIL(err, ERROR_INVALID, "bad_area", "%s has several centres", zone->label);
    }
    if (plane_ring_touches_itself(corners, zone->corner_count)) {
        return FAIL(err, ERROR_INVALID, "bad_area",
                    "the edge of %s crosses or touches itself; give its corners in order",
                    zone->label);
    }
    return fabs(plane_ring_area_m2(corners, zone->corner_count)) >= SMALLEST_M2
               ? check_corners(zones, zone, err)
               : FAIL(err, ERROR_INVALID, "bad_area", "%s encloses nothing", zone->label);
}

bool zones_add(struct zones *zones, struct zone zone, const struct geo_point *corners,
               struct error *err)
{
    zone.first_corner = zones->corner_count;
    zone.radius_m = rounded(zone.radius_m, 100);
    zone.top_m = rounded(zone.top_m, 100);
    if (!check_capacity(zones, &zone, err)) {
        return false;
    }
    for (size_t i = 0; i < zone.corner_count; i++) {
        size_t at = zone.first_corner + i;
        zones->places[at] = (struct geo_point){ rounded(corners[i].latitude_deg, 1e7),
                                                rounded(corners[i].longitude_deg, 1e7) };
        zones->plane = at == 0 ? plane_at(zones->places[0]) : zones->plane;
        zones->corners[at] = plane_project(&zones->plane, zones->places[at]);
    }
    drop_collinear_corners(zones, &zone);
    if (!check_shape(zones, &zone, err)) {
        return false;
    }
    zones->corner_count += zone.corner_count;
    zones->list[zones->count++] = zone;
    return true;
}

struct zone_corner zone_corner_at(const struct zones *zones, const struct zone *zone, size_t index)
{
    const struct geo_offset *corners = zones->corners + zone->first_corner;
    size_t count = zone->corner_count;
    bool is_forbidden_to_the_right = (plane_ring_area_m2(corners, count) > 0) != zone->is_fence;
    double side = is_forbidden_to_the_right ? 1 : -1;
    double in_rad = plane_bearing_rad(corners[(index + count - 1) % count], corners[index]);
    double out_rad = plane_bearing_rad(corners[index], corners[(index + 1) % count]);
    double turn_rad = remainder(out_rad - in_rad, 2 * M_PI);

    return (struct zone_corner){ in_rad - side * M_PI_2, turn_rad, turn_rad * side > 0 };
}

struct zones zone_widened(const struct zones *zones, const struct zone *zone, double by_m)
{
    const struct geo_point *places = zones->places + zone->first_corner;
    struct geo_point moved[ZONES_MAX_CORNERS] = { places[0] };
    struct zone wider = *zone;
    struct zones alone = { 0 };
    struct error err;

    if (zone->radius_m > 0) {
        wider.radius_m = fmax(zone->radius_m + (zone->is_fence ? -by_m : by_m), 1);
    }
    for (size_t i = 0; zone->radius_m == 0 && i < zone->corner_count; i++) {
        struct zone_corner corner = zone_corner_at(zones, zone, i);
        double reach_m = by_m / fmax(cos(corner.turn_rad / 2), 1 / M_SQRT2);
        moved[i] =
            geo_moved(places[i], plane_moved((struct geo_offset){ 0 },
                                             corner.facing_rad + corner.turn_rad / 2, reach_m));
    }
    if (!zones_add(&alone, wider, moved, &err)) {
        zones_add(&alone, *zone, places, &err);
    }
    return alone;
}

bool zone_reaches(const struct zone *zone, double height_m)
{
    return height_m < zone->top_m + ZONE_MARGIN_M;
}

double zone_edge_distance_m(const struct zones *zones, const struct zone *zone,
                            struct geo_offset spot)
{
    const struct geo_offset *corners = zones->corners + zone->first_corner;
    double nearest_m = INFINITY;

    if (zone->radius_m > 0) {
        double outside_m = plane_distance_m(spot, corners[0]) - zone->radius_m;
        return zone->is_fence ? -outside_m : outside_m;
    }
    for (size_t i = 0; i < zone->corner_count; i++) {
        struct geo_offset next = corners[(i + 1) % zone->corner_count];
        nearest_m = fmin(nearest_m, plane_distance_to_segment_m(spot, corners[i], next));
    }
    return plane_ring_contains(corners, zone->corner_count, spot) == zone->is_fence ? nearest_m
                                                                                    : -nearest_m;
}

static double least_edge_distance_m(const struct zones *zones, struct geo_point place,
                                    double height_m, const struct zone **tightest)
{
    double least_m = INFINITY;

    FOR_EACH_ZONE (zone, zones) {
        double distance_m =
            zone_reaches(zone, height_m)
                ? zone_edge_distance_m(zones, zone, plane_project(&zones->plane, place))
                : INFINITY;
        if (distance_m < least_m) {
            least_m = distance_m;
            *tightest = zone;
        }
    }
    return least_m;
}

double zones_edge_distance_m(const struct zones *zones, struct geo_point place, double height_m)
{
    const struct zone *tightest;

    return least_edge_distance_m(zones, place, height_m, &tightest);
}

static bool is_near_line(const struct zones *zones, const struct zone *zone, struct geo_offset a,
                         struct geo_offset b, double distance_m)
{
    const struct geo_offset *corners = zones->corners + zone->first_corner;
    bool is_near = fmin(zone_edge_distance_m(zones, zone, a),
                        zone_edge_distance_m(zones, zone, b)) < distance_m;

    /* A circular fence holds any line whose ends it holds. */
    for (size_t i = 0; i < zone->corner_count && !(zone->is_fence && zone->radius_m > 0); i++) {
        is_near |= plane_gap_m(a, b, corners[i], corners[(i + 1) % zone->corner_count]) <
                   zone->radius_m + distance_m;
    }
    return is_near;
}

const struct zone *zones_find_near_line(const struct zones *zones, struct geo_point from,
                                        struct geo_point to, double height_m, double distance_m)
{
    FOR_EACH_ZONE (zone, zones) {
        if (zone_reaches(zone, height_m) &&
            is_near_line(zones, zone, plane_project(&zones->plane, from),
                         plane_project(&zones->plane, to), distance_m)) {
            return zone;
        }
    }
    return NULL;
}

double zones_reach_m(const struct zones *zones, struct geo_point place)
{
    double least_m = INFINITY;

    FOR_EACH_ZONE (zone, zones) {
        double reach_m = zone->is_fence ? 0 : INFINITY;
        for (size_t i = 0; zone->is_fence && i < zone->corner_count; i++) {
            reach_m = fmax(reach_m, geo_distance_m(place, zones->places[zone->first_corner + i]));
        }
        least_m = fmin(least_m, reach_m + zone->radius_m);
    }
    return least_m;
}

bool zones_allow(const struct zones *zones, struct geo_point place, double height_m,
                 struct error *why)
{
    const struct zone *zone = zones->list;
    double distance_m = least_edge_distance_m(zones, place, height_m, &zone);

    if (distance_m < 0) {
        return FAIL(why, ERROR_INVALID, "unreachable_point", "is %s %s",
                    zone->is_fence ? "outside" : "inside", zone->label);
    }
    return distance_m >= ZONE_MARGIN_M ||
           FAIL(why, ERROR_INVALID, "unreachable_point", "is less than %d m from the edge of %s",
                ZONE_MARGIN_M, zone->label);
}
