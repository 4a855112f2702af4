/* Decides when manual control begins and ends. A session begins when a controller moves a stick or
 * presses a key, if the ground permits it. The flying itself is in manual/. */
#pragma once

#include "vehicle/orders/orders.h"
#include "vehicle/radio/ground_contact.h"
#include "vehicle/safety/readiness.h"

struct manual_session {
    struct orders *orders;
    const struct readiness *readiness;
    const struct ground_contact *ground;
    struct manual_input *input;
    struct manual *manual;
    struct manual_outputs *outputs;

    bool is_permitted;   /* by the ground's latest beacon */
    bool hears_fleet;    /* it knows where every airborne vehicle is */
    bool needs_clean_up; /* a session has begun, and has not been cleaned up after */
    bool needs_release;  /* the stick and keys must be released before they can begin a session */
};

void manual_session_init(struct manual_session *session, struct orders *orders,
                         const struct readiness *readiness, const struct ground_contact *ground,
                         struct manual_input *input, struct manual *manual,
                         struct manual_outputs *outputs);

/* Ends a session that the ground does not permit. */
void manual_session_permit(struct manual_session *session, bool is_permitted);

/* Ends a session if another vehicle is flying that this vehicle cannot hear, and so cannot avoid.
 */
void manual_session_note_coverage(struct manual_session *session, bool hears_fleet);

/* A NULL move means that the input has expired. Returns true if the move has replaced the vehicle's
 * order with manual control. */
bool manual_session_hear_move(struct manual_session *session, const struct teleop_move *move);

/* A NULL name means that the controller has gone. */
void manual_session_hear_controller(struct manual_session *session, const char *name);

/* Call at every step. It flies during a session, and cleans up after the session has ended. */
void manual_session_tend(struct manual_session *session);
