#include "vehicle/sim/arducopter/state.h"

enum mav_landed_state copter_state_landed(const struct copter *copter)
{
    bool in_auto = copter->mode == COPTER_AUTO;

    if (!copter->flying) {
        return MAV_LANDED_STATE_ON_GROUND;
    }
    if (copter->mode == COPTER_LAND ||
        ((in_auto || copter->mode == COPTER_RTL) && copter->leg.descending)) {
        return MAV_LANDED_STATE_LANDING;
    }
    return in_auto && copter->leg.command == MAV_CMD_NAV_TAKEOFF ? MAV_LANDED_STATE_TAKEOFF
                                                                 : MAV_LANDED_STATE_IN_AIR;
}

static struct flight_state describe(const struct copter *copter, const struct airframe *airframe,
                                    double home_up_m)
{
    struct geo_offset from_pad = { airframe->position_m.north, airframe->position_m.east };

    return (struct flight_state){
        .custom_mode = copter->mode,
        .armed = copter->armed,
        .landed_state = copter_state_landed(copter),
        .place = geo_moved(copter->config.pad, from_pad),
        .altitude_m = copter->config.pad_altitude_m + airframe->position_m.up,
        .height_m = airframe->position_m.up - home_up_m,
        .north_m_s = airframe->velocity_m_s.north,
        .east_m_s = airframe->velocity_m_s.east,
        .down_m_s = -airframe->velocity_m_s.up,
        .roll_rad = airframe->roll_rad,
        .pitch_rad = airframe->pitch_rad,
        .yaw_rad = airframe->yaw_rad,
        .battery_pct = 100 * copter->battery.charge,
    };
}

struct flight_state copter_state_truth(const struct copter *copter)
{
    return describe(copter, &copter->airframe, copter->armed_up_m);
}

struct flight_state copter_state_estimate(const struct copter *copter)
{
    return describe(copter, &copter->sensors.estimate, copter->home_m.up);
}

bool copter_state_has_position(const struct copter *copter)
{
    return !copter->ekf_failsafe && !sensors_have_timed_out(&copter->sensors);
}
