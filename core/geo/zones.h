/* Where vehicles may fly: inside every fence, and outside every keep-out area. */
#pragma once

#include <stdint.h>

#include "core/base/error.h"
#include "core/geo/plane.h"

/* What the smallest autopilots can store. A circle counts as two corners. */
enum { ZONES_MOST = 16, ZONES_MOST_CORNERS = 70 };

/* Routes and points keep this far from every edge and top. */
enum { ZONE_MARGIN_M = 5 };

struct zone {
    bool is_fence;
    double radius_m; /* of a circle, whose one corner is its centre; else 0 */
    double top_m;    /* INFINITY for none */
    size_t corner_count;
    size_t first_corner;
    char label[96]; /* "the fence", for messages; it is not sent to vehicles */
};

/* Zeroed, it forbids nothing. */
struct zones {
    struct zone list[ZONES_MOST];
    size_t count;
    struct plane plane;
    struct geo_point places[ZONES_MOST_CORNERS];
    struct geo_offset corners[ZONES_MOST_CORNERS]; /* the same, on the plane */
    size_t corner_count;
};

#define FOR_EACH_ZONE(each, zones)                                                                 \
    for (const struct zone *(each) = (zones)->list; (each) < (zones)->list + (zones)->count;       \
         (each)++)

/* Rounds it as the radio does, so that ground and vehicles have the very same. Fails for one too
 * many, or for a shape that has no clear inside or that an autopilot could not find its way round.
 */
bool zones_add(struct zones *zones, struct zone zone, const struct geo_point *corners,
               struct error *err);

/* A zone alone, with its edges moved so far to the allowed side, or back for less than 0; or as it
 * is, if that would tangle them. */
struct zones zone_widened(const struct zones *zones, const struct zone *zone, double by_m);

bool zone_reaches(const struct zone *zone, double height_m);

/* A polygon's corner: the bearing in which the edge before it faces the allowed side, and by how
 * much that changes there. */
struct zone_corner {
    double facing_rad;
    double turn_rad;
    bool juts_out;
};

struct zone_corner zone_corner_at(const struct zones *zones, const struct zone *zone, size_t index);

/* The distance to its edge, which is negative on the forbidden side. */
double zone_room_m(const struct zones *zones, const struct zone *zone, struct geo_offset spot);

/* The least of that, over the zones that reach this height. */
double zones_room_m(const struct zones *zones, struct geo_point place, double height_m);

/* False for a place that is forbidden or within the margin. The message follows the word "it". */
bool zones_allow(const struct zones *zones, struct geo_point place, double height_m,
                 struct error *why);
