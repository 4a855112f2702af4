/* Flies the aircraft under manual control. It takes off and lands when manual.lua asks. In between,
 * it sends the autopilot as much of the script's velocity as the limits allow.
 * orders/manual_session.h decides when manual control begins and ends. */
#pragma once

#include "vehicle/manual/input.h"
#include "vehicle/radio/ground_contact.h"
#include "vehicle/radio/neighbours.h"
#include "vehicle/safety/envelope.h"

/* What the script asks for, relative to the aircraft's heading. Speeds are in metres a second, and
 * the turn is in degrees a second clockwise. */
struct manual_demand {
    double forward, right, up, turn;
};

enum manoeuvre {
    MANOEUVRE_NONE,
    MANOEUVRE_ENTERING_GUIDED, /* these three are the steps of a take-off */
    MANOEUVRE_ARMING,
    MANOEUVRE_LIFTING,
    MANOEUVRE_LANDING
};

/* The owner sets the pointers in the first group, and zeroes the other fields. */
struct manual {
    const struct vehicle_config *config;
    const struct vehicle_clock *clock;
    struct autopilot *autopilot;
    const struct geofence *geofence;
    struct separation *separation;
    const struct envelope *envelope;
    const struct neighbours *neighbours;
    const struct ground_contact *ground;
    const struct manual_input *input;

    struct manual_demand demand;
    enum manoeuvre manoeuvre;
    int64_t manoeuvre_began_ms;
    int64_t next_send_ms;
    const char *limit; /* what last held the vehicle back, or NULL */
    struct geo_point
        reach; /* the furthest that it could get before its neighbours hear otherwise */
};

/* Call these at the start of a session, at each step of the session, and at its end. */
void manual_begin(struct manual *manual);
void manual_tend(struct manual *manual);
void manual_end(struct manual *manual);

/* For the script. A take-off that is refused raises an alert. */
void manual_set_demand(struct manual *manual, struct manual_demand demand);
void manual_take_off(struct manual *manual);
void manual_land(struct manual *manual);
