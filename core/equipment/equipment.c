#include "core/equipment/equipment.h"

#include <stdio.h>
#include <string.h>

const struct equipment_magnitude *equipment_find(const struct equipment *equipment,
                                                 const char *magnitude)
{
    for (size_t i = 0; i < equipment->magnitude_count; i++) {
        if (strcmp(equipment->magnitudes[i].name, magnitude) == 0) {
            return &equipment->magnitudes[i];
        }
    }
    return NULL;
}

struct equipment_lack equipment_lack(const struct equipment *equipment,
                                     const struct protocol_needs *needs)
{
    struct equipment_lack lack = { "" };

    if (needs->sensor && equipment->sensor_count == 0) {
        return (struct equipment_lack){ "has no sensor" };
    }
    for (size_t i = 0; i < needs->magnitude_count; i++) {
        if (!equipment_find(equipment, needs->magnitudes[i])) {
            snprintf(lack.text, sizeof lack.text, "has no sensor for %s", needs->magnitudes[i]);
            return lack;
        }
    }
    if (needs->camera && !equipment->camera.has_camera) {
        return (struct equipment_lack){ "has no camera" };
    }
    if (needs->gimbal && !equipment->camera.has_gimbal) {
        return (struct equipment_lack){ "has no gimbal" };
    }
    return lack;
}
