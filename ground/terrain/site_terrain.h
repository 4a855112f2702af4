/* Reads the site's terrain for the ground, as heights above the datum, with the vehicles' copy. */
#pragma once

#include "ground/fleet/fleet_state.h"

/* Tells one terrain from another. Zeroed if the site has none. */
struct site_terrain_version {
    int64_t revision;
    double datum_m;
};

struct site_terrain {
    struct site_terrain_version version;
    bool is_declared_flat;
    bool is_loaded; /* Otherwise the version is the known one, and the rest is zeroed. */
    struct terrain heights;
    struct terrain_copy copy;
};

bool site_terrain_is_same_version(struct site_terrain_version a, struct site_terrain_version b);

/* Set the terrain's version to the known one first, or zero it. `elevation_m` is the site's, or
 * NAN. This is for a task of the store. */
bool site_terrain_read(struct site_terrain *terrain, const struct flight_limits *limits,
                       double elevation_m, struct db *db, struct error *err);

/* Moves the heights and the copy into the fleet, in place of the fleet's own. */
void site_terrain_apply(struct site_terrain *terrain, struct fleet_state *fleet);

void site_terrain_release(struct site_terrain *terrain);
