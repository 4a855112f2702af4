#include "vehicle/sim/arducopter/parameters.h"

#include <math.h>
#include <string.h>

#include "core/base/memory.h"

/* ArduCopter's factory defaults, in which the ground-station and battery failsafes are off. A value
 * is kept in the unit of its first name. */
static const struct definition {
    const char *name; /* NULL if only later versions have the parameter */
    float value;
    const char *later_name;
    enum copter_firmware later_from;
    bool is_later_in_metres;
} DEFINITIONS[COPTER_PARAMETER_COUNT] = {
    [FS_GCS_ENABLE] = { "FS_GCS_ENABLE", .value = 0 },
    [FS_GCS_TIMEOUT] = { "FS_GCS_TIMEOUT", .value = 5 },
    [SYSID_MYGCS] = { "SYSID_MYGCS", 255, "MAV_GCS_SYSID", COPTER_4_7_DEV, false },
    [MAV_GCS_SYSID_HI] = { NULL, 0, "MAV_GCS_SYSID_HI", COPTER_4_7_DEV, false },
    [FS_OPTIONS] = { "FS_OPTIONS", .value = 16 },
    [GUID_TIMEOUT] = { "GUID_TIMEOUT", .value = 3 },
    [FS_THR_ENABLE] = { "FS_THR_ENABLE", .value = 1 },
    [FS_EKF_ACTION] = { "FS_EKF_ACTION", .value = 1 },
    [FS_EKF_THRESH] = { "FS_EKF_THRESH", .value = 0.8F },
    [FS_DR_ENABLE] = { "FS_DR_ENABLE", .value = 2 },
    [FS_VIBE_ENABLE] = { "FS_VIBE_ENABLE", .value = 1 },
    [BATT_MONITOR] = { "BATT_MONITOR", .value = 4 },
    [BATT_CAPACITY] = { "BATT_CAPACITY", .value = 3300 },
    [BATT_LOW_MAH] = { "BATT_LOW_MAH", .value = 0 },
    [BATT_LOW_VOLT] = { "BATT_LOW_VOLT", .value = 10.5F },
    [BATT_CRT_VOLT] = { "BATT_CRT_VOLT", .value = 0 },
    [BATT_LOW_TIMER] = { "BATT_LOW_TIMER", .value = 10 },
    [BATT_FS_VOLTSRC] = { "BATT_FS_VOLTSRC", .value = 0 },
    [BATT_FS_LOW_ACT] = { "BATT_FS_LOW_ACT", .value = 0 },
    [BATT_CRT_MAH] = { "BATT_CRT_MAH", .value = 0 },
    [BATT_FS_CRT_ACT] = { "BATT_FS_CRT_ACT", .value = 0 },
    [MOT_BAT_VOLT_MAX] = { "MOT_BAT_VOLT_MAX", .value = 0 },
    [MOT_BAT_VOLT_MIN] = { "MOT_BAT_VOLT_MIN", .value = 0 },
    [RTL_ALT] = { "RTL_ALT", 1500, "RTL_ALT_M", COPTER_4_7, true },
    [RTL_ALT_FINAL] = { "RTL_ALT_FINAL", 0, "RTL_ALT_FINAL_M", COPTER_4_7, true },
    [RTL_CLIMB_MIN] = { "RTL_CLIMB_MIN", 0, "RTL_CLIMB_MIN_M", COPTER_4_7, true },
    [RTL_CONE_SLOPE] = { "RTL_CONE_SLOPE", .value = 3 },
    [RTL_ALT_TYPE] = { "RTL_ALT_TYPE", .value = 0 },
    [RTL_SPEED] = { "RTL_SPEED", 0, "RTL_SPEED_MS", COPTER_4_7, true },
    [RTL_LOIT_TIME] = { "RTL_LOIT_TIME", .value = 5000 },
    [RALLY_TOTAL] = { "RALLY_TOTAL", .value = 0 },
    [WPNAV_SPEED] = { "WPNAV_SPEED", 1000, "WP_SPD", COPTER_4_7, true },
    [WPNAV_ACCEL] = { "WPNAV_ACCEL", 250, "WP_ACC", COPTER_4_7, true },
    [WPNAV_SPEED_UP] = { "WPNAV_SPEED_UP", 250, "WP_SPD_UP", COPTER_4_7, true },
    [WPNAV_SPEED_DN] = { "WPNAV_SPEED_DN", 150, "WP_SPD_DN", COPTER_4_7, true },
    [LAND_SPEED_HIGH] = { "LAND_SPEED_HIGH", 0, "LAND_SPD_HIGH_MS", COPTER_4_7, true },
    [LAND_ALT_LOW] = { "LAND_ALT_LOW", 1000, "LAND_ALT_LOW_M", COPTER_4_7, true },
    [LAND_SPEED] = { "LAND_SPEED", 50, "LAND_SPD_MS", COPTER_4_7, true },
    [BARO_ALT_OFFSET] = { "BARO_ALT_OFFSET", .value = 0 },
    [FENCE_ENABLE] = { "FENCE_ENABLE", .value = 0 },
    [FENCE_AUTOENABLE] = { NULL, 0, "FENCE_AUTOENABLE", COPTER_4_6, false },
    [FENCE_TYPE] = { "FENCE_TYPE", .value = 7 },
    [FENCE_ACTION] = { "FENCE_ACTION", .value = 1 },
    [FENCE_MARGIN] = { "FENCE_MARGIN", .value = 2 },
    [FENCE_MARGIN_XY] = { NULL, 0, "FENCE_MARGIN_XY", COPTER_4_7, false },
    [FENCE_ALT_MAX] = { "FENCE_ALT_MAX", .value = 100 },
    [FENCE_ALT_MIN] = { "FENCE_ALT_MIN", .value = -10 },
    [FENCE_ALT_MAX_TP] = { NULL, 1, "FENCE_ALT_MAX_TP", COPTER_4_7, false },
    [FENCE_ALT_MIN_TP] = { NULL, 1, "FENCE_ALT_MIN_TP", COPTER_4_7, false },
    [FENCE_RADIUS] = { "FENCE_RADIUS", .value = 300 },
    [OA_TYPE] = { "OA_TYPE", .value = 0 },
    [OA_MARGIN_MAX] = { "OA_MARGIN_MAX", .value = 5 },
    [CAM1_TYPE] = { "CAM1_TYPE", .value = 0 },
    [CAM1_DURATION] = { "CAM1_DURATION", .value = 0.1F },
    [CAM1_INTRVAL_MIN] = { "CAM1_INTRVAL_MIN", .value = 0 },
    [CAM1_FEEDBAK_PIN] = { "CAM1_FEEDBAK_PIN", .value = -1 },
    [CAM1_HFOV] = { "CAM1_HFOV", .value = 0 },
    [CAM1_VFOV] = { "CAM1_VFOV", .value = 0 },
    [MNT1_TYPE] = { "MNT1_TYPE", .value = 0 },
    [MNT1_PITCH_MIN] = { "MNT1_PITCH_MIN", .value = -90 },
    [MNT1_PITCH_MAX] = { "MNT1_PITCH_MAX", .value = 20 },
    [MNT1_YAW_MIN] = { "MNT1_YAW_MIN", .value = -180 },
    [MNT1_YAW_MAX] = { "MNT1_YAW_MAX", .value = 180 },
};

void copter_parameters_reset(struct copter *copter)
{
    for (size_t i = 0; i < COUNT_OF(DEFINITIONS); i++) {
        copter->parameters[i] = DEFINITIONS[i].value;
    }
    /* The default pack is that of ArduCopter's SITL, which comes with these two set. */
    if (!copter->config.battery.pack.cell_count) {
        copter->parameters[MOT_BAT_VOLT_MAX] = 12.8F;
        copter->parameters[MOT_BAT_VOLT_MIN] = 9.6F;
    }
}

static bool has_later_name(const struct copter *copter, const struct definition *definition)
{
    return definition->later_name && copter->config.firmware >= definition->later_from;
}

static const struct definition *find(const struct copter *copter, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(DEFINITIONS); i++) {
        const struct definition *each = &DEFINITIONS[i];
        const char *its_name = has_later_name(copter, each) ? each->later_name : each->name;

        if (its_name && strncmp(name, its_name, MAVLINK_PARAM_NAME_BYTES) == 0) {
            return each;
        }
    }
    return NULL;
}

static bool is_in_metres(const struct copter *copter, const struct definition *definition)
{
    return has_later_name(copter, definition) && definition->is_later_in_metres;
}

float copter_parameters_get(const struct copter *copter, const char *name)
{
    const struct definition *definition = find(copter, name);

    if (!definition) {
        return NAN;
    }
    float value = copter->parameters[definition - DEFINITIONS];
    return is_in_metres(copter, definition) ? (float)(value / MAVLINK_CM_PER_M) : value;
}

/* A name that does not exist gets no answer. The real 4.7 sends PARAM_ERROR, which nothing here
 * reads. */
static void report(struct copter *copter, const char *name)
{
    struct mavlink_param_value value = { copter_parameters_get(copter, name),
                                         COPTER_PARAMETER_COUNT, UINT16_MAX,
                                         .param_type = MAV_PARAM_TYPE_REAL32 };

    if (!isnan(value.param_value)) {
        memcpy(value.param_id, name, strnlen(name, sizeof value.param_id));
        mavlink_send(&copter->writer,
                     &(struct mavlink_message){ MAVLINK_PARAM_VALUE, .as.param_value = value });
    }
}

bool copter_parameters_set(struct copter *copter, const char *name, float value)
{
    const struct definition *definition = find(copter, name);

    if (definition) {
        copter->parameters[definition - DEFINITIONS] =
            is_in_metres(copter, definition) ? (float)round(value * MAVLINK_CM_PER_M) : value;
        report(copter, name);
    }
    return definition;
}

void copter_parameters_receive(struct copter *copter, const struct mavlink_message *message)
{
    if (message->id == MAVLINK_PARAM_SET) {
        copter_parameters_set(copter, message->as.param_set.param_id,
                              message->as.param_set.param_value);
    } else {
        report(copter, message->as.param_request_read.param_id);
    }
}
