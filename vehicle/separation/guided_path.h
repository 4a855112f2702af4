/* The line along which a protocol moves inside its cleared space, and how far the vehicle has got.
 * Every leg is either level or vertical. The envelope judges the places, and the separation flies
 * them (follow_path in separation.h). */
#pragma once

#include "core/geo/plane.h"
#include "core/mesh/message.h"

enum { GUIDED_PATH_MAX_PLACES = 200 };

/* A vehicle has reached a corner only when it is this near to the corner's height. */
#define GUIDED_PATH_ARRIVED_HEIGHT_M 0.5

struct path_corner {
    struct mesh_waypoint waypoint;
    struct geo_offset spot; /* on the path's plane */
    double along_m;         /* from the start of the path */
    size_t place_index;     /* of the script's place that this corner is, or leads to */
};

/* Zeroed, there is no path. */
struct guided_path {
    struct plane plane;
    struct path_corner corners[2 * GUIDED_PATH_MAX_PLACES + 1];
    size_t count;
    double speed_m_s;

    bool is_flying;
    bool is_on_line; /* false while the vehicle is away, as when it makes way for another */
    double flown_m;
    double lead_m; /* the autopilot has been sent no further along than this */

    /* For the separation's own use. */
    size_t leg;         /* the corner that is being steered to; 0 before the first */
    bool needs_goal;    /* the corner has moved */
    int64_t stepped_ms; /* 0 before the first step */
};

/* A leg that changes both place and height is flown at the greater height. */
void guided_path_begin(struct guided_path *path, struct mesh_waypoint start,
                       const struct mesh_waypoint *places, size_t count, double speed_m_s);

/* Ends the path where the autopilot has been sent, because the vehicle can stop there. */
void guided_path_shorten(struct guided_path *path);

/* The vehicle has come to rest at the end, or the script has taken it off the path. */
void guided_path_end(struct guided_path *path);

void guided_path_forget(struct guided_path *path);

/* Updates `flown_m` and `is_on_line`. The vehicle is looked for no further along than `limit_m`. */
void guided_path_locate(struct guided_path *path, const struct mesh_position *here, double limit_m);

double guided_path_length_m(const struct guided_path *path);
struct mesh_waypoint guided_path_place_at(const struct guided_path *path, double along_m);

/* The corner at the end of the leg that holds this distance. */
const struct path_corner *guided_path_corner_after(const struct guided_path *path, double along_m);

/* How far a straight flight from `here` to the place at `along_m` would miss the corners between.
 */
double guided_path_corner_cut_m(const struct guided_path *path, const struct mesh_position *here,
                                double along_m);
