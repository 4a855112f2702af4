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
    return (struct flight_state){ .battery_pct = NAN,
                                  .battery_v = NAN,
                                  .gps = { false, NAN, NAN, NAN, NAN, GEO_NOWHERE, NAN } };
}

static void take_position(struct flight_state *state,
                          const struct mavlink_global_position_int *position)
{
    struct geo_point place = mavlink_to_place(position->lat, position->lon);

    state->place = geo_is_valid(place) ? place : (struct geo_point){ 0 };
    state->uptime_ms = position->time_boot_ms;
    state->altitude_m = position->alt / MAVLINK_MM_PER_M;
    state->height_m = position->relative_alt / MAVLINK_MM_PER_M;
    state->north_m_s = position->vx / MAVLINK_CM_PER_M;
    state->east_m_s = position->vy / MAVLINK_CM_PER_M;
    state->down_m_s = position->vz / MAVLINK_CM_PER_M;
}

static void take_gps(struct flight_state *state, const struct mavlink_gps_raw_int *gps)
{
    struct geo_point place = mavlink_to_place(gps->lat, gps->lon);
    bool has_fix = gps->fix_type >= GPS_FIX_TYPE_3D_FIX && geo_is_valid(place);

    state->gps = (struct gps_state){
        .has_fix = has_fix,
        .satellites = gps->satellites_visible == UINT8_MAX ? NAN : (double)gps->satellites_visible,
        .hdop = gps->eph == UINT16_MAX ? NAN : gps->eph / 100.0,
        .horizontal_accuracy_m = gps->h_acc ? gps->h_acc / MAVLINK_MM_PER_M : NAN,
        .vertical_accuracy_m = gps->v_acc ? gps->v_acc / MAVLINK_MM_PER_M : NAN,
        .place = has_fix ? place : GEO_NOWHERE,
        .altitude_m = has_fix ? gps->alt / MAVLINK_MM_PER_M : NAN,
    };
}

static void take_estimator(struct flight_state *state,
                           const struct mavlink_ekf_status_report *report)
{
    state->estimator = (struct estimator_state){
        .has_position =
            (report->flags & EKF_POS_HORIZ_ABS) && !(report->flags & EKF_CONST_POS_MODE),
        .has_height = report->flags & EKF_POS_VERT_ABS,
        .sees_gps_glitch = report->flags & EKF_GPS_GLITCHING,
        .velocity_variance = report->velocity_variance,
        .position_variance = report->pos_horiz_variance,
        .height_variance = report->pos_vert_variance,
        .compass_variance = report->compass_variance,
    };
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
    state->battery_v = status->voltage_battery > 0 && status->voltage_battery < UINT16_MAX
                           ? status->voltage_battery / 1000.0
                           : NAN;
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
    case MAVLINK_GPS_RAW_INT:
        take_gps(state, &message->as.gps_raw_int);
        break;
    case MAVLINK_EKF_STATUS_REPORT:
        take_estimator(state, &message->as.ekf_status_report);
        break;
    case MAVLINK_EXTENDED_SYS_STATE:
        state->landed_state = message->as.extended_sys_state.landed_state;
        break;
    default:
        break;
    }
}
