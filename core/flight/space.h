/* The geometry of the space that is cleared for an order. The ground reserves and checks this
 * space, and the vehicle keeps its protocol inside it. */
#pragma once

#include "core/geo/zones.h"
#include "core/mesh/message.h"

/* A protocol's place may be this far outside the space, which allows for a script's rounding. */
#define SPACE_SLACK_M 0.5

/* A vehicle that moves in its space passes each corner within this distance. */
#define SPACE_CORNER_M 1.5

/* So the ground reserves this much more than the space, unless the space is only a point. */
#define SPACE_MARGIN_M (SPACE_SLACK_M + SPACE_CORNER_M)

/* Everything within the radius of a line through the places, between two heights. */
struct cleared_space {
    struct geo_point places[WORK_MAX_PATH];
    size_t count; /* at least 1 */
    double radius_m;
    double low_m;
    double high_m;
};

/* The space of work that begins at this point and this working height. */
struct cleared_space space_around(const struct work_space *work, struct geo_point point,
                                  double height_m);

/* The same, with the margin that the ground adds. */
struct cleared_space space_with_margin(const struct work_space *work, struct geo_point point,
                                       double height_m);

/* The order must have a route. */
struct cleared_space space_of_order(const struct mesh_order *order);

/* The line has a segment from each place to the next. A single place is one segment of no length.
 */
size_t space_segment_count(const struct cleared_space *space);
struct geo_point space_segment_end(const struct cleared_space *space, size_t segment);

/* The level distance from the space, which is negative inside it. */
double space_distance_m(const struct cleared_space *space, struct geo_point place);

/* The greater of the level and the vertical distance from the space; 0 inside it. */
double space_outside_m(const struct cleared_space *space, struct geo_point place, double height_m);

/* The place itself if it is inside, seen from above, and otherwise the nearest place that is. */
struct geo_point space_nearest(const struct cleared_space *space, struct geo_point place);

/* Whether the whole straight line is inside, seen from above, to within SPACE_SLACK_M. */
bool space_contains_line(const struct cleared_space *space, struct geo_point from,
                         struct geo_point to);

/* Fails if the space comes too near a zone that reaches `height_m`. The message has no subject. */
bool space_check_zones(const struct cleared_space *space, const struct zones *zones,
                       double height_m, struct error *why);

enum { SPACE_HULL_SIDES = 16, SPACE_HULL_MAX_OTHERS = 4 };

/* A convex polygon on a plane. It may have shrunk to a line or a point. */
struct space_hull {
    struct plane plane;
    struct geo_offset corners[WORK_MAX_PATH * SPACE_HULL_SIDES + SPACE_HULL_MAX_OTHERS + 1];
    size_t count;
};

/* Encloses the space and some other places, and so every straight flight between them. A place
 * that is unknown is left out. */
struct space_hull space_hull_build(const struct cleared_space *space,
                                   const struct geo_point *others, size_t other_count);

/* The distance from the hull to a straight line; 0 if they overlap. */
double space_hull_gap_m(const struct space_hull *hull, struct geo_point from, struct geo_point to);
