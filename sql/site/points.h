/* Stores and loads the site's points. */
#pragma once

#include "core/base/json.h"
#include "core/site/site.h"
#include "sql/db/db.h"

/* How to store a site, and the counts of what was stored. */
struct site_changes {
    /* If false, a field that the new point or area leaves out keeps its stored value. */
    bool is_exact;
    int64_t added;
    int64_t changed;
};

/* Stores the points of `site`, and fills in their ids and names. A point with an id replaces the
 * stored point with that id. A point without an id is added, unless the same point is already
 * stored. Call this in a transaction. */
bool points_store(struct db *db, struct site *site, struct site_changes *changes,
                  struct error *err);

/* For more points than one short transaction can store, points_store has two halves. */
struct points_draft {
    int64_t edition; /* see editions.h; the caller sweeps afterwards */
    int64_t last_id;
    struct site_changes changes;
};

/* Stores the points in a draft, in slices. Set `draft->changes.is_exact` first. */
bool points_prepare(struct db *db, struct site *site, struct points_draft *draft,
                    struct error *err);

/* Makes the draft's points the site's. Call this in a transaction, after editions_check_draft. */
bool points_publish(struct db *db, struct site *site, const struct points_draft *draft,
                    struct site_changes *changes, struct error *err);

/* Removes point `id`, or every point if `id` is 0. *is_found is false if there is no point `id`. */
bool points_remove(struct db *db, int64_t id, bool *is_found, struct error *err);

/* Appends point `id` to `site`, or every point in order of id if `id` is 0. */
bool points_load(struct db *db, int64_t id, struct site *site, struct error *err);

/* These return a new reference. Each point has its latest measurement as "last", and the list is in
 * order of id. */
json_t *points_list(struct db *db, int64_t after_id, int64_t limit, const char *magnitude,
                    int64_t now_ms, struct error *err);
json_t *points_get(struct db *db, int64_t id, int64_t now_ms, struct error *err);

/* Removes each stored point that is still exactly as in `site`. */
bool points_remove_unchanged(struct db *db, const struct site *site, struct error *err);
