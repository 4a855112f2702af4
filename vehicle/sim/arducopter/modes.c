#include "vehicle/sim/arducopter/modes.h"

#include "vehicle/sim/arducopter/camera.h"
#include "vehicle/sim/arducopter/navigation.h"
#include "vehicle/sim/arducopter/reports.h"

enum { LAND_PAUSE_MS = 4000 };

bool copter_modes_need_position(enum copter_mode mode)
{
    return mode != COPTER_STABILIZE && mode != COPTER_LAND;
}

enum mav_result copter_modes_enter(struct copter *copter, enum copter_mode mode)
{
    bool begins_with_takeoff =
        copter->item_count > 1 && copter->items[1].command == MAV_CMD_NAV_TAKEOFF;

    if (mode == copter->mode) {
        return MAV_RESULT_ACCEPTED;
    }
    if (mode == COPTER_AUTO && copter->armed && !copter->flying && !begins_with_takeoff) {
        copter_reports_send_text(copter, MAV_SEVERITY_CRITICAL, "Auto: Missing Takeoff Cmd");
        return MAV_RESULT_FAILED;
    }
    if (copter->armed && copter_modes_need_position(mode) && !copter_state_has_position(copter)) {
        copter_reports_send_text(copter, MAV_SEVERITY_WARNING,
                                 "Mode change failed: requires position");
        return MAV_RESULT_FAILED;
    }
    if (copter->mode == COPTER_AUTO) {
        copter_camera_reset_mount(copter);
    }
    copter->mode = mode;
    copter->lands_adrift = mode == COPTER_LAND && !copter_state_has_position(copter);
    copter->land_pause_until_ms = 0;
    copter->guidance = (struct guidance){ 0 };
    if (mode == COPTER_AUTO) {
        copter_navigation_begin_leg(copter); /* the mission resumes at its current item */
    }
    if (mode == COPTER_RTL) {
        copter_navigation_begin_return(copter);
    }
    copter_reports_send(copter, MAVLINK_HEARTBEAT);
    return MAV_RESULT_ACCEPTED;
}

void copter_modes_land_after_pause(struct copter *copter)
{
    if (copter->mode != COPTER_LAND) {
        copter_modes_enter(copter, COPTER_LAND);
        copter->land_pause_until_ms = copter->now_ms + LAND_PAUSE_MS;
    }
}

void copter_modes_set_armed(struct copter *copter, bool armed)
{
    copter->armed = armed;
    copter->started = false;
    copter->rested_ms = copter->now_ms;
    if (armed) {
        copter->home_m = copter->sensors.estimate.position_m;
        copter->armed_up_m = copter->airframe.position_m.up;
    } else {
        /* The mode stays as it was, and the mission goes back to its start. */
        copter->current_item = 1;
        copter->leg = (struct leg){ 0 };
    }
    copter_reports_send_text(copter, MAV_SEVERITY_INFO,
                             armed ? "Arming motors" : "Disarming motors");
}

const char *copter_modes_prearm_failure(const struct copter *copter)
{
    if (copter->armed) {
        return NULL;
    }
    if (copter->has_crashed) {
        return "Crashed into the ground";
    }
    if (copter_modes_need_position(copter->mode) &&
        (copter->sensors.faults.gps_is_out || !copter_state_has_position(copter))) {
        return "Need Position Estimate";
    }
    return copter->prearm_failure;
}
