#include "vehicle/autopilot/ardupilot/copter_firmware.h"

#include <stdio.h>

#include "core/base/memory.h"

enum { MAJOR = 4, OLDEST_MINOR = 5, NEWEST_MINOR = 7 };

/* A version's last byte. Betas and release candidates lie between these two. */
enum { DEVELOPMENT = 0, RELEASE = 255 };

/* ArduPilot's firmware for each range of MAV_TYPE. NULL stands for ArduCopter on a multirotor. */
static const struct {
    uint8_t first, last;
    const char *name;
} VEHICLES[] = {
    { 0, 0, "ArduPilot with no frame set" },
    { 1, 1, "ArduPlane" },
    { 2, 3, NULL },
    { 4, 4, "ArduCopter on a helicopter" },
    { 5, 5, "AntennaTracker" },
    { 7, 7, "Blimp" },
    { 10, 11, "ArduRover" },
    { 12, 12, "ArduSub" },
    { 13, 15, NULL },
    { 19, 25, "ArduPlane" },
    { 29, 29, NULL },
    { 35, 35, NULL },
    { 43, 43, NULL },
};

static const char *other_vehicle(uint8_t type)
{
    for (size_t i = 0; i < COUNT_OF(VEHICLES); i++) {
        if (type >= VEHICLES[i].first && type <= VEHICLES[i].last) {
            return VEHICLES[i].name;
        }
    }
    return "ArduPilot on another kind of vehicle";
}

static struct firmware identify_version(uint32_t version)
{
    uint8_t major = version >> 24;
    uint8_t minor = version >> 16 & UINT8_MAX;
    uint8_t stage = version & UINT8_MAX;
    bool is_supported = major == MAJOR && minor >= OLDEST_MINOR && minor <= NEWEST_MINOR;
    const char *unreleased = stage == DEVELOPMENT ? "-dev" : "-beta";
    struct firmware firmware = { .support = is_supported ? FIRMWARE_SUPPORTED : FIRMWARE_REFUSED };

    snprintf(firmware.name, sizeof firmware.name, "ArduCopter %u.%u.%u%s", major, minor,
             version >> 8 & UINT8_MAX, stage == RELEASE ? "" : unreleased);
    return firmware;
}

struct firmware copter_identify(const struct mavlink_heartbeat *heartbeat, uint32_t version)
{
    struct firmware other = { .support = FIRMWARE_REFUSED };

    if (heartbeat->autopilot == MAV_AUTOPILOT_PX4) {
        snprintf(other.name, sizeof other.name, "PX4");
    } else if (heartbeat->autopilot != MAV_AUTOPILOT_ARDUPILOTMEGA) {
        snprintf(other.name, sizeof other.name, "another make (MAV_AUTOPILOT %u)",
                 heartbeat->autopilot);
    } else if (other_vehicle(heartbeat->type)) {
        snprintf(other.name, sizeof other.name, "%s", other_vehicle(heartbeat->type));
    } else {
        return version ? identify_version(version)
                       : (struct firmware){ FIRMWARE_UNKNOWN, "ArduCopter" };
    }
    return other;
}
