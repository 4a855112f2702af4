/* The site's points are stored as a numbered edition, and the view `point` shows the current one. A
 * big change is made in slices to a draft, which then becomes the current edition in one short
 * transaction. So nobody sees half of the change, and nobody waits long for it. */
#pragma once

#include <stdint.h>

#include "sql/db/db.h"

/* Gives the current edition, for a change to it in the caller's transaction. Every draft is out of
 * date from then on. */
bool editions_edit_current(struct db *db, int64_t *edition, struct error *err);

/* Starts a draft that has no points. *draft is 0 after a failure. */
bool editions_begin_draft(struct db *db, int64_t *draft, struct error *err);

/* Copies the current points into the draft, in slices. */
bool editions_fill_draft(struct db *db, int64_t draft, struct error *err);

/* Fails as "site_changed" if the current points have changed since the draft began. */
bool editions_check_draft(struct db *db, int64_t draft, struct error *err);

/* Makes the draft the current edition. Call this in the transaction that has checked the draft. */
bool editions_publish(struct db *db, int64_t draft, struct error *err);

/* Deletes, in slices, the former editions, the drafts that are out of date, and `draft` unless it
 * has been published. It reports no failure, because the next sweep deletes whatever is left. */
void editions_sweep(struct db *db, int64_t draft);
