/* Reads MAVLink on standard input. For each message that we know, prints a line of JSON with its
 * fields as we read them, and the frame that we would send for it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/buffer.h"
#include "core/base/json.h"
#include "core/mavlink/frame.h"

#define FIELD(name) json_object_set_new(fields, #name, json_real((double)m->name))

static void add_status_fields(json_t *fields, const struct mavlink_message *message)
{
    if (message->id == MAVLINK_HEARTBEAT) {
        const struct mavlink_heartbeat *m = &message->as.heartbeat;
        FIELD(custom_mode), FIELD(type), FIELD(autopilot), FIELD(base_mode);
        FIELD(system_status), FIELD(mavlink_version);
    } else if (message->id == MAVLINK_SYS_STATUS) {
        const struct mavlink_sys_status *m = &message->as.sys_status;
        FIELD(onboard_control_sensors_present), FIELD(onboard_control_sensors_enabled);
        FIELD(onboard_control_sensors_health), FIELD(load), FIELD(voltage_battery);
        FIELD(current_battery), FIELD(drop_rate_comm), FIELD(errors_comm), FIELD(errors_count1);
        FIELD(errors_count4), FIELD(battery_remaining);
    } else if (message->id == MAVLINK_GPS_RAW_INT) {
        const struct mavlink_gps_raw_int *m = &message->as.gps_raw_int;
        FIELD(time_usec), FIELD(lat), FIELD(lon), FIELD(alt), FIELD(eph), FIELD(epv), FIELD(vel);
        FIELD(cog), FIELD(fix_type), FIELD(satellites_visible), FIELD(h_acc), FIELD(v_acc);
    } else if (message->id == MAVLINK_AUTOPILOT_VERSION) {
        const struct mavlink_autopilot_version *m = &message->as.autopilot_version;
        FIELD(flight_sw_version), FIELD(board_version), FIELD(product_id);
    } else if (message->id == MAVLINK_MEMINFO) {
        const struct mavlink_meminfo *m = &message->as.meminfo;
        FIELD(brkval), FIELD(freemem), FIELD(freemem32);
    } else if (message->id == MAVLINK_EKF_STATUS_REPORT) {
        const struct mavlink_ekf_status_report *m = &message->as.ekf_status_report;
        FIELD(velocity_variance), FIELD(pos_horiz_variance), FIELD(pos_vert_variance);
        FIELD(compass_variance), FIELD(flags);
    } else if (message->id == MAVLINK_ATTITUDE) {
        const struct mavlink_attitude *m = &message->as.attitude;
        FIELD(time_boot_ms), FIELD(roll), FIELD(pitch), FIELD(yaw);
        FIELD(rollspeed), FIELD(pitchspeed), FIELD(yawspeed);
    } else if (message->id == MAVLINK_GLOBAL_POSITION_INT) {
        const struct mavlink_global_position_int *m = &message->as.global_position_int;
        FIELD(time_boot_ms), FIELD(lat), FIELD(lon), FIELD(alt), FIELD(relative_alt);
        FIELD(vx), FIELD(vy), FIELD(vz), FIELD(hdg);
    } else if (message->id == MAVLINK_SET_POSITION_TARGET_LOCAL_NED) {
        const struct mavlink_position_target *m = &message->as.position_target;
        FIELD(vx), FIELD(vy), FIELD(vz), FIELD(yaw_rate), FIELD(type_mask), FIELD(target_system),
            FIELD(coordinate_frame);
    } else if (message->id == MAVLINK_SET_POSITION_TARGET_GLOBAL_INT) {
        const struct mavlink_global_target *m = &message->as.global_target;
        FIELD(lat_int), FIELD(lon_int), FIELD(alt), FIELD(type_mask), FIELD(target_system),
            FIELD(coordinate_frame);
    } else if (message->id == MAVLINK_EXTENDED_SYS_STATE) {
        const struct mavlink_extended_sys_state *m = &message->as.extended_sys_state;
        FIELD(vtol_state), FIELD(landed_state);
    } else if (message->id == MAVLINK_STATUSTEXT) {
        const struct mavlink_statustext *m = &message->as.statustext;
        FIELD(severity);
        json_attach(fields, "text", json_stringn(m->text, strnlen(m->text, sizeof m->text)));
    }
}

static void add_mission_fields(json_t *fields, const struct mavlink_message *message)
{
    if (message->id == MAVLINK_MISSION_REQUEST || message->id == MAVLINK_MISSION_REQUEST_INT) {
        const struct mavlink_mission_request *m = &message->as.mission_request;
        FIELD(seq), FIELD(target_system), FIELD(target_component), FIELD(mission_type);
    } else if (message->id == MAVLINK_MISSION_CURRENT) {
        const struct mavlink_mission_current *m = &message->as.mission_current;
        FIELD(seq), FIELD(total), FIELD(mission_state), FIELD(mission_mode);
    } else if (message->id == MAVLINK_MISSION_REQUEST_LIST) {
        const struct mavlink_mission_request_list *m = &message->as.mission_request_list;
        FIELD(target_system), FIELD(target_component), FIELD(mission_type);
    } else if (message->id == MAVLINK_MISSION_COUNT) {
        const struct mavlink_mission_count *m = &message->as.mission_count;
        FIELD(count), FIELD(target_system), FIELD(target_component), FIELD(mission_type);
    } else if (message->id == MAVLINK_MISSION_ITEM_REACHED) {
        const struct mavlink_mission_item_reached *m = &message->as.mission_item_reached;
        FIELD(seq);
    } else if (message->id == MAVLINK_MISSION_ACK) {
        const struct mavlink_mission_ack *m = &message->as.mission_ack;
        FIELD(target_system), FIELD(target_component), FIELD(type), FIELD(mission_type);
    } else if (message->id == MAVLINK_MISSION_ITEM_INT) {
        const struct mavlink_mission_item_int *m = &message->as.mission_item_int;
        FIELD(param1), FIELD(param2), FIELD(param3), FIELD(param4), FIELD(x), FIELD(y), FIELD(z);
        FIELD(seq), FIELD(command), FIELD(target_system), FIELD(target_component), FIELD(frame);
        FIELD(current), FIELD(autocontinue), FIELD(mission_type);
    }
}

static void add_command_fields(json_t *fields, const struct mavlink_message *message)
{
    if (message->id == MAVLINK_COMMAND_LONG) {
        const struct mavlink_command_long *m = &message->as.command_long;
        FIELD(param1), FIELD(param2), FIELD(param3), FIELD(param4), FIELD(param5), FIELD(param6);
        FIELD(param7), FIELD(command), FIELD(target_system), FIELD(target_component);
        FIELD(confirmation);
    } else if (message->id == MAVLINK_COMMAND_ACK) {
        const struct mavlink_command_ack *m = &message->as.command_ack;
        FIELD(command), FIELD(result), FIELD(progress), FIELD(result_param2);
        FIELD(target_system), FIELD(target_component);
    }
}

static void add_name(json_t *fields, const char *name)
{
    json_attach(fields, "param_id", json_stringn(name, strnlen(name, MAVLINK_PARAM_NAME_BYTES)));
}

static void add_setup_fields(json_t *fields, const struct mavlink_message *message)
{
    if (message->id == MAVLINK_SYSTEM_TIME) {
        const struct mavlink_system_time *m = &message->as.system_time;
        FIELD(time_unix_usec), FIELD(time_boot_ms);
    } else if (message->id == MAVLINK_PARAM_REQUEST_READ) {
        const struct mavlink_param_request_read *m = &message->as.param_request_read;
        FIELD(param_index), FIELD(target_system), FIELD(target_component),
            add_name(fields, m->param_id);
    } else if (message->id == MAVLINK_PARAM_VALUE) {
        const struct mavlink_param_value *m = &message->as.param_value;
        FIELD(param_value), FIELD(param_count), FIELD(param_index), FIELD(param_type),
            add_name(fields, m->param_id);
    } else if (message->id == MAVLINK_PARAM_SET) {
        const struct mavlink_param_set *m = &message->as.param_set;
        FIELD(param_value), FIELD(target_system), FIELD(target_component), FIELD(param_type),
            add_name(fields, m->param_id);
    }
}

static json_t *quaternion(float w, float x, float y, float z)
{
    return json_pack("[f,f,f,f]", (double)w, (double)x, (double)y, (double)z);
}

static void add_camera_fields(json_t *fields, const struct mavlink_message *message)
{
    if (message->id == MAVLINK_CAMERA_FEEDBACK) {
        const struct mavlink_camera_feedback *m = &message->as.camera_feedback;
        FIELD(time_usec), FIELD(lat), FIELD(lng), FIELD(alt_msl), FIELD(alt_rel), FIELD(roll);
        FIELD(pitch), FIELD(yaw), FIELD(img_idx), FIELD(cam_idx), FIELD(completed_captures);
    } else if (message->id == MAVLINK_CAMERA_INFORMATION) {
        const struct mavlink_camera_information *m = &message->as.camera_information;
        FIELD(time_boot_ms), FIELD(firmware_version);
    } else if (message->id == MAVLINK_CAMERA_IMAGE_CAPTURED) {
        const struct mavlink_camera_image_captured *m = &message->as.camera_image_captured;
        FIELD(time_utc), FIELD(lat), FIELD(image_index), FIELD(capture_result);
        json_attach(fields, "file_url",
                    json_stringn(m->file_url, strnlen(m->file_url, sizeof m->file_url)));
    } else if (message->id == MAVLINK_GIMBAL_MANAGER_INFORMATION) {
        const struct mavlink_gimbal_manager_information *m = &message->as.gimbal_information;
        FIELD(cap_flags), FIELD(pitch_min), FIELD(pitch_max), FIELD(yaw_min), FIELD(yaw_max);
        FIELD(gimbal_device_id);
    } else if (message->id == MAVLINK_GIMBAL_DEVICE_ATTITUDE_STATUS) {
        const struct mavlink_gimbal_device_attitude_status *m = &message->as.gimbal_attitude;
        FIELD(flags), FIELD(failure_flags), FIELD(gimbal_device_id);
        json_attach(fields, "q", quaternion(m->q[0], m->q[1], m->q[2], m->q[3]));
    }
}

static void write_hex(void *hex, const uint8_t *frame, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        buffer_append_format(hex, "%02x", frame[i]);
    }
}

static void echo(void *context, const struct mavlink_message *message)
{
    struct buffer hex = { 0 };
    struct mavlink_writer writer = { { write_hex, &hex }, message->sender, message->sequence };
    json_t *fields = json_object();

    (void)context;
    add_status_fields(fields, message);
    add_mission_fields(fields, message);
    add_command_fields(fields, message);
    add_setup_fields(fields, message);
    add_camera_fields(fields, message);
    mavlink_send(&writer, message);

    json_t *line = json_pack("{s:i, s:i, s:i, s:i, s:o, s:s}", "msgid", message->id, "seq",
                             message->sequence, "sysid", message->sender.system, "compid",
                             message->sender.component, "fields", fields, "frame", hex.data);
    json_dumpf(line, stdout, JSON_COMPACT);
    putchar('\n');
    json_decref(line);
    buffer_free(&hex);
}

int main(void)
{
    struct mavlink_reader reader = { 0 };
    uint8_t bytes[7]; /* so that every frame arrives in pieces */
    size_t length;

    while ((length = fread(bytes, 1, sizeof bytes, stdin)) > 0) {
        mavlink_read(&reader, bytes, length, echo, NULL);
    }
    return EXIT_SUCCESS;
}
