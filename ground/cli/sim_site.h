/* The site that a simulation flies over. */
#pragma once

#include "core/formats/site.h"

/* Reads the site file. Do this first, so that a bad one leaves nothing behind. */
bool sim_site_read(const char *path, struct site *site, struct error *err);

/* Stores the points that were read in fleet.db or, if there are none in either, a built-in solar
 * field. Leaves in `site` the points to fly. */
bool sim_site_settle(struct site *site, struct error *err);

/* In a row that runs south from the first point and those near it. */
struct geo_point sim_site_pad(const struct site *site, int64_t id);
