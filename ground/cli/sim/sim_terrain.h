/* Gives the simulator the site's ground, and notices when that ground is changed. */
#pragma once

#include "core/config/data_folder.h"
#include "ground/sim_setup/sim_site.h"

#define SIM_TERRAIN_FILE DATA_RUN "/terrain"

/* Writes SIM_TERRAIN_FILE. The site must have a terrain. */
bool sim_terrain_write(const struct sim_site *site, struct error *err);

/* Whether the stored elevation model, or the datum under it, differs from the site's. */
bool sim_terrain_has_changed(const struct sim_site *site, struct db *fleet);

void sim_terrain_announce(const struct sim_site *site, size_t vehicle_count);
