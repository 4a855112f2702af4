/* The heights at which vehicles fly. In layers, each vehicle does everything at its own height.
 * With shared heights, all vehicles work below one top height, and the space above that top is
 * reserved for the autopilots' own returns to launch. */
#pragma once

#include "core/config/fleet_defaults.h"
#include "core/mesh/tdma.h"

/* The vehicle's own height in layers. */
double heights_layer_m(const struct flight_limits *limits, uint32_t id);

/* The height for flying home, and for measuring a point that has no height. */
double heights_cruise_m(const struct flight_limits *limits, uint32_t id);

/* The greatest height at which a point can be measured. */
double heights_top_m(const struct flight_limits *limits);

/* The height at which the vehicle's autopilot returns to launch. With shared heights, vehicles have
 * different return heights until those run out, and then the heights are reused. */
double heights_return_m(const struct flight_limits *limits, const struct tdma_schedule *schedule,
                        uint32_t id);

/* The number of different return heights, where heights are shared. */
int heights_count_returns(const struct flight_limits *limits, const struct tdma_schedule *schedule);

/* Upper bounds for a vehicle that has gone silent, where heights are shared. The first is the time
 * until the vehicle has climbed from `low_m` out of the shared heights. The second is the time
 * until it has landed, if its route home is `route_m` long. */
double heights_climb_out_s(const struct flight_limits *limits, double low_m);
double heights_returning_s(const struct flight_limits *limits, const struct tdma_schedule *schedule,
                           uint32_t id, double route_m);

/* A route round the zones is assumed to be at most this many times the straight distance. */
enum { HEIGHTS_DETOUR_FACTOR = 2 };

/* The height settings as one number, or 0 for layers. The beacon carries this number, and a vehicle
 * whose own number differs stays silent. */
uint32_t heights_code(const struct flight_limits *limits);

/* Whether the vehicle would have the same heights with the other layer spacing. */
bool heights_suit_spacing(const struct flight_limits *limits, uint32_t id,
                          uint32_t other_spacing_m);

/* Fails, and says what to set, if the vehicle's layer is above the ceiling. */
bool heights_check_layer(const struct flight_limits *limits, uint32_t id, struct error *err);

/* Fails if heights are shared, and either the ceiling leaves no room for that or a radio slot is
 * too small for the larger status. */
bool heights_check(const struct flight_limits *limits, const struct tdma_schedule *schedule,
                   struct error *err);
