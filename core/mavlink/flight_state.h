/* Collects an aircraft's state from its autopilot's messages, in SI units. */
#pragma once

#include "core/geo/geo.h"
#include "core/mavlink/frame.h"

/* What the satellite receiver itself says. A figure that it does not give is NAN. */
struct gps_state {
    bool has_fix; /* in three dimensions */
    double satellites;
    double hdop;
    double horizontal_accuracy_m, vertical_accuracy_m; /* one standard deviation */
    struct geo_point place;                            /* GEO_NOWHERE without a fix */
    double altitude_m; /* independent of the barometer; NAN without a fix */
};

/* What the autopilot says of its own estimate. A variance compares a sensor's disagreement with the
 * estimate to the most that the estimator accepts, so at 1 the sensor is rejected. */
struct estimator_state {
    bool has_position;
    bool has_height;
    bool sees_gps_glitch;
    double velocity_variance, position_variance, height_variance, compass_variance;
};

struct flight_state {
    uint32_t custom_mode; /* from the heartbeat; each make of autopilot has its own numbers */
    bool armed;
    enum mav_landed_state landed_state;
    struct geo_point place; /* 0, 0 without a fix */
    double altitude_m;
    double height_m; /* above where it was last armed */
    double north_m_s, east_m_s, down_m_s;
    double roll_rad, pitch_rad, yaw_rad;
    double battery_pct; /* counted down from 100 since the autopilot booted; NAN when unknown */
    double battery_v;   /* NAN when unknown */
    struct gps_state gps;
    struct estimator_state estimator;
    int64_t uptime_ms; /* of the autopilot, at its last position; 0 until then */
};

struct flight_state flight_state_unknown(void);
void flight_state_update(struct flight_state *state, const struct mavlink_message *message);

/* False for the heartbeats of ground stations, cameras and on-board computers on the same link. */
bool mavlink_is_autopilot_heartbeat(const struct mavlink_message *message);

struct geo_point mavlink_to_place(int32_t latitude_e7, int32_t longitude_e7);
int32_t mavlink_from_degrees(double degrees);
