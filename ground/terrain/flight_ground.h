/* The ground under a vehicle's flight to one piece of work, and whether the flight's heights keep
 * to the band over that ground. These functions are only for a site with terrain. */
#pragma once

#include "core/flight/band.h"
#include "ground/fleet/fleet_state.h"
#include "ground/terrain/lift_span.h"

/* A piece of work. Its height is NAN if each vehicle does it at its own cruise height. */
struct flight_job {
    struct flight_place at;
    struct work_space space;
};

struct flight_ground {
    uint32_t vehicle_id;
    bool stays_low; /* The vehicle may not climb above its cruise height. */
    struct flight_job job;
    struct terrain_range work; /* Under the job's space. */
    struct terrain_range all;  /* Under that, the leg to it, and every route home. */
};

/* The grid that flights are judged by. With shared heights the vehicles steer by their own coarser
 * copy, so the ground must go by that copy too. */
const struct terrain *flight_ground_grid(const struct fleet_state *fleet);

/* The leg begins at `from`, or at the vehicle's pad if that is GEO_NOWHERE. The result holds for
 * any lift, because it allows for a detour round every zone, however low. */
struct flight_ground flight_ground_find(const struct fleet_state *fleet, const struct zones *zones,
                                        const struct fleet_vehicle *vehicle, struct geo_point from,
                                        const struct flight_job *job);

/* Whether the flight may be flown with the lift of these limits. */
bool flight_ground_allows(const struct flight_ground *ground, const struct flight_limits *limits);

/* The lifts with which it may be flown. The second span is for a vehicle that then has no RTL
 * height, and so is empty unless the fleet expects emergency landings. */
enum { FLIGHT_GROUND_SPANS = 2 };
void flight_ground_find_lifts(const struct flight_ground *ground,
                              const struct flight_limits *limits,
                              struct lift_span spans[FLIGHT_GROUND_SPANS]);

/* Says why no lift will do, in words that follow the name of the point. Returns false. */
bool flight_ground_explain(const struct flight_ground *ground, const struct flight_limits *limits,
                           struct error *why);

/* Whether the vehicle may fly straight from that place and height to the job. */
bool flight_ground_allows_direct(const struct fleet_state *fleet, const struct zones *zones,
                                 const struct fleet_vehicle *vehicle, struct flight_place from,
                                 const struct flight_job *job);
