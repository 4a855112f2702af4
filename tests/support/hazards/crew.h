/* A crew that carries a vehicle back to its pad when the ground asks for that. */
#pragma once

#include "tests/support/fleet.h"

/* Call once a second. */
void crew_tend(struct fleet *fleet);
