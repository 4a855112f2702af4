#include "sql/recorder.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "sql/history.h"
#include "sql/packing.h"
#include "sql/query.h"

enum { MAX_REMEMBERED_STREAMS = 20000 };

struct recorded_stream {
    struct stream_name name; /* first, so that a name alone can be looked for */
    int64_t id;
    int64_t not_before_ms;
    int64_t not_after_ms;
};

struct recorder {
    struct db *db;
    void *streams; /* a tsearch tree of those that we have met */
    size_t stream_count;
    struct buffer packed;
    struct payload stored; /* to compare a new sample with */
};

struct recorder *recorder_new(struct db *db)
{
    struct recorder *recorder = memory_new(1, sizeof *recorder);

    recorder->db = db;
    return recorder;
}

void recorder_forget_streams(struct recorder *recorder)
{
    tdestroy(recorder->streams, free);
    recorder->streams = NULL;
    recorder->stream_count = 0;
}

void recorder_free(struct recorder *recorder)
{
    if (recorder) {
        recorder_forget_streams(recorder);
        buffer_free(&recorder->packed);
        payload_free(&recorder->stored);
        free(recorder);
    }
}

bool recorder_begin(struct recorder *recorder, struct error *err)
{
    return db_begin(recorder->db, err);
}

bool recorder_end(struct recorder *recorder, bool ok, struct error *err)
{
    ok = db_end(recorder->db, ok, err);
    /* After a rollback, what we remember may never have been stored. */
    if (!ok || recorder->stream_count > MAX_REMEMBERED_STREAMS) {
        recorder_forget_streams(recorder);
    }
    return ok;
}

static int compare_names(const void *left, const void *right)
{
    const struct stream_name *a = left;
    const struct stream_name *b = right;
    int64_t difference = a->task_id - b->task_id;

    difference = difference ? difference : a->source_id - b->source_id;
    difference = difference ? difference : a->mission_id - b->mission_id;
    difference = difference ? difference : (int64_t)a->kind - b->kind;
    return (difference > 0) - (difference < 0);
}

static bool remember_stream(struct recorder *recorder, const char *sql,
                            const struct stream_name *name, struct recorded_stream **stream,
                            struct error *err)
{
    struct db_rows rows =
        db_query(recorder->db, sql,
                 DB_VALUES(db_integer(name->mission_id), db_integer(name->task_id),
                           db_integer(name->kind), db_integer(name->source_id)));

    *stream = NULL;
    if (db_next(&rows)) {
        *stream = memory_new(1, sizeof **stream);
        **stream = (struct recorded_stream){ *name, db_integer_at(&rows, 0),
                                             db_integer_at(&rows, 1), db_integer_at(&rows, 2) };
        memory_require(tsearch(*stream, &recorder->streams, compare_names));
        recorder->stream_count++;
    }
    return db_finish(&rows, err);
}

bool recorder_find_stream(struct recorder *recorder, const struct stream_name *name,
                          struct recorded_stream **stream, struct error *err)
{
    struct recorded_stream **known = tfind(name, &recorder->streams, compare_names);

    if (known) {
        *stream = *known;
        return true;
    }
    return remember_stream(recorder,
                           "SELECT id, not_before, not_after FROM stream"
                           " WHERE +mission_id = ? AND task_id = ? AND kind = ? AND source_id = ?",
                           name, stream, err);
}

bool recorder_add_stream(struct recorder *recorder, const struct stream_name *name,
                         struct recorded_stream **stream, struct error *err)
{
    /* Its bounds hold no time at all until the first sample widens them. */
    return remember_stream(
        recorder,
        "INSERT INTO stream (mission_id, task_id, kind, source_id, not_before, not_after)"
        " VALUES (?, ?, ?, ?, 1 << 62, -1) RETURNING id, not_before, not_after",
        name, stream, err);
}

static bool widen_bounds(struct recorder *recorder, struct recorded_stream *stream, int64_t time_ms,
                         struct error *err)
{
    int64_t step_start_ms = time_ms - time_ms % HISTORY_BOUND_STEP_MS;

    if (time_ms >= stream->not_before_ms && time_ms <= stream->not_after_ms) {
        return true;
    }
    if (time_ms < stream->not_before_ms) {
        stream->not_before_ms = step_start_ms;
    }
    if (time_ms > stream->not_after_ms) {
        stream->not_after_ms = step_start_ms + HISTORY_BOUND_STEP_MS - 1;
    }
    return db_execute(recorder->db, "UPDATE stream SET not_before = ?, not_after = ? WHERE id = ?",
                      DB_VALUES(db_integer(stream->not_before_ms), db_integer(stream->not_after_ms),
                                db_integer(stream->id)),
                      err);
}

static bool insert_sample(struct recorder *recorder, int64_t stream_id, int64_t time_ms,
                          int64_t rank, bool *is_new, struct error *err)
{
    const struct db_value *key =
        DB_VALUES(db_integer(stream_id), db_integer(time_ms), db_integer(rank));
    const struct db_value packed = db_blob(recorder->packed.data, recorder->packed.length);

    if (!db_execute(recorder->db, "INSERT OR IGNORE INTO sample VALUES (?, ?, ?, ?)",
                    DB_VALUES(key[0], key[1], key[2], packed), err)) {
        return false;
    }
    *is_new = db_changes(recorder->db) > 0;
    return !*is_new ||
           db_execute(recorder->db, "INSERT INTO arrival VALUES (NULL, ?, ?, ?)", key, err);
}

static int64_t digest_of(struct payload *payload)
{
    const struct token *object = payload_parse_members(payload);

    return object ? (int64_t)token_digest(object) : 0;
}

static bool load_first(struct recorder *recorder, const struct db_value *key, struct error *err)
{
    struct db_rows rows =
        db_query(recorder->db,
                 "SELECT members FROM sample WHERE stream_id = ? AND time = ? AND rank = 0", key);
    size_t length = 0;
    const uint8_t *packed = db_next(&rows) ? db_blob_at(&rows, 0, &length) : (const uint8_t *)"";

    recorder->stored.members.length = 0;
    packing_unpack(packed, length, &recorder->stored.members);
    return db_finish(&rows, err);
}

/* The stream has a sample of this time already. The new one joins it unless it says the same. */
static bool add_twin(struct recorder *recorder, int64_t stream_id, struct payload *payload,
                     bool *is_new, struct error *err)
{
    const struct db_value *key = DB_VALUES(db_integer(stream_id), db_integer(payload->time_ms));
    int64_t rank;

    if (!load_first(recorder, key, err)) {
        return false;
    }
    if (strcmp(recorder->stored.members.data, payload->members.data) == 0) {
        return true;
    }
    int64_t digest = digest_of(payload);
    if (digest == digest_of(&recorder->stored)) {
        return true;
    }
    if (!db_execute(recorder->db, "INSERT OR IGNORE INTO twin VALUES (?, ?, ?)",
                    DB_VALUES(key[0], key[1], db_integer(digest)), err)) {
        return false;
    }
    return db_changes(recorder->db) == 0 ||
           (db_select_integer(recorder->db,
                              "SELECT max(rank) + 1 FROM sample WHERE stream_id = ? AND time = ?",
                              key, &rank, err) &&
            insert_sample(recorder, stream_id, payload->time_ms, rank, is_new, err));
}

bool recorder_add_sample(struct recorder *recorder, struct recorded_stream *stream,
                         struct payload *payload, bool *is_new, struct error *err)
{
    recorder->packed.length = 0;
    packing_pack(payload->members.data, payload->members.length, &recorder->packed);
    return widen_bounds(recorder, stream, payload->time_ms, err) &&
           insert_sample(recorder, stream->id, payload->time_ms, 0, is_new, err) &&
           (*is_new || add_twin(recorder, stream->id, payload, is_new, err));
}

bool recorder_set_drone(struct recorder *recorder, int64_t task_id, int64_t drone_id,
                        struct error *err)
{
    return db_execute(recorder->db,
                      "UPDATE stream SET drone_id = ?1 WHERE task_id = ?2 AND drone_id IS NOT ?1",
                      DB_VALUES(db_optional(drone_id), db_integer(task_id)), err);
}
