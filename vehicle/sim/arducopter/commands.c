#include "vehicle/sim/arducopter/commands.h"

#include <stdio.h>

#include "core/base/memory.h"
#include "vehicle/sim/arducopter/camera.h"
#include "vehicle/sim/arducopter/modes.h"
#include "vehicle/sim/arducopter/navigation.h"
#include "vehicle/sim/arducopter/reports.h"

/* Command parameters are floats, and casting an out-of-range float is undefined behaviour. */
static uint32_t to_uint32(float parameter)
{
    return parameter >= 0 && parameter < (float)INT32_MAX ? (uint32_t)parameter : UINT32_MAX;
}

static enum mav_result refuse(struct copter *copter, const char *reason)
{
    copter_reports_send_text(copter, MAV_SEVERITY_CRITICAL, reason);
    return MAV_RESULT_FAILED;
}

static enum mav_result set_mode(struct copter *copter, const struct mavlink_command_long *command)
{
    uint32_t mode = to_uint32(command->param2);

    if (!copter_mode_name(mode)) {
        return refuse(copter, "No such mode");
    }
    return copter_modes_enter(copter, mode);
}

/* Returns true if the checks pass. */
static bool report_prearm(struct copter *copter, const char *prefix)
{
    const char *failure = copter_modes_prearm_failure(copter);
    char text[64];

    if (failure) {
        snprintf(text, sizeof text, "%s: %s", prefix, failure);
        copter_reports_send_text(copter, MAV_SEVERITY_CRITICAL, text);
    }
    return !failure;
}

static enum mav_result run_prearm_checks(struct copter *copter,
                                         const struct mavlink_command_long *command)
{
    (void)command;
    report_prearm(copter, "PreArm");
    return MAV_RESULT_ACCEPTED;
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
    if (arm && !report_prearm(copter, "Arm")) {
        return MAV_RESULT_FAILED;
    }
    copter_modes_set_armed(copter, arm);
    return MAV_RESULT_ACCEPTED;
}

static enum mav_result start_mission(struct copter *copter,
                                     const struct mavlink_command_long *command)
{
    if (command->param1 != 0 || command->param2 != 0) {
        return MAV_RESULT_DENIED;
    }
    enum mav_result result = copter_modes_enter(copter, COPTER_AUTO);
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
    copter->guidance = (struct guidance){ .is_taking_off = true,
                                          .takeoff_to_m = copter->home_m.up + command->param7 };
    copter->rested_ms = copter->started ? copter->rested_ms : copter->now_ms;
    copter->started = true;
    return MAV_RESULT_ACCEPTED;
}

/* The simulator has nothing connected to its servos and relays. */
static enum mav_result set_output(struct copter *copter, const struct mavlink_command_long *command)
{
    (void)copter;
    (void)command;
    return MAV_RESULT_ACCEPTED;
}

/* As on a real ArduCopter, a velocity setpoint ends a take-off, and expires after GUID_TIMEOUT. */
void copter_commands_set_velocity(struct copter *copter,
                                  const struct mavlink_position_target *target)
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

void copter_commands_set_position(struct copter *copter, const struct mavlink_global_target *target)
{
    struct geo_offset place =
        geo_between(copter->config.pad, mavlink_to_place(target->lat_int, target->lon_int));
    bool has_heading = target->type_mask == MAVLINK_POSITION_AND_YAW && isfinite(target->yaw);

    if (copter->mode == COPTER_GUIDED &&
        (has_heading || target->type_mask == MAVLINK_POSITION_ONLY) &&
        target->coordinate_frame == MAV_FRAME_GLOBAL_RELATIVE_ALT_INT && isfinite(target->alt)) {
        copter->guidance = (struct guidance){
            .has_position = true,
            .position_m = { place.north_m, place.east_m, copter->home_m.up + target->alt },
            .has_heading = has_heading,
            .heading_rad = target->yaw,
        };
    }
}

static enum mav_result set_current_item(struct copter *copter,
                                        const struct mavlink_command_long *command)
{
    uint32_t index = to_uint32(command->param1);

    if (index >= copter->item_count) {
        return MAV_RESULT_FAILED;
    }
    copter->current_item = (uint16_t)index;
    copter_navigation_begin_leg(copter);
    return MAV_RESULT_ACCEPTED;
}

static enum mav_result set_interval(struct copter *copter,
                                    const struct mavlink_command_long *command)
{
    int64_t period_ms = command->param2 > 0 ? to_uint32(command->param2) / 1000 : 0;

    return copter_reports_set_period(copter, to_uint32(command->param1), period_ms)
               ? MAV_RESULT_ACCEPTED
               : MAV_RESULT_DENIED;
}

static enum mav_result request_message(struct copter *copter,
                                       const struct mavlink_command_long *command)
{
    return copter_reports_send(copter, to_uint32(command->param1)) ? MAV_RESULT_ACCEPTED
                                                                   : MAV_RESULT_FAILED;
}

static const struct {
    enum mav_command command;
    enum mav_result (*run)(struct copter *copter, const struct mavlink_command_long *command);
} COMMANDS[] = {
    { MAV_CMD_NAV_TAKEOFF, take_off },
    { MAV_CMD_DO_SET_RELAY, set_output },
    { MAV_CMD_DO_SET_SERVO, set_output },
    { MAV_CMD_DO_SET_MODE, set_mode },
    { MAV_CMD_DO_SET_MISSION_CURRENT, set_current_item },
    { MAV_CMD_MISSION_START, start_mission },
    { MAV_CMD_COMPONENT_ARM_DISARM, arm_or_disarm },
    { MAV_CMD_RUN_PREARM_CHECKS, run_prearm_checks },
    { MAV_CMD_SET_MESSAGE_INTERVAL, set_interval },
    { MAV_CMD_REQUEST_MESSAGE, request_message },
    { MAV_CMD_DO_GIMBAL_MANAGER_PITCHYAW, copter_camera_point },
    { MAV_CMD_IMAGE_START_CAPTURE, copter_camera_trigger },
};

void copter_commands_run(struct copter *copter, const struct mavlink_message *message)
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
            ack.result = COMMANDS[i].run(copter, command);
        }
    }
    mavlink_send(&copter->writer,
                 &(struct mavlink_message){ .id = MAVLINK_COMMAND_ACK, .as.command_ack = ack });
}
