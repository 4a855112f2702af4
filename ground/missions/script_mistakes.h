/* Notices that a mission's protocol has a mistake that would end every order, so that no more
 * aircraft are launched for it. A zeroed struct has seen no mistake. */
#pragma once

#include "core/mesh/message.h"

struct script_mistakes {
    char reason[sizeof((struct mesh_failure *)0)->reason]; /* The latest since a point was done. */
    uint32_t edition_label;                                /* Of the scripts that made it. */
};

/* Takes the reason for which an order failed. Returns true if it is a mistake in the protocol, and
 * the same edition of the scripts has made it before. */
bool script_mistakes_note(struct script_mistakes *mistakes, const char *protocol,
                          uint32_t edition_label, const char *reason);
