/* Whether the site lets a point be measured at all, whatever the batteries. */
#pragma once

#include "ground/state.h"

/* By any of the `vehicles`, a bit for each. The message follows the word "it". */
bool reach_allows(struct ground *ground, const struct open_point *point, uint64_t vehicles,
                  struct error *why);
