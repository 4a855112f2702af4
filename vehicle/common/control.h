/* Who is flying the aircraft. */
#pragma once

/* The vehicle takes orders only under CONTROL_OURS, which it regains once it has landed. */
enum control {
    CONTROL_OURS,      /* this program */
    CONTROL_RETURNING, /* the autopilot, which this program has asked to return to the pad */
    CONTROL_AUTOPILOT, /* the autopilot, which is returning or landing without being asked */
    CONTROL_PILOT,
};
