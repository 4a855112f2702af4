#include "vehicle/sim/arducopter/failsafes.h"

#include "vehicle/sim/arducopter/fence.h"
#include "vehicle/sim/arducopter/modes.h"
#include "vehicle/sim/arducopter/reports.h"

enum {
    ACTION_LAND = 1,
    OPTION_CONTINUE_IN_AUTO = 1 << 1,
    OPTION_FINISH_LANDING = 1 << 3,
    OPTION_CONTINUE_IF_PILOTED = 1 << 4
};

enum { STATION_RTL = 1, STATION_LAND = 5, FENCE_RTL = 1, FENCE_LAND = 2 };

static void fire_once(struct copter *copter, bool *fired, bool is_due, bool lands, const char *text)
{
    if (is_due && !*fired) {
        copter_reports_send_text(copter, MAV_SEVERITY_WARNING, text);
        if (copter_modes_enter(copter, copter->flying && !lands ? COPTER_RTL : COPTER_LAND) !=
            MAV_RESULT_ACCEPTED) {
            copter_modes_land_after_pause(copter);
        }
    }
    *fired = is_due;
}

static bool continues_without_station(const struct copter *copter)
{
    int options = (int)copter->parameters[FS_OPTIONS];

    switch (copter->mode) {
    case COPTER_AUTO:
        return options & OPTION_CONTINUE_IN_AUTO;
    case COPTER_LAND:
        return options & OPTION_FINISH_LANDING;
    case COPTER_STABILIZE:
    case COPTER_LOITER:
    case COPTER_BRAKE:
        return options & OPTION_CONTINUE_IF_PILOTED;
    default:
        return false;
    }
}

/* The voltage must stay below the limit for BATT_LOW_TIMER seconds. */
static bool has_stayed_below(const struct copter *copter, double volts, float limit_v,
                             int64_t *above_ms)
{
    *above_ms = volts < limit_v && *above_ms ? *above_ms : copter->now_ms;
    return (double)(copter->now_ms - *above_ms) > 1000 * copter->parameters[BATT_LOW_TIMER];
}

void copter_failsafes_check(struct copter *copter)
{
    const float *parameters = copter->parameters;
    double left_mah = copter->battery.counted * parameters[BATT_CAPACITY];
    double volts = pack_model_reading_v(&copter->battery);
    bool is_low =
        has_stayed_below(copter, volts, parameters[BATT_LOW_VOLT], &copter->above_low_volt_ms) ||
        left_mah < parameters[BATT_LOW_MAH];
    bool is_critical = has_stayed_below(copter, volts, parameters[BATT_CRT_VOLT],
                                        &copter->above_critical_volt_ms) ||
                       left_mah < parameters[BATT_CRT_MAH];
    /* The ground-station failsafe cannot fire until the station has been heard once. */
    bool has_lost_station =
        copter->station_heard_ms &&
        (double)(copter->now_ms - copter->station_heard_ms) > 1000 * parameters[FS_GCS_TIMEOUT];

    copter->station_failsafe |= continues_without_station(copter);
    fire_once(copter, &copter->station_failsafe,
              copter->armed && parameters[FS_GCS_ENABLE] >= STATION_RTL && has_lost_station,
              parameters[FS_GCS_ENABLE] == STATION_LAND, "GCS Failsafe");
    fire_once(copter, &copter->battery_failsafe,
              copter->armed && parameters[BATT_FS_LOW_ACT] >= ACTION_LAND && is_low,
              parameters[BATT_FS_LOW_ACT] == ACTION_LAND, "Battery Failsafe");
    fire_once(copter, &copter->fence_failsafe,
              copter->armed && parameters[FENCE_ACTION] >= FENCE_RTL &&
                  copter_fence_is_breached(copter),
              parameters[FENCE_ACTION] == FENCE_LAND, "Polygon fence breached");
    if (copter->armed && parameters[BATT_FS_CRT_ACT] == ACTION_LAND && is_critical) {
        copter_modes_enter(copter, COPTER_LAND);
    }
}
