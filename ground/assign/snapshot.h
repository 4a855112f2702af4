/* What a policy is told of the fleet and the open mission. */
#pragma once

#include "ground/state.h"

/* All but the policy and its bundle. */
struct plan_request picture_take(struct ground *ground);

/* Whether a policy would be offered the vehicle. */
bool picture_has_vehicle(struct ground *ground, const struct member *member);
