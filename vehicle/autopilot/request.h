/* One command or mission upload for the autopilot. The request is repeated until the autopilot
 * accepts it or time runs out, and `state` then says how it ended. A refused request is repeated
 * too, because many refusals, such as a pre-arm check, clear by themselves. */
#pragma once

#include "vehicle/autopilot/dialect.h"
#include "vehicle/autopilot/link.h"

enum { AUTOPILOT_MAX_ITEMS = 64 };

struct mission_item {
    enum mav_command command;
    struct geo_point place; /* 0, 0 means where the aircraft is */
    double height_m;
};

struct request_upload {
    struct mission_item items[AUTOPILOT_MAX_ITEMS];
    size_t count;
    uint16_t first_seq; /* of items[0]; see first_item_seq in struct dialect */
    bool sent_last_item;
    bool is_reading_back;
    size_t read_count; /* how many items have been asked for; 0 while it waits for their count */
};

enum request_state { REQUEST_NONE, REQUEST_PENDING, REQUEST_DONE, REQUEST_FAILED };

/* Zeroed, there is no request. */
struct request {
    enum request_state state;
    const char *action;             /* completes "the autopilot refused to ..." */
    struct mavlink_message opening; /* the message that is repeated until it is answered */
    bool changes_mode;
    enum flight_mode new_mode; /* valid only if changes_mode is set */
    struct request_upload upload;
    int64_t repeat_ms; /* 0 until the opening has been sent */
    int64_t deadline_ms;
    bool is_accepted;
    bool is_refused;
    char complaint[64]; /* the autopilot's own words */
    char failure[128];  /* the reason for REQUEST_FAILED */
};

/* Each request_begin function replaces any request that is pending. Nothing is sent before
 * request_tend, so that no answer can arrive in the middle of a script. */
void request_begin_command(struct request *request, const struct autopilot_link *link,
                           const char *action, struct mavlink_command_long command);

/* For a command that puts the autopilot in `new_mode`. */
void request_begin_mode_change(struct request *request, const struct autopilot_link *link,
                               const char *action, struct mavlink_command_long command,
                               enum flight_mode new_mode);

/* The heights are above the pad. The upload is done once it has been read back correctly. */
void request_begin_upload(struct request *request, const struct autopilot_link *link,
                          const struct mission_item *items, size_t count, uint16_t first_seq);

void request_cancel(struct request *request);

/* `mode` is the autopilot's present mode. Returns true if the message completes the request. */
bool request_hear(struct request *request, struct autopilot_link *link,
                  const struct mavlink_message *message, enum flight_mode mode);

/* Repeats the request, or gives up. Returns true if it has sent the opening message. */
bool request_tend(struct request *request, struct autopilot_link *link);

bool request_is_command(const struct request *request, enum mav_command command);
