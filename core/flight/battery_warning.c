#include "core/flight/battery_warning.h"

const char *battery_warning_text(enum battery_warning warning)
{
    static const char *const texts[BATTERY_WARNING_COUNT] = {
        [BATTERY_WARNING_NO_VOLTAGE] =
            "its autopilot reports no battery voltage: connect the pack, and check the monitor",
        [BATTERY_WARNING_WRONG_PACK] =
            "its voltage is too high for its pack: correct its battery-pack setting",
        [BATTERY_WARNING_UNNAMED_PACK] =
            "its voltage cannot tell a full pack from an empty pack of more cells: set "
            "battery-pack in its settings.ini, such as 6S-LiPo",
        [BATTERY_WARNING_NOT_FULL] =
            "its pack was not full: fit a full pack, or calibrate the voltage monitor",
        [BATTERY_WARNING_NO_CURRENT] =
            "its current sensor reads nothing, so its level goes by the time flown: repair the "
            "sensor",
        [BATTERY_WARNING_LITTLE_CURRENT] =
            "it counts less charge than its time flown should take, so its level goes by the time: "
            "calibrate the current sensor, or correct the endurance setting",
        [BATTERY_WARNING_LOW_VOLTAGE] =
            "its voltage shows less charge than it has counted: replace a worn pack, or correct "
            "its battery-pack setting",
        [BATTERY_WARNING_NO_RECORD] =
            "it restarted in the air with no recent record of its pack, so its level is a cautious "
            "guess: check its disk",
    };

    return texts[warning];
}
