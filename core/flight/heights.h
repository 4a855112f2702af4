/* The heights at which vehicles fly. In layers, each vehicle does everything at its own height.
 * With shared heights, all vehicles work below one top height, and the space above that top is
 * reserved for the autopilots' own returns to launch. Over terrain, the fleet's lift raises all
 * of these heights together, and band.h says where each may be flown. */
#pragma once

#include "core/config/fleet_defaults.h"
#include "core/mesh/message.h"
#include "core/mesh/tdma.h"

/* The vehicle's own height in layers. */
double heights_layer_m(const struct flight_limits *limits, uint32_t id);

/* No vehicle flies higher above the datum than this. Over terrain, the band is often lower. */
double heights_ceiling_m(const struct flight_limits *limits);

/* The farthest that the ground can be beneath a vehicle at this height. */
double heights_drop_m(const struct flight_limits *limits, double height_m);

/* The height for flying home, and for measuring a point that has no height. */
double heights_cruise_m(const struct flight_limits *limits, uint32_t id);

/* The greatest height at which a point can be measured. */
double heights_top_m(const struct flight_limits *limits);

/* The number of RTL heights, where heights are shared. No two vehicles have the same one, so a
 * vehicle with a higher id has none, and its last resort is to land in place. */
int heights_count_returns(const struct flight_limits *limits);
bool heights_has_return(const struct flight_limits *limits, uint32_t id);

/* Whether the ground lets such vehicles fly. */
bool heights_expects_landings(const struct flight_limits *limits);

/* The height at which the vehicle's autopilot returns to launch. If the vehicle has no RTL height,
 * only a pilot can start a return, which is then flown at the top of the shared heights. */
double heights_return_m(const struct flight_limits *limits, uint32_t id);

/* The timetable of vehicles that lose contact together, in seconds from that loss. Each knows the
 * moment of the others' loss only to within the skew.
 *
 * The first is the time by which a vehicle has climbed from `low_m` to well above `height_m`. The
 * second is the time by which a vehicle has crossed `route_m` at `height_m`. */
enum { HEIGHTS_TIMETABLE_SKEW_S = 10 };
double heights_cross_after_s(const struct flight_limits *limits, double height_m, double low_m);
double heights_descend_after_s(const struct flight_limits *limits, double height_m, double route_m);

/* Upper bounds for a vehicle that has gone silent, where heights are shared. The first is the time
 * until it has climbed out of its claim, or has landed there. The second is the time until it is
 * down. It may wait over its pad for the lower vehicles, so `route_m` is the longest route home of
 * the vehicle itself and of those that have a lower RTL height. */
double heights_claim_vacated_s(const struct flight_limits *limits);
double heights_returning_s(const struct flight_limits *limits, uint32_t id, double route_m);

/* One vehicle's part in that `route_m`, in a straight line; 0 if it is parked. It may begin its
 * return at its last known place, or fly on to the head of its claim first. */
double heights_route_home_m(const struct mesh_traffic *traffic, struct geo_point place,
                            struct geo_point pad);

/* A route round the zones is assumed to be at most this many times the straight distance. */
enum { HEIGHTS_DETOUR_FACTOR = 2 };

/* The height settings as one number, or 0 for layers. The beacon carries this number, and a vehicle
 * whose own number differs stays silent. */
uint32_t heights_code(const struct flight_limits *limits, const struct tdma_schedule *schedule);

/* Whether the vehicle would have the same heights with the other layer spacing. */
bool heights_suit_spacing(const struct flight_limits *limits, uint32_t id,
                          uint32_t other_spacing_m);

/* Fails, and says what to set, if the vehicle's layer is above the ceiling. */
bool heights_check_layer(const struct flight_limits *limits, uint32_t id, struct error *err);

/* Fails if heights are shared, and either the ceiling leaves no room for that or a radio slot is
 * too small for the larger status. */
bool heights_check(const struct flight_limits *limits, const struct tdma_schedule *schedule,
                   struct error *err);
