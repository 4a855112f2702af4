#include "vehicle/autopilot/ardupilot/copter_parameters.h"

#include <math.h>

enum { ACTION_LAND = 1, ACTION_RTL = 2, LEAST_SPEED_CM_S = 900 };

/* ArduCopter counts BRAKE, in which the vehicle hovers, as a pilot's mode. */
enum { OPTION_CONTINUE_IN_AUTO = 1 << 1, OPTION_CONTINUE_IF_PILOTED = 1 << 4 };

enum { FENCE_OF_HEIGHT = 1 << 0, FENCE_OF_SHAPES = 1 << 2, FENCE_RETURNS = 1 };
enum { OVER_THE_CEILING_M = 10, PLANNER_DIJKSTRA = 2, PLANNER_MARGIN_M = 5 };

/* Parameters are read in this order. The fence's come first, so that they have all been asked for
 * by the time that the others are known. */
enum parameter {
    FENCE_KINDS,
    FENCE_HEIGHT,
    FENCE_ACTION,
    FENCE_ENABLE,
    PLANNER_KIND,
    PLANNER_MARGIN,
    CRITICAL_LEVEL,
    CRITICAL_ACTION,
    GCS_ENABLE,
    GCS_TIMEOUT,
    GCS_SYSTEM,
    FAILSAFE_OPTIONS,
    BATTERY_MONITOR,
    BATTERY_CAPACITY,
    BATTERY_LOW,
    BATTERY_ACTION,
    RETURN_HEIGHT,
    RETURN_FINAL_HEIGHT,
    RETURN_CLIMB,
    RETURN_CONE,
    RETURN_HEIGHT_TYPE,
    RETURN_SPEED,
    RALLY_POINTS,
    CRUISE_SPEED,
};

_Static_assert(COPTER_PARAMETER_COUNT <= (int)DIALECT_MAX_PARAMETERS, "their values must fit");

const struct parameter_rule COPTER_PARAMETER_RULES[COPTER_PARAMETER_COUNT] = {
    [FENCE_KINDS] = { "FENCE_TYPE", "with a fence: enable polygons and circles", true },
    [FENCE_HEIGHT] = { "FENCE_ALT_MAX", "with a fence: allow this vehicle's heights", true },
    [FENCE_ACTION] = { "FENCE_ACTION", "with a fence: return after a breach", true },
    [FENCE_ENABLE] = { "FENCE_ENABLE", "with a fence: enforce it", true },
    [PLANNER_KIND] = { "OA_TYPE",
                       "with a fence: plan the return round the zones; reboot after a change",
                       true },
    [PLANNER_MARGIN] = { "OA_MARGIN_MAX", "with a fence: keep the margin that the ground plans for",
                         true },
    [CRITICAL_LEVEL] = { "BATT_CRT_MAH",
                         "with a fence: notice a critical battery if the return is blocked", true },
    [CRITICAL_ACTION] = { "BATT_FS_CRT_ACT", "with a fence: land when the battery is critical",
                          true },
    [GCS_ENABLE] = { "FS_GCS_ENABLE", "return when this computer falls silent", false },
    [GCS_TIMEOUT] = { "FS_GCS_TIMEOUT", "notice this computer's silence within 15 s", false },
    [GCS_SYSTEM] = { "SYSID_MYGCS", "listen for this computer, not for a ground station", false },
    [FAILSAFE_OPTIONS] = { "FS_OPTIONS", "apply that failsafe in AUTO and BRAKE too", false },
    [BATTERY_MONITOR] = { "BATT_MONITOR", "measure the battery; set this for your hardware",
                          false },
    [BATTERY_CAPACITY] = { "BATT_CAPACITY", "know the battery's capacity; set this for your pack",
                           false },
    [BATTERY_LOW] = { "BATT_LOW_MAH", "treat the battery as low with a tenth or more left", false },
    [BATTERY_ACTION] = { "BATT_FS_LOW_ACT", "return when the battery is low", false },
    [RETURN_HEIGHT] = { "RTL_ALT", "return at this vehicle's own height", false },
    [RETURN_FINAL_HEIGHT] = { "RTL_ALT_FINAL", "land at the end of a return", false },
    [RETURN_CLIMB] = { "RTL_CLIMB_MIN", "never climb into the next vehicle's height", false },
    [RETURN_CONE] = { "RTL_CONE_SLOPE", "climb to the return height unless it is over its pad",
                      false },
    [RETURN_HEIGHT_TYPE] = { "RTL_ALT_TYPE", "return at a constant height, whatever the terrain",
                             false },
    [RETURN_SPEED] = { "RTL_SPEED", "return at its cruising speed", false },
    [RALLY_POINTS] = { "RALLY_TOTAL", "return to the pad, not to a rally point", false },
    [CRUISE_SPEED] = { "WPNAV_SPEED",
                       "cruise at 900 cm/s or more; set this if the aircraft can fly that fast",
                       false },
};

/* If the fence is already on, the user set it up, so its limits are kept where they are safe. If
 * this program switches it on, it must not inherit the factory limits of 100 m up and 300 m out. */
static float wanted_fence_limit(const struct parameter_facts *facts, enum parameter which)
{
    float value = facts->values[which];
    bool is_on = facts->values[FENCE_ENABLE] == 1;

    if (which == FENCE_HEIGHT) {
        return is_on && value > facts->return_height_m + 2
                   ? value
                   : (float)round(facts->ceiling_m + OVER_THE_CEILING_M);
    }
    return is_on && value >= 0 && value <= UINT8_MAX ? (float)((int)value | FENCE_OF_SHAPES)
                                                     : FENCE_OF_HEIGHT | FENCE_OF_SHAPES;
}

static bool has_fence_limits(const struct parameter_facts *facts)
{
    return facts->values[FENCE_KINDS] == wanted_fence_limit(facts, FENCE_KINDS) &&
           facts->values[FENCE_HEIGHT] == wanted_fence_limit(facts, FENCE_HEIGHT);
}

float copter_parameters_wanted(const struct parameter_facts *facts, size_t index)
{
    enum parameter which = (enum parameter)index;
    float value = facts->values[which];
    float capacity = facts->values[BATTERY_CAPACITY];

    switch (which) {
    case FENCE_KINDS:
    case FENCE_HEIGHT:
        return wanted_fence_limit(facts, which);
    case FENCE_ACTION:
        return FENCE_RETURNS;
    case FENCE_ENABLE:
        return value == 1 || has_fence_limits(facts) || !facts->may_set ? 1 : NAN;
    case PLANNER_KIND:
        return PLANNER_DIJKSTRA;
    case PLANNER_MARGIN:
        return PLANNER_MARGIN_M;
    case CRITICAL_LEVEL:
        return value > 0 && value < capacity / 10 ? value : ceilf(capacity / 16);
    case CRITICAL_ACTION:
        return ACTION_LAND;
    case GCS_ENABLE:
        return 1;
    case GCS_TIMEOUT:
        return value >= 3 && value <= 15 && !facts->may_set ? value : 10;
    case GCS_SYSTEM:
        return facts->own_system_id;
    case FAILSAFE_OPTIONS:
        return value >= 0 && value <= UINT16_MAX
                   ? (float)((int)value & ~(OPTION_CONTINUE_IN_AUTO | OPTION_CONTINUE_IF_PILOTED))
                   : 0;
    case BATTERY_MONITOR:
    case BATTERY_CAPACITY:
        return value > 0 ? value : NAN;
    case BATTERY_LOW:
        return value >= capacity / 10 ? value : ceilf(capacity / 8);
    case BATTERY_ACTION:
        return ACTION_RTL;
    case RETURN_HEIGHT:
        return (float)round(facts->return_height_m * MAVLINK_CM_PER_M);
    case RETURN_CONE:
        return COPTER_RETURN_CONE_SLOPE;
    case CRUISE_SPEED:
        return value >= LEAST_SPEED_CM_S ? value : NAN;
    default:
        return 0;
    }
}
