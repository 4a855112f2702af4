#include "sql/telemetry/pruning.h"

#include "sql/db/query.h"
#include "sql/telemetry/magnitude_index.h"

/* One step deletes more rows than one batch of new samples adds, so that pruning keeps up under
 * full load. Each stream that a step visits counts as COST_PER_STREAM rows. */
enum { ROWS_PER_STEP = 16000, ROWS_PER_STREAM = 2000, COST_PER_STREAM = 20 };

/* The file is shrunk only if more than SPARE_PAGES plus a tenth of it is free, because new samples
 * soon reuse a little free space. */
enum { SPARE_PAGES = 64 };

/* When the file is over its size limit, the oldest stream loses 1/TIME_SLICES of its time range at
 * each visit. */
enum { TIME_SLICES = 100 };

struct deletion {
    int64_t stream_id; /* 0 for none */
    int64_t before_ms;
};

bool pruning_delete_streams(struct db *db, int64_t mission_id, int64_t task_id, struct error *err)
{
    const struct db_value *ids = DB_VALUES(db_integer(mission_id), db_integer(task_id));

    if (!db_begin(db, err)) {
        return false;
    }
    bool ok = db_execute(db,
                         "INSERT INTO doomed_stream SELECT id FROM stream"
                         " WHERE mission_id = ? OR task_id = ?",
                         ids, err) &&
              db_execute(db, "DELETE FROM stream WHERE mission_id = ? OR task_id = ?", ids, err);
    return db_end(db, ok, err);
}

static bool find_deletion(struct db *db, const struct retention *retention,
                          struct deletion *deletion, struct error *err)
{
    int64_t used_bytes = 0;

    *deletion = (struct deletion){ .before_ms = INT64_MAX };
    if (!db_select_integer(db, "SELECT min(id) FROM doomed_stream", NULL, &deletion->stream_id,
                           err) ||
        (retention->max_bytes &&
         !db_select_integer(db,
                            "SELECT (page_count - freelist_count) * page_size FROM"
                            " pragma_page_count, pragma_freelist_count, pragma_page_size",
                            NULL, &used_bytes, err))) {
        return false;
    }
    if (deletion->stream_id) {
        return true;
    }
    struct db_rows rows = db_query(
        db, "SELECT id, not_before, not_after FROM stream ORDER BY not_before LIMIT 1", NULL);
    if (db_next(&rows)) {
        int64_t from_ms = db_integer_at(&rows, 1);
        int64_t slice_ms = (db_integer_at(&rows, 2) - from_ms) / TIME_SLICES + 1;
        deletion->before_ms = retention->oldest_ms;
        if (from_ms >= retention->oldest_ms && used_bytes > retention->max_bytes) {
            deletion->before_ms = from_ms + slice_ms;
        }
        deletion->stream_id = from_ms < deletion->before_ms ? db_integer_at(&rows, 0) : 0;
    }
    return db_finish(&rows, err);
}

static bool delete_oldest(struct db *db, const struct deletion *deletion, int64_t *deleted,
                          struct error *err)
{
    const struct db_value stream = db_integer(deletion->stream_id);
    int64_t last_ms;

    /* Samples with the same time are deleted together, so that their ranks never have a gap. */
    if (!db_select_integer(
            db,
            "SELECT coalesce((SELECT time FROM sample WHERE stream_id = ?1"
            " AND time < ?2 ORDER BY time LIMIT 1 OFFSET ?3), ?2 - 1)",
            DB_VALUES(stream, db_integer(deletion->before_ms), db_integer(ROWS_PER_STREAM)),
            &last_ms, err)) {
        return false;
    }
    const struct db_value *range = DB_VALUES(stream, db_integer(last_ms));
    bool ok = db_execute(db, "DELETE FROM twin WHERE stream_id = ? AND time <= ?", range, err) &&
              db_execute(db, "DELETE FROM sample WHERE stream_id = ? AND time <= ?", range, err);
    *deleted = db_changes(db);
    return ok;
}

#define IS_EMPTY " WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM sample WHERE stream_id = ?1)"

static bool update_or_remove_stream(struct db *db, int64_t stream_id, struct error *err)
{
    const struct db_value *stream = DB_VALUES(db_integer(stream_id));

    return db_execute(db, "DELETE FROM doomed_stream" IS_EMPTY, stream, err) &&
           db_execute(db, "DELETE FROM stream" IS_EMPTY, stream, err) &&
           db_execute(db,
                      "UPDATE stream SET not_before = (SELECT min(time) FROM sample"
                      " WHERE stream_id = ?1) WHERE id = ?1",
                      stream, err);
}

static bool delete_batch(struct db *db, const struct retention *retention, struct deletion deletion,
                         struct error *err)
{
    bool ok = true;

    if (!db_begin(db, err)) {
        return false;
    }
    for (int64_t spent = 0, deleted = 0; ok && deletion.stream_id && spent < ROWS_PER_STEP;
         spent += deleted + COST_PER_STREAM) {
        ok = delete_oldest(db, &deletion, &deleted, err) &&
             magnitude_index_prune(db, deletion.stream_id, err) &&
             update_or_remove_stream(db, deletion.stream_id, err) &&
             find_deletion(db, retention, &deletion, err);
    }
    return db_end(db, ok, err);
}

static bool shrink_file(struct db *db, bool *worked, struct error *err)
{
    int64_t has_spare;

    if (!db_select_integer(db,
                           "SELECT freelist_count > ? + page_count / 10"
                           " FROM pragma_page_count, pragma_freelist_count",
                           DB_VALUES(db_integer(SPARE_PAGES)), &has_spare, err)) {
        return false;
    }
    *worked = has_spare;
    if (!has_spare) {
        return true;
    }
    struct db_rows rows = db_query(db, "PRAGMA incremental_vacuum(500)", NULL);
    while (db_next(&rows)) {
        /* each step frees one page */
    }
    /* The file shrinks only at a checkpoint, which an idle database would not reach. */
    return db_finish(&rows, err) && db_execute(db, "PRAGMA wal_checkpoint", NULL, err);
}

bool pruning_step(struct db *db, const struct retention *retention, bool *worked, struct error *err)
{
    struct deletion deletion;

    *worked = true;
    return find_deletion(db, retention, &deletion, err) &&
           (deletion.stream_id ? delete_batch(db, retention, deletion, err)
                               : shrink_file(db, worked, err));
}
