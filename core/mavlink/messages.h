/* The MAVLink messages that we use, from the public definitions (common.xml, and
 * ardupilotmega.xml for MEMINFO, EKF_STATUS_REPORT and CAMERA_FEEDBACK). Each struct is its
 * payload: fields in wire order, widest first, then the MAVLink 2 extensions. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "payloads are copied as they are");

enum mavlink_id {
    MAVLINK_HEARTBEAT = 0,
    MAVLINK_SYS_STATUS = 1,
    MAVLINK_SYSTEM_TIME = 2,
    MAVLINK_PARAM_REQUEST_READ = 20,
    MAVLINK_PARAM_VALUE = 22,
    MAVLINK_PARAM_SET = 23,
    MAVLINK_GPS_RAW_INT = 24,
    MAVLINK_ATTITUDE = 30,
    MAVLINK_GLOBAL_POSITION_INT = 33,
    MAVLINK_MISSION_REQUEST = 40,
    MAVLINK_MISSION_CURRENT = 42,
    MAVLINK_MISSION_REQUEST_LIST = 43,
    MAVLINK_MISSION_COUNT = 44,
    MAVLINK_MISSION_ITEM_REACHED = 46,
    MAVLINK_MISSION_ACK = 47,
    MAVLINK_MISSION_REQUEST_INT = 51,
    MAVLINK_MISSION_ITEM_INT = 73,
    MAVLINK_COMMAND_LONG = 76,
    MAVLINK_COMMAND_ACK = 77,
    MAVLINK_SET_POSITION_TARGET_LOCAL_NED = 84,
    MAVLINK_SET_POSITION_TARGET_GLOBAL_INT = 86,
    MAVLINK_AUTOPILOT_VERSION = 148,
    MAVLINK_MEMINFO = 152,
    MAVLINK_CAMERA_FEEDBACK = 180,
    MAVLINK_EKF_STATUS_REPORT = 193,
    MAVLINK_EXTENDED_SYS_STATE = 245,
    MAVLINK_STATUSTEXT = 253,
    MAVLINK_CAMERA_INFORMATION = 259,
    MAVLINK_CAMERA_IMAGE_CAPTURED = 263,
    MAVLINK_GIMBAL_MANAGER_INFORMATION = 280,
    MAVLINK_GIMBAL_DEVICE_ATTITUDE_STATUS = 285,
};

#pragma pack(push, 1)

struct mavlink_heartbeat {
    uint32_t custom_mode;
    uint8_t type, autopilot, base_mode, system_status, mavlink_version;
};

struct mavlink_sys_status {
    uint32_t onboard_control_sensors_present;
    uint32_t onboard_control_sensors_enabled;
    uint32_t onboard_control_sensors_health;
    uint16_t load;
    uint16_t voltage_battery; /* mV */
    int16_t current_battery;  /* 10 mA */
    uint16_t drop_rate_comm, errors_comm;
    uint16_t errors_count1, errors_count2, errors_count3, errors_count4;
    int8_t battery_remaining; /* percent; -1 when unknown */
};

struct mavlink_system_time {
    uint64_t time_unix_usec; /* 0 until the GPS has given it */
    uint32_t time_boot_ms;
};

/* A parameter's name has no terminator when it is full. */
enum { MAVLINK_PARAM_NAME_BYTES = 16 };

struct mavlink_param_request_read {
    int16_t param_index; /* -1 to go by the name */
    uint8_t target_system, target_component;
    char param_id[MAVLINK_PARAM_NAME_BYTES];
};

struct mavlink_param_value {
    float param_value;
    uint16_t param_count, param_index;
    char param_id[MAVLINK_PARAM_NAME_BYTES];
    uint8_t param_type;
};

struct mavlink_param_set {
    float param_value;
    uint8_t target_system, target_component;
    char param_id[MAVLINK_PARAM_NAME_BYTES];
    uint8_t param_type;
};

struct mavlink_gps_raw_int {
    uint64_t time_usec;
    int32_t lat, lon, alt;
    uint16_t eph, epv; /* dilutions of precision, in hundredths; UINT16_MAX when unknown */
    uint16_t vel, cog;
    uint8_t fix_type, satellites_visible;
    int32_t alt_ellipsoid;
    uint32_t h_acc, v_acc; /* mm; 0 when unknown */
};

struct mavlink_attitude {
    uint32_t time_boot_ms;
    float roll, pitch, yaw; /* radians */
    float rollspeed, pitchspeed, yawspeed;
};

struct mavlink_global_position_int {
    uint32_t time_boot_ms;
    int32_t lat, lon;     /* 1e-7 degrees */
    int32_t alt;          /* mm above sea level */
    int32_t relative_alt; /* mm above home */
    int16_t vx, vy, vz;   /* cm/s north, east, down */
    uint16_t hdg;         /* 0.01 degrees */
};

/* MISSION_REQUEST and MISSION_REQUEST_INT. */
struct mavlink_mission_request {
    uint16_t seq;
    uint8_t target_system, target_component, mission_type;
};

struct mavlink_mission_current {
    uint16_t seq, total;
    uint8_t mission_state, mission_mode;
};

struct mavlink_mission_request_list {
    uint8_t target_system, target_component, mission_type;
};

struct mavlink_mission_count {
    uint16_t count;
    uint8_t target_system, target_component, mission_type;
};

struct mavlink_mission_item_reached {
    uint16_t seq;
};

struct mavlink_mission_ack {
    uint8_t target_system, target_component, type, mission_type;
};

struct mavlink_mission_item_int {
    float param1, param2, param3, param4;
    int32_t x, y; /* latitude and longitude, 1e-7 degrees */
    float z;      /* metres up, from where `frame` says */
    uint16_t seq, command;
    uint8_t target_system, target_component, frame, current, autocontinue, mission_type;
};

struct mavlink_command_long {
    float param1, param2, param3, param4, param5, param6, param7;
    uint16_t command;
    uint8_t target_system, target_component, confirmation;
};

struct mavlink_command_ack {
    uint16_t command;
    uint8_t result, progress;
    int32_t result_param2;
    uint8_t target_system, target_component;
};

struct mavlink_position_target {
    uint32_t time_boot_ms;
    float x, y, z;
    float vx, vy, vz; /* m/s north, east, down */
    float afx, afy, afz;
    float yaw, yaw_rate; /* radians, and radians a second */
    uint16_t type_mask;  /* a set bit means that a field is ignored */
    uint8_t target_system, target_component, coordinate_frame;
};

struct mavlink_global_target {
    uint32_t time_boot_ms;
    int32_t lat_int, lon_int;
    float alt;
    float vx, vy, vz, afx, afy, afz, yaw, yaw_rate;
    uint16_t type_mask;
    uint8_t target_system, target_component, coordinate_frame;
};

struct mavlink_autopilot_version {
    uint64_t capabilities, uid;
    uint32_t flight_sw_version; /* from the top byte down: major, minor, patch, stage of release */
    uint32_t middleware_sw_version, os_sw_version, board_version;
    uint16_t vendor_id, product_id;
    uint8_t flight_custom_version[8]; /* the start of the firmware's commit hash */
    uint8_t middleware_custom_version[8], os_custom_version[8];
};

struct mavlink_meminfo {
    uint16_t brkval, freemem;
    uint32_t freemem32;
};

struct mavlink_ekf_status_report {
    float velocity_variance, pos_horiz_variance, pos_vert_variance;
    float compass_variance, terrain_alt_variance;
    uint16_t flags;
};

struct mavlink_extended_sys_state {
    uint8_t vtol_state, landed_state;
};

struct mavlink_statustext {
    uint8_t severity;
    char text[50]; /* without a terminator when full */
};

struct mavlink_camera_feedback {
    uint64_t time_usec;
    int32_t lat, lng;
    float alt_msl, alt_rel; /* metres above sea level, and above home */
    float roll, pitch, yaw; /* degrees */
    float foc_len;
    uint16_t img_idx;
    uint8_t target_system, cam_idx, flags;
    uint16_t completed_captures;
};

/* Only the start of the message, which is read to learn that there is a camera. */
struct mavlink_camera_information {
    uint32_t time_boot_ms, firmware_version;
};

struct mavlink_camera_image_captured {
    uint64_t time_utc;
    uint32_t time_boot_ms;
    int32_t lat, lon, alt, relative_alt;
    float q[4];
    int32_t image_index;
    uint8_t camera_id;
    int8_t capture_result; /* 1 for success */
    char file_url[205];    /* without a terminator when full */
};

struct mavlink_gimbal_manager_information {
    uint32_t time_boot_ms, cap_flags;
    float roll_min, roll_max, pitch_min, pitch_max, yaw_min, yaw_max; /* radians */
    uint8_t gimbal_device_id;
};

struct mavlink_gimbal_device_attitude_status {
    uint32_t time_boot_ms;
    float q[4]; /* w, x, y, z */
    float angular_velocity_x, angular_velocity_y, angular_velocity_z;
    uint32_t failure_flags;
    uint16_t flags;
    uint8_t target_system, target_component;
    float delta_yaw, delta_yaw_velocity;
    uint8_t gimbal_device_id;
};

#pragma pack(pop)

struct mavlink_address {
    uint8_t system;
    uint8_t component;
};

struct mavlink_message {
    enum mavlink_id id;
    union {
        struct mavlink_heartbeat heartbeat;
        struct mavlink_sys_status sys_status;
        struct mavlink_system_time system_time;
        struct mavlink_param_request_read param_request_read;
        struct mavlink_param_value param_value;
        struct mavlink_param_set param_set;
        struct mavlink_gps_raw_int gps_raw_int;
        struct mavlink_attitude attitude;
        struct mavlink_global_position_int global_position_int;
        struct mavlink_mission_request mission_request;
        struct mavlink_mission_current mission_current;
        struct mavlink_mission_request_list mission_request_list;
        struct mavlink_mission_count mission_count;
        struct mavlink_mission_item_reached mission_item_reached;
        struct mavlink_mission_ack mission_ack;
        struct mavlink_mission_item_int mission_item_int;
        struct mavlink_command_long command_long;
        struct mavlink_command_ack command_ack;
        struct mavlink_position_target position_target;
        struct mavlink_global_target global_target;
        struct mavlink_autopilot_version autopilot_version;
        struct mavlink_meminfo meminfo;
        struct mavlink_ekf_status_report ekf_status_report;
        struct mavlink_extended_sys_state extended_sys_state;
        struct mavlink_statustext statustext;
        struct mavlink_camera_feedback camera_feedback;
        struct mavlink_camera_information camera_information;
        struct mavlink_camera_image_captured camera_image_captured;
        struct mavlink_gimbal_manager_information gimbal_information;
        struct mavlink_gimbal_device_attitude_status gimbal_attitude;
    } as;
    struct mavlink_address sender;
    uint8_t sequence;
    bool is_signed; /* the signature is not verified */
};
