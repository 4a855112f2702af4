/* Recognises the versions of ArduCopter that are supported, and names any other autopilot. */
#pragma once

#include "vehicle/autopilot/dialect.h"

#define COPTER_SUPPORTED_FIRMWARE "ArduCopter 4.5 to 4.7 on a multirotor"

/* See `identify` in struct dialect. */
struct firmware copter_identify(const struct mavlink_heartbeat *heartbeat, uint32_t version);
