/* What a vehicle says in its slot. */
#pragma once

#include "vehicle/state.h"

/* Speaks if it is its turn. A status is recorded each cycle, whether or not it can be sent. */
void report_tend(struct vehicle *vehicle);
