/* Stores and loads the site as a whole. The API and the command line both change the site through
 * these functions. */
#pragma once

#include "sql/site/areas.h"
#include "sql/site/geofence.h"
#include "sql/site/pads.h"

/* Stores all of `site`, or nothing. A dry run stores nothing, but still fills in the ids. Fails if
 * no zones could be flown, or if they would forbid the pad of a vehicle that is flying. */
bool site_store(struct db *db, struct site *site, bool is_dry_run, struct site_changes *changes,
                struct error *err);

/* Loads the areas, pads and elevation, and the points too if `with_points`. */
bool site_load(struct db *db, bool with_points, struct site *site, struct error *err);

/* Gives a number that changes whenever another connection has changed anything in fleet.db. While
 * it stays the same, a site that has been loaded is up to date. */
bool site_version(struct db *db, int64_t *version, struct error *err);

bool site_load_elevation(struct db *db, struct site *site, struct error *err);

/* These return {"elevation", "pointCount", "pads", "areas", "flat", "terrain"} as a new reference.
 */
json_t *site_summary(struct db *db, struct error *err);
json_t *site_change(struct db *db, json_t *changes, struct error *err);

/* These work on one part, whose kind is KIND_POINT, KIND_PAD or KIND_AREA, and return the part as a
 * new reference. In `changes`, a null removes a field. */
json_t *site_part_get(struct db *db, enum site_kind kind, int64_t id, struct error *err);
json_t *site_part_add(struct db *db, enum site_kind kind, json_t *described, struct error *err);
json_t *site_part_change(struct db *db, enum site_kind kind, int64_t id, json_t *changes,
                         struct error *err);

/* An id of 0 removes every part of that kind. */
bool site_part_remove(struct db *db, enum site_kind kind, int64_t id, struct error *err);

/* Adds a grid of points to `site`, without storing them. `described` is {"areaId", "spacing",
 * "bearing", "height", "prefix"}. */
bool site_plan_grid(struct db *db, json_t *described, struct site *site, struct error *err);
