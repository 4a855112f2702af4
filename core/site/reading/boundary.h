/* Makes a polygon of a path that was drawn, walked or flown round something. */
#pragma once

#include "core/site/site.h"

/* The distance between the path's ends, as a share of its length. */
double boundary_gap_share(const struct shape *path);

/* Leaves out what a GPS receiver adds to a track: the wandering while it stands still, small loops,
 * and the overshoot past the start. Fails if the path is not one loop. `path` has one ring. */
bool boundary_tidy(struct shape *path, struct error *err);
