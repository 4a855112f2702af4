/* Finds out what the autopilot is, from its heartbeat and its version. Commands, mode numbers and
 * parameters mean different things to other autopilots, so the link carries none of them until the
 * dialect has recognised this one. */
#pragma once

#include "vehicle/autopilot/dialect.h"
#include "vehicle/autopilot/link.h"

struct identity {
    const struct dialect *dialect;
    struct firmware firmware;
    struct mavlink_heartbeat heartbeat;
    struct mavlink_autopilot_version version; /* zeroed until it is given */
    bool signs;                               /* its last heartbeat was signed */
    int unanswered_count;
    int64_t next_request_ms;
};

/* Takes the autopilot's messages. Returns true if the firmware is not the one that it was. */
bool identity_hear(struct identity *identity, struct autopilot_link *link,
                   const struct mavlink_message *message);

/* Asks for the version. It asks again while the aircraft is disarmed, because the autopilot can be
 * given new firmware while this program runs. */
void identity_tend(struct identity *identity, struct autopilot_link *link, bool is_armed);

/* The autopilot signs its messages, and ignores this program's, which are unsigned. */
bool identity_needs_signing(const struct identity *identity);
