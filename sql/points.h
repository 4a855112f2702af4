/* The site's points. */
#pragma once

#include "core/base/json.h"
#include "core/formats/site.h"
#include "sql/db.h"

struct import_counts {
    int64_t added;
    int64_t changed;
};

/* All or nothing, and fills in each point's id and name. A point with an id takes the place of the
 * one that has it; a point without is added unless its place and name are there already. */
bool points_import(struct db *db, struct site *site, struct import_counts *counts,
                   struct error *err);

/* Appends all the points, in order of id. */
bool points_load(struct db *db, struct site *site, struct error *err);

/* In order of id, each with its latest measurement as `last`; a new reference. */
json_t *points_list(struct db *db, int64_t now_ms, struct error *err);
json_t *points_get(struct db *db, int64_t id, int64_t now_ms, struct error *err);

/* Removes each stored point that is still exactly as in `site`. */
bool points_remove_unchanged(struct db *db, const struct site *site, struct error *err);
