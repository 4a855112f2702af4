/* A simulated ArduCopter, as a state machine: time and MAVLink in, MAVLink out. docs/simulator.md
 * lists the habits of the real one that it keeps. */
#pragma once

#include "core/mavlink/flight_state.h"

struct copter_config {
    uint8_t system_id;
    struct geo_point pad;
    double pad_altitude_m;
    double endurance_s; /* of a full battery */
    struct mavlink_wire wire;
    struct geo_offset wind_m_s; /* where the air goes */
};

struct copter;

/* It boots ready to arm, with a full battery. */
struct copter *copter_new(const struct copter_config *config, int64_t now_ms);
void copter_free(struct copter *copter);

/* Call after copter_advance, so that the bytes meet the aircraft as it is now. */
void copter_hear(struct copter *copter, const uint8_t *bytes, size_t length);

/* Flies on to `now_ms`, and sends what is due. Call again at copter_wake_ms. */
void copter_advance(struct copter *copter, int64_t now_ms);
int64_t copter_wake_ms(const struct copter *copter);

/* Where it really is, whatever it has told anyone. */
struct flight_state copter_truth(const struct copter *copter);
