#include "vehicle/sim/arducopter/modes.h"

#include "vehicle/sim/arducopter/navigation.h"
#include "vehicle/sim/arducopter/reports.h"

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
    copter->mode = mode;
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

void copter_modes_set_armed(struct copter *copter, bool armed)
{
    copter->armed = armed;
    copter->started = false;
    copter->rested_ms = copter->now_ms;
    if (armed) {
        copter->home_m = copter->airframe.position_m;
    } else {
        /* The mode stays as it was, and the mission goes back to its start. */
        copter->current_item = 1;
        copter->leg = (struct leg){ 0 };
    }
    copter_reports_send_text(copter, MAV_SEVERITY_INFO,
                             armed ? "Arming motors" : "Disarming motors");
}
