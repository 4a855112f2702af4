#include "vehicle/autopilot/ardupilot/ardupilot.h"

#include "core/config/margins.h"
#include "core/mavlink/flight_state.h"
#include "vehicle/autopilot/ardupilot/copter_camera.h"
#include "vehicle/autopilot/ardupilot/copter_fence_judges.h"
#include "vehicle/autopilot/ardupilot/copter_firmware.h"
#include "vehicle/autopilot/ardupilot/copter_mode.h"
#include "vehicle/autopilot/ardupilot/copter_parameters.h"

/* ArduPilot keeps item 0 of every mission for the home position. */
enum { HOME_SEQ = 0, FIRST_ITEM_SEQ = 1 };

/* Hold is BRAKE, because LOITER obeys the throttle stick and sinks when the stick is low. */
static const enum copter_mode MODES[FLIGHT_MODE_COUNT] = {
    [FLIGHT_MODE_OTHER] = COPTER_STABILIZE, [FLIGHT_MODE_HOLD] = COPTER_BRAKE,
    [FLIGHT_MODE_GUIDED] = COPTER_GUIDED,   [FLIGHT_MODE_MISSION] = COPTER_AUTO,
    [FLIGHT_MODE_RETURN] = COPTER_RTL,      [FLIGHT_MODE_LAND] = COPTER_LAND,
};

static enum flight_mode mode_of(uint32_t custom_mode)
{
    for (size_t mode = 0; mode < FLIGHT_MODE_COUNT; mode++) {
        if (MODES[mode] == custom_mode) {
            return (enum flight_mode)mode;
        }
    }
    return FLIGHT_MODE_OTHER;
}

static struct mavlink_command_long mode_command(enum flight_mode mode)
{
    return (struct mavlink_command_long){ .command = MAV_CMD_DO_SET_MODE,
                                          .param1 = MAV_MODE_FLAG_CUSTOM_MODE_ENABLED,
                                          .param2 = (float)MODES[mode] };
}

static struct mavlink_command_long take_off_command(float height_m)
{
    return (struct mavlink_command_long){ .command = MAV_CMD_NAV_TAKEOFF, .param7 = height_m };
}

static struct mavlink_command_long rewind_command(void)
{
    return (struct mavlink_command_long){ .command = MAV_CMD_DO_SET_MISSION_CURRENT,
                                          .param1 = FIRST_ITEM_SEQ };
}

static struct mavlink_message home_request(struct mavlink_address autopilot)
{
    return (struct mavlink_message){ MAVLINK_MISSION_REQUEST_INT,
                                     .as.mission_request = { HOME_SEQ, autopilot.system,
                                                             autopilot.component,
                                                             MAV_MISSION_TYPE_MISSION } };
}

static void read_home(const struct mavlink_message *message, struct geo_point *home)
{
    const struct mavlink_mission_item_int *item = &message->as.mission_item_int;

    if (message->id == MAVLINK_MISSION_ITEM_INT && item->seq == HOME_SEQ &&
        item->mission_type == MAV_MISSION_TYPE_MISSION) {
        *home = mavlink_to_place(item->x, item->y);
    }
}

/* A pair of turning points that see each other takes 8 bytes, and the heap adds nearly one more. A
 * few points take under 6 KB, which every autopilot is taken to have. */
static size_t planner_bytes(size_t turns)
{
    enum { FEW_TURNS = 32, PAIR_BYTES = 9, TURN_BYTES = 40, SPARE_BYTES = 4096 };

    return turns <= FEW_TURNS
               ? 0
               : turns * (turns - 1) / 2 * PAIR_BYTES + turns * TURN_BYTES + SPARE_BYTES;
}

const struct dialect ARDUPILOT_DIALECT = {
    .identify = copter_identify,
    .supported_firmware = COPTER_SUPPORTED_FIRMWARE,
    .prearm_prefix = "PreArm: ",
    .prearm_advice = "set ARMING_CHECK to 1, or ARMING_SKIPCHK to 0",
    .mode_of = mode_of,
    .mode_name = copter_mode_name,
    .mode_command = mode_command,
    .take_off_command = take_off_command,
    .rewind_command = rewind_command,
    .home_request = home_request,
    .read_home = read_home,
    .first_item_seq = FIRST_ITEM_SEQ,
    .return_cone_slope = COPTER_RETURN_CONE_SLOPE,
    /* ArduCopter stops in 23 m from 10 m/s. These three figures leave room to spare. */
    .stopping_s = 3,
    .vertical_stopping_s = 2.5,
    .braking_m_s2 = 2,
    .velocity_timeout_s = 3,
    .height_trim_parameter = "BARO_ALT_OFFSET",
    .fence_margin_m = MARGIN_AUTOPILOT_FENCE_M,
    .fence_least_room_m = 0.5,
    .fence_ceiling_m = copter_fence_ceiling_m,
    .planner_bytes = planner_bytes,
    .parameter_rules = copter_parameter_rules,
    .failsafe_actions = COPTER_FAILSAFE_ACTIONS,
    .battery_capacity_parameter = "BATT_CAPACITY",
    .identify_pack = copter_identify_pack,
    .pack_parameters = "MOT_BAT_VOLT_MAX and MOT_BAT_VOLT_MIN",
    .watches_other_id = copter_watches_other_id,
    .is_circle_too_small = copter_is_circle_too_small,
    .camera = &COPTER_CAMERA_DIALECT,
};
