/* Shows what a simulated fleet is really doing, to explain a seed that fails. */
#pragma once

#include "tests/support/fleet_parts.h"

/* Prints a line for each vehicle that the environment names, as in TRACE=1,3. */
void trace_print(const struct fleet *fleet);
