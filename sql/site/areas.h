/* Stores and loads the site's areas, including its fence and its keep-out areas. */
#pragma once

#include "sql/site/points.h"

/* Works like points_store. A new fence replaces the old fence, which is kept as an ordinary
 * area. */
bool areas_store(struct db *db, struct site *site, struct site_changes *changes, struct error *err);

/* Appends area `id` to `site`, or every area in order of id if `id` is 0. */
bool areas_load(struct db *db, int64_t id, struct site *site, struct error *err);

bool areas_load_outlines(struct db *db, struct outlines *outlines, struct error *err);

/* The revision rises with each change to the zones. It is 0 if the site has never had a zone. */
bool areas_revision(struct db *db, int64_t *revision, struct error *err);
