/* ArduCopter's flight modes, as a heartbeat's custom_mode numbers them. */
#pragma once

#include <stdint.h>

enum copter_mode {
    COPTER_STABILIZE = 0,
    COPTER_AUTO = 3,
    COPTER_GUIDED = 4,
    COPTER_LOITER = 5,
    COPTER_RTL = 6,
    COPTER_LAND = 9,
    COPTER_BRAKE = 17,
};

/* Returns "GUIDED" and so on, or NULL for a mode that is not listed above. */
const char *copter_mode_name(uint32_t mode);
