/* COMMAND_LONG. */
#include "core/base/memory.h"
#include "vehicle/sim/arducopter/state.h"

/* Parameters are floats, and a cast of one that is out of range is undefined. */
static uint32_t whole(float parameter)
{
    return parameter >= 0 && parameter < (float)INT32_MAX ? (uint32_t)parameter : UINT32_MAX;
}

static enum mav_result refuse(struct copter *copter, const char *reason)
{
    copter_say(copter, MAV_SEVERITY_CRITICAL, reason);
    return MAV_RESULT_FAILED;
}

enum mav_result copter_enter_mode(struct copter *copter, enum copter_mode mode)
{
    bool begins_with_takeoff =
        copter->item_count > 1 && copter->items[1].command == MAV_CMD_NAV_TAKEOFF;

    if (mode == copter->mode) {
        return MAV_RESULT_ACCEPTED;
    }
    if (mode == COPTER_AUTO && copter->armed && !copter->flying && !begins_with_takeoff) {
        return refuse(copter, "Auto: Missing Takeoff Cmd");
    }
    copter->mode = mode;
    copter->guidance = (struct guidance){ 0 };
    if (mode == COPTER_AUTO) {
        copter_begin_leg(copter); /* at the index that it has kept */
    }
    if (mode == COPTER_RTL) {
        copter_begin_return(copter);
    }
    copter_report(copter, MAVLINK_HEARTBEAT);
    return MAV_RESULT_ACCEPTED;
}

static enum mav_result set_mode(struct copter *copter, const struct mavlink_command_long *command)
{
    uint32_t mode = whole(command->param2);

    if (!copter_mode_name(mode)) {
        return refuse(copter, "No such mode");
    }
    return copter_enter_mode(copter, mode);
}

static enum mav_result arm_or_disarm(struct copter *copter,
                                     const struct mavlink_command_long *command)
{
    bool arm = command->param1 == 1;

    if (arm == copter->armed) {
        return MAV_RESULT_ACCEPTED;
    }
    if (copter->flying) {
        return MAV_RESULT_FAILED;
    }
    if (arm && copter->mode != COPTER_STABILIZE && copter->mode != COPTER_GUIDED &&
        copter->mode != COPTER_LOITER) {
        return refuse(copter, "Arm: Mode not armable");
    }
    copter_set_armed(copter, arm);
    return MAV_RESULT_ACCEPTED;
}

static enum mav_result start_mission(struct copter *copter,
                                     const struct mavlink_command_long *command)
{
    if (command->param1 != 0 || command->param2 != 0) {
        return MAV_RESULT_DENIED;
    }
    enum mav_result result = copter_enter_mode(copter, COPTER_AUTO);
    if (result == MAV_RESULT_ACCEPTED && copter->armed && !copter->started) {
        copter->started = true;
        copter->rested_ms = copter->now_ms;
    }
    return result;
}

static enum mav_result take_off(struct copter *copter, const struct mavlink_command_long *command)
{
    if (copter->mode != COPTER_GUIDED || !copter->armed || copter->flying ||
        !(command->param7 > 0)) {
        return MAV_RESULT_FAILED;
    }
    copter->guidance = (struct guidance){ .takeoff_to_m = copter->home_m.up + command->param7 };
    copter->rested_ms = copter->started ? copter->rested_ms : copter->now_ms;
    copter->started = true;
    return MAV_RESULT_ACCEPTED;
}

/* Nothing is wired to them. */
static enum mav_result set_output(struct copter *copter, const struct mavlink_command_long *command)
{
    (void)copter;
    (void)command;
    return MAV_RESULT_ACCEPTED;
}

/* Like the real one's, it ends a take-off, and lapses after GUID_TIMEOUT. */
void copter_take_velocity(struct copter *copter, const struct mavlink_position_target *target)
{
    enum { LAPSE_MS = 3000 };

    if (copter->mode == COPTER_GUIDED && target->type_mask == MAVLINK_VELOCITY_AND_YAW_RATE &&
        isfinite(target->vx + target->vy + target->vz + target->yaw_rate)) {
        copter->guidance = (struct guidance){
            .velocity_m_s = { target->vx, target->vy, -target->vz },
            .turn_rad_s = target->yaw_rate,
            .until_ms = copter->now_ms + LAPSE_MS,
        };
    }
}

void copter_take_position(struct copter *copter, const struct mavlink_global_target *target)
{
    struct geo_offset place =
        geo_between(copter->config.pad, mavlink_to_place(target->lat_int, target->lon_int));

    if (copter->mode == COPTER_GUIDED && target->type_mask == MAVLINK_POSITION_ONLY &&
        target->coordinate_frame == MAV_FRAME_GLOBAL_RELATIVE_ALT_INT && isfinite(target->alt)) {
        copter->guidance = (struct guidance){
            .has_position = true,
            .position_m = { place.north_m, place.east_m, copter->home_m.up + target->alt },
        };
    }
}

static enum mav_result set_current_item(struct copter *copter,
                                        const struct mavlink_command_long *command)
{
    uint32_t index = whole(command->param1);

    if (index >= copter->item_count) {
        return MAV_RESULT_FAILED;
    }
    copter->current_item = (uint16_t)index;
    copter_begin_leg(copter);
    return MAV_RESULT_ACCEPTED;
}

static enum mav_result set_interval(struct copter *copter,
                                    const struct mavlink_command_long *command)
{
    int64_t period_ms = command->param2 > 0 ? whole(command->param2) / 1000 : 0;

    return copter_report_every(copter, whole(command->param1), period_ms) ? MAV_RESULT_ACCEPTED
                                                                          : MAV_RESULT_DENIED;
}

static enum mav_result request_message(struct copter *copter,
                                       const struct mavlink_command_long *command)
{
    return copter_report(copter, whole(command->param1)) ? MAV_RESULT_ACCEPTED : MAV_RESULT_FAILED;
}

static const struct {
    enum mav_command command;
    enum mav_result (*obey)(struct copter *copter, const struct mavlink_command_long *command);
} COMMANDS[] = {
    { MAV_CMD_NAV_TAKEOFF, take_off },
    { MAV_CMD_DO_SET_RELAY, set_output },
    { MAV_CMD_DO_SET_SERVO, set_output },
    { MAV_CMD_DO_SET_MODE, set_mode },
    { MAV_CMD_DO_SET_MISSION_CURRENT, set_current_item },
    { MAV_CMD_MISSION_START, start_mission },
    { MAV_CMD_COMPONENT_ARM_DISARM, arm_or_disarm },
    { MAV_CMD_SET_MESSAGE_INTERVAL, set_interval },
    { MAV_CMD_REQUEST_MESSAGE, request_message },
};

void copter_obey(struct copter *copter, const struct mavlink_message *message)
{
    const struct mavlink_command_long *command = &message->as.command_long;
    struct mavlink_command_ack ack = {
        .command = command->command,
        .result = MAV_RESULT_UNSUPPORTED,
        .target_system = message->sender.system,
        .target_component = message->sender.component,
    };

    if (command->target_system && command->target_system != copter->config.system_id) {
        return;
    }
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        if (COMMANDS[i].command == command->command) {
            ack.result = COMMANDS[i].obey(copter, command);
        }
    }
    mavlink_send(&copter->writer,
                 &(struct mavlink_message){ .id = MAVLINK_COMMAND_ACK, .as.command_ack = ack });
}
