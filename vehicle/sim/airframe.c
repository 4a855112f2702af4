#include "vehicle/sim/airframe.h"

#include <math.h>

static const double GRAVITY_M_S2 = 9.81;
static const double CRUISE_M_S = 10;
static const double AIRSPEED_M_S = 15;
static const double DRAG_PER_S = 0.2;
static const double GUST_SHARE = 0.03; /* the share of the wind that moves the aircraft */
static const double GUST_PERIOD_S = 7;
static const double PAD_RADIUS_M = 10;
static const double TURN_RAD_S = 1;
static const double TURN_ABOVE_M_S = 0.5;

/* How one axis responds to a change of wanted speed, and how it plans a stop. */
struct response {
    double acceleration_m_s2;
    double lag_s;
    double braking_m_s2;
    double lookahead_s;
};

static const struct response LEVEL = { 2.4, 1.2, 1.8, 1.9 };
static const struct response VERTICAL = { 1, 0.4, 1, 0.8 };

static struct vector offset_to(const struct airframe *airframe, struct vector to)
{
    const struct vector *from = &airframe->position_m;

    return (struct vector){ to.north - from->north, to.east - from->east, to.up - from->up };
}

double airframe_level_distance_m(const struct airframe *airframe, struct vector to)
{
    struct vector offset = offset_to(airframe, to);

    return hypot(offset.north, offset.east);
}

double airframe_distance_m(const struct airframe *airframe, struct vector to)
{
    return hypot(airframe_level_distance_m(airframe, to), to.up - airframe->position_m.up);
}

/* The fraction of the distance that the axis can cover in a second and still stop at the target. */
static double pace(const struct response *axis, double distance_m, double limit_m_s)
{
    double margin_m_s = axis->braking_m_s2 * axis->lookahead_s;
    double stoppable_m_s =
        sqrt(2 * axis->braking_m_s2 * distance_m + margin_m_s * margin_m_s) - margin_m_s;

    return distance_m > 1e-6 ? fmin(stoppable_m_s, limit_m_s) / distance_m : 1;
}

struct vector airframe_velocity_towards(const struct airframe *airframe, struct vector target)
{
    struct vector offset = offset_to(airframe, target);
    double level_m = hypot(offset.north, offset.east);
    const struct vector *wind = &airframe->wind_m_s;
    double tailwind_m_s =
        (offset.north * wind->north + offset.east * wind->east) / fmax(level_m, 1);
    double level_pace = pace(&LEVEL, level_m, fmin(CRUISE_M_S, AIRSPEED_M_S + tailwind_m_s));
    double vertical_pace =
        pace(&VERTICAL, fabs(offset.up), offset.up > 0 ? AIRFRAME_CLIMB_M_S : AIRFRAME_DESCENT_M_S);

    /* A leg is one straight line, so the slower axis sets the pace of both. */
    if (level_m > 1) {
        level_pace = vertical_pace = fmin(level_pace, vertical_pace);
    }
    return (struct vector){ offset.north * level_pace, offset.east * level_pace,
                            offset.up * vertical_pace };
}

static double clamp(double value, double limit)
{
    return fmax(-limit, fmin(value, limit));
}

static struct vector acceleration_towards(const struct airframe *airframe, struct vector wanted)
{
    const struct vector *velocity = &airframe->velocity_m_s;
    double north = (wanted.north - velocity->north) / LEVEL.lag_s;
    double east = (wanted.east - velocity->east) / LEVEL.lag_s;
    double excess = fmax(1, hypot(north, east) / LEVEL.acceleration_m_s2);

    return (struct vector){
        north / excess,
        east / excess,
        clamp((wanted.up - velocity->up) / VERTICAL.lag_s, VERTICAL.acceleration_m_s2),
    };
}

double airframe_turned_rad(double yaw_rad, double wanted_rad, double step_s)
{
    double turn_rad = remainder(wanted_rad - yaw_rad, 2 * M_PI);

    return remainder(yaw_rad + clamp(turn_rad, TURN_RAD_S * step_s), 2 * M_PI);
}

static void lean_and_turn(struct airframe *airframe, struct vector wanted,
                          struct vector acceleration, double step_s)
{
    double yaw_rad = airframe->yaw_rad;

    acceleration.north -= DRAG_PER_S * airframe->wind_m_s.north;
    acceleration.east -= DRAG_PER_S * airframe->wind_m_s.east;
    double forward = acceleration.north * cos(yaw_rad) + acceleration.east * sin(yaw_rad);
    double rightward = acceleration.east * cos(yaw_rad) - acceleration.north * sin(yaw_rad);

    airframe->pitch_rad = -atan2(forward, GRAVITY_M_S2);
    airframe->roll_rad = atan2(rightward, GRAVITY_M_S2);
    if (hypot(wanted.north, wanted.east) > TURN_ABOVE_M_S) {
        airframe->yaw_rad = airframe_turned_rad(yaw_rad, atan2(wanted.east, wanted.north), step_s);
    }
}

static void advance(struct vector *value, struct vector rate, double step_s)
{
    value->north += rate.north * step_s;
    value->east += rate.east * step_s;
    value->up += rate.up * step_s;
}

static double ground_height_m(const struct airframe *airframe)
{
    const struct airframe_ground *ground = airframe->ground;
    const struct vector *at = &airframe->position_m;

    if (ground->landscape.altitude_m) {
        struct geo_point place =
            plane_place(&ground->plane, (struct geo_offset){ at->north, at->east });
        return ground->landscape.altitude_m(ground->landscape.context, place) -
               ground->origin_altitude_m;
    }
    bool is_over_pad = at->north * at->north + at->east * at->east <= PAD_RADIUS_M * PAD_RADIUS_M;

    return is_over_pad ? 0 : ground->field_height_m;
}

void airframe_fly(struct airframe *airframe, struct vector wanted_m_s, double step_s)
{
    if (airframe->least_sink_m_s > 0) {
        wanted_m_s.up = fmin(wanted_m_s.up, -airframe->least_sink_m_s);
    }
    struct vector acceleration = acceleration_towards(airframe, wanted_m_s);

    lean_and_turn(airframe, wanted_m_s, acceleration, step_s);
    advance(&airframe->velocity_m_s, acceleration, step_s);
    advance(&airframe->position_m, airframe->velocity_m_s, step_s);
    airframe->age_s += step_s;
    advance(&airframe->position_m, airframe->wind_m_s,
            step_s * GUST_SHARE * sin(2 * M_PI * airframe->age_s / GUST_PERIOD_S));
    airframe->is_grounded = airframe->position_m.up <= ground_height_m(airframe);
    airframe->impact_m_s = 0;
    if (airframe->is_grounded) {
        airframe->impact_m_s = hypot(airframe->velocity_m_s.north, airframe->velocity_m_s.east);
        airframe_set_down(airframe);
    }
}

struct vector airframe_drifting_velocity(const struct airframe *airframe, double up_m_s)
{
    const struct vector *velocity = &airframe->velocity_m_s;
    double share = DRAG_PER_S * LEVEL.lag_s;

    return (struct vector){ velocity->north + share * (airframe->wind_m_s.north - velocity->north),
                            velocity->east + share * (airframe->wind_m_s.east - velocity->east),
                            up_m_s };
}

void airframe_set_down(struct airframe *airframe)
{
    airframe->position_m.up = ground_height_m(airframe);
    airframe->velocity_m_s = (struct vector){ 0 };
    airframe->roll_rad = airframe->pitch_rad = 0;
    airframe->is_grounded = true;
}
