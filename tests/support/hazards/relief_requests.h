/* Suits seeded requests to a seed's hills, and judges the refusals that the hills cause. A point
 * must be flown if vehicle 1 can reach it with room to spare, by the true ground. */
#pragma once

#include "tests/support/hazards/relief.h"

/* As fleet_try_request, which is all that it is on flat ground. On hills, the request often gets a
 * height above the ground, and is made again without each point that is rightly refused. */
int64_t relief_try_request(struct relief *relief, const char *json, struct error *err);

/* Whether a refusal, or the reason for which a point was given up, blames the hills. */
bool relief_is_blamed(const struct relief *relief, const char *reason);

/* Whether the hills may keep the fleet from this point of a request, or of its report. */
bool relief_may_bar(const struct relief *relief, const json_t *request, const json_t *point);
