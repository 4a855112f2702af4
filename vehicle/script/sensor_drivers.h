/* Loads the drivers of a vehicle's sensors into a Lua state. Call these in a script_body. */
#pragma once

#include <jansson.h>

#include "core/script/values.h"
#include "vehicle/common/sensor_config.h"

enum { SENSOR_PROBLEM_BYTES = 256 };

/* A sensor whose driver has failed has a problem, and no magnitudes. */
struct sensor_drivers {
    struct equipment equipment;
    struct calibration calibrations[EQUIPMENT_MAX_MAGNITUDES];
    int tables[EQUIPMENT_MAX_MAGNITUDES]; /* the drivers' tables, as references in the registry */
    char problems[EQUIPMENT_MAX_SENSORS][SENSOR_PROBLEM_BYTES];
    bool is_loaded;

    /* Whose driver is running, and so whose port the instrument functions use; or NULL. */
    const struct sensor_config *running;
};

/* Runs each sensor's driver, unless that has been done. `drivers` must be zeroed at first. */
void sensor_drivers_load(lua_State *lua, struct sensor_drivers *drivers,
                         const struct sensor_configs *sensors, const json_t *bundle);
