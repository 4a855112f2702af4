#include "vehicle/sim/arducopter/reports.h"

#include <math.h>
#include <string.h>

#include "core/base/memory.h"
#include "vehicle/sim/arducopter/camera.h"

/* ArduCopter's SITL reports these values. */
enum { DISARMED_BASE_MODE = 89, SATELLITES = 10, FREE_BYTES = 512 * 1024 };
static const double HDOP = 1.21;
static const double ACCURACY_M = 0.3;

static uint32_t uptime_ms(const struct copter *copter)
{
    return (uint32_t)(copter->now_ms - copter->boot_ms);
}

static void write_heartbeat(const struct copter *copter, struct mavlink_message *message)
{
    message->as.heartbeat = (struct mavlink_heartbeat){
        .custom_mode = copter->mode,
        .type =
            copter->config.firmware == COPTER_AS_PLANE ? MAV_TYPE_FIXED_WING : MAV_TYPE_QUADROTOR,
        .autopilot = copter->config.firmware == COPTER_AS_PX4 ? MAV_AUTOPILOT_PX4
                                                              : MAV_AUTOPILOT_ARDUPILOTMEGA,
        .base_mode = DISARMED_BASE_MODE | (copter->armed ? MAV_MODE_FLAG_SAFETY_ARMED : 0),
        .system_status = copter->flying ? MAV_STATE_ACTIVE : MAV_STATE_STANDBY,
        .mavlink_version = MAVLINK_HEARTBEAT_VERSION,
    };
}

static void write_status(const struct copter *copter, struct mavlink_message *message)
{
    message->as.sys_status = (struct mavlink_sys_status){
        .onboard_control_sensors_present = MAV_SYS_STATUS_PREARM_CHECK,
        .onboard_control_sensors_enabled = MAV_SYS_STATUS_PREARM_CHECK,
        .onboard_control_sensors_health = copter->fails_prearm ? 0 : MAV_SYS_STATUS_PREARM_CHECK,
        .voltage_battery = (uint16_t)lround(1000 * pack_model_reading_v(&copter->battery)),
        .current_battery = -1,
        .battery_remaining = (int8_t)(100 * copter->battery.counted),
    };
}

static void write_position(const struct copter *copter, struct mavlink_message *message)
{
    struct flight_state estimate = copter_state_estimate(copter);

    message->as.global_position_int = (struct mavlink_global_position_int){
        .time_boot_ms = uptime_ms(copter),
        .lat = mavlink_from_degrees(estimate.place.latitude_deg),
        .lon = mavlink_from_degrees(estimate.place.longitude_deg),
        .alt = (int32_t)lround(estimate.altitude_m * MAVLINK_MM_PER_M),
        .relative_alt = (int32_t)lround(estimate.height_m * MAVLINK_MM_PER_M),
        .vx = (int16_t)lround(estimate.north_m_s * MAVLINK_CM_PER_M),
        .vy = (int16_t)lround(estimate.east_m_s * MAVLINK_CM_PER_M),
        .vz = (int16_t)lround(estimate.down_m_s * MAVLINK_CM_PER_M),
        .hdg = (uint16_t)(100 * fmod(geo_degrees(estimate.yaw_rad) + 360, 360)),
    };
}

static double or_else(double value, double usual)
{
    return value > 0 ? value : usual;
}

static void write_gps(const struct copter *copter, struct mavlink_message *message)
{
    const struct sensor_faults *faults = &copter->sensors.faults;
    struct vector at = sensors_gps_position(&copter->sensors, &copter->airframe);
    struct geo_point place =
        geo_moved(copter->config.pad, (struct geo_offset){ at.north, at.east });

    if (faults->gps_is_out) {
        message->as.gps_raw_int =
            (struct mavlink_gps_raw_int){ .eph = UINT16_MAX, .fix_type = GPS_FIX_TYPE_NO_FIX };
        return;
    }
    message->as.gps_raw_int = (struct mavlink_gps_raw_int){
        .time_usec = UINT64_C(1000) * uptime_ms(copter),
        .lat = mavlink_from_degrees(place.latitude_deg),
        .lon = mavlink_from_degrees(place.longitude_deg),
        .alt = (int32_t)lround((copter->config.pad_altitude_m + at.up) * MAVLINK_MM_PER_M),
        .eph = (uint16_t)(100 * or_else(faults->hdop, HDOP)),
        .fix_type = GPS_FIX_TYPE_RTK_FIXED,
        .satellites_visible = (uint8_t)or_else(faults->satellites, SATELLITES),
        .h_acc = (uint32_t)(MAVLINK_MM_PER_M * or_else(faults->horizontal_accuracy_m, ACCURACY_M)),
        .v_acc = (uint32_t)(MAVLINK_MM_PER_M * or_else(faults->vertical_accuracy_m, ACCURACY_M)),
    };
}

static void write_estimator(const struct copter *copter, struct mavlink_message *message)
{
    enum { LEVEL = EKF_VELOCITY_HORIZ | EKF_POS_HORIZ_REL | EKF_POS_HORIZ_ABS };
    float variance = copter->sensors.faults.estimator_has_failed ? 2 : 0.02F;

    message->as.ekf_status_report = (struct mavlink_ekf_status_report){
        .velocity_variance = variance,
        .pos_horiz_variance = variance,
        .flags = EKF_ATTITUDE | EKF_VELOCITY_VERT | EKF_POS_VERT_ABS |
                 (sensors_have_timed_out(&copter->sensors) ? EKF_CONST_POS_MODE : LEVEL),
    };
}

static void write_memory(const struct copter *copter, struct mavlink_message *message)
{
    double free_bytes = or_else(copter->config.free_bytes, FREE_BYTES);

    message->as.meminfo =
        (struct mavlink_meminfo){ .freemem = (uint16_t)fmin(free_bytes, UINT16_MAX),
                                  .freemem32 = (uint32_t)free_bytes };
}

static void write_attitude(const struct copter *copter, struct mavlink_message *message)
{
    message->as.attitude = (struct mavlink_attitude){
        .time_boot_ms = uptime_ms(copter),
        .roll = (float)copter->airframe.roll_rad,
        .pitch = (float)copter->airframe.pitch_rad,
        .yaw = (float)copter->airframe.yaw_rad,
    };
}

static void write_progress(const struct copter *copter, struct mavlink_message *message)
{
    uint16_t total = copter->item_count ? copter->item_count - 1 : 0;
    uint8_t state = copter->mode == COPTER_AUTO ? MISSION_STATE_ACTIVE : MISSION_STATE_NOT_STARTED;

    message->as.mission_current = (struct mavlink_mission_current){
        .seq = copter->current_item,
        .total = total,
        .mission_state = total ? state : MISSION_STATE_NO_MISSION,
    };
}

static void write_landed_state(const struct copter *copter, struct mavlink_message *message)
{
    message->as.extended_sys_state =
        (struct mavlink_extended_sys_state){ .landed_state = copter_state_landed(copter) };
}

static uint32_t version_of(enum copter_firmware firmware)
{
    switch (firmware) {
    case COPTER_4_4:
        return 0x040404FF;
    case COPTER_4_5:
        return 0x040507FF;
    case COPTER_4_7_DEV:
        return 0x04070000;
    case COPTER_4_7:
        return 0x040700FF;
    default:
        return 0x040603FF;
    }
}

static void write_version(const struct copter *copter, struct mavlink_message *message)
{
    message->as.autopilot_version =
        (struct mavlink_autopilot_version){ .flight_sw_version =
                                                version_of(copter->config.firmware) };
}

static const struct report {
    enum mavlink_id id;
    void (*write)(const struct copter *copter, struct mavlink_message *message);
} REPORTS[COPTER_STREAM_COUNT] = {
    { MAVLINK_HEARTBEAT, write_heartbeat },
    { MAVLINK_AUTOPILOT_VERSION, write_version },
    { MAVLINK_SYS_STATUS, write_status },
    { MAVLINK_GPS_RAW_INT, write_gps },
    { MAVLINK_EKF_STATUS_REPORT, write_estimator },
    { MAVLINK_ATTITUDE, write_attitude },
    { MAVLINK_GLOBAL_POSITION_INT, write_position },
    { MAVLINK_MISSION_CURRENT, write_progress },
    { MAVLINK_EXTENDED_SYS_STATE, write_landed_state },
    { MAVLINK_MEMINFO, write_memory },
    { MAVLINK_CAMERA_FEEDBACK, copter_camera_report },
    { MAVLINK_CAMERA_INFORMATION, copter_camera_report },
    { MAVLINK_GIMBAL_MANAGER_INFORMATION, copter_camera_report },
    { MAVLINK_GIMBAL_DEVICE_ATTITUDE_STATUS, copter_camera_report },
};

static const struct report *find_report(uint32_t message_id)
{
    for (size_t i = 0; i < COUNT_OF(REPORTS); i++) {
        if (REPORTS[i].id == message_id) {
            return &REPORTS[i];
        }
    }
    return NULL;
}

bool copter_reports_send(struct copter *copter, uint32_t message_id)
{
    const struct report *report = find_report(message_id);

    if (report && copter_camera_can_report(copter, report->id)) {
        struct mavlink_message message = { .id = report->id };
        report->write(copter, &message);
        mavlink_send(&copter->writer, &message);
    }
    return report;
}

bool copter_reports_set_period(struct copter *copter, uint32_t message_id, int64_t period_ms)
{
    const struct report *report = find_report(message_id);

    if (report) {
        copter->streams[report - REPORTS] = (struct stream){ period_ms, copter->now_ms };
    }
    return report;
}

void copter_reports_send_due(struct copter *copter)
{
    for (size_t i = 0; i < COUNT_OF(REPORTS); i++) {
        struct stream *stream = &copter->streams[i];
        if (stream->period_ms && copter->now_ms >= stream->due_ms) {
            stream->due_ms = copter->now_ms + stream->period_ms;
            copter_reports_send(copter, REPORTS[i].id);
        }
    }
}

void copter_reports_send_text(struct copter *copter, uint8_t severity, const char *text)
{
    struct mavlink_statustext said = { .severity = severity };

    memcpy(said.text, text, strnlen(text, sizeof said.text));
    mavlink_send(&copter->writer,
                 &(struct mavlink_message){ .id = MAVLINK_STATUSTEXT, .as.statustext = said });
}
