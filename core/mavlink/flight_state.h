/* Collects an aircraft's state from its autopilot's messages, in SI units. */
#pragma once

#include "core/geo/geo.h"
#include "core/mavlink/frame.h"

struct flight_state {
    uint32_t custom_mode; /* from the heartbeat; each make of autopilot has its own numbers */
    bool armed;
    enum mav_landed_state landed_state;
    struct geo_point place; /* 0, 0 without a fix */
    double altitude_m;
    double height_m; /* above where it was last armed */
    double north_m_s, east_m_s, down_m_s;
    double roll_rad, pitch_rad, yaw_rad;
    double battery_pct; /* NAN when unknown */
};

struct flight_state flight_state_unknown(void);
void flight_state_update(struct flight_state *state, const struct mavlink_message *message);

/* False for the heartbeats of ground stations, cameras and on-board computers on the same link. */
bool mavlink_is_autopilot_heartbeat(const struct mavlink_message *message);

struct geo_point mavlink_to_place(int32_t latitude_e7, int32_t longitude_e7);
int32_t mavlink_from_degrees(double degrees);
