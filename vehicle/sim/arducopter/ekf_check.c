#include "vehicle/sim/arducopter/ekf_check.h"

#include "vehicle/sim/arducopter/modes.h"
#include "vehicle/sim/arducopter/reports.h"

enum { FAILSAFE_AFTER_MS = 1000 };

static void begin_failsafe(struct copter *copter)
{
    copter->ekf_failsafe = true;
    copter_reports_send_text(copter, MAV_SEVERITY_CRITICAL, "EKF variance");
    if (copter->armed && copter->mode == COPTER_LAND) {
        copter->lands_adrift = true;
    } else if (copter->armed && copter_modes_need_position(copter->mode)) {
        copter_modes_land_after_pause(copter);
        copter_reports_send_text(copter, MAV_SEVERITY_CRITICAL,
                                 "EKF Failsafe: changed to LAND Mode");
    }
}

/* When the estimate recovers, other modes are allowed again. The landing itself goes on, adrift. */
void copter_ekf_check(struct copter *copter, int64_t step_ms)
{
    if (sensors_have_position(&copter->sensors)) {
        copter->ekf_bad_ms -= copter->ekf_bad_ms > 0 ? step_ms : 0;
        copter->ekf_failsafe &= copter->ekf_bad_ms > 0;
    } else if (!copter->ekf_failsafe) {
        copter->ekf_bad_ms += step_ms;
        if (copter->ekf_bad_ms >= FAILSAFE_AFTER_MS) {
            begin_failsafe(copter);
        }
    }
}
