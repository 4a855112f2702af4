/* Flat geometry in metres, on the tangent plane at one origin. */
#pragma once

#include <stddef.h>

#include "core/geo/geo.h"

struct plane {
    struct geo_point origin;
    struct geo_offset degree;
};

struct plane plane_at(struct geo_point origin);
struct geo_offset plane_project(const struct plane *plane, struct geo_point place);
struct geo_point plane_place(const struct plane *plane, struct geo_offset spot);

struct geo_offset plane_between(struct geo_offset from, struct geo_offset to);
double plane_distance_m(struct geo_offset a, struct geo_offset b);

/* Bearings are clockwise from north. */
double plane_bearing_rad(struct geo_offset from, struct geo_offset to);
struct geo_offset plane_moved(struct geo_offset from, double bearing_rad, double distance_m);

/* The cross product, which is positive if the path from `a` through `b` to `c` turns clockwise. */
double plane_turn(struct geo_offset a, struct geo_offset b, struct geo_offset c);

/* The spot that lies `share` of the way from `a` to `b`. */
struct geo_offset plane_along(struct geo_offset a, struct geo_offset b, double share);

/* The share of the way from `a` to `b` at which that line meets the line through `c` and `d`. It is
 * not finite if the lines are parallel. */
double plane_meeting_share(struct geo_offset a, struct geo_offset b, struct geo_offset c,
                           struct geo_offset d);

double plane_distance_to_segment_m(struct geo_offset spot, struct geo_offset a,
                                   struct geo_offset b);

struct geo_offset plane_nearest_on_segment(struct geo_offset spot, struct geo_offset a,
                                           struct geo_offset b);

/* The least distance between the segment from `a` to `b` and the segment from `c` to `d`. */
double plane_gap_m(struct geo_offset a, struct geo_offset b, struct geo_offset c,
                   struct geo_offset d);

/* A ring is a polygon's boundary: its last corner is joined to its first. The area is positive if
 * the ring runs clockwise. */
double plane_ring_area_m2(const struct geo_offset *corners, size_t count);
bool plane_ring_contains(const struct geo_offset *corners, size_t count, struct geo_offset spot);
bool plane_ring_touches_itself(const struct geo_offset *corners, size_t count);

/* Summed over a ring's edges, this counts the ring's clockwise turns round the spot. */
int plane_edge_winding(struct geo_offset a, struct geo_offset b, struct geo_offset spot);

/* The distance from a segment to the area inside a ring; 0 if they overlap. */
double plane_gap_to_ring_m(struct geo_offset a, struct geo_offset b,
                           const struct geo_offset *corners, size_t count);

/* Writes the ring that encloses the spots, and returns how many corners it has. The spots are
 * sorted. There must be at least one, and `corners` needs room for one more than `count`. */
size_t plane_convex_hull(struct geo_offset *spots, size_t count, struct geo_offset *corners);

/* The distance from a point to a triangle, or 0 inside it. The corners may lie in a line. */
double plane_distance_to_triangle_m(struct geo_point point, const struct geo_point corners[3]);
