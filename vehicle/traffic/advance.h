/* Getting along the leg that steering has chosen: what to claim next, and how far to send the
 * autopilot. */
#pragma once

#include "vehicle/traffic/obstacles.h"

/* Gives up what it no longer needs, and asks for more, or says what it waits for. */
void advance_claim(struct vehicle *vehicle, const struct scene *scene);

/* Sets the steering's aim, within what is held. */
void advance_aim(struct vehicle *vehicle);

/* On its way up to the height at which it will cross. */
bool advance_is_climbing(const struct vehicle *vehicle);

/* The highest that it could go if it stayed where it is, or if its autopilot returned. */
double advance_highest_m(const struct vehicle *vehicle);
