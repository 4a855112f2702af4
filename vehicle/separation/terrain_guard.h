/* Judges the flights that a vehicle chooses for itself, by its copy of the terrain. On a site
 * without terrain, everything is allowed. */
#pragma once

#include "core/flight/band.h"
#include "vehicle/autopilot/autopilot.h"

/* The guard has no state of its own. These are what it reads. */
struct terrain_guard {
    const struct vehicle_config *config;
    const struct autopilot *autopilot;
    const struct zones *zones;
};

/* The heights at which a straight line may be flown. Where there is no data, the floor is INFINITY
 * and the top is -INFINITY. */
struct band terrain_guard_band(const struct terrain_guard *guard, struct geo_point from,
                               struct geo_point to);

/* The same for the line and the routes home from every place on it, round the zones too. */
struct band terrain_guard_home_band(const struct terrain_guard *guard, struct geo_point from,
                                    struct geo_point to);

/* By how many metres a return from some place on the line could leave that band; 0 if none could.
 * An autopilot that is above its RTL height stays at `height_m`, which may be -INFINITY. */
double terrain_guard_return_excess_m(const struct terrain_guard *guard, struct geo_point from,
                                     struct geo_point to, double height_m);

/* Whether the vehicle could return from every place on a leg that it flies below its RTL height. */
bool terrain_guard_allows_leg(const struct terrain_guard *guard, struct geo_point from,
                              struct geo_point to);

/* Whether a level flight along the line keeps to the band. The copy is coarser than the ground's
 * model, so a vehicle may seem to be outside the band already. It may then go where that is no
 * worse. */
bool terrain_guard_keeps_to_band(const struct terrain_guard *guard, struct geo_point from,
                                 struct geo_point to, double height_m);

/* Whether a return from the line would keep to the band, or be no worse than one from its start. */
bool terrain_guard_keeps_return(const struct terrain_guard *guard, struct geo_point from,
                                struct geo_point to, double height_m);

enum escape_verdict {
    ESCAPE_CLEAR,
    ESCAPE_TIGHT, /* it leaves the band, but is still better than a collision */
    ESCAPE_BARRED
};

/* Judges a level flight out of another vehicle's way, which may begin low in a column. */
enum escape_verdict terrain_guard_judge_escape(const struct terrain_guard *guard,
                                               struct geo_point from, struct geo_point to,
                                               double height_m);

/* The vehicle's likely height above the ground. That is its height above its pad if it is over the
 * pad, or if nothing is known of the ground. */
double terrain_guard_above_ground_m(const struct vehicle_config *config,
                                    const struct autopilot *autopilot);
