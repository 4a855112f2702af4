/* Constants and limits on which the ground, the vehicles and the simulator must agree. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* In layers, vehicle N flies N - 1 layer spacings above the lowest height. */
enum { FLEET_LOWEST_HEIGHT_M = 40, FLEET_CEILING_M = 120 };
enum { FLEET_NARROWEST_SPACING_M = 10, FLEET_LAYER_SPACING_M = 15, FLEET_WIDEST_SPACING_M = 30 };
enum { FLEET_MAX_VEHICLES = 63, FLEET_SHARED_TOP_M = 50 };
enum { FLEET_GROUND_CLEARANCE_M = 20, FLEET_GREATEST_LIFT_M = 2000 };

/* The ground plans within these limits, and each vehicle enforces its own copy of them. */
struct flight_limits {
    double ceiling_m;
    double reserve_pct;
    double shared_top_m;
    bool shares_heights;
    int64_t layer_spacing_m; /* between layers, and between RTL heights where heights are shared */
    bool allows_emergency_landings; /* vehicles with no RTL height may fly; only the ground asks */
    double ground_clearance_m;

    /* These two are not settings. The ground chooses them, and only while every vehicle is down. */
    bool has_terrain;
    int32_t lift_m; /* added to every cruise height and RTL height; 0 without terrain */
};

#define FLEET_DEFAULT_LIMITS                                                                       \
    ((struct flight_limits){ FLEET_CEILING_M, 20, FLEET_SHARED_TOP_M, false,                       \
                             FLEET_LAYER_SPACING_M, false, FLEET_GROUND_CLEARANCE_M, false, 0 })

// clang-format off
#define FLEET_LIMIT_OPTIONS(limits)                                                                \
    { "ceiling", OPTION_REAL, &(limits).ceiling_m, "METRES", "above the ground",                   \
      .min = FLEET_LOWEST_HEIGHT_M, .max = 500 },                                                  \
    { "ground-clearance", OPTION_REAL, &(limits).ground_clearance_m, "METRES",                     \
      "the least height above an elevation model", .min = FLEET_LOWEST_MEASURING_M, .max = 200 },  \
    { "reserve", OPTION_REAL, &(limits).reserve_pct, "PERCENT", "of a battery, to land with",      \
      .min = 5, .max = 60 },                                                                       \
    { "layer-spacing", OPTION_INTEGER, &(limits).layer_spacing_m, "METRES",                        \
      "between one vehicle's height and the next",                                                 \
      .min = FLEET_NARROWEST_SPACING_M, .max = FLEET_WIDEST_SPACING_M },                           \
    { "share-heights", OPTION_SWITCH, &(limits).shares_heights,                                    \
      .help = "vehicles avoid each other, and have no heights of their own" },                     \
    { "shared-top", OPTION_REAL, &(limits).shared_top_m, "METRES", "the top of shared heights",      \
      .min = 30, .max = 490 }
// clang-format on

/* This name stands in place of a policy's: the vehicles divide the points among themselves. */
#define FLEET_SWARM_POLICY "swarm"

/* A vehicle that has lost the link hovers for this long, and then returns. Other vehicles rely on
 * this time to keep clear of it, so the whole fleet must be built with the same value. */
#define FLEET_RETURN_AFTER_S 30

/* With shared heights, a vehicle that would land in place waits longer for the radio. A program
 * that restarts in the air, and is not heard, waits again for a shorter time. */
enum { FLEET_LAND_AFTER_S = 60, FLEET_RESTARTED_WAIT_S = 15 };

/* How long a swarm carries on without the ground, by default. */
enum { FLEET_AUTONOMY_S = 10 * 60 };

enum { FLEET_ENDURANCE_S = 25 * 60, FLEET_LONGEST_LINGER_S = 3600 };

/* A measurement counts only if it is taken within this distance of its point. */
enum { FLEET_MEASURING_RADIUS_M = 3 };

/* The lowest working height that a request may ask for, above the datum. */
enum { FLEET_LOWEST_MEASURING_M = 15 };

/* Autopilot N talks to port FLEET_AUTOPILOT_PORT + N * FLEET_PORT_STEP. */
enum { FLEET_AUTOPILOT_PORT = 14550, FLEET_PORT_STEP = 10 };

/* If the site has no pads, simulated pads stand in a row that runs south, away from the site. No
 * vehicle then has to pass the column of a vehicle that flies higher. */
enum { FLEET_PAD_SPACING_M = 20 };
