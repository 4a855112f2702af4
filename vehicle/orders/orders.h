/* The vehicle's order, and who has control of the aircraft. Every order starts, is interrupted and
 * ends here, whether it comes from the ground, the swarm, a manual controller or a failsafe. This
 * module runs the order's protocol, and puts any failure in the outbox. Other modules may read the
 * fields, but only this module writes them. */
#pragma once

#include "vehicle/script/protocol.h"

/* Below this height above the ground, a vehicle cannot safely move sideways. */
#define ORDERS_LOWEST_MOVE_M 4.0

struct orders {
    const struct vehicle_config *config;
    struct autopilot *autopilot;
    const struct geofence *geofence;
    struct separation *separation;
    struct outbox *outbox;
    struct protocol *protocol;

    enum control control;
    struct mesh_order order; /* the latest that was accepted; it stays here after it has ended */
    bool has_result;         /* the order's work is done, or the order has failed */
    bool is_interrupted;     /* by a lost link, a doubtful position or new zones; it starts again */
    bool is_suspended;       /* no order runs, because the vehicle is evading another (evasion.h) */
    bool is_homing;   /* a failsafe is steering it home, and it takes no order until it lands */
    bool is_in_swarm; /* the vehicle gives itself its orders, under a swarm order */
    bool was_manual;  /* it has been under manual control since the ground's last order */
    struct geo_point pad_aim; /* from the ground's latest order; may be no fix */
    unsigned zones_revision;  /* of the zones for which the order's route was planned */
};

void orders_init(struct orders *orders, const struct vehicle_config *config,
                 struct autopilot *autopilot, const struct geofence *geofence,
                 struct separation *separation, struct outbox *outbox, struct protocol *protocol);

/* Runs a slice of the order's protocol. Ends the order if the protocol fails. */
void orders_step(struct orders *orders);

/* Whether the vehicle may take a new order or manual control: no pilot or failsafe is flying it. */
bool orders_is_available(const struct orders *orders);

/* Whether the vehicle is in a swarm that has no other vehicle, according to the ground. */
bool orders_is_only_vehicle(const struct orders *orders);

/* Starting an order. */

/* Whether an order from the ground is for this vehicle, and is later than the present order. */
bool orders_is_new(const struct orders *orders, const struct mesh_order *order);

/* Whether the order is to measure or to join a swarm. */
bool orders_is_work(const struct mesh_order *order);

/* Returns true if an order from the ground is new, is for this vehicle, and can be carried out now.
 * The caller must then start it. A refused order is not acknowledged, so the ground repeats it. */
bool orders_accept(struct orders *orders, const struct mesh_order *order);

/* These replace the present order. The new order starts at once, or as soon as that is safe. If it
 * cannot start, it has ended by the time that they return. */
void orders_start_from_ground(struct orders *orders, const struct mesh_order *order);
void orders_start_from_swarm(struct orders *orders, const struct mesh_order *order);

/* Replaces the present order with manual control. Returns false if manual.lua could not start. */
bool orders_start_manual(struct orders *orders);

/* Interrupting an order. */

/* Stops the protocol and holds position, until orders_run_protocol. */
void orders_interrupt(struct orders *orders);

/* Whether this program may take the aircraft off its way. It can put off a return that it began
 * itself, but not a pilot's or the autopilot's. */
bool orders_may_divert(const struct orders *orders);

/* Between these two calls the caller flies the aircraft. An unfinished order is interrupted, and so
 * is any new order. Manual control ends. */
void orders_suspend(struct orders *orders);
void orders_end_suspension(struct orders *orders);

/* A route is planned from where the vehicle is. So it needs the ground's present zones, and if
 * there are any zones, the vehicle must have stopped. Work also needs a good position. */
bool orders_can_run_protocol(const struct orders *orders);

/* Runs the present order's protocol from the beginning, for a new order or after an interruption.
 * No protocol may be running. */
void orders_run_protocol(struct orders *orders);

/* Whether the order's route was planned for zones that have since changed, or are about to. */
bool orders_has_stale_route(const struct orders *orders);

/* Drops the order's first waypoint once the vehicle is there, so that a restart does not go back.
 */
void orders_drop_passed_waypoint(struct orders *orders);

/* Ending an order. The ground is told the reason, unless the order already has its result. */

/* The vehicle then holds position until the ground decides. After a failed land order, the
 * autopilot returns instead. `falls_back` tells the ground that another script will be tried. */
void orders_fail(struct orders *orders, const char *reason, bool falls_back);

/* A pilot or a failsafe has taken over, and `control` says who flies now. */
void orders_overrule(struct orders *orders, const char *reason, enum control control);

/* Hands the flight to the autopilot's own return. */
void orders_return_by_autopilot(struct orders *orders, const char *reason);

/* Steers home if the separation can do that. Otherwise the autopilot returns. */
void orders_go_home(struct orders *orders, const char *reason);

/* The same, but the vehicle steers to this place instead of its pad. */
void orders_steer_to_land(struct orders *orders, const char *reason, struct geo_point place);

/* Whether a land order ends where the ground has aimed this flight's landing. */
bool orders_is_landing_at_aim(const struct orders *orders);

/* Makes such an order end where the vehicle took off instead. */
void orders_drop_aim(struct orders *orders);

/* The vehicle hovers until its next order, as it does under a wait order. */
void orders_halt(struct orders *orders, const char *reason);

/* Ends manual control without a failure. `alert` tells the person at the controller why. */
void orders_end_manual(struct orders *orders, const char *alert);

/* Call while the aircraft is landed. Control then comes back to this program. */
void orders_note_landed(struct orders *orders);
