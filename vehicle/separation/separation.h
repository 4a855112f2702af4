/* How this vehicle keeps apart from the others. There are two ways, and vehicle_new chooses one:
 *
 * - Layers (layers.h). Each vehicle has a height of its own, the ground clears every route, and a
 *   protocol flies the route as an autopilot mission.
 * - Shared heights (traffic/shared_heights.h). A protocol sets a goal, and the separation steers
 *   the vehicle there, round its neighbours. */
#pragma once

#include "vehicle/autopilot/autopilot.h"
#include "vehicle/common/control.h"
#include "vehicle/separation/guided_path.h"
#include "vehicle/separation/surroundings.h"

enum goal_kind { GOAL_NONE, GOAL_POINT, GOAL_LANDING, GOAL_MANUAL };

/* Only a point or a landing has a place and a height. */
struct goal {
    enum goal_kind kind;
    struct geo_point place;
    double height_m;
    /* For a corner of a guided path. A straight leg is flown at the goal's height, with no detour.
     */
    double speed_m_s; /* 0 for any other goal */
    bool is_straight;
};

/* In layers nothing is steered, so every field is zero. */
struct goal_progress {
    enum goal_kind goal;
    bool is_clear;            /* it holds the column down to the ground, to take off or to land */
    int64_t last_en_route_ms; /* when it was last not yet at rest over its goal */
    double crossing_m;        /* the height at which it crosses the site to its goal */
    bool descends_to_cross;   /* it is above the ceiling of the ground ahead */
};

/* What the vehicle is doing, for its status. */
struct activity {
    const struct mesh_order *order;
    bool is_protocol_running;
    struct geo_point manual_reach; /* under manual control, the furthest that it may soon get */
};

/* The circumstances of one steering step. */
struct steering_turn {
    enum control control;
    bool is_in_slot;        /* the status will be sent straight after this step */
    bool is_only_vehicle;   /* the ground has said that the swarm has no other vehicle */
    double longest_claim_m; /* that the radio's range allows */
};

enum steering_outcome {
    STEERING_CONTINUES,
    STEERING_MUST_END_MANUAL, /* so that the vehicle can get out of an uncontrolled vehicle's way */
};

/* Whether the vehicle has the radio contact with the fleet that its separation relies on. */
enum fleet_contact {
    FLEET_CONTACT_GOOD, /* it is heard, and has had time to hear its neighbours */
    FLEET_CONTACT_DOUBTFUL,
    FLEET_CONTACT_LOST, /* nobody has heard it for so long that its autopilot must return */
};

struct separation {
    bool is_shared; /* the answer to traffic.is_shared() in Lua */
    bool allows_swarm;
    double giving_way_s; /* extra time that an order may spend giving way to other vehicles */

    /* Why a protocol may not upload a mission, and why it may not set a goal. NULL if it may. */
    const char *mission_refusal;
    const char *goal_refusal;

    /* Takes in another vehicle's status. Returns false if the status is of no use. */
    bool (*hear_status)(struct separation *separation, const struct mesh_status *status,
                        int64_t stamp_ms);

    /* A beacon has said that the ground hears this vehicle. */
    void (*note_heard_by_ground)(struct separation *separation);

    void (*note_new_zones)(struct separation *separation);

    /* Adds what the neighbours need to know to a status that is otherwise complete. */
    void (*describe)(const struct separation *separation, const struct activity *activity,
                     struct mesh_status *status);

    /* Whether results may use room in the slot that a status could have used. */
    bool (*may_send_results)(const struct separation *separation);

    void (*set_goal)(struct separation *separation, struct goal goal);
    struct goal_progress (*progress)(const struct separation *separation);

    /* Call at every step while the path is being flown and the position is fresh. */
    void (*follow_path)(struct separation *separation, struct guided_path *path,
                        struct autopilot *autopilot);

    /* Call once a radio cycle. */
    enum steering_outcome (*steer)(struct separation *separation, struct steering_turn turn);

    /* Whether the other vehicles leave this vehicle room to arm and take off. */
    bool (*may_launch)(const struct separation *separation);

    /* Takes off towards the goal. Call it only when `progress` says that the column is clear. */
    void (*take_off)(struct separation *separation);

    /* Reduces a manual velocity to what the vehicle's own claim allows, if it needs a claim. Sets
     * `limit` if another vehicle is the cause. */
    struct velocity (*limit_manual)(struct separation *separation, struct velocity velocity,
                                    const char **limit);

    /* manual/limits.h asks these about each flying neighbour. The first says whether manual control
     * may take the vehicle to the spot. The second tightens the floor and the ceiling. */
    bool (*is_manual_spot_clear)(const struct surroundings *around, const struct neighbour *other,
                                 struct geo_offset spot);
    void (*bound_manual_height)(const struct surroundings *around, const struct neighbour *other,
                                struct height_bound *floor, struct height_bound *ceiling);

    /* Whether a failsafe should steer the vehicle home, instead of asking the autopilot to return.
     */
    bool (*can_steer_home)(const struct separation *separation);

    enum fleet_contact (*fleet_contact)(const struct separation *separation, bool is_only_vehicle);

    /* Whether the way to the goal stays blocked, and only the last resort can save the reserve. */
    bool (*must_stop_waiting)(const struct separation *separation);

    /* The last resort is to return to launch, or to land in place where no return is safe. Call the
     * second function at every step under CONTROL_RETURNING. */
    bool (*would_land_in_place)(const struct separation *separation);
    void (*fly_last_resort)(struct separation *separation, struct autopilot *autopilot);
};
