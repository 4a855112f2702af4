#include "core/mission/needs_json.h"

#include <stdio.h>

#include "core/base/fields.h"
#include "core/base/memory.h"

json_t *needs_to_json(const struct protocol_needs *needs)
{
    json_t *magnitudes = json_array();

    for (size_t i = 0; i < needs->magnitude_count; i++) {
        json_array_append_new(magnitudes, json_string(needs->magnitudes[i]));
    }
    return json_pack("{s:b, s:o, s:b, s:b}", "sensor", needs->sensor, "magnitudes", magnitudes,
                     "camera", needs->camera, "gimbal", needs->gimbal);
}

static bool read_magnitudes(const json_t *list, struct protocol_needs *needs, struct error *err)
{
    bool ok = json_is_array(list) && json_array_size(list) <= EQUIPMENT_MAX_MAGNITUDES;

    for (size_t i = 0; ok && i < json_array_size(list); i++) {
        const json_t *name = json_array_get(list, i);
        ok = json_string_length(name) > 0 && json_string_length(name) < EQUIPMENT_MAGNITUDE_BYTES;
        if (ok) {
            snprintf(needs->magnitudes[needs->magnitude_count++], EQUIPMENT_MAGNITUDE_BYTES, "%s",
                     json_string_value(name));
        }
    }
    return ok || FAIL(err, ERROR_INVALID, "bad_field",
                      "magnitudes must be a list of up to %d names, of up to %d bytes each",
                      EQUIPMENT_MAX_MAGNITUDES, EQUIPMENT_MAGNITUDE_BYTES - 1);
}

bool needs_from_json(json_t *json, struct protocol_needs *needs, struct error *err)
{
    json_t *magnitudes = NULL;
    const struct field fields[] = {
        { "sensor", .flag = &needs->sensor },
        { "magnitudes", .json = &magnitudes },
        { "camera", .flag = &needs->camera },
        { "gimbal", .flag = &needs->gimbal },
    };

    *needs = (struct protocol_needs){ 0 };
    return fields_read(json, "table of needs", fields, COUNT_OF(fields), err) &&
           (!magnitudes || read_magnitudes(magnitudes, needs, err));
}
