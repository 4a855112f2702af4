/* The airspace that a vehicle may use if it returns to launch: it climbs somewhere in its claim,
 * crosses to its pad, and descends there. Only a vehicle that has an RTL height has such a path. */
#pragma once

#include "core/geo/route_hull.h"
#include "core/mesh/swarm.h"
#include "vehicle/safety/geofence.h"

struct return_path {
    struct geo_point pad;
    struct geo_point place; /* the claim runs from here to the head */
    struct geo_point head;
    double low_m;      /* the lowest that its climb may start */
    double crossing_m; /* the lowest that it may cross; near its pad an autopilot climbs less */
    double high_m;
    double length_m;          /* an upper bound for the crossing */
    bool is_over_pad;         /* it has nothing to cross, and only descends */
    struct route_hull detour; /* drawn only if zones may bend the crossing */
};

struct return_path return_path_of(const struct geofence *geofence, uint32_t id,
                                  struct geo_point place, const struct mesh_traffic *traffic);

/* Whether `path` may cross the place where `other` climbs, or the pad where `other` descends,
 * without being safely above it. */
bool return_path_crosses_climb(const struct return_path *path, const struct return_path *other,
                               const struct flight_limits *limits);
bool return_path_crosses_descent(const struct return_path *path, const struct return_path *other,
                                 const struct flight_limits *limits);
