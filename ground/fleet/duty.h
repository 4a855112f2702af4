/* A duty is what the ground wants a vehicle to be doing. The vehicle's order follows from its duty.
 * The table in duty.c has everything that depends on the duty alone. */
#pragma once

#include <stdbool.h>

#include "core/mesh/message.h"

enum duty {
    DUTY_PARKED,           /* On the ground. */
    DUTY_MEASURING,        /* Flying to a point, or measuring it. */
    DUTY_IDLE,             /* Finished with its point, and waiting for the policy's answer. */
    DUTY_HOLDING,          /* Hovering, as a spare or because it was stopped. */
    DUTY_RETURNING,        /* Going home for lack of work. It can still be given a point. */
    DUTY_RECALLED,         /* Going home because it must. */
    DUTY_WAITING_TO_LAND,  /* Hovering until it is cleared to land in place. */
    DUTY_LANDING_IN_PLACE, /* Landing away from its pad, on an operator's command. */
    DUTY_MANUAL,           /* Under manual control. */
    DUTY_SWARM,            /* Bidding for points, and flying to the points that it wins. */
};

enum { DUTY_COUNT = DUTY_SWARM + 1 };

struct duty_row {
    const char *stored_name; /* As fleet.db has it, so it must never change. */
    bool has_order;
    enum order_kind order_kind; /* Only if it has an order. */
    bool takes_new_airspace;    /* Its order is not sent until its clearance has been stored. */
    bool flies_mission;         /* Flying for a mission's points. */
    bool is_between_points;     /* In the air and free to take a point. */
    bool can_take_work;
    bool is_at_or_bound_for_pad; /* It could get a fresh pack before its next point. */
    bool stays_airborne;         /* Neither parked nor coming down. */
    bool is_coming_down;         /* At its pad or in place. */
    bool is_going_home;
    bool must_land;          /* It may not be given work or driven until it has landed. */
    bool hovers;             /* It stops in the air, so its clearance can be narrowed. */
    bool stops_when_held;    /* By an operator's hold, or by a pause of the mission. */
    bool is_battery_watched; /* It is recalled when it has only its return and reserve left. */
    bool parks_when_landed;
    bool learns_pad;      /* Wherever it stands on the ground becomes its pad. */
    unsigned next_duties; /* A bit for each duty that may follow. */
};

const struct duty_row *duty_row(enum duty duty);

/* An unknown name gives DUTY_RECALLED, which is the safe duty when in doubt. */
enum duty duty_from_stored_name(const char *name);

/* A duty that follows itself means that its order is given again, with a new id. */
bool duty_may_follow(enum duty from, enum duty to);
