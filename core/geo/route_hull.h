/* A convex shape that holds every shortest way between some places, whoever works it out: we, or an
 * autopilot that returns by itself. Such a way bends only round the obstacles that the shape
 * touches, so the shape takes those in until it touches no more. */
#pragma once

#include "core/geo/zones.h"

enum { OUTLINE_SIDES = 32 };

/* How far it reaches from its origin towards each of as many bearings. Zeroed, it is empty. */
struct outline {
    bool is_drawn;
    double reach_m[OUTLINE_SIDES];
};

/* The origin is the first of the places. */
struct outline outline_draw(const struct zones *zones, double height_m,
                            const struct geo_point *places, size_t count);

/* Whether the straight lines between three places, which need not differ, keep clear of the zones
 * and have none in their midst. */
bool outline_is_needless(const struct zones *zones, double height_m,
                         const struct geo_point places[3]);

struct outline outline_union(const struct outline *a, const struct outline *b);
bool outline_is_within(const struct outline *outline, struct geo_offset from_origin,
                       double distance_m);
