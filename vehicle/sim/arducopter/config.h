/* What a simulated ArduCopter is created with. */
#pragma once

#include "core/geo/rotation.h"
#include "core/mavlink/flight_state.h"
#include "vehicle/sim/landscape.h"
#include "vehicle/sim/pack_model.h"

/* In order of age. The development build has the first of 4.7's new names, and not the rest. The
 * first two only say that they are another autopilot. */
enum copter_firmware {
    COPTER_AS_PX4 = -4,
    COPTER_AS_PLANE,
    COPTER_4_4,
    COPTER_4_5,
    COPTER_4_6,
    COPTER_4_7_DEV,
    COPTER_4_7,
};

enum copter_socket { COPTER_REMOTE_ID, COPTER_GIMBAL, COPTER_GROUND_STATION };
enum { COPTER_COMPONENT_COUNT = COPTER_GROUND_STATION + 1 };

struct copter_component {
    struct mavlink_address address; /* its system is 0 while it is not connected */
    uint8_t type, autopilot;
};

/* What is truly on the camera's memory card. The place and the attitude are the last picture's. */
struct copter_card {
    uint32_t picture_count;
    struct geo_point place;
    struct angles attitude;
};

struct copter_config {
    uint8_t system_id;
    struct geo_point pad;
    double pad_altitude_m;
    double endurance_s; /* of a full battery */
    bool is_cold;       /* it has just been switched on, and not 10 minutes ago */
    struct mavlink_wire wire;
    struct geo_offset wind_m_s; /* the direction in which the air moves */
    struct pack_model_config battery;
    enum copter_firmware firmware;
    uint32_t free_bytes;        /* of its memory; 0 for plenty */
    bool has_camera;            /* in a gimbal */
    struct landscape landscape; /* if there is one, pad_altitude_m should be its altitude there */
};
