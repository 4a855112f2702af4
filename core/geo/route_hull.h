/* A convex hull that contains every shortest route between some places, whether we plan the route
 * or an autopilot plans it for its own return. A shortest route bends only round obstacles that the
 * hull touches, so the hull grows to enclose such obstacles until it touches no others. */
#pragma once

#include "core/geo/zones.h"

enum { ROUTE_HULL_SIDES = 32 };

/* How far the hull extends from its origin along each of its evenly spaced bearings. A zeroed hull
 * is empty. */
struct route_hull {
    bool is_drawn;
    double reach_m[ROUTE_HULL_SIDES];
};

/* The hull's origin is the first of the places. */
struct route_hull route_hull_build(const struct zones *zones, double height_m,
                                   const struct geo_point *places, size_t count);

/* Whether straight lines are enough: the triangle between the three places keeps clear of every
 * zone and encloses no keep-out area. The places may coincide. */
bool route_hull_is_unneeded(const struct zones *zones, double height_m,
                            const struct geo_point places[3]);

/* Where a side meets the next side, as an offset from the origin. The hull must be drawn. */
struct geo_offset route_hull_corner(const struct route_hull *outline, int side);

struct route_hull route_hull_union(const struct route_hull *a, const struct route_hull *b);
bool route_hull_is_within(const struct route_hull *outline, struct geo_offset from_origin,
                          double distance_m);

/* The same for a straight line between two places. The hull must be drawn. */
bool route_hull_meets_line(const struct route_hull *outline, struct geo_offset a,
                           struct geo_offset b, double distance_m);
