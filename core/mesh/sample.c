#include "core/mesh/sample.h"

#include <string.h>

#include "core/mesh/wire.h"

struct mesh_sample sample_of_status(const struct mesh_status *status)
{
    return (struct mesh_sample){ {
        [SAMPLE_TIME_MS] = status->time_ms,
        [SAMPLE_LATITUDE_E7] = llround(status->position.point.latitude_deg * E7_PER_DEGREE),
        [SAMPLE_LONGITUDE_E7] = llround(status->position.point.longitude_deg * E7_PER_DEGREE),
        [SAMPLE_HEIGHT_CM] = llround(status->position.height_m * CM_PER_M),
        [SAMPLE_ALTITUDE_CM] = llround(status->position.altitude_m * CM_PER_M),
        [SAMPLE_ROLL_MRAD] = llround(status->roll_rad * MRAD_PER_RAD),
        [SAMPLE_PITCH_MRAD] = llround(status->pitch_rad * MRAD_PER_RAD),
        [SAMPLE_YAW_MRAD] = llround(status->yaw_rad * MRAD_PER_RAD),
        [SAMPLE_NORTH_CM_S] = llround(status->north_m_s * CM_PER_M),
        [SAMPLE_EAST_CM_S] = llround(status->east_m_s * CM_PER_M),
        [SAMPLE_DOWN_CM_S] = llround(status->down_m_s * CM_PER_M),
        [SAMPLE_BATTERY_PCT] = isnan(status->battery_pct) ? -1 : llround(status->battery_pct),
        [SAMPLE_MODE] = status->mode,
    } };
}

struct mesh_status sample_status_for_history(const struct mesh_status *status)
{
    struct mesh_status kept = *status;

    if (!mesh_status_is_located(status)) {
        kept.position.point = (struct geo_point){ 0 };
    }
    return kept;
}

bool sample_to_status(const struct mesh_sample *sample, struct mesh_status *status)
{
    double numbers[SAMPLE_NUMBER_COUNT];

    for (size_t i = 0; i < SAMPLE_NUMBER_COUNT; i++) {
        numbers[i] = (double)sample->numbers[i];
        if (fabs(numbers[i]) > (i == SAMPLE_TIME_MS ? (double)ID_MAX : INT32_MAX)) {
            return false;
        }
    }
    *status = (struct mesh_status){
        .time_ms = sample->numbers[SAMPLE_TIME_MS],
        .position = { { numbers[SAMPLE_LATITUDE_E7] / E7_PER_DEGREE,
                        numbers[SAMPLE_LONGITUDE_E7] / E7_PER_DEGREE },
                      numbers[SAMPLE_HEIGHT_CM] / CM_PER_M,
                      numbers[SAMPLE_ALTITUDE_CM] / CM_PER_M },
        .roll_rad = numbers[SAMPLE_ROLL_MRAD] / MRAD_PER_RAD,
        .pitch_rad = numbers[SAMPLE_PITCH_MRAD] / MRAD_PER_RAD,
        .yaw_rad = numbers[SAMPLE_YAW_MRAD] / MRAD_PER_RAD,
        .north_m_s = numbers[SAMPLE_NORTH_CM_S] / CM_PER_M,
        .east_m_s = numbers[SAMPLE_EAST_CM_S] / CM_PER_M,
        .down_m_s = numbers[SAMPLE_DOWN_CM_S] / CM_PER_M,
        .battery_pct = numbers[SAMPLE_BATTERY_PCT] < 0 ? NAN : numbers[SAMPLE_BATTERY_PCT],
        .mode = (enum vehicle_mode)sample->numbers[SAMPLE_MODE],
    };
    return geo_is_valid(status->position.point) && numbers[SAMPLE_MODE] >= 0 &&
           numbers[SAMPLE_MODE] <= MODE_MANUAL;
}

/* Drops the spurious digits that floating-point conversions have added. */
static double rounded(double value, double parts)
{
    return round(value * parts) / parts + 0.0;
}

json_t *sample_describe_place(struct geo_point place)
{
    if (!geo_is_fix(place)) {
        return NULL;
    }
    return json_pack("{s:f, s:f}", "latitude", rounded(place.latitude_deg, 1e7), "longitude",
                     rounded(place.longitude_deg, 1e7));
}

json_t *sample_describe_position(const struct mesh_position *position)
{
    json_t *described = sample_describe_place(position->point);

    json_attach(described, "altitude", json_real_unless_nan(rounded(position->altitude_m, 100)));
    json_attach(described, "height", json_real(rounded(position->height_m, 100)));
    return described;
}

json_t *sample_describe(const struct mesh_status *status)
{
    json_t *described = json_pack("{s:I}", "time", (json_int_t)status->time_ms);

    json_attach(described, "battery", json_real_unless_nan(status->battery_pct));
    json_attach(described, "position", sample_describe_position(&status->position));
    json_attach(described, "attitude",
                json_pack("{s:o*, s:o*, s:f}", "roll", json_real_unless_nan(status->roll_rad),
                          "pitch", json_real_unless_nan(status->pitch_rad), "yaw",
                          rounded(status->yaw_rad, 1000)));
    if (!isnan(status->north_m_s)) {
        json_attach(described, "speed",
                    json_pack("{s:f, s:f, s:f}", "x", status->north_m_s, "y", status->east_m_s, "z",
                              status->down_m_s));
    }
    json_attach(described, "mode", json_string(vehicle_mode_name(status->mode)));
    return described;
}

static double number_in(const json_t *described, const char *group, const char *key)
{
    return json_number_value(json_object_get(json_object_get(described, group), key));
}

struct mesh_sample sample_of_description(const json_t *described)
{
    const json_t *battery = json_object_get(described, "battery");
    struct mesh_status status = {
        .time_ms = json_integer_at(described, "time"),
        .position = { { number_in(described, "position", "latitude"),
                        number_in(described, "position", "longitude") },
                      number_in(described, "position", "height"),
                      number_in(described, "position", "altitude") },
        .roll_rad = number_in(described, "attitude", "roll"),
        .pitch_rad = number_in(described, "attitude", "pitch"),
        .yaw_rad = number_in(described, "attitude", "yaw"),
        .north_m_s = number_in(described, "speed", "x"),
        .east_m_s = number_in(described, "speed", "y"),
        .down_m_s = number_in(described, "speed", "z"),
        .battery_pct = battery ? json_number_value(battery) : NAN,
    };

    while (status.mode < MODE_MANUAL &&
           strcmp(vehicle_mode_name(status.mode), json_text_at(described, "mode")) != 0) {
        status.mode++;
    }
    return sample_of_status(&status);
}
