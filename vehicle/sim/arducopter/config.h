/* What a simulated ArduCopter is created with. */
#pragma once

#include "core/mavlink/flight_state.h"

struct copter_config {
    uint8_t system_id;
    struct geo_point pad;
    double pad_altitude_m;
    double endurance_s; /* of a full battery */
    struct mavlink_wire wire;
    struct geo_offset wind_m_s; /* the direction in which the air moves */
};
