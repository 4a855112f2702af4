/* What the files of the simulated ArduCopter share. */
#pragma once

#include "core/geo/router.h"
#include "core/mavlink/fence_items.h"
#include "vehicle/sim/airframe.h"
#include "vehicle/sim/arducopter/copter.h"

enum { COPTER_MAX_ITEMS = 650, COPTER_MAX_TURNS = 255, COPTER_STREAM_COUNT = 7 };

enum copter_parameter {
    FS_GCS_ENABLE,
    FS_GCS_TIMEOUT,
    SYSID_MYGCS,
    FS_OPTIONS,
    BATT_MONITOR,
    BATT_CAPACITY,
    BATT_LOW_MAH,
    BATT_FS_LOW_ACT,
    RTL_ALT,
    RTL_ALT_FINAL,
    RTL_CLIMB_MIN,
    RTL_CONE_SLOPE,
    RTL_ALT_TYPE,
    RTL_SPEED,
    RALLY_TOTAL,
    WPNAV_SPEED,
    FENCE_ENABLE,
    FENCE_TYPE,
    FENCE_ACTION,
    FENCE_ALT_MAX,
    OA_TYPE,
    OA_MARGIN_MAX,
    BATT_CRT_MAH,
    BATT_FS_CRT_ACT,
    COPTER_PARAMETER_COUNT
};

/* The item that AUTO or RTL is flying. It is a copy, which an upload does not change. */
struct leg {
    enum mav_command command; /* 0 for none */
    struct vector target;
    bool descending;
    int64_t descend_ms; /* after the pause that RTL makes over home; 0 until it is there */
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

/* What GUIDED has been told. */
struct guidance {
    double takeoff_to_m; /* 0 unless it is taking off */
    struct vector velocity_m_s;
    double turn_rad_s;
    int64_t until_ms;  /* and then it stops */
    bool has_position; /* in place of those; it does not lapse */
    struct vector position_m;
};

struct stream {
    int64_t period_ms; /* 0 until it is asked for */
    int64_t due_ms;
};

struct copter {
    struct copter_config config;
    struct mavlink_reader reader;
    struct mavlink_writer writer;
    struct stream streams[COPTER_STREAM_COUNT];
    int64_t boot_ms;
    int64_t now_ms;

    struct airframe airframe;
    enum copter_mode mode;
    bool armed;
    bool started;      /* by MISSION_START, without which AUTO stays on the ground */
    bool flying;       /* from the take-off until it is sure that it has landed */
    int64_t rested_ms; /* when it was last armed, disarmed, started or off the ground */
    struct vector home_m;

    struct mavlink_mission_item_int items[COPTER_MAX_ITEMS]; /* the first stands for home */
    uint16_t item_count;
    uint16_t current_item;
    struct leg leg;
    struct guidance guidance;
    struct upload upload;
    struct copter_fence fence;
    struct geo_point turns[COPTER_MAX_TURNS]; /* of its return */
    size_t turn_count;
    size_t turns_flown;

    float parameters[COPTER_PARAMETER_COUNT];
    int64_t station_heard_ms;
    bool station_failsafe;
    bool battery_failsafe;
    bool fence_failsafe;
};

/* copter_commands.c */
void copter_obey(struct copter *copter, const struct mavlink_message *message);
void copter_take_position(struct copter *copter, const struct mavlink_global_target *target);
void copter_take_velocity(struct copter *copter, const struct mavlink_position_target *target);
enum mav_result copter_enter_mode(struct copter *copter, enum copter_mode mode);

/* copter_failsafes.c */
void copter_reset_parameters(struct copter *copter);
void copter_parameters_hear(struct copter *copter, const struct mavlink_message *message);
void copter_check_failsafes(struct copter *copter);

/* copter_fence.c */
void copter_fence_hear(struct copter *copter, const struct mavlink_message *message);
bool copter_fence_is_breached(const struct copter *copter);
bool copter_plan_return(struct copter *copter); /* false if the fence leaves no way */

/* copter_mission.c: the mission protocol. */
void copter_mission_hear(struct copter *copter, const struct mavlink_message *message);
void copter_mission_tend(struct copter *copter);

/* copter_navigation.c */
void copter_begin_leg(struct copter *copter);
void copter_begin_return(struct copter *copter);
void copter_head_home(struct copter *copter);
struct vector copter_wanted_velocity(struct copter *copter);
enum mav_landed_state copter_landed_state(const struct copter *copter);

/* copter_reports.c. The first two are false for a message that it does not have. */
bool copter_report(struct copter *copter, uint32_t message_id);
bool copter_report_every(struct copter *copter, uint32_t message_id, int64_t period_ms);
void copter_report_due(struct copter *copter);
void copter_say(struct copter *copter, uint8_t severity, const char *text);

/* copter.c */
void copter_set_armed(struct copter *copter, bool armed);
