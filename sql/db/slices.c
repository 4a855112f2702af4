#include "sql/db/slices.h"

#include <pthread.h>
#include <unistd.h>

#include "core/base/clock.h"

enum { SLICE_US = 25000, SHORTEST_GAP_US = 10000, LONGEST_GAP_US = 110000 };

/* SQLite lets a thread join a read lock that its process holds already, even while another program
 * waits to write. Long replies whose pages overlapped could keep that writer out for good, so they
 * take turns. */
static pthread_mutex_t page_turn = PTHREAD_MUTEX_INITIALIZER;

static bool run_slice(struct db *db, const struct sliced_job *job, int64_t *began_us, bool *is_done,
                      struct error *err)
{
    *is_done = false;
    if (!db_begin(db, err)) {
        return false;
    }
    *began_us = monotonic_us();

    bool ok = !job->check || job->check(job->context, err);
    do {
        ok = ok && job->step(job->context, is_done, err);
    } while (ok && !*is_done && monotonic_us() - *began_us < SLICE_US);
    return db_end(db, ok, err);
}

bool db_write_slice(struct db *db, const struct sliced_job *job, bool *is_done, struct error *err)
{
    int64_t began_us;

    return run_slice(db, job, &began_us, is_done, err);
}

/* SQLite has no queue for its lock. A program that waits sleeps between its tries, for up to about
 * half as long as it has waited, and for 100 ms at most. The gap is longer than that sleep. */
static void leave_gap(int64_t held_us)
{
    int64_t gap_us = SHORTEST_GAP_US + held_us / 2;

    usleep((useconds_t)(gap_us < LONGEST_GAP_US ? gap_us : LONGEST_GAP_US));
}

bool db_write_in_slices(struct db *db, const struct sliced_job *job, struct error *err)
{
    int64_t began_us;
    bool is_done;

    while (run_slice(db, job, &began_us, &is_done, err)) {
        if (is_done) {
            return true;
        }
        leave_gap(monotonic_us() - began_us);
    }
    return false;
}

bool db_begin_page(struct db *db, struct error *err)
{
    if (!db_begin_reading(db, err)) {
        return false;
    }
    pthread_mutex_lock(&page_turn);
    return true;
}

bool db_end_page(struct db *db, bool ok, struct error *err)
{
    ok = db_end(db, ok, err);
    pthread_mutex_unlock(&page_turn);
    return ok;
}
