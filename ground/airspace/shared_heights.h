/* Separation with shared heights. The vehicles avoid each other by themselves (vehicle/traffic/),
 * so the ground grants every leg. */
#pragma once

#include "ground/airspace/separation.h"

extern const struct separation SHARED_HEIGHTS_ON_THE_GROUND;
