/* The geofence: vehicles may fly inside every fence and outside every keep-out area. A zone is a
 * fence or a keep-out area. */
#pragma once

#include <stdint.h>

#include "core/base/error.h"
#include "core/config/margins.h"
#include "core/geo/plane.h"

/* ArduCopter keeps its fence in 560 bytes, of which a header and an end mark take five. */
enum { ZONES_MAX_BYTES = 555, ZONE_CIRCLE_BYTES = 13, ZONE_POLYGON_BYTES = 2 };
enum { ZONE_CORNER_BYTES = 8 };

/* ArduCopter's planner turns at each corner of a polygon, and at six places round a circle. It
 * keeps 8 bytes for each pair of those turning points that see each other, and the aircraft hovers
 * if the memory runs out. This limit holds the pairs to 66 KB. */
enum { ZONES_MAX_TURNS = 130, ZONE_CIRCLE_TURNS = 6 };

/* These follow from the limits above. The most zones that fit are 14 circles and 14 triangles. */
enum {
    ZONES_MAX = 28,
    ZONES_MAX_CORNERS = (ZONES_MAX_BYTES - ZONE_POLYGON_BYTES) / ZONE_CORNER_BYTES,
};

/* Routes and points keep this far from the edge and the top of every zone. */
enum { ZONE_MARGIN_M = MARGIN_ROUNDED_UP(MARGIN_ZONE_M) };

struct zone {
    bool is_fence;
    double radius_m; /* 0 for a polygon; a circle's only corner is its centre */
    double top_m;    /* INFINITY if the zone has no top */
    size_t corner_count;
    size_t first_corner;
    char label[96]; /* such as "the fence", for messages; not sent to vehicles */
};

/* A zeroed struct forbids nothing. */
struct zones {
    struct zone list[ZONES_MAX];
    size_t count;
    struct plane plane;
    struct geo_point places[ZONES_MAX_CORNERS];
    struct geo_offset corners[ZONES_MAX_CORNERS]; /* `places`, projected on the plane */
    size_t corner_count;
};

#define FOR_EACH_ZONE(each, zones)                                                                 \
    for (const struct zone *(each) = (zones)->list; (each) < (zones)->list + (zones)->count;       \
         (each)++)

/* How much of ZONES_MAX_BYTES the zone takes. */
size_t zone_bytes(const struct zone *zone);

/* How many of ZONES_MAX_TURNS the zone takes. */
size_t zone_turns(const struct zone *zone);

/* Adds a zone, rounded as the radio rounds it, so that the ground and the vehicles hold identical
 * zones. Fails if there are too many zones or corners, if the shape has no clear inside, or if an
 * autopilot could not plan a route round the shape. */
bool zones_add(struct zones *zones, struct zone zone, const struct geo_point *corners,
               struct error *err);

/* Returns a set with only this zone, whose edges are moved `by_m` towards the allowed side, or the
 * other way if `by_m` is negative. If moving the edges would make the shape invalid, the zone is
 * returned unchanged. */
struct zones zone_widened(const struct zones *zones, const struct zone *zone, double by_m);

bool zone_reaches(const struct zone *zone, double height_m);

/* A polygon's corner. `facing_rad` is the bearing from the edge before the corner towards the
 * allowed side, and `turn_rad` is how much that bearing changes at the corner. */
struct zone_corner {
    double facing_rad;
    double turn_rad;
    bool juts_out;
};

struct zone_corner zone_corner_at(const struct zones *zones, const struct zone *zone, size_t index);

/* The distance to the zone's edge, which is negative on the forbidden side. */
double zone_edge_distance_m(const struct zones *zones, const struct zone *zone,
                            struct geo_offset spot);

/* The least such distance among the zones that reach this height. */
double zones_edge_distance_m(const struct zones *zones, struct geo_point place, double height_m);

/* Returns a zone that reaches this height, and that forbids a place within `distance_m` of the
 * straight line; or NULL. */
const struct zone *zones_find_near_line(const struct zones *zones, struct geo_point from,
                                        struct geo_point to, double height_m, double distance_m);

/* No place that the zones allow is farther than this from `place`. INFINITY without a fence. */
double zones_reach_m(const struct zones *zones, struct geo_point place);

/* Fails for a place that is forbidden or within the margin. The message has no subject, as in "is
 * outside the fence", so that the caller can supply one. */
bool zones_allow(const struct zones *zones, struct geo_point place, double height_m,
                 struct error *why);
