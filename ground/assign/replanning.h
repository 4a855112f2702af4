/* When the policy is asked, and what is kept of its answer. */
#pragma once

#include "ground/state.h"

/* Forgets all that was planned, for a mission that opens or is resumed. */
void planning_restart(struct ground *ground);
void planning_release(struct planning *planning);

/* The picture has changed: ask at once. */
void planning_refresh(struct ground *ground);

/* An answer is due or owed, so a free vehicle may yet get a point. */
bool planning_is_pending(const struct ground *ground);

/* The vehicle's next point in the latest plan that is still open and nobody's; or NULL. */
const struct open_point *planning_next_point(struct ground *ground, const struct member *member);

/* A vehicle is without work: ask in a while, if nothing asks sooner. The second does not disturb a
 * plan that has every point and is being flown. */
void planning_offer_again(struct ground *ground);
void planning_offer_what_is_left(struct ground *ground);

/* No vehicle can be used: says why, and gives the mission up if that lasts. */
void planning_wait_for_vehicles(struct ground *ground);
