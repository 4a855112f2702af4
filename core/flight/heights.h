/* Who flies how high. In layers each vehicle does everything at a height of its own. Where heights
 * are shared all work below one top, and keep what is above it for the autopilots' own returns. */
#pragma once

#include "core/config/fleet_defaults.h"
#include "core/mesh/tdma.h"

/* For a point that has no height, and for the way home. */
double heights_cruise_m(const struct flight_limits *limits, uint32_t id);

/* The highest at which a point can be measured. */
double heights_top_m(const struct flight_limits *limits);

/* At which its autopilot returns by itself. Each has its own for as long as there is room. */
double heights_return_m(const struct flight_limits *limits, const struct tdma_schedule *schedule,
                        uint32_t id);

/* How many of those there are, where heights are shared. */
int heights_count_returns(const struct flight_limits *limits, const struct tdma_schedule *schedule);

/* Where heights are shared, of a vehicle that has fallen silent: the longest that it can stay among
 * the others, from so low; and the longest until it is down, from so far. */
double heights_leaving_s(const struct flight_limits *limits, double low_m);
double heights_returning_s(const struct flight_limits *limits, const struct tdma_schedule *schedule,
                           uint32_t id, double way_m);

/* How many times as long as the straight way one round the zones may be. */
enum { HEIGHTS_ROUND_ZONES = 2 };

/* What the beacon says of them, so that a vehicle with other settings keeps out: 0 for layers. */
uint32_t heights_code(const struct flight_limits *limits);

/* Whether a slot holds what vehicles that share heights must say. */
bool heights_check(const struct flight_limits *limits, const struct tdma_schedule *schedule,
                   struct error *err);
