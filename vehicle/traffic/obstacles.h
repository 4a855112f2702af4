/* A snapshot of the space that the neighbours have claimed or requested. Places are offsets in
 * metres from this vehicle's position. */
#pragma once

#include "core/config/margins.h"
#include "core/geo/plane.h"
#include "vehicle/traffic/landing_spots.h"

/* How far a new claim keeps from every obstacle. Beyond what safety needs, it leaves room for a
 * neighbour to drift, and for the rounding of the places in a status. */
#define TRAFFIC_CLEARANCE_M (MARGIN_BESIDE_M + MARGIN_TRACKING_ERROR_M + 0.5)

/* A height that is below all the ground. A claim from this height reaches down to the ground. */
#define TRAFFIC_BOTTOM_M (-1000.0)

/* A vehicle that is this near its pad lands on it without crossing anything. */
#define TRAFFIC_OVER_PAD_M 4.0

/* A vehicle that is this near a place has arrived there. */
#define TRAFFIC_ARRIVED_M 1.5

/* This vehicle's position in the snapshot. */
#define TRAFFIC_HERE ((struct geo_offset){ 0 })

/* A vertical sheet of airspace: a horizontal line, extended between two heights. */
struct span {
    struct geo_offset from;
    struct geo_offset to;
    double low_m;
    double high_m;
    double radius_m; /* how far the airspace reaches from the line, usually 0 */
};

enum obstacle_kind {
    OBSTACLE_MOVING,       /* the claim of a vehicle that is on its way */
    OBSTACLE_HOVERING,     /* the claim of a vehicle that is at rest and can step aside */
    OBSTACLE_BUSY,         /* the claim of a vehicle that is taking off, measuring or landing */
    OBSTACLE_UNCONTROLLED, /* where a vehicle that avoids nobody may be, or may come down */
    OBSTACLE_REQUESTED,    /* a line that a blocked vehicle asks the others to clear */
};

struct obstacle {
    uint32_t vehicle_id;
    enum obstacle_kind kind;
    uint32_t priority; /* of the vehicle's requested claim; 0 if it has none */
    struct span span;
    double vertical_clearance_m;
    bool is_descent; /* an uncontrolled vehicle is coming down here unbidden */
    struct descent_passage passage;
};

/* If more columns than this are ever needed at once, the rest are left out. */
enum { OBSTACLES_MAX_COLUMNS = 8 * DESCENT_MAX_COLUMNS };

struct obstacles {
    struct plane plane;
    double vertical_clearance_m;
    struct obstacle list[2 * MESH_MAX_SLOTS + OBSTACLES_MAX_COLUMNS];
    size_t count;
    bool is_escaping; /* so no claim is refused for an aircraft adrift (descent_escape.h) */
    struct landing_spots stops; /* where this vehicle may stop; anywhere if it has an RTL height */
};

#define FOR_EACH_OBSTACLE(each, obstacles)                                                         \
    for (const struct obstacle *(each) = (obstacles)->list;                                        \
         (each) < (obstacles)->list + (obstacles)->count; (each)++)

/* Takes the snapshot from `here`. A return takes longer on a site that `has_zones`. */
void obstacles_gather(struct obstacles *obstacles, const struct neighbours *neighbours,
                      struct geo_point here, bool has_zones);

/* How long after it was last heard a neighbour may still be coming down by itself. */
double obstacles_longest_return_s(const struct vehicle_config *config,
                                  const struct neighbour *other, bool has_zones);

/* The span of one of this vehicle's claims, from its position to the claim's head. */
struct span obstacles_span_of(const struct obstacles *obstacles, const struct claim *claim);

/* The horizontal gap between the obstacle and a span, or INFINITY if one is safely above the other.
 */
double obstacles_gap_m(const struct obstacle *obstacle, const struct span *span);

/* Whether `path` comes within `clearance_m` of the obstacle. A vehicle that is already too near
 * must be able to leave. So a path is not blocked if it comes no nearer than `start`, which is the
 * space that the vehicle occupies. `start` may be NULL. */
bool obstacles_block(const struct obstacle *obstacle, const struct span *path,
                     const struct span *start, double clearance_m);
