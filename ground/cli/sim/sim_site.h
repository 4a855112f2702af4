/* Chooses the site that a simulation flies over, and places the vehicles' pads. */
#pragma once

#include "core/config/fleet_defaults.h"
#include "core/site/site.h"

struct sim_site {
    /* The site from --site. If that has no points: the stored site, or else a built-in field. */
    struct site given;
    struct zones zones;
    double elevation_m;
    struct geo_point pads[FLEET_MAX_VEHICLES];
    /* Pads stand in rows from west to east, so that few routes home pass over another pad. */
    bool has_pads_abreast;
};

/* Stores `site->given` in the working directory's fleet.db, and fills in the other fields from the
 * stored site. */
bool sim_site_prepare(struct sim_site *site, size_t vehicle_count, bool has_pads_abreast,
                      struct error *err);
