/* Chooses the site that a simulation flies over, and places the vehicles' pads. */
#pragma once

#include "core/config/fleet_defaults.h"
#include "core/geo/terrain.h"
#include "core/site/site.h"
#include "sql/db/db.h"

struct sim_site {
    /* The site from --site. If that has no points: the stored site, or else a built-in field. */
    struct site given;
    struct zones zones;
    double elevation_m;
    struct terrain terrain; /* above sea level; without cells on a flat site */
    int64_t terrain_revision;
    struct geo_point pads[FLEET_MAX_VEHICLES];
    /* Pads stand in rows from west to east, so that few routes home pass over another pad. */
    bool has_pads_abreast;
};

/* Stores `site->given` in the simulation's fleet.db. */
bool sim_site_store(struct sim_site *site, struct db *fleet, struct error *err);

/* Call this next. It fills in the other fields from the stored site. */
bool sim_site_prepare(struct sim_site *site, struct db *fleet, size_t vehicle_count,
                      bool has_pads_abreast, struct error *err);
void sim_site_free(struct sim_site *site);

/* Above the datum. `index` is 0 for vehicle 1. */
double sim_site_pad_height_m(const struct sim_site *site, size_t index);
