/* Finds the site's points and areas that a request names. */
#pragma once

#include "core/base/json.h"
#include "sql/db/db.h"

/* These return a new list of {"id", "name", "latitude", "longitude", "height",
 * "height_above_ground"}. A point has one of the two heights, or neither. */

/* The first `limit` points, in order of id. */
json_t *lookup_all_points(struct db *db, int64_t limit, struct error *err);

/* The same, but a site with more points gives a sample from all over its list. */
json_t *lookup_scattered_points(struct db *db, int64_t limit, struct error *err);

/* The points that have these ids. */
json_t *lookup_points_by_id(struct db *db, const json_t *ids, struct error *err);

/* One point for each of these names that the site has, with the "count" of points of that name. */
json_t *lookup_points_by_name(struct db *db, const json_t *names, struct error *err);

/* Fails as "unknown_area" or "ambiguous_name" unless exactly one area has the name. */
bool lookup_area_named(struct db *db, const char *name, int64_t *id, struct error *err);
