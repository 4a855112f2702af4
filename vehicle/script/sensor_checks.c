#include "vehicle/script/sensor_checks.h"

void sensor_checks_step(struct sensor_checks *checks)
{
    const struct equipment *equipment = &checks->inventory->equipment;

    if (checks->done_count >= equipment->magnitude_count) {
        return;
    }
    if (!protocol_is_running(checks->protocol)) {
        protocol_start_sensor_check(checks->protocol,
                                    equipment->magnitudes[checks->done_count].name);
    }
    protocol_step_sensor_check(checks->protocol);
    checks->outcomes[checks->done_count] = checks->protocol->bindings.sensor_check;
    checks->done_count += !protocol_is_running(checks->protocol);
}
