/* Follows the autopilot's own pre-arm checks: whether they pass, and if not, its reasons. The
 * checks depend on the flight mode, and only a mode that needs a position checks the GPS. */
#pragma once

#include "vehicle/autopilot/dialect.h"
#include "vehicle/autopilot/link.h"

struct prearm {
    const struct dialect *dialect;
    bool is_enabled; /* the user has not switched all the checks off */
    bool passes;
    bool is_settled;      /* the checks have run since the last change */
    char reasons[256];    /* in the autopilot's own words; empty until it gives one */
    bool has_old_reasons; /* the next reason replaces them */
    int64_t changed_ms;
    int64_t next_request_ms;
};

void prearm_hear(struct prearm *prearm, const struct mavlink_message *message, int64_t now_ms);

/* Call when the mode or a parameter changes. */
void prearm_note_change(struct prearm *prearm, int64_t now_ms);

/* Asks for the reasons while the checks fail. Call it only while the aircraft is disarmed. */
void prearm_tend(struct prearm *prearm, struct autopilot_link *link);
