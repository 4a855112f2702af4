/* Flies the vehicle to its goal where heights are shared.
 *
 * The vehicle flies straight legs, each from rest to rest (next_leg.h). It claims each leg a piece
 * at a time (advance.h, claims.h), and the autopilot is never sent beyond the held claim. So the
 * aircraft stops inside its own airspace even if this program dies.
 *
 * A vehicle that is blocked by a hovering vehicle announces a requested claim, with its priority
 * (priority.h). Vehicles of lower priority step aside, and make others step aside if they must. So
 * the vehicle with the highest priority always gets through. Priority rises with the age of the
 * goal, so every vehicle gets through in the end. */
#pragma once

#include "vehicle/safety/geofence.h"
#include "vehicle/separation/terrain_guard.h"
#include "vehicle/traffic/acknowledgements.h"
#include "vehicle/traffic/advance.h"

struct steering {
    const struct vehicle_config *config;
    const struct vehicle_clock *clock;
    struct autopilot *autopilot;
    const struct neighbours *neighbours;
    const struct geofence *geofence;
    const struct acknowledgements *acks;

    struct terrain_guard terrain;
    struct course course;
    struct claims claims;
    struct advance advance;
    bool must_stop;            /* it brakes to rest before it chooses another leg */
    bool has_begun_landing;    /* so it lands again after it has given way */
    int64_t goal_set_ms;       /* in the fleet's time */
    int64_t last_en_route_ms;  /* the last moment at which it was not at rest over its goal */
    int64_t last_unblocked_ms; /* the last moment at which it was not at rest short of its goal */
    int64_t lifting_until_ms;  /* how long a take-off is left undisturbed */
    int64_t landed_ms;         /* the last moment at which it was on the ground */
    bool stays_down;           /* another vehicle is coming down over it, so it lands and disarms */
    struct geo_point left_line_at; /* where it stepped aside from a straight leg; or NAN */
    struct geo_offset manual_m_s;  /* the level velocity that the manual controller asks for */
};

/* The struct holds pointers into itself, so it must not be moved afterwards. */
void steering_init(struct steering *steering, const struct vehicle_config *config,
                   const struct vehicle_clock *clock, struct autopilot *autopilot,
                   const struct neighbours *neighbours, const struct geofence *geofence,
                   const struct acknowledgements *acks);

/* Whether the vehicle is at rest at its goal, and at the goal's height. */
bool steering_has_arrived(const struct steering *steering);

/* Whether the vehicle has stood short of its goal for longer than a neighbour takes to land. */
bool steering_is_stuck(const struct steering *steering);

/* The functions below implement the members of struct separation that have similar names. */

void steering_set_goal(struct steering *steering, struct goal goal);
void steering_note_new_zones(struct steering *steering);
struct goal_progress steering_progress(const struct steering *steering);
void steering_take_off(struct steering *steering);
enum steering_outcome steering_step(struct steering *steering, struct steering_turn turn);
struct velocity steering_limit_manual(struct steering *steering, struct velocity velocity,
                                      const char **limit);
struct mesh_traffic steering_describe(const struct steering *steering);
