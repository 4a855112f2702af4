/* Judges what a script asks of the autopilot. The ground has cleared the vehicle for its order's
 * route at its own height and for the order's space, and for nothing else. Each function returns
 * the reason for refusing, or NULL if the script may go ahead. */
#pragma once

#include "vehicle/safety/geofence.h"
#include "vehicle/safety/received_terrain.h"
#include "vehicle/separation/separation.h"

/* The envelope has no state of its own. These are the modules that it reads. */
struct envelope {
    const struct vehicle_config *config;
    const struct autopilot *autopilot;
    const struct geofence *geofence;
    const struct separation *separation;
    const struct received_terrain *terrain;
};

/* How far a protocol has got with the autopilot's mission. The mission may be started only after it
 * has been rewound, because an upload keeps the previous mission's current item. */
enum mission_stage { STAGE_NO_MISSION, STAGE_UPLOADED, STAGE_REWOUND };

/* What a protocol is cleared to fly, and how far it has got. */
struct cleared_flight {
    struct mesh_order order;
    struct route route;
    bool has_result; /* the order has its measurement or its failure */
    enum mission_stage stage;
    bool has_moved_in_space; /* so the route no longer begins where the vehicle is */
};

/* The items' heights are above the site's datum. There must be at least one item. */
const char *envelope_judge_mission(const struct envelope *envelope,
                                   const struct cleared_flight *flight,
                                   const struct mission_item *items, size_t count);

const char *envelope_judge_mode(const struct envelope *envelope,
                                const struct cleared_flight *flight, enum flight_mode mode);

/* Judges being steered to the end of the order's route. */
const char *envelope_judge_goal(const struct envelope *envelope,
                                const struct cleared_flight *flight);

/* Whether the order has a space in which its protocol may move. */
const char *envelope_judge_work(const struct cleared_flight *flight);

/* Judges one leg of a guided path, for work that envelope_judge_work allows. The reason has no
 * subject, and is worded to follow the name of the place `to`. */
const char *envelope_judge_move(const struct envelope *envelope,
                                const struct cleared_flight *flight,
                                const struct mesh_waypoint *from, const struct mesh_waypoint *to);

const char *envelope_judge_arming(const struct envelope *envelope, enum order_kind kind);
const char *envelope_judge_take_off(const struct envelope *envelope);
