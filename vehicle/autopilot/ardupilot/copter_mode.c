#include "vehicle/autopilot/ardupilot/copter_mode.h"

#include "core/base/memory.h"

static const char *const NAMES[] = {
    [COPTER_STABILIZE] = "STABILIZE", [COPTER_AUTO] = "AUTO", [COPTER_GUIDED] = "GUIDED",
    [COPTER_LOITER] = "LOITER",       [COPTER_RTL] = "RTL",   [COPTER_LAND] = "LAND",
    [COPTER_BRAKE] = "BRAKE",
};

const char *copter_mode_name(uint32_t mode)
{
    return mode < COUNT_OF(NAMES) ? NAMES[mode] : NULL;
}
