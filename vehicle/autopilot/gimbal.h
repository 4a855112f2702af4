/* Points the aircraft's first gimbal through the autopilot, and knows where the camera looks. */
#pragma once

#include "core/mavlink/flight_state.h"
#include "vehicle/autopilot/camera_dialect.h"
#include "vehicle/autopilot/request.h"

struct gimbal {
    const struct camera_dialect *dialect;
    struct device_search search;
    struct mavlink_gimbal_manager_information limits;

    struct angles attitude; /* of the camera, but with its yaw counted from the aircraft's nose */
    double nose_rad;        /* the aircraft's yaw at that time */
    int64_t attitude_heard_ms;
    int64_t next_stream_request_ms;

    enum request_state state;
    const char *failure; /* why the state is REQUEST_FAILED */
    double pitch_deg;
    double heading_deg; /* NAN to follow the nose */
    bool is_accepted, is_refused;
    int64_t sent_ms, travel_ms, deadline_ms;
    int64_t off_target_ms; /* when it was last seen away from the target */

    uint32_t flight_mode; /* the autopilot's, as last heard */
    bool is_off_aim;      /* by its latest report, while it is in use */

    bool is_in_use;      /* it has been pointed, and not yet released */
    int64_t level_at_ms; /* 0 unless it has been released, and is still to be levelled */
};

void gimbal_init(struct gimbal *gimbal, const struct camera_dialect *dialect);
void gimbal_hear(struct gimbal *gimbal, struct autopilot_link *link,
                 const struct mavlink_message *message, const struct flight_state *aircraft);
void gimbal_tend(struct gimbal *gimbal, struct autopilot_link *link,
                 const struct flight_state *aircraft);

/* A mount that cannot pitch does not count as a gimbal. */
bool gimbal_is_fitted(const struct gimbal *gimbal);
bool gimbal_can_pan(const struct gimbal *gimbal);

/* Whether the pitch is within the gimbal's limits, to which the autopilot would silently cut it. */
bool gimbal_can_pitch_to(const struct gimbal *gimbal, double pitch_deg);

/* The pitch is from the horizon, negative downwards. The heading is from true north, and must be
 * NAN unless the gimbal can pan. The aircraft is never turned. `state` says how the request ends.
 * The aim is held until gimbal_release: if it is lost, the request becomes pending again. */
void gimbal_point(struct gimbal *gimbal, struct autopilot_link *link, double pitch_deg,
                  double heading_deg);

/* Tries again for an aim that has failed. */
void gimbal_retry(struct gimbal *gimbal, struct autopilot_link *link);

/* REQUEST_DONE if the gimbal is on its aim, or has none to hold. */
enum request_state gimbal_aim_state(const struct gimbal *gimbal);

/* Ends any request. A gimbal that has been pointed is levelled a few seconds later, facing the
 * nose, so that the aircraft does not land on its lens. */
void gimbal_release(struct gimbal *gimbal, int64_t now_ms);

/* False if there is a gimbal, and it has not reported its attitude lately. */
bool gimbal_knows_attitude(const struct gimbal *gimbal, int64_t now_ms);

/* The camera's angles, as rotation_of_camera takes them. A camera without a gimbal is taken to look
 * straight down from the airframe, with the top of the picture towards the nose. */
struct angles gimbal_camera_attitude(const struct gimbal *gimbal, struct angles aircraft);
