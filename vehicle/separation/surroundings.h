/* What is around a vehicle under manual control, and the geometry of stopping short of it. The
 * limits on manual control (manual/limits.h) and the separations share this module. Offsets are
 * from the vehicle's position. */
#pragma once

#include "core/config/margins.h"
#include "core/geo/router.h"
#include "vehicle/autopilot/autopilot.h"
#include "vehicle/radio/neighbours.h"

/* The level distance to keep from another vehicle. */
static const double MANUAL_BESIDE_M = MARGIN_MANUAL_BESIDE_M;

/* Braking may start this late, because of the autopilot's delay and this program's. */
static const double MANUAL_DELAY_S = 2;

static const struct geo_offset MANUAL_HERE = { 0 };

/* Causes are compared by address, so this cause has one definition. */
extern const char MANUAL_BY_A_VEHICLE[];

struct surroundings {
    const struct vehicle_config *config;
    const struct autopilot *autopilot;
    const struct zones *zones;
    struct router *router; /* NULL if no zone reaches the cruise height */
    const struct neighbours *neighbours;
    struct mesh_position here;
    struct geo_point reach; /* from limits_reach, for the previous velocity */
    bool is_landing;
};

/* A floor or a ceiling. */
struct height_bound {
    double height_m;
    const char *cause;
};

/* The vertical distance to keep from another vehicle. */
double surroundings_over_or_under_m(const struct surroundings *around);

struct geo_offset surroundings_offset_of(const struct surroundings *around, struct geo_point place);

/* Where another vehicle works: the area within a radius of a line. */
struct work_area {
    struct geo_offset from;
    struct geo_offset to;
    double radius_m;
};

/* The space of a neighbour's order, which may be only its target. */
struct work_area surroundings_work_area(const struct surroundings *around,
                                        const struct mesh_intent *intent);

/* The top of that space, or -INFINITY if it is only the target. */
double surroundings_space_top_m(const struct mesh_intent *intent);

/* The distance from the area to a straight line. It is negative inside the area. */
double surroundings_work_gap_m(struct work_area area, struct geo_offset from, struct geo_offset to);

/* Where the aircraft comes to rest, if it starts to brake after `delay_s`. */
struct geo_offset surroundings_stopping_path(const struct autopilot *autopilot,
                                             struct geo_offset velocity_m_s, double delay_s);

/* A vehicle that is already too near may still move, as long as it comes no nearer. */
bool surroundings_keeps_clear(double then_m, double now_m, double wanted_m);

/* Whether the vehicle is over the place now, or will be before it can stop. */
bool surroundings_is_over(const struct surroundings *around, struct geo_point place,
                          double reach_m);

/* These change the bound only if the new height is stricter. */
void surroundings_lower_bound(struct height_bound *bound, double height_m, const char *cause);
void surroundings_raise_bound(struct height_bound *bound, double height_m, const char *cause);
