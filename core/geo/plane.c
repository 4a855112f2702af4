#include "core/geo/plane.h"

#include <stdlib.h>

static const double TOUCHING_M = 0.001;

struct plane plane_at(struct geo_point origin)
{
    return (struct plane){ origin, geo_degree_at(origin.latitude_deg) };
}

struct geo_offset plane_project(const struct plane *plane, struct geo_point place)
{
    return (struct geo_offset){
        (place.latitude_deg - plane->origin.latitude_deg) * plane->degree.north_m,
        remainder(place.longitude_deg - plane->origin.longitude_deg, 360) * plane->degree.east_m,
    };
}

struct geo_point plane_place(const struct plane *plane, struct geo_offset spot)
{
    return (struct geo_point){
        plane->origin.latitude_deg + spot.north_m / plane->degree.north_m,
        remainder(plane->origin.longitude_deg + spot.east_m / plane->degree.east_m, 360),
    };
}

struct geo_offset plane_between(struct geo_offset from, struct geo_offset to)
{
    return (struct geo_offset){ to.north_m - from.north_m, to.east_m - from.east_m };
}

double plane_distance_m(struct geo_offset a, struct geo_offset b)
{
    struct geo_offset apart = plane_between(a, b);

    return sqrt(apart.north_m * apart.north_m + apart.east_m * apart.east_m);
}

double plane_bearing_rad(struct geo_offset from, struct geo_offset to)
{
    return atan2(to.east_m - from.east_m, to.north_m - from.north_m);
}

struct geo_offset plane_moved(struct geo_offset from, double bearing_rad, double distance_m)
{
    return (struct geo_offset){ from.north_m + distance_m * cos(bearing_rad),
                                from.east_m + distance_m * sin(bearing_rad) };
}

double plane_turn(struct geo_offset a, struct geo_offset b, struct geo_offset c)
{
    struct geo_offset first = plane_between(a, b);
    struct geo_offset second = plane_between(b, c);

    return first.north_m * second.east_m - first.east_m * second.north_m;
}

struct geo_offset plane_along(struct geo_offset a, struct geo_offset b, double share)
{
    return (struct geo_offset){ a.north_m + share * (b.north_m - a.north_m),
                                a.east_m + share * (b.east_m - a.east_m) };
}

double plane_meeting_share(struct geo_offset a, struct geo_offset b, struct geo_offset c,
                           struct geo_offset d)
{
    double side_of_a = plane_turn(c, d, a);

    return side_of_a / (side_of_a - plane_turn(c, d, b));
}

double plane_distance_to_segment_m(struct geo_offset spot, struct geo_offset a, struct geo_offset b)
{
    struct geo_offset along = plane_between(a, b);
    struct geo_offset out = plane_between(a, spot);
    double square = along.north_m * along.north_m + along.east_m * along.east_m;
    double reached = out.north_m * along.north_m + out.east_m * along.east_m;

    if (reached <= 0) {
        return plane_distance_m(spot, a);
    }
    return reached >= square ? plane_distance_m(spot, b)
                             : fabs(plane_turn(a, b, spot)) / sqrt(square);
}

struct geo_offset plane_nearest_on_segment(struct geo_offset spot, struct geo_offset a,
                                           struct geo_offset b)
{
    struct geo_offset along = plane_between(a, b);
    struct geo_offset out = plane_between(a, spot);
    double square = along.north_m * along.north_m + along.east_m * along.east_m;
    double reached = out.north_m * along.north_m + out.east_m * along.east_m;
    double share = reached <= 0 ? 0 : fmin(reached / square, 1);

    return (struct geo_offset){ a.north_m + share * along.north_m,
                                a.east_m + share * along.east_m };
}

double plane_gap_m(struct geo_offset a, struct geo_offset b, struct geo_offset c,
                   struct geo_offset d)
{
    if (plane_turn(a, b, c) * plane_turn(a, b, d) < 0 &&
        plane_turn(c, d, a) * plane_turn(c, d, b) < 0) {
        return 0;
    }
    return fmin(fmin(plane_distance_to_segment_m(a, c, d), plane_distance_to_segment_m(b, c, d)),
                fmin(plane_distance_to_segment_m(c, a, b), plane_distance_to_segment_m(d, a, b)));
}

double plane_ring_area_m2(const struct geo_offset *corners, size_t count)
{
    double doubled = 0;

    for (size_t i = 2; i < count; i++) {
        doubled += plane_turn(corners[0], corners[i - 1], corners[i]);
    }
    return doubled / 2;
}

int plane_edge_winding(struct geo_offset a, struct geo_offset b, struct geo_offset spot)
{
    bool runs_south = a.north_m > spot.north_m;

    if (runs_south == (b.north_m > spot.north_m) || (plane_turn(a, b, spot) > 0) != runs_south) {
        return 0;
    }
    return runs_south ? 1 : -1;
}

bool plane_ring_contains(const struct geo_offset *corners, size_t count, struct geo_offset spot)
{
    bool is_inside = false;

    for (size_t i = 0; i < count; i++) {
        struct geo_offset a = corners[i];
        struct geo_offset b = corners[(i + 1) % count];
        if ((a.north_m > spot.north_m) != (b.north_m > spot.north_m)) {
            is_inside ^= (plane_turn(a, b, spot) > 0) == (b.north_m > a.north_m);
        }
    }
    return is_inside;
}

bool plane_ring_touches_itself(const struct geo_offset *corners, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        for (size_t j = i + 2; j < count && (j + 1) % count != i; j++) {
            if (plane_gap_m(corners[i], corners[i + 1], corners[j], corners[(j + 1) % count]) <
                TOUCHING_M) {
                return true;
            }
        }
    }
    return false;
}

double plane_gap_to_ring_m(struct geo_offset a, struct geo_offset b,
                           const struct geo_offset *corners, size_t count)
{
    double least_m = INFINITY;

    for (size_t i = 0; i < count; i++) {
        least_m = fmin(least_m, plane_gap_m(a, b, corners[i], corners[(i + 1) % count]));
    }
    return isfinite(least_m) && plane_ring_contains(corners, count, a) ? 0 : least_m;
}

static int compare_spots(const void *first, const void *second)
{
    const struct geo_offset *a = first;
    const struct geo_offset *b = second;

    if (a->north_m != b->north_m) {
        return a->north_m < b->north_m ? -1 : 1;
    }
    return (a->east_m > b->east_m) - (a->east_m < b->east_m);
}

/* Adds a spot to a chain of corners that begins at `first`, and returns the new count. */
static size_t extend_chain(struct geo_offset *corners, size_t first, size_t count,
                           struct geo_offset spot)
{
    while (count >= first + 2 && plane_turn(corners[count - 2], corners[count - 1], spot) <= 0) {
        count--;
    }
    corners[count] = spot;
    return count + 1;
}

/* Andrew's monotone chain. A corner of the first chain is left out of the second, so that rounding
 * cannot put it in the ring twice. */
size_t plane_convex_hull(struct geo_offset *spots, size_t count, struct geo_offset *corners)
{
    size_t used = 0;

    qsort(spots, count, sizeof *spots, compare_spots);
    for (size_t i = 0; i < count; i++) {
        if (plane_turn(spots[0], spots[count - 1], spots[i]) <= 0 || i + 1 == count) {
            used = extend_chain(corners, 0, used, spots[i]);
        }
    }
    size_t turning = used - 1;
    for (size_t i = count - 1; i-- > 0;) {
        if (plane_turn(spots[0], spots[count - 1], spots[i]) > 0 || i == 0) {
            used = extend_chain(corners, turning, used, spots[i]);
        }
    }
    return used > 1 ? used - 1 : used;
}

double plane_distance_to_triangle_m(struct geo_point point, const struct geo_point corners[3])
{
    const struct geo_offset here = { 0 };
    struct geo_offset ring[3];
    double nearest_m = INFINITY;

    for (int i = 0; i < 3; i++) {
        ring[i] = geo_between(point, corners[i]);
    }
    for (int i = 0; i < 3; i++) {
        nearest_m = fmin(nearest_m, plane_distance_to_segment_m(here, ring[i], ring[(i + 1) % 3]));
    }
    return isfinite(nearest_m) && plane_ring_contains(ring, 3, here) ? 0 : nearest_m;
}
