/* Deletes a mission in two stages. One short transaction hides the mission, and from then on it
 * counts as deleted. Its rows are then swept away in slices, after which its id is free. */
#pragma once

#include <stdint.h>

#include "sql/db/db.h"

/* Hides the mission, and deletes its tasks. Only ingest may call this, because ingest also deletes
 * the tasks' samples. It also accepts a mission that is hidden already, by an earlier deletion or
 * by an import that has not finished. */
bool deletion_begin(struct db *db, int64_t mission_id, int64_t now_ms, struct error *err);

/* How far a sweep has come. Start with a zeroed one, and keep it from one slice to the next. */
struct sweep_position {
    int64_t mission_id; /* 0 if no deleted mission is left */
    bool has_block;
    int64_t block_end_ms;
    int64_t point_id; /* the block's measurements of lower points have gone */
};

/* Sweeps away one slice of a deleted mission. A `mission_id` of 0 stands for all the deleted
 * missions. *is_done says whether nothing is left. Several programs may sweep at the same time. */
bool deletion_sweep_slice(struct db *db, int64_t mission_id, struct sweep_position *position,
                          bool *is_done, struct error *err);

/* Sweeps until nothing is left, which takes seconds for a big mission. */
bool deletion_sweep(struct db *db, int64_t mission_id, struct error *err);

/* Whether a deleted mission still has rows. A `mission_id` of 0 stands for any mission. */
bool deletion_is_unfinished(struct db *db, int64_t mission_id, bool *is_unfinished,
                            struct error *err);
