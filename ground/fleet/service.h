/* Whether a vehicle may be launched. One that a person may have their hands on waits until an
 * operator releases it. */
#pragma once

#include "ground/state.h"

/* Looks for signs of a battery swap. Call it before the status replaces the member's last. */
void service_notice(struct ground *ground, struct member *member, const struct mesh_status *status);

/* Until it is released again. One that an operator holds stays held. */
void service_withdraw(struct member *member);

void service_set(struct member *member, enum service service);

/* In a simulation, does what the crew would. */
void service_release_by_itself(struct ground *ground, struct member *member);
