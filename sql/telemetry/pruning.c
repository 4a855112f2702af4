#include "sql/telemetry/pruning.h"

#include "sql/db/query.h"

/* A slice is more than a batch of new samples, so that pruning keeps up with a flood. Each stream
 * that it visits counts as some rows too. */
enum { ROWS_A_SLICE = 16000, ROWS_A_STREAM = 2000, COST_OF_A_VISIT = 20 };

/* Space is given back only beyond this many pages and a tenth of the file, as new samples soon
 * reuse a little. */
enum { SPARE_PAGES = 64 };

/* To meet a size, the oldest stream gives up this share of its time at each visit. */
enum { SHARES_OF_TIME = 100 };

struct victim {
    int64_t stream_id; /* 0 for none */
    int64_t before_ms;
};

bool pruning_doom(struct db *db, int64_t mission_id, int64_t task_id, struct error *err)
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

static bool find_victim(struct db *db, const struct retention *retention, struct victim *victim,
                        struct error *err)
{
    int64_t used_bytes = 0;

    *victim = (struct victim){ .before_ms = INT64_MAX };
    if (!db_select_integer(db, "SELECT min(id) FROM doomed_stream", NULL, &victim->stream_id,
                           err) ||
        (retention->max_bytes &&
         !db_select_integer(db,
                            "SELECT (page_count - freelist_count) * page_size FROM"
                            " pragma_page_count, pragma_freelist_count, pragma_page_size",
                            NULL, &used_bytes, err))) {
        return false;
    }
    if (victim->stream_id) {
        return true;
    }
    struct db_rows rows = db_query(
        db, "SELECT id, not_before, not_after FROM stream ORDER BY not_before LIMIT 1", NULL);
    if (db_next(&rows)) {
        int64_t from_ms = db_integer_at(&rows, 1);
        int64_t share_ms = (db_integer_at(&rows, 2) - from_ms) / SHARES_OF_TIME + 1;
        victim->before_ms = retention->oldest_ms;
        if (from_ms >= retention->oldest_ms && used_bytes > retention->max_bytes) {
            victim->before_ms = from_ms + share_ms;
        }
        victim->stream_id = from_ms < victim->before_ms ? db_integer_at(&rows, 0) : 0;
    }
    return db_finish(&rows, err);
}

static bool delete_oldest(struct db *db, const struct victim *victim, int64_t *deleted,
                          struct error *err)
{
    const struct db_value stream = db_integer(victim->stream_id);
    int64_t last_ms;

    /* Whole times go together, so that the ranks of one time never have a gap. */
    if (!db_select_integer(
            db,
            "SELECT coalesce((SELECT time FROM sample WHERE stream_id = ?1"
            " AND time < ?2 ORDER BY time LIMIT 1 OFFSET ?3), ?2 - 1)",
            DB_VALUES(stream, db_integer(victim->before_ms), db_integer(ROWS_A_STREAM)), &last_ms,
            err)) {
        return false;
    }
    const struct db_value *range = DB_VALUES(stream, db_integer(last_ms));
    bool ok = db_execute(db, "DELETE FROM twin WHERE stream_id = ? AND time <= ?", range, err) &&
              db_execute(db, "DELETE FROM sample WHERE stream_id = ? AND time <= ?", range, err);
    *deleted = db_changes(db);
    return ok;
}

#define IS_EMPTY " WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM sample WHERE stream_id = ?1)"

static bool tidy_stream(struct db *db, int64_t stream_id, struct error *err)
{
    const struct db_value *stream = DB_VALUES(db_integer(stream_id));

    return db_execute(db, "DELETE FROM doomed_stream" IS_EMPTY, stream, err) &&
           db_execute(db, "DELETE FROM stream" IS_EMPTY, stream, err) &&
           db_execute(db,
                      "UPDATE stream SET not_before = (SELECT min(time) FROM sample"
                      " WHERE stream_id = ?1) WHERE id = ?1",
                      stream, err);
}

static bool delete_slice(struct db *db, const struct retention *retention, struct victim victim,
                         struct error *err)
{
    bool ok = true;

    if (!db_begin(db, err)) {
        return false;
    }
    for (int64_t spent = 0, deleted = 0; ok && victim.stream_id && spent < ROWS_A_SLICE;
         spent += deleted + COST_OF_A_VISIT) {
        ok = delete_oldest(db, &victim, &deleted, err) && tidy_stream(db, victim.stream_id, err) &&
             find_victim(db, retention, &victim, err);
    }
    return db_end(db, ok, err);
}

static bool give_back_space(struct db *db, bool *worked, struct error *err)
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
        /* a page at each step */
    }
    /* The file shrinks only at a checkpoint, which an idle database would not reach. */
    return db_finish(&rows, err) && db_execute(db, "PRAGMA wal_checkpoint", NULL, err);
}

bool pruning_step(struct db *db, const struct retention *retention, bool *worked, struct error *err)
{
    struct victim victim;

    *worked = true;
    return find_victim(db, retention, &victim, err) &&
           (victim.stream_id ? delete_slice(db, retention, victim, err)
                             : give_back_space(db, worked, err));
}
