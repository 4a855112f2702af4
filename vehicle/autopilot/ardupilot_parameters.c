#include "vehicle/autopilot/ardupilot_parameters.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { HURRIED_PERIOD_MS = 100, WATCHING_PERIOD_MS = 1000 };
enum { ACTION_LAND = 1, ACTION_RTL = 2, STEEPEST_CONE = 10, LEAST_SPEED_CM_S = 900 };

/* ArduCopter counts BRAKE, in which we hover, as a pilot's mode. */
enum { OPTION_CONTINUE_IN_AUTO = 1 << 1, OPTION_CONTINUE_IF_PILOTED = 1 << 4 };

enum { FENCE_OF_HEIGHT = 1 << 0, FENCE_OF_SHAPES = 1 << 2, FENCE_RETURNS = 1 };
enum { OVER_THE_CEILING_M = 10, PLANNER_DIJKSTRA = 2, PLANNER_MARGIN_M = 5 };

/* Those of the fence come first, so that they have been asked for by the time the rest are known.
 */
enum parameter {
    FENCE_KINDS,
    FENCE_HEIGHT,
    FENCE_ACTION,
    FENCE_ENABLE,
    PLANNER_KIND,
    PLANNER_MARGIN,
    CRITICAL_LEVEL,
    CRITICAL_ACTION,
    FIRST_NOT_OF_THE_FENCE,
    GCS_ENABLE = FIRST_NOT_OF_THE_FENCE,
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

static const char *const NAMES[PARAMETER_COUNT][2] = {
    [FENCE_KINDS] = { "FENCE_TYPE", "with a fence: take polygons and circles" },
    [FENCE_HEIGHT] = { "FENCE_ALT_MAX", "with a fence: allow this vehicle's heights" },
    [FENCE_ACTION] = { "FENCE_ACTION", "with a fence: return after a breach" },
    [FENCE_ENABLE] = { "FENCE_ENABLE", "with a fence: enforce it" },
    [PLANNER_KIND] = { "OA_TYPE", "with a fence: return round it; reboot after a change" },
    [PLANNER_MARGIN] = { "OA_MARGIN_MAX", "with a fence: by the ways that the ground expects" },
    [CRITICAL_LEVEL] = { "BATT_CRT_MAH", "with a fence: know when a return has come to nothing" },
    [CRITICAL_ACTION] = { "BATT_FS_CRT_ACT", "with a fence: land then, and not fall" },
    [GCS_ENABLE] = { "FS_GCS_ENABLE", "return when this computer falls silent" },
    [GCS_TIMEOUT] = { "FS_GCS_TIMEOUT", "within 15 s" },
    [GCS_SYSTEM] = { "SYSID_MYGCS", "listen for this computer, not for a ground station" },
    [FAILSAFE_OPTIONS] = { "FS_OPTIONS", "in AUTO and BRAKE too" },
    [BATTERY_MONITOR] = { "BATT_MONITOR", "measure the battery; set this for your hardware" },
    [BATTERY_CAPACITY] = { "BATT_CAPACITY", "know its size; set this for your pack" },
    [BATTERY_LOW] = { "BATT_LOW_MAH", "call it low with a tenth or more left" },
    [BATTERY_ACTION] = { "BATT_FS_LOW_ACT", "return when it is low" },
    [RETURN_HEIGHT] = { "RTL_ALT", "return at this vehicle's own height" },
    [RETURN_FINAL_HEIGHT] = { "RTL_ALT_FINAL", "land at the end" },
    [RETURN_CLIMB] = { "RTL_CLIMB_MIN", "never climb into the next vehicle's height" },
    [RETURN_CONE] = { "RTL_CONE_SLOPE", "climb to that height unless it is over its pad" },
    [RETURN_HEIGHT_TYPE] = { "RTL_ALT_TYPE", "keep it level, whatever the terrain" },
    [RETURN_SPEED] = { "RTL_SPEED", "return at its cruising speed" },
    [RALLY_POINTS] = { "RALLY_TOTAL", "return to its pad, and to no rally point" },
    [CRUISE_SPEED] = { "WPNAV_SPEED", "cruise at 900 cm/s or more; set this if it can" },
};

struct parameters parameters_unknown(double return_height_m, double ceiling_m, bool may_set)
{
    struct parameters parameters = { return_height_m, ceiling_m, .may_set = may_set };

    for (size_t i = 0; i < PARAMETER_COUNT; i++) {
        parameters.values[i] = NAN;
    }
    return parameters;
}

/* A fence that is on is the user's. One that we switch on must not bring a new autopilot's limits
 * of 100 m up and 300 m out with it. */
static float wanted_fence_limit(const struct parameters *parameters, enum parameter which)
{
    float value = parameters->values[which];
    bool is_on = parameters->values[FENCE_ENABLE] == 1;

    if (which == FENCE_HEIGHT) {
        return is_on && value > parameters->return_height_m + 2
                   ? value
                   : (float)round(parameters->ceiling_m + OVER_THE_CEILING_M);
    }
    return is_on && value >= 0 && value <= UINT8_MAX ? (float)((int)value | FENCE_OF_SHAPES)
                                                     : FENCE_OF_HEIGHT | FENCE_OF_SHAPES;
}

static bool has_fence_limits(const struct parameters *parameters)
{
    return parameters->values[FENCE_KINDS] == wanted_fence_limit(parameters, FENCE_KINDS) &&
           parameters->values[FENCE_HEIGHT] == wanted_fence_limit(parameters, FENCE_HEIGHT);
}

/* Its own value if that will do; NAN if it will not, and only the user can know a better. */
static float wanted_value(const struct parameters *parameters, struct mavlink_address self,
                          enum parameter which)
{
    float value = parameters->values[which];
    float capacity = parameters->values[BATTERY_CAPACITY];

    switch (which) {
    case FENCE_KINDS:
    case FENCE_HEIGHT:
        return wanted_fence_limit(parameters, which);
    case FENCE_ACTION:
        return FENCE_RETURNS;
    case FENCE_ENABLE:
        return value == 1 || has_fence_limits(parameters) || !parameters->may_set ? 1 : NAN;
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
        return value >= 3 && value <= 15 && !parameters->may_set ? value : 10;
    case GCS_SYSTEM:
        return self.system;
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
        return (float)round(parameters->return_height_m * MAVLINK_CM_PER_M);
    case RETURN_CONE:
        return STEEPEST_CONE;
    case CRUISE_SPEED:
        return value >= LEAST_SPEED_CM_S ? value : NAN;
    default:
        return 0;
    }
}

/* If we may, we put those of the fence right anyway, so that a first fence can come in flight. */
static bool is_right(const struct parameters *parameters, struct mavlink_address self, size_t index)
{
    bool is_spared = index < FIRST_NOT_OF_THE_FENCE && !parameters->needs_fence &&
                     (!parameters->may_set || isnan(parameters->values[index]));

    return is_spared || parameters->values[index] == wanted_value(parameters, self, index);
}

static bool are_known_from(const struct parameters *parameters, enum parameter first)
{
    for (size_t i = first; i < PARAMETER_COUNT; i++) {
        if (isnan(parameters->values[i])) {
            return false;
        }
    }
    return true;
}

void parameters_hear(struct parameters *parameters, const struct mavlink_param_value *said)
{
    for (size_t i = 0; i < PARAMETER_COUNT; i++) {
        if (strncmp(said->param_id, NAMES[i][0], sizeof said->param_id) == 0) {
            parameters->values[i] = said->param_value;
        }
    }
}

void parameters_tend(struct parameters *parameters, struct mavlink_writer *writer,
                     struct mavlink_address autopilot, bool is_armed, int64_t now_ms)
{
    if (now_ms < parameters->ask_ms || (is_armed && are_known_from(parameters, 0))) {
        return;
    }
    size_t index = parameters->next++ % PARAMETER_COUNT;
    const char *name = NAMES[index][0];
    float wanted = wanted_value(parameters, writer->self, index);
    bool is_safe = parameters_are_safe(parameters, writer->self);
    struct mavlink_message message;

    parameters->ask_ms = now_ms + (is_safe ? WATCHING_PERIOD_MS : HURRIED_PERIOD_MS);
    if (parameters->may_set && !is_armed && islessgreater(parameters->values[index], wanted)) {
        message = (struct mavlink_message){
            MAVLINK_PARAM_SET, .as.param_set = { wanted, autopilot.system, autopilot.component,
                                                 .param_type = MAV_PARAM_TYPE_REAL32 }
        };
        memcpy(message.as.param_set.param_id, name, strlen(name));
    } else {
        message = (struct mavlink_message){ MAVLINK_PARAM_REQUEST_READ,
                                            .as.param_request_read = { -1, autopilot.system,
                                                                       .target_component =
                                                                           autopilot.component } };
        memcpy(message.as.param_request_read.param_id, name, strlen(name));
    }
    mavlink_send(writer, &message);
}

bool parameters_are_known(const struct parameters *parameters)
{
    return are_known_from(parameters, FIRST_NOT_OF_THE_FENCE);
}

bool parameters_enforce_fence(const struct parameters *parameters, struct mavlink_address self)
{
    for (size_t i = 0; i < FIRST_NOT_OF_THE_FENCE; i++) {
        if (parameters->values[i] != wanted_value(parameters, self, i)) {
            return false;
        }
    }
    return true;
}

bool parameters_are_safe(const struct parameters *parameters, struct mavlink_address self)
{
    for (size_t i = 0; i < PARAMETER_COUNT; i++) {
        if (!is_right(parameters, self, i)) {
            return false;
        }
    }
    return true;
}

bool parameters_describe(const struct parameters *parameters, struct mavlink_address self,
                         size_t index, char *text, size_t size)
{
    float value = parameters->values[index];
    float wanted = wanted_value(parameters, self, index);
    const char *const *name = NAMES[index];

    if (isnan(value)) {
        snprintf(text, size, "%s was not given by the autopilot (%s)", name[0], name[1]);
    } else if (islessgreater(value, wanted) && !is_right(parameters, self, index)) {
        snprintf(text, size, "%s is %g and must be %g (%s)", name[0], value, wanted, name[1]);
    } else {
        snprintf(text, size, "%s is %g (%s)", name[0], value, name[1]);
    }
    return is_right(parameters, self, index);
}
