/* The site's areas, among them its fence and its keep-out areas. */
#pragma once

#include "sql/site/points.h"

/* As points_store. A new fence takes the place of the old, which stays as a plain area. */
bool areas_store(struct db *db, struct site *site, struct site_changes *changes, struct error *err);

/* Appends the area with this id, or for 0 all of them in order. */
bool areas_load(struct db *db, int64_t id, struct site *site, struct error *err);

bool areas_load_zones(struct db *db, struct zones *zones, struct error *err);

/* It rises with each change to the zones, from 0 for a site that has never had any. */
bool areas_revision(struct db *db, int64_t *revision, struct error *err);
