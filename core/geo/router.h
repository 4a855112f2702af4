/* Shortest level ways among the zones that reach one height. A way turns only at nodes set off the
 * corners of what is forbidden, and keeps the margin from every edge.
 *
 * It must end at a place that is allowed. It may begin anywhere, since a vehicle can drift or be
 * caught by a new zone, and then makes for the nearest such place first. */
#pragma once

#include "core/geo/zones.h"

struct router;

struct way {
    double length_m; /* INFINITY if there is none */
    size_t turn_count;
};

struct margins {
    double edge_m;
    double turn_m;
};

/* NULL if no zone reaches that height. The other functions take NULL, and then go straight. */
struct router *router_new(const struct zones *zones, double height_m);
struct router *router_with_margins(const struct zones *zones, double height_m,
                                   struct margins margins);
void router_free(struct router *router);

/* It remembers its answers, and allocates nothing. */
struct way router_measure(struct router *router, struct geo_point from, struct geo_point to);

/* Fills in as many turns as router_measure has counted. */
void router_list_turns(struct router *router, struct geo_point from, struct geo_point to,
                       struct geo_point *turns);

/* Where a way from this place first heads: the place itself if it is allowed; NAN if none is. */
struct geo_point router_way_out(struct router *router, struct geo_point from);
