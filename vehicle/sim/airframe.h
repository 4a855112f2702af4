/* A quadcopter's motion, fitted to ArduCopter 4.6.3 at its stock settings. */
#pragma once

#include <stdbool.h>

#include "vehicle/sim/landscape.h"

/* North, east and up. Positions are measured from where the aircraft started. */
struct vector {
    double north, east, up;
};

/* The ground in the airframe's own coordinates. */
struct airframe_ground {
    struct landscape landscape;
    struct plane plane; /* its origin is where the aircraft started */
    double origin_altitude_m;
    double field_height_m; /* without a landscape: of the ground away from the pad, above the pad */
};

struct airframe {
    const struct airframe_ground *ground;
    struct vector position_m;
    struct vector velocity_m_s;
    double roll_rad, pitch_rad, yaw_rad;
    struct vector wind_m_s;
    bool is_grounded;
    double impact_m_s;     /* its level speed, if the latest step ended on the ground; else 0 */
    double least_sink_m_s; /* above 0 if the motors are too weak to hold the height */
    double age_s;          /* time in the air, which drives the gusts */
};

#define AIRFRAME_CLIMB_M_S 2.5
#define AIRFRAME_DESCENT_M_S 1.5

double airframe_distance_m(const struct airframe *airframe, struct vector to);
double airframe_level_distance_m(const struct airframe *airframe, struct vector to);

/* The velocity that flies a straight line to `target` and stops there. */
struct vector airframe_velocity_towards(const struct airframe *airframe, struct vector target);

/* Accelerates towards the wanted velocity and moves for one step. The aircraft stops at ground
 * level. */
void airframe_fly(struct airframe *airframe, struct vector wanted_m_s, double step_s);

/* The velocity to ask of airframe_fly for an aircraft that is held level, so that only drag slows
 * it and the wind carries it off. */
struct vector airframe_drifting_velocity(const struct airframe *airframe, double up_m_s);

/* Puts the aircraft at rest on the ground beneath it. */
void airframe_set_down(struct airframe *airframe);

/* The yaw after one step of a turn towards the wanted yaw. */
double airframe_turned_rad(double yaw_rad, double wanted_rad, double step_s);
