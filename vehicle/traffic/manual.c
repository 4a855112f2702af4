#include "vehicle/traffic/manual.h"

static const double SAME_COURSE_RAD = 0.26;
static const double BRAKING_M_S2 = 2;
static const double SHORT_OF_THE_HEAD_M = 1;

/* The autopilot keeps to a velocity for 3 s after this program has died. */
static const double LAG_S = 3.5;

struct velocity driving_limit(struct vehicle *vehicle, struct velocity wished, const char **limit)
{
    struct steering *steering = &vehicle->steering;
    struct geo_point here = vehicle->autopilot.state.place;
    double wished_m_s = plane_distance_m(SCENE_HERE, wished.level_m_s);
    double turn_rad = plane_bearing_rad(SCENE_HERE, wished.level_m_s) -
                      plane_bearing_rad(SCENE_HERE, geo_between(here, steering->leg.end));

    steering->course_m_s = wished.level_m_s;
    steering->must_stop |=
        steering->leg.is_set &&
        (wished_m_s == 0 || fabs(remainder(turn_rad, 2 * M_PI)) > SAME_COURSE_RAD);
    if (steering->gives_way_to) {
        *limit = "another vehicle";
    }
    if (!steering_is_clear(vehicle)) {
        return (struct velocity){ 0 };
    }
    struct geo_offset ahead = geo_between(here, steering->claims.held.head);
    double room_m =
        steering->leg.is_set ? plane_distance_m(SCENE_HERE, ahead) - SHORT_OF_THE_HEAD_M : 0;
    double lag_m_s = BRAKING_M_S2 * LAG_S;
    double stoppable_m_s = sqrt(lag_m_s * lag_m_s + 2 * BRAKING_M_S2 * fmax(room_m, 0)) - lag_m_s;

    wished.level_m_s = plane_moved(SCENE_HERE, plane_bearing_rad(SCENE_HERE, ahead),
                                   fmin(wished_m_s, stoppable_m_s));
    return wished;
}
