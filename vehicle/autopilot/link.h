/* Our end of the link to the autopilot: what it has told us, and one request to it at a time. */
#pragma once

#include "core/mavlink/flight_state.h"
#include "vehicle/autopilot/ardupilot_parameters.h"
#include "vehicle/autopilot/fence_upload.h"

enum { AUTOPILOT_MAX_ITEMS = 64 };

struct mission_item {
    enum mav_command command;
    struct geo_point place; /* 0, 0 for where the aircraft is */
    double height_m;
};

enum request_state { REQUEST_NONE, REQUEST_PENDING, REQUEST_DONE, REQUEST_FAILED };

struct autopilot_request {
    enum request_state state;
    const char *what;               /* ends "the autopilot refused to ..." */
    struct mavlink_message opening; /* repeated until it is answered */
    struct mission_item items[AUTOPILOT_MAX_ITEMS];
    size_t item_count;
    bool sent_last_item;
    bool is_reading_back;
    size_t reading_item; /* the item that is being read back; 0 for the count */
    int64_t repeat_ms;
    int64_t deadline_ms;
    bool accepted;
    bool refused;
    char complaint[64]; /* the autopilot's own words */
    char failure[128];
};

struct autopilot {
    struct mavlink_reader reader;
    struct mavlink_writer writer;
    struct mavlink_address address; /* system 0 until it is heard, and then nothing is sent */
    struct flight_state state;
    struct geo_point home; /* to which it would return; NAN until that is known */
    struct autopilot_request request;
    struct fence_upload fence;
    struct parameters parameters;
    bool mode_is_ours;     /* we asked for it, or could have before a restart */
    int64_t mode_taken_ms; /* when somebody else last changed it */
    int64_t mode_asked_ms[COPTER_BRAKE + 1];
    int64_t gps_offset_ms; /* UNIX time less ours; 0 while it is unknown */
    int64_t now_ms;
    int64_t met_ms;
    int64_t beat_ms;
    int64_t beat_heard_ms;
    int64_t heard_ms[4]; /* each of the streams that we ask for */
};

void autopilot_init(struct autopilot *autopilot, struct mavlink_wire wire,
                    struct parameters parameters);
void autopilot_hear(struct autopilot *autopilot, int64_t now_ms, const uint8_t *bytes,
                    size_t length);

/* Sends heartbeats, asks for missing streams and repeats the request. Call several times a second.
 */
void autopilot_tend(struct autopilot *autopilot, int64_t now_ms);

/* For GUIDED. It is not acknowledged, and lapses after 3 s. */
void autopilot_send_velocity(struct autopilot *autopilot, struct geo_offset level_m_s,
                             double up_m_s, double turn_rad_s);

/* For GUIDED too. It flies straight there and stays, whatever becomes of us. */
void autopilot_send_position(struct autopilot *autopilot, struct geo_point place, double height_m);

/* While it is not, we neither beat nor command: it must miss us too and return, and we would not
 * see a pilot take over. */
bool autopilot_is_heard(const struct autopilot *autopilot);

/* All that it tells us is fresh, and it knows where it is. */
bool autopilot_is_ready(const struct autopilot *autopilot);

/* Its position is fresh enough to steer by. */
bool autopilot_is_followed(const struct autopilot *autopilot);

/* On the ground and disarmed. */
bool autopilot_is_landed(const struct autopilot *autopilot);

/* Over the ground; it may be climbing or descending. */
bool autopilot_has_stopped(const struct autopilot *autopilot);
