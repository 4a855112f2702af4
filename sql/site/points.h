/* The site's points. */
#pragma once

#include "core/base/json.h"
#include "core/site/site.h"
#include "sql/db/db.h"

/* What is stored keeps what it is not told, unless it is to be `exact`. */
struct site_changes {
    bool is_exact;
    int64_t added;
    int64_t changed;
};

/* Fills in each point's id and name. A point with an id takes the place of the one that has it; a
 * point without is added unless it is there already. Call it in a transaction. */
bool points_store(struct db *db, struct site *site, struct site_changes *changes,
                  struct error *err);

/* Appends the point with this id, or for 0 all of them in order. */
bool points_load(struct db *db, int64_t id, struct site *site, struct error *err);

/* In order of id, each with its latest measurement as `last`; a new reference. */
json_t *points_list(struct db *db, int64_t after_id, int64_t limit, int64_t now_ms,
                    struct error *err);
json_t *points_get(struct db *db, int64_t id, int64_t now_ms, struct error *err);

/* Removes each stored point that is still exactly as in `site`. */
bool points_remove_unchanged(struct db *db, const struct site *site, struct error *err);
