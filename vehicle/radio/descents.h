/* Remembers the neighbours that are coming down unbidden, and works out the columns of air that
 * each of them may still pass through. A neighbour that drifts has a chain of columns, which get
 * lower and wider downwind. */
#pragma once

#include "core/geo/plane.h"
#include "core/mesh/message.h"
#include "vehicle/common/config.h"

enum { DESCENT_MAX_COLUMNS = 8 };

/* When a drifting aircraft is expected at the two ends of a column, in seconds from now. */
struct descent_passage {
    bool is_adrift; /* otherwise it may be anywhere in the column at any time */
    double from_s;
    double to_s;
};

/* All the air below `top_m` that is within `radius_m` of a line. The radius covers only the doubt
 * about the aircraft's path, so a vehicle must add its usual distance from another aircraft. */
struct descent_column {
    struct geo_offset from;
    struct geo_offset to;
    double radius_m;
    double top_m;
    struct descent_passage passage;
};

/* Zeroed, the neighbour is not coming down. */
struct heard_descent {
    struct mesh_descent descent;
    double height_m;
    double ground_m;   /* the lowest on which it may come down */
    double slows_at_m; /* the height below which a landing is slow */
    double valley_s;   /* see config_valley_landing_s */
    int64_t heard_ms;
    bool is_overridden; /* its own program has stopped flying it */
    bool has_landed;    /* its latest status was from the ground after a descent, and not ready */
    bool is_down;       /* it has not flown since a descent, and lies at the descent's place */
};

void descents_hear(struct heard_descent *heard, const struct vehicle_config *config,
                   const struct mesh_status *status, int64_t now_ms);

/* Returns how many columns there are. A neighbour that has fallen silent keeps its columns until it
 * must be down. */
size_t descents_list_columns(const struct heard_descent *heard, int64_t now_ms,
                             const struct plane *plane,
                             struct descent_column columns[DESCENT_MAX_COLUMNS]);

/* Where the neighbour lies after a descent, or is coming straight down. Otherwise GEO_NOWHERE. */
struct geo_point descents_landing_place(const struct heard_descent *heard);

/* The same, but only once the neighbour must be down. */
struct geo_point descents_resting_place(const struct heard_descent *heard, int64_t now_ms);

/* Whether the neighbour is known to be landing where it is, or to have done so. It will then
 * neither climb nor fly home. */
bool descents_rule_out_return(const struct heard_descent *heard, int64_t now_ms);
