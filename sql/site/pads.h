/* Stores and loads the site's pads. A pad has the id of its vehicle. */
#pragma once

#include "sql/site/points.h"

/* Adds each pad of `site`, or moves the stored pad that has its id. Call it in a transaction. */
bool pads_store(struct db *db, const struct site *site, struct site_changes *changes,
                struct error *err);

/* Appends the pad of vehicle `id` to `site`, or every pad if `id` is 0. */
bool pads_load(struct db *db, int64_t id, struct site *site, struct error *err);
