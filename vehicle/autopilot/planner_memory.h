/* Finds out whether the autopilot has the memory to plan a route round the zones. Without that
 * memory, its own return would hover until the battery ran out. */
#pragma once

#include "core/geo/zones.h"
#include "vehicle/autopilot/dialect.h"

struct planner_memory {
    size_t needed_bytes; /* for the zones that were last offered */

    /* The most that has been reported, because the planner keeps what it has taken, and uses it
     * again. It is 0 until the first report. */
    size_t free_bytes;
};

/* Counts the zones that reach the height. */
void planner_memory_note_zones(struct planner_memory *memory, const struct dialect *dialect,
                               const struct zones *zones, double height_m);

/* Pass only the reports of an autopilot that has a position. Until then, its estimator may not
 * have taken its own memory. */
void planner_memory_hear(struct planner_memory *memory, const struct mavlink_meminfo *report);

bool planner_memory_is_enough(const struct planner_memory *memory);
