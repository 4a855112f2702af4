/* The state of a simulated ArduCopter, which the modules of this folder share. Other code uses
 * copter.h. */
#pragma once

#include "core/geo/router.h"
#include "core/mavlink/fence_items.h"
#include "vehicle/autopilot/ardupilot/copter_mode.h"
#include "vehicle/sim/airframe.h"
#include "vehicle/sim/arducopter/config.h"
#include "vehicle/sim/sensors.h"

enum { COPTER_MAX_ITEMS = 650, COPTER_MAX_TURNS = 255, COPTER_STREAM_COUNT = 14 };

enum copter_parameter {
    FS_GCS_ENABLE,
    FS_GCS_TIMEOUT,
    SYSID_MYGCS,
    MAV_GCS_SYSID_HI,
    FS_OPTIONS,
    GUID_TIMEOUT,
    FS_THR_ENABLE,
    FS_EKF_ACTION,
    FS_EKF_THRESH,
    FS_DR_ENABLE,
    FS_VIBE_ENABLE,
    BATT_MONITOR,
    BATT_CAPACITY,
    BATT_LOW_MAH,
    BATT_LOW_VOLT,
    BATT_CRT_VOLT,
    BATT_LOW_TIMER,
    BATT_FS_VOLTSRC,
    BATT_FS_LOW_ACT,
    BATT_CRT_MAH,
    BATT_FS_CRT_ACT,
    MOT_BAT_VOLT_MAX,
    MOT_BAT_VOLT_MIN,
    RTL_ALT,
    RTL_ALT_FINAL,
    RTL_CLIMB_MIN,
    RTL_CONE_SLOPE,
    RTL_ALT_TYPE,
    RTL_SPEED,
    RTL_LOIT_TIME,
    RALLY_TOTAL,
    WPNAV_SPEED,
    WPNAV_ACCEL,
    WPNAV_SPEED_UP,
    WPNAV_SPEED_DN,
    LAND_SPEED_HIGH,
    LAND_ALT_LOW,
    LAND_SPEED,
    BARO_ALT_OFFSET,
    FENCE_ENABLE,
    FENCE_AUTOENABLE,
    FENCE_TYPE,
    FENCE_ACTION,
    FENCE_MARGIN,
    FENCE_MARGIN_XY,
    FENCE_ALT_MAX,
    FENCE_ALT_MIN,
    FENCE_ALT_MAX_TP,
    FENCE_ALT_MIN_TP,
    FENCE_RADIUS,
    OA_TYPE,
    OA_MARGIN_MAX,
    CAM1_TYPE,
    CAM1_DURATION,
    CAM1_INTRVAL_MIN,
    CAM1_FEEDBAK_PIN,
    CAM1_HFOV,
    CAM1_VFOV,
    MNT1_TYPE,
    MNT1_PITCH_MIN,
    MNT1_PITCH_MAX,
    MNT1_YAW_MIN,
    MNT1_YAW_MAX,
    COPTER_PARAMETER_COUNT
};

/* The item that AUTO or RTL is flying. It is a copy, so an upload does not change it. */
struct leg {
    enum mav_command command; /* 0 for none */
    struct vector target;
    bool descending;
    int64_t descend_ms; /* when RTL's pause over home ends; 0 until the aircraft is there */
    bool has_line;      /* it follows a waypoint, and keeps to the line from that waypoint */
    struct vector from;
};

struct upload {
    bool open;
    struct mavlink_address from;
    uint16_t count;
    uint16_t next;
    int64_t progress_ms;
    int64_t asked_ms;
};

struct copter_fence {
    struct fence_items arriving;
    size_t expected_count;
    struct zones zones;
    struct router *router;
};

/* The current setpoint of GUIDED mode. */
struct guidance {
    bool is_taking_off;
    double takeoff_to_m; /* as the barometer reads, so it may be negative */
    struct vector velocity_m_s;
    double turn_rad_s;
    int64_t until_ms;  /* when the velocity setpoint expires */
    bool has_position; /* a position replaces the velocity, and does not expire */
    struct vector position_m;
    bool has_heading; /* it came with the position */
    double heading_rad;
};

struct copter_camera {
    struct angles target; /* the yaw is from north if it holds a heading, and else from the nose */
    bool holds_heading;
    struct angles axes; /* where the gimbal's motors truly are */
    struct mavlink_camera_feedback record;
    uint16_t trigger_count;
    uint16_t pulse_count; /* on the feedback pin */
    int64_t triggered_ms;
    bool is_trigger_postponed;
    bool owes_pulse;
    bool owes_result;
    bool is_jammed;
    struct copter_card card;
};

struct stream {
    int64_t period_ms; /* 0 until the stream is requested */
    int64_t due_ms;
};

struct copter {
    struct copter_config config;
    struct mavlink_reader reader;
    struct mavlink_writer writer;
    struct stream streams[COPTER_STREAM_COUNT];
    int64_t boot_ms;
    int64_t now_ms;

    struct airframe_ground ground;
    struct airframe airframe; /* the truth; the autopilot knows only sensors.estimate */
    struct pack_model battery;
    struct sensors sensors;
    struct copter_camera camera;
    enum copter_mode mode;
    bool armed;
    bool started;         /* by MISSION_START, without which AUTO stays on the ground */
    bool flying;          /* from take-off until the landing is detected */
    int64_t rested_ms;    /* when the aircraft was last armed, disarmed, started or airborne */
    struct vector home_m; /* as estimated at the last arming */
    double armed_up_m;    /* the true height at the last arming */
    bool lands_adrift;    /* LAND does not hold its position */
    bool has_crashed;
    int64_t land_pause_until_ms;

    struct mavlink_mission_item_int items[COPTER_MAX_ITEMS]; /* item 0 stands for home */
    uint16_t item_count;
    uint16_t current_item;
    struct leg leg;
    struct guidance guidance;
    struct upload upload;
    struct copter_fence fence;
    struct geo_point turns[COPTER_MAX_TURNS]; /* of the route home */
    size_t turn_count;
    size_t turns_flown;

    float parameters[COPTER_PARAMETER_COUNT];
    const char *prearm_failure; /* NULL unless a test has given one */
    bool fails_prearm;          /* for that reason or any other */
    struct copter_component components[COPTER_COMPONENT_COUNT];
    int64_t components_due_ms;
    int64_t station_heard_ms;
    bool station_failsafe;
    int64_t above_low_volt_ms; /* when the voltage was last above each failsafe's limit */
    int64_t above_critical_volt_ms;
    bool battery_failsafe;
    bool fence_failsafe;
    bool ekf_failsafe;
    int64_t ekf_bad_ms; /* counts up while the estimate is bad, and down while it is good */
};

enum mav_landed_state copter_state_landed(const struct copter *copter);

/* The true position, attitude and battery level, in the form that MAVLink reports them. */
struct flight_state copter_state_truth(const struct copter *copter);

/* The same, as the autopilot believes them to be. */
struct flight_state copter_state_estimate(const struct copter *copter);

/* The autopilot has a position that it is willing to navigate by. */
bool copter_state_has_position(const struct copter *copter);
