/* The site as a whole, and the changes to it that the API and the command line share. */
#pragma once

#include "sql/site/areas.h"
#include "sql/site/pads.h"

/* All or nothing; and for a dry run nothing, though it fills in the ids that would be. It refuses
 * zones that the autopilots could not hold, or that would keep a flying vehicle from its pad. */
bool site_store(struct db *db, struct site *site, bool is_dry_run, struct site_changes *changes,
                struct error *err);

/* Its areas, pads and elevation, and its points if they are wanted. */
bool site_load(struct db *db, bool with_points, struct site *site, struct error *err);

/* These return a new reference: {"elevation", "pointCount", "pads", "areas"}. */
json_t *site_summary(struct db *db, struct error *err);
json_t *site_change(struct db *db, json_t *changes, struct error *err);

/* One KIND_POINT, KIND_PAD or KIND_AREA; a new reference. In a change, a null removes a field. */
json_t *site_part_get(struct db *db, enum site_kind kind, int64_t id, struct error *err);
json_t *site_part_add(struct db *db, enum site_kind kind, json_t *described, struct error *err);
json_t *site_part_change(struct db *db, enum site_kind kind, int64_t id, json_t *changes,
                         struct error *err);

/* For an id of 0, all of that kind. */
bool site_part_remove(struct db *db, enum site_kind kind, int64_t id, struct error *err);

/* The points, not yet stored, of {"areaId", "spacing", "bearing", "height", "prefix"}. */
bool site_plan_grid(struct db *db, json_t *described, struct site *site, struct error *err);
