/* Finds the shortest level route round the zones that reach one height. The router is a visibility
 * graph: a route turns only at nodes set a little way off the zones' corners, and keeps a margin
 * from every edge.
 *
 * A route must end at an allowed place. It may begin anywhere, because a vehicle can drift or be
 * caught inside a new zone. Such a route first heads for the nearest allowed place. */
#pragma once

#include "core/geo/zones.h"

struct router;

struct route_size {
    double length_m; /* INFINITY if there is no route */
    size_t turn_count;
};

/* How far a route keeps from the zones' edges, and how far from a corner it turns. */
struct margins {
    double edge_m;
    double turn_m;
};

/* These return NULL if no zone reaches that height. The other functions accept a NULL router, and
 * then use straight lines. */
struct router *router_new(const struct zones *zones, double height_m);
struct router *router_with_margins(const struct zones *zones, double height_m,
                                   struct margins margins);
void router_free(struct router *router);

/* Caches its results, and allocates no memory. */
struct route_size router_measure(struct router *router, struct geo_point from, struct geo_point to);

/* `turns` needs space for the turn_count that router_measure returns. */
void router_list_turns(struct router *router, struct geo_point from, struct geo_point to,
                       struct geo_point *turns);

/* Returns `from` if it is allowed, and otherwise the nearest allowed place, or NAN if there is
 * none. */
struct geo_point router_nearest_allowed(struct router *router, struct geo_point from);
