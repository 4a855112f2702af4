/* Divides a long job on fleet.db into short transactions, so that other programs get their turn.
 * With a rollback journal, a reader keeps every writer waiting, and a writer keeps everybody
 * waiting. */
#pragma once

#include "sql/db/db.h"

struct sliced_job {
    /* Runs at the start of each slice, because others may have written since the last slice. It
     * may be NULL. */
    bool (*check)(void *context, struct error *err);
    /* Does about a millisecond of work at most. Sets *is_done once no work is left. */
    bool (*step)(void *context, bool *is_done, struct error *err);
    void *context;
};

/* Runs the job's steps for a few hundredths of a second, in one transaction. */
bool db_write_slice(struct db *db, const struct sliced_job *job, bool *is_done, struct error *err);

/* Runs slices until the job is done, and sleeps between them. After a failure, the earlier slices
 * stay committed. */
bool db_write_in_slices(struct db *db, const struct sliced_job *job, struct error *err);

/* These enclose the reading of one page of a long reply. They do not nest, and the caller must not
 * wait for a client between them. */
bool db_begin_page(struct db *db, struct error *err);
bool db_end_page(struct db *db, bool ok, struct error *err);
