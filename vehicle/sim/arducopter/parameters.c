#include "vehicle/sim/arducopter/parameters.h"

#include <string.h>

#include "core/base/memory.h"

/* ArduCopter's factory defaults, in which the ground-station and battery failsafes are off. */
static const struct {
    const char *name;
    float value;
} DEFAULTS[COPTER_PARAMETER_COUNT] = {
    [FS_GCS_ENABLE] = { "FS_GCS_ENABLE", 0 },
    [FS_GCS_TIMEOUT] = { "FS_GCS_TIMEOUT", 5 },
    [SYSID_MYGCS] = { "SYSID_MYGCS", 255 },
    [FS_OPTIONS] = { "FS_OPTIONS", 16 },
    [BATT_MONITOR] = { "BATT_MONITOR", 4 },
    [BATT_CAPACITY] = { "BATT_CAPACITY", 3300 },
    [BATT_LOW_MAH] = { "BATT_LOW_MAH", 0 },
    [BATT_FS_LOW_ACT] = { "BATT_FS_LOW_ACT", 0 },
    [RTL_ALT] = { "RTL_ALT", 1500 },
    [RTL_ALT_FINAL] = { "RTL_ALT_FINAL", 0 },
    [RTL_CLIMB_MIN] = { "RTL_CLIMB_MIN", 0 },
    [RTL_CONE_SLOPE] = { "RTL_CONE_SLOPE", 3 },
    [RTL_ALT_TYPE] = { "RTL_ALT_TYPE", 0 },
    [RTL_SPEED] = { "RTL_SPEED", 0 },
    [RALLY_TOTAL] = { "RALLY_TOTAL", 0 },
    [WPNAV_SPEED] = { "WPNAV_SPEED", 1000 },
    [FENCE_ENABLE] = { "FENCE_ENABLE", 0 },
    [FENCE_TYPE] = { "FENCE_TYPE", 7 },
    [FENCE_ACTION] = { "FENCE_ACTION", 1 },
    [FENCE_ALT_MAX] = { "FENCE_ALT_MAX", 100 },
    [OA_TYPE] = { "OA_TYPE", 0 },
    [OA_MARGIN_MAX] = { "OA_MARGIN_MAX", 5 },
    [BATT_CRT_MAH] = { "BATT_CRT_MAH", 0 },
    [BATT_FS_CRT_ACT] = { "BATT_FS_CRT_ACT", 0 },
};

void copter_parameters_reset(struct copter *copter)
{
    for (size_t i = 0; i < COUNT_OF(DEFAULTS); i++) {
        copter->parameters[i] = DEFAULTS[i].value;
    }
}

void copter_parameters_receive(struct copter *copter, const struct mavlink_message *message)
{
    bool is_set = message->id == MAVLINK_PARAM_SET;
    const char *name =
        is_set ? message->as.param_set.param_id : message->as.param_request_read.param_id;

    for (size_t i = 0; i < COUNT_OF(DEFAULTS); i++) {
        if (strncmp(name, DEFAULTS[i].name, MAVLINK_PARAM_NAME_BYTES) != 0) {
            continue;
        }
        copter->parameters[i] = is_set ? message->as.param_set.param_value : copter->parameters[i];

        struct mavlink_param_value value = { copter->parameters[i], COPTER_PARAMETER_COUNT,
                                             UINT16_MAX, .param_type = MAV_PARAM_TYPE_REAL32 };
        memcpy(value.param_id, name, sizeof value.param_id);
        mavlink_send(&copter->writer,
                     &(struct mavlink_message){ MAVLINK_PARAM_VALUE, .as.param_value = value });
    }
}
