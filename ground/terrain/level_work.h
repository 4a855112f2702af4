/* Turns a height above the ground into heights above the datum. All work is flown level, so a path
 * over a slope is cut into steps. Without terrain, the ground is at the datum. */
#pragma once

#include "core/geo/terrain.h"
#include "core/mission/item_path.h"
#include "ground/fleet/fleet_state.h"

/* Work stays this near to the height above the ground that it asks for. */
enum { LEVEL_WORK_TOLERANCE_M = 5 };

struct level_wish {
    const struct fleet_state *fleet;
    double above_ground_m;
    double radius_m; /* Of the work's space. */
};

/* The ground along a line through the places, or at one place. Places with no data count as 0. */
struct terrain_range level_work_ground(const struct fleet_state *fleet,
                                       const struct geo_point *places, size_t count);

/* The height for a point or a step. It is raised, within the tolerance, if higher ground beside the
 * work would otherwise be too near. */
double level_work_height_m(const struct level_wish *wish, const struct geo_point *places,
                           size_t count);

/* Returns the path's first step, and leaves the rest in `path`, whose count is 0 after the last. */
struct item_path level_work_take_step(const struct level_wish *wish, struct item_path *path);
