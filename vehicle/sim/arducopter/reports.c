#include "vehicle/sim/arducopter/reports.h"

#include <math.h>
#include <string.h>

#include "core/base/memory.h"

/* ArduCopter's SITL reports these values. */
enum { DISARMED_BASE_MODE = 89, PACK_MV = 12600, FIX_TYPE = 6, SATELLITES = 10 };

static uint32_t uptime_ms(const struct copter *copter)
{
    return (uint32_t)(copter->now_ms - copter->boot_ms);
}

static void write_heartbeat(const struct copter *copter, struct mavlink_message *message)
{
    message->as.heartbeat = (struct mavlink_heartbeat){
        .custom_mode = copter->mode,
        .type = MAV_TYPE_QUADROTOR,
        .autopilot = MAV_AUTOPILOT_ARDUPILOTMEGA,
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
        .onboard_control_sensors_health = MAV_SYS_STATUS_PREARM_CHECK,
        .voltage_battery = PACK_MV,
        .current_battery = -1,
        .battery_remaining = (int8_t)(100 * copter->airframe.charge),
    };
}

static void write_position(const struct copter *copter, struct mavlink_message *message)
{
    struct flight_state truth = copter_state_truth(copter);

    message->as.global_position_int = (struct mavlink_global_position_int){
        .time_boot_ms = uptime_ms(copter),
        .lat = mavlink_from_degrees(truth.place.latitude_deg),
        .lon = mavlink_from_degrees(truth.place.longitude_deg),
        .alt = (int32_t)lround(truth.altitude_m * MAVLINK_MM_PER_M),
        .relative_alt = (int32_t)lround(truth.height_m * MAVLINK_MM_PER_M),
        .vx = (int16_t)lround(truth.north_m_s * MAVLINK_CM_PER_M),
        .vy = (int16_t)lround(truth.east_m_s * MAVLINK_CM_PER_M),
        .vz = (int16_t)lround(truth.down_m_s * MAVLINK_CM_PER_M),
        .hdg = (uint16_t)(100 * fmod(geo_degrees(truth.yaw_rad) + 360, 360)),
    };
}

static void write_gps(const struct copter *copter, struct mavlink_message *message)
{
    write_position(copter, message);

    struct mavlink_global_position_int position = message->as.global_position_int;
    message->as.gps_raw_int = (struct mavlink_gps_raw_int){
        .time_usec = UINT64_C(1000) * position.time_boot_ms,
        .lat = position.lat,
        .lon = position.lon,
        .alt = position.alt,
        .fix_type = FIX_TYPE,
        .satellites_visible = SATELLITES,
    };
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

static const struct report {
    enum mavlink_id id;
    void (*write)(const struct copter *copter, struct mavlink_message *message);
} REPORTS[COPTER_STREAM_COUNT] = {
    { MAVLINK_HEARTBEAT, write_heartbeat },
    { MAVLINK_SYS_STATUS, write_status },
    { MAVLINK_GPS_RAW_INT, write_gps },
    { MAVLINK_ATTITUDE, write_attitude },
    { MAVLINK_GLOBAL_POSITION_INT, write_position },
    { MAVLINK_MISSION_CURRENT, write_progress },
    { MAVLINK_EXTENDED_SYS_STATE, write_landed_state },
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

    if (report) {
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
