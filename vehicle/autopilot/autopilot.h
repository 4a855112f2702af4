/* The autopilot as the rest of the program sees it, whatever its make: what it has reported, and
 * what it can be asked to do. Other modules may read the fields, but only this module writes them.
 * Heights are above the site's datum unless a comment says otherwise. */
#pragma once

#include "core/mavlink/flight_state.h"
#include "vehicle/autopilot/camera.h"
#include "vehicle/autopilot/fence_upload.h"
#include "vehicle/autopilot/height_trim.h"
#include "vehicle/autopilot/identity.h"
#include "vehicle/autopilot/parameters.h"
#include "vehicle/autopilot/planner_memory.h"
#include "vehicle/autopilot/position_trust.h"
#include "vehicle/autopilot/prearm.h"
#include "vehicle/autopilot/request.h"
#include "vehicle/battery/gauge.h"
#include "vehicle/common/config.h"

enum { AUTOPILOT_STREAM_COUNT = 6 };

struct velocity {
    struct geo_offset level_m_s;
    double up_m_s;
};

struct autopilot {
    const struct dialect *dialect;
    double pad_height_m;
    struct mavlink_reader reader;
    struct autopilot_link link;
    struct request request;
    struct fence_upload fence_upload;
    struct planner_memory planner_memory;
    struct identity identity;
    struct parameters parameters;
    struct height_trim trim;
    struct prearm prearm;
    struct gimbal gimbal;
    struct camera camera;
    double held_heading_deg; /* NAN while the autopilot chooses where the nose points */

    struct flight_state state; /* its height_m is above the pad */
    struct geo_point home;     /* where the autopilot would return to; NAN until that is known */
    int64_t gps_offset_ms;     /* UNIX time minus this computer's time; 0 until it is known */
    struct position_trust trust;
    int64_t stream_heard_ms[AUTOPILOT_STREAM_COUNT];
    bool is_stream_slow[AUTOPILOT_STREAM_COUNT]; /* its latest message came late */
    int64_t next_heartbeat_ms;

    bool has_pack_setting; /* if not, the gauge's pack comes from the parameters */
    struct gauge gauge;    /* go by its level, and not by the percentage in `state` */
    bool has_new_battery_reading;

    enum flight_mode mode;
    bool mode_is_ours;          /* this program asked for the mode, or may have before a restart */
    int64_t mode_overridden_ms; /* when a pilot or a failsafe last changed the mode */
    int64_t mode_requested_ms[FLIGHT_MODE_COUNT];
};

void autopilot_init(struct autopilot *autopilot, const struct dialect *dialect,
                    const struct vehicle_config *config);
void autopilot_set_time(struct autopilot *autopilot, int64_t now_ms);
void autopilot_set_endurance(struct autopilot *autopilot, double endurance_s);
void autopilot_hear(struct autopilot *autopilot, const uint8_t *bytes, size_t length);

/* Sends heartbeats, asks for whatever is missing, and repeats the request and the fence upload.
 * Call it several times a second. */
void autopilot_tend(struct autopilot *autopilot);

/* Each of these replaces any pending request. `autopilot->request` says how the request ends. */
void autopilot_request_mode(struct autopilot *autopilot, enum flight_mode mode);
void autopilot_request_arming(struct autopilot *autopilot);
void autopilot_request_take_off(struct autopilot *autopilot, float above_pad_m); /* when guided */
void autopilot_request_upload(struct autopilot *autopilot, const struct mission_item *items,
                              size_t count);
void autopilot_request_rewind(struct autopilot *autopilot); /* to the mission's first item */
void autopilot_request_mission_start(struct autopilot *autopilot);

/* Does nothing if the autopilot is already in that mode, or if another request is pending. */
void autopilot_request_mode_if_idle(struct autopilot *autopilot, enum flight_mode mode);

void autopilot_cancel_request(struct autopilot *autopilot);
bool autopilot_has_pending_request(const struct autopilot *autopilot);

/* If the site has zones, the fence's parameters must be safe too. The reach is the distance from
 * home to the farthest place that the site allows. */
void autopilot_set_site(struct autopilot *autopilot, bool has_zones, double reach_m);

/* Call when the config's heights may have changed. If they follow the ground's lift, the return
 * height and the fence's ceiling are corrected even if this program may change nothing else. */
void autopilot_set_heights(struct autopilot *autopilot, const struct vehicle_config *config,
                           struct parameter_lift lift);

/* Above the pad. It is 0 if the autopilot enforces no ceiling, and NAN until that is known. */
double autopilot_fence_ceiling_m(const struct autopilot *autopilot);

/* Makes the autopilot's failsafes land in place, or return. The second says what they would do. */
void autopilot_choose_failsafes(struct autopilot *autopilot, bool lands_in_place);
bool autopilot_failsafes_land(const struct autopilot *autopilot);

/* While a return is forbidden, the failsafes land in place whatever has been chosen. */
void autopilot_forbid_return(struct autopilot *autopilot, bool is_forbidden);

/* Returns whether the autopilot is known to have the memory to return round the zones that reach
 * the height. If not, it is asked until it has, or until other zones are offered. */
bool autopilot_offer_zones(struct autopilot *autopilot, const struct zones *zones, double height_m);

/* Replaces any fence upload that is pending, and leaves the pending request alone. */
void autopilot_upload_fence(struct autopilot *autopilot, const struct zones *zones);

/* For guided mode. A velocity is not acknowledged, and the autopilot drops it after the dialect's
 * velocity_timeout_s. */
void autopilot_send_velocity(struct autopilot *autopilot, struct velocity velocity,
                             double turn_rad_s);

/* For guided mode. The autopilot flies straight there and stays, even if this computer dies. */
void autopilot_send_position(struct autopilot *autopilot, struct geo_point place, double height_m);

/* Every later position comes with this heading for the nose, from true north. NAN ends that. */
void autopilot_hold_heading(struct autopilot *autopilot, double heading_deg);

/* Corrects the barometer by one step. See height_trim_add. */
void autopilot_trim_height(struct autopilot *autopilot, double step_m);

/* Sends a command once, without waiting for an acknowledgement. */
void autopilot_send_command(struct autopilot *autopilot, enum mav_command command, float param1,
                            float param2);

/* Whether the aircraft has a camera, and a gimbal that can pitch. Both are false for the first
 * seconds of the link, until autopilot_knows_payload. */
bool autopilot_has_camera(const struct autopilot *autopilot);
bool autopilot_has_gimbal(const struct autopilot *autopilot);
bool autopilot_knows_payload(const struct autopilot *autopilot);

/* See camera_shoot, gimbal_point and camera_collect. These leave the pending request alone. */
void autopilot_shoot(struct autopilot *autopilot);
void autopilot_point_gimbal(struct autopilot *autopilot, double pitch_deg, double heading_deg);
bool autopilot_collect_picture(struct autopilot *autopilot, struct picture *picture);
void autopilot_forget_pictures(struct autopilot *autopilot);

/* See camera_release and gimbal_release. */
void autopilot_release_camera(struct autopilot *autopilot);

struct mesh_position autopilot_position(const struct autopilot *autopilot);

/* How long ago a message of this stream last arrived; INT64_MAX for a message that is no stream. */
int64_t autopilot_message_age_ms(const struct autopilot *autopilot, enum mavlink_id id);

/* Every stream is fresh, and the autopilot has a position that can be used, if only to fly home. */
bool autopilot_is_ready(const struct autopilot *autopilot);

/* The autopilot is heard, and says that its position is lost, or is too poor to work by. */
bool autopilot_doubts_position(const struct autopilot *autopilot);

/* The autopilot is heard, so its mode and its height are known, but its place is a guess. */
bool autopilot_has_lost_position(const struct autopilot *autopilot);

/* The autopilot is ready, and its position is recent enough to steer by. */
bool autopilot_has_fresh_position(const struct autopilot *autopilot);

/* Another component's heartbeats could keep the autopilot from noticing that this computer died. */
bool autopilot_could_miss_dead_computer(const struct autopilot *autopilot);

/* On the ground, armed or not. */
bool autopilot_is_on_ground(const struct autopilot *autopilot);

/* On the ground and disarmed. */
bool autopilot_is_landed(const struct autopilot *autopilot);

/* It has no horizontal speed. It may still be climbing or descending. */
bool autopilot_has_stopped(const struct autopilot *autopilot);
