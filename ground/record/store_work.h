/* A write or a task for the store. store.h says how each is run. */
#pragma once

#include <stdint.h>

#include "sql/db/db.h"

/* Make this the first member of an allocated struct that holds the work's input and output. The
 * store frees the struct. Only `run` is required. */
struct store_work {
    /* For a task. Runs on the loop just before `run`, when all earlier work has finished. */
    void (*prepare)(struct store_work *work);

    /* Runs away from the loop, so it may touch only the work's struct, the database and the
     * ground's settings. A write runs again after each failed commit. */
    bool (*run)(struct store_work *work, struct db *db, struct error *err);

    /* Runs on the loop. `failure` is NULL after a success. A write fails only if it can never be
     * stored, as when its mission has ended. */
    void (*finish)(struct store_work *work, const struct error *failure);

    /* Frees what the struct owns. If the ground closes first, it is called without `finish`. */
    void (*release)(struct store_work *work);

    bool *is_pending; /* The store keeps this flag of the caller's true until `finish`. */

    int64_t mission_id;     /* Once the write is stored, this mission counts as changed. */
    int64_t delay_ms;       /* For how long the write may wait to share another write's commit. */
    bool is_small;          /* A commit takes any number of such writes. */
    bool is_mission_change; /* The write follows a change that has been made in memory already. */
    bool has_more;          /* A task's `run` sets this to run again after other work. */

    /* The store's own. */
    struct store_work *next;
    bool has_failed;
    struct error failure;
};

struct store_queue {
    struct store_work *first;
    struct store_work *last;
};
