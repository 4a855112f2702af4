/* What ground is worth, so that a simplification can give up the least. Worth is counted in square
 * metres, and a place that must stay flyable counts as more than any site's area. */
#pragma once

#include "core/geo/box.h"
#include "core/geo/zones.h"

#define WORTH_OF_A_POINT_M2 1e8
#define WORTH_OF_A_PAD_M2 1e13

/* No anchor asks for more room than this. */
enum { WORTH_WIDEST_ROOM_M = 3 * ZONE_MARGIN_M };

/* A spot that is lost if a zone that reaches its height comes within `room_m` of it. */
struct anchor {
    struct geo_offset spot;
    double height_m;
    double room_m;
    double worth_m2;
};

struct worth {
    struct box ground; /* ground outside this box is out of bounds anyway */
    struct anchor *anchors;
    size_t count;
    size_t capacity;
};

/* Call worth_sort after the last worth_add. The caller frees `anchors`. */
void worth_add(struct worth *worth, struct anchor anchor);
void worth_sort(struct worth *worth);

/* What is lost by forbidding the inside of a ring up to `top_m`. The edges between the ring's first
 * `old_count` corners were a zone's edges already, so the anchors near them are not counted. */
double worth_of_ring(const struct worth *worth, const struct geo_offset *corners, size_t count,
                     size_t old_count, double top_m);

/* What is lost by a whole zone. For a fence, the worth of its inside is subtracted, so the result
 * is good only for comparing it with other versions of that fence. */
double worth_of_zone(const struct worth *worth, const struct zone *zone,
                     const struct geo_offset *corners);
