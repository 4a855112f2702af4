/* What differs between makes of autopilot. Each make fills in one `struct dialect`, in a folder of
 * its own, and vehicle_new chooses one. The rest of the program uses the neutral flight modes. */
#pragma once

#include "core/geo/geo.h"
#include "core/mavlink/frame.h"
#include "vehicle/autopilot/camera_dialect.h"
#include "vehicle/autopilot/parameter_rule.h"

enum flight_mode {
    FLIGHT_MODE_OTHER,   /* any mode that is not listed below; this program never asks for it */
    FLIGHT_MODE_HOLD,    /* brakes and hovers, whatever the sticks say */
    FLIGHT_MODE_GUIDED,  /* follows the positions or velocities that this program sends */
    FLIGHT_MODE_MISSION, /* flies the uploaded mission */
    FLIGHT_MODE_RETURN,  /* flies home and lands */
    FLIGHT_MODE_LAND,    /* lands in place; on the ground, it disarms */
};
enum { FLIGHT_MODE_COUNT = FLIGHT_MODE_LAND + 1 };

struct firmware {
    enum { FIRMWARE_UNKNOWN, FIRMWARE_SUPPORTED, FIRMWARE_REFUSED } support;
    char name[48]; /* such as "ArduCopter 4.6.3" or "PX4" */
};

struct dialect {
    /* `version` is AUTOPILOT_VERSION's flight_sw_version, or 0 until the autopilot has given it. */
    struct firmware (*identify)(const struct mavlink_heartbeat *heartbeat, uint32_t version);
    const char *supported_firmware;

    /* What a status text begins with if it gives a reason for a failed pre-arm check. */
    const char *prearm_prefix;

    /* What the user must do if the pre-arm checks are switched off. */
    const char *prearm_advice;

    /* Both take a heartbeat's custom_mode. The name is the one that pilots know, or NULL. */
    enum flight_mode (*mode_of)(uint32_t custom_mode);
    const char *(*mode_name)(uint32_t custom_mode);

    /* The caller addresses these commands. The take-off height is above the pad. */
    struct mavlink_command_long (*mode_command)(enum flight_mode mode);
    struct mavlink_command_long (*take_off_command)(float height_m);
    struct mavlink_command_long (*rewind_command)(void);

    /* How to ask for the home position. read_home ignores any message that is not the answer. */
    struct mavlink_message (*home_request)(struct mavlink_address autopilot);
    void (*read_home)(const struct mavlink_message *message, struct geo_point *home);

    /* The sequence number of a mission's first real item. Earlier items are placeholders. */
    uint16_t first_item_seq;

    /* Near its pad, a returning autopilot climbs only this many metres for each metre to go. */
    double return_cone_slope;

    /* The stopping distance is at most the speed multiplied by this time. The second figure is for
     * a climb or a descent. */
    double stopping_s;
    double vertical_stopping_s;

    /* The horizontal deceleration that manual control may count on. */
    double braking_m_s2;

    /* The autopilot keeps flying a velocity for this long, unless it is sent another. */
    double velocity_timeout_s;

    /* The autopilot's own return grazes the edges of its zones, so they are widened by this margin.
     */
    double fence_margin_m;

    /* The autopilot's path planner needs the aircraft to be at least this far from every edge. */
    double fence_least_room_m;

    /* The ceiling that the autopilot's fence enforces, or 0. */
    double (*fence_ceiling_m)(const struct parameter_facts *facts);

    /* The free memory that the planner must be shown to have for this many turning points. */
    size_t (*planner_bytes)(size_t turns);

    const struct parameter_rule *(*parameter_rules)(size_t *count);
    /* The first is the action for a dead computer, and the last has no name. */
    const struct failsafe_action *failsafe_actions;
    const char *battery_capacity_parameter;
    const char *height_trim_parameter; /* metres that are added to the barometer's altitude */

    /* The pack that the parameters identify without doubt, or else an unknown pack. The text names
     * those parameters for the user. */
    struct pack (*identify_pack)(const struct parameter_facts *facts);
    const char *pack_parameters;

    /* Whether the parameters say that some other system id's heartbeats count as this computer's.
     */
    bool (*watches_other_id)(const struct parameter_facts *facts);

    /* Whether they say that the autopilot has a circular fence which does not hold the site. */
    bool (*is_circle_too_small)(const struct parameter_facts *facts);

    const struct camera_dialect *camera;
};
