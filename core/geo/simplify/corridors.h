/* Reopens the way to places that a simplification has cut off. */
#pragma once

#include "core/geo/outlines.h"
#include "core/geo/simplify/worth.h"

/* Looks for routes between the outlines, from `home` to each target at `height_m`, and adds anchors
 * where the flown zones block them. Returns whether it has added any. */
bool corridors_anchor(struct worth *worth, const struct outlines *outlines,
                      const struct zones *flown, double height_m, struct geo_offset home,
                      const struct geo_offset *targets, size_t target_count);
