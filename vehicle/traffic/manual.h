/* Being driven by hand where heights are shared: along claimed lines like any other vehicle, so it
 * stops to change direction. */
#pragma once

#include "vehicle/manual/limits.h"

/* As much of the wish as its claim allows. `limit` is set if another vehicle holds it back. */
struct velocity driving_limit(struct vehicle *vehicle, struct velocity wished, const char **limit);
