/* The MAVLink connection to the autopilot: who is at each end, and whether the autopilot's
 * heartbeat is still heard. */
#pragma once

#include "core/mavlink/frame.h"

/* The autopilot's heartbeat, or any of its streams, counts as lost after this long. */
enum { LINK_STALE_MS = 5000 };

struct autopilot_link {
    struct mavlink_writer writer;
    struct mavlink_address peer; /* the autopilot; its system is 0 until it has been heard */
    int64_t now_ms;
    int64_t first_heartbeat_ms;
    int64_t last_heartbeat_ms;
};

void link_set_time(struct autopilot_link *link, int64_t now_ms);

/* Returns whether the message is from the autopilot. The first autopilot to send a heartbeat
 * becomes the peer, and this computer takes that autopilot's system id. */
bool link_admit(struct autopilot_link *link, const struct mavlink_message *message);

void link_note_heartbeat(struct autopilot_link *link);

/* While the autopilot is not heard, this program sends it no heartbeats and no requests. The
 * autopilot then misses this computer and returns by itself. That is the safe outcome, because this
 * program could not see a pilot take over. */
bool link_is_heard(const struct autopilot_link *link);

/* Whether a reply with this target is meant for this computer. A ground station on the same link
 * gets replies too. A target of 0 means everybody. */
bool link_is_for_us(const struct autopilot_link *link, uint8_t system, uint8_t component);

/* Returns the command as a message that is addressed to the autopilot. */
struct mavlink_message link_address_command(const struct autopilot_link *link,
                                            struct mavlink_command_long command);

void link_send(struct autopilot_link *link, struct mavlink_message message);
