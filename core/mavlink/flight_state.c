#include "core/mavlink/flight_state.h"

#include <math.h>

struct geo_point mavlink_to_place(int32_t latitude_e7, int32_t longitude_e7)
{
    return (struct geo_point){ latitude_e7 / MAVLINK_E7_PER_DEGREE,
                               longitude_e7 / MAVLINK_E7_PER_DEGREE };
}

int32_t mavlink_from_degrees(double degrees)
{
    return (int32_t)lround(degrees * MAVLINK_E7_PER_DEGREE);
}

bool mavlink_is_autopilot_heartbeat(const struct mavlink_message *message)
{
    return message->id == MAVLINK_HEARTBEAT && message->sender.system != 0 &&
           message->as.heartbeat.autopilot != MAV_AUTOPILOT_INVALID;
}

struct flight_state flight_state_unknown(void)
{
    return (struct flight_state){ .battery_pct = NAN };
}

static void take_position(struct flight_state *state,
                          const struct mavlink_global_position_int *position)
{
    struct geo_point place = mavlink_to_place(position->lat, position->lon);

    state->place = geo_is_valid(place) ? place : (struct geo_point){ 0 };
    state->altitude_m = position->alt / MAVLINK_MM_PER_M;
    state->height_m = position->relative_alt / MAVLINK_MM_PER_M;
    state->north_m_s = position->vx / MAVLINK_CM_PER_M;
    state->east_m_s = position->vy / MAVLINK_CM_PER_M;
    state->down_m_s = position->vz / MAVLINK_CM_PER_M;
}

static void take_attitude(struct flight_state *state, const struct mavlink_attitude *attitude)
{
    if (isfinite(attitude->roll + attitude->pitch + attitude->yaw)) {
        state->roll_rad = remainder(attitude->roll, 2 * M_PI);
        state->pitch_rad = remainder(attitude->pitch, 2 * M_PI);
        state->yaw_rad = remainder(attitude->yaw, 2 * M_PI);
    }
}

static void take_battery(struct flight_state *state, const struct mavlink_sys_status *status)
{
    bool known = status->battery_remaining >= 0 && status->battery_remaining <= 100;

    state->battery_pct = known ? (double)status->battery_remaining : NAN;
}

void flight_state_update(struct flight_state *state, const struct mavlink_message *message)
{
    switch (message->id) {
    case MAVLINK_HEARTBEAT:
        state->custom_mode = message->as.heartbeat.custom_mode;
        state->armed = message->as.heartbeat.base_mode & MAV_MODE_FLAG_SAFETY_ARMED;
        break;
    case MAVLINK_SYS_STATUS:
        take_battery(state, &message->as.sys_status);
        break;
    case MAVLINK_ATTITUDE:
        take_attitude(state, &message->as.attitude);
        break;
    case MAVLINK_GLOBAL_POSITION_INT:
        take_position(state, &message->as.global_position_int);
        break;
    case MAVLINK_EXTENDED_SYS_STATE:
        state->landed_state = message->as.extended_sys_state.landed_state;
        break;
    default:
        break;
    }
}
