/* The site that a simulation flies over. */
#pragma once

#include "core/config/fleet_defaults.h"
#include "core/site/site.h"

struct sim_site {
    struct site given; /* its file's; or the stored points, or a built-in field, if that has none */
    struct zones zones;
    double elevation_m;
    struct geo_point pads[FLEET_MAX_VEHICLES];
    bool has_pads_abreast; /* so that few ways home lead over another pad */
};

/* Stores what is given in the working directory's fleet.db, and fills in the rest from there. */
bool sim_site_settle(struct sim_site *site, size_t vehicle_count, bool has_pads_abreast,
                     struct error *err);
