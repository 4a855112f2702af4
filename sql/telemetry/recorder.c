#include "sql/telemetry/recorder.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "sql/db/query.h"
#include "sql/telemetry/history.h"
#include "sql/telemetry/magnitude_index.h"
#include "sql/telemetry/packing.h"

enum { MAX_CACHED_STREAMS = 20000 };

struct recorded_stream {
    struct stream_name name; /* must be first: the tree is searched with a bare name */
    int64_t id;
    int64_t not_before_ms;
    int64_t not_after_ms;
    bool has_run_ahead; /* some sample came from a clock that was ahead */
    enum stream_access access;
    struct magnitude_memo memo;
    int64_t memo_batch; /* the batch in which the memo was last used */
};

struct pending_sample {
    struct sample_key key;
    size_t offset; /* where its JSON starts in `packed` */
    size_t length;
    bool is_new;
};

struct recorder {
    struct db *db;
    void *streams; /* the cache: a tsearch tree of recorded_stream */
    size_t stream_count;
    int64_t batch; /* counts the transactions */
    struct pending_sample *pending;
    size_t pending_count;
    size_t pending_capacity;
    struct buffer packed;
    struct payload scratch;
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
        payload_free(&recorder->scratch);
        free(recorder->pending);
        free(recorder);
    }
}

bool recorder_begin(struct recorder *recorder, struct error *err)
{
    recorder->pending_count = recorder->packed.length = 0;
    recorder->batch++;
    return db_begin(recorder->db, err);
}

bool recorder_end(struct recorder *recorder, bool ok, struct error *err)
{
    ok = db_end(recorder->db, ok, err);
    /* After a rollback, the cache may hold streams that were never stored. */
    if (!ok || recorder->stream_count > MAX_CACHED_STREAMS) {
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

static bool cache_stream(struct recorder *recorder, const char *sql, const struct stream_name *name,
                         struct recorded_stream **stream, struct error *err)
{
    struct db_rows rows =
        db_query(recorder->db, sql,
                 DB_VALUES(db_integer(name->mission_id), db_integer(name->task_id),
                           db_integer(name->kind), db_integer(name->source_id)));

    *stream = NULL;
    if (db_next(&rows)) {
        *stream = memory_new(1, sizeof **stream);
        **stream =
            (struct recorded_stream){ *name,
                                      db_integer_at(&rows, 0),
                                      db_integer_at(&rows, 1),
                                      db_integer_at(&rows, 2),
                                      db_integer_at(&rows, 4) != 0,
                                      .access = (enum stream_access)db_integer_at(&rows, 3) };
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
    return cache_stream(recorder,
                        "SELECT id, not_before, not_after, access, newest_time NOT NULL FROM stream"
                        " WHERE +mission_id = ? AND task_id = ? AND kind = ? AND source_id = ?",
                        name, stream, err);
}

bool recorder_add_stream(struct recorder *recorder, const struct stream_name *name,
                         struct recorded_stream **stream, struct error *err)
{
    /* The stream's time range is empty until its first sample widens the range. */
    return cache_stream(
        recorder,
        "INSERT INTO stream (mission_id, task_id, kind, source_id, not_before, not_after)"
        " VALUES (?, ?, ?, ?, 1 << 62, -1) RETURNING id, not_before, not_after, access, FALSE",
        name, stream, err);
}

enum stream_access recorder_access(const struct recorded_stream *stream)
{
    return stream->access;
}

bool recorder_set_access(struct recorder *recorder, struct recorded_stream *stream,
                         enum stream_access access, struct error *err)
{
    stream->access = access;
    return db_execute(recorder->db, "UPDATE stream SET access = ? WHERE id = ?",
                      DB_VALUES(db_integer(access), db_integer(stream->id)), err);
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

/* A sample's time says whether it is the newest, until a clock runs ahead. From then on, the stream
 * records where its newest sample is. Call this before the bounds are widened. */
static bool track_newest(struct recorder *recorder, struct recorded_stream *stream,
                         const struct payload *payload, struct error *err)
{
    stream->has_run_ahead |= payload->recency_ms != payload->time_ms;
    return !stream->has_run_ahead ||
           db_execute(
               recorder->db,
               "UPDATE stream SET newest_time = iif(?2 >= coalesce(newest_recency, not_after),"
               "   ?1, coalesce(newest_time, not_after)),"
               " newest_recency = max(?2, coalesce(newest_recency, not_after)) WHERE id = ?3",
               DB_VALUES(db_integer(payload->time_ms), db_integer(payload->recency_ms),
                         db_integer(stream->id)),
               err);
}

/* Readers take a minute to be complete once its stream has a later one. Each batch that adds to
 * such a minute therefore lists it again, which raises its revision. */
static bool index_magnitudes(struct recorder *recorder, struct recorded_stream *stream,
                             const struct payload *payload, struct error *err)
{
    if (payload->time_ms <= stream->not_after_ms - MINUTE_MS &&
        stream->memo_batch != recorder->batch) {
        stream->memo = (struct magnitude_memo){ 0 };
    }
    stream->memo_batch = recorder->batch;
    return magnitude_index_add(recorder->db, stream->id, payload->time_ms, payload->document.tokens,
                               &stream->memo, err);
}

bool recorder_add_sample(struct recorder *recorder, struct recorded_stream *stream,
                         const struct payload *payload, struct error *err)
{
    struct pending_sample sample = { { payload->time_ms, stream->id, 0 },
                                     .offset = recorder->packed.length };

    packing_pack(payload->members.data, payload->members.length, &recorder->packed);
    sample.length = recorder->packed.length - sample.offset;
    recorder->pending = memory_grow(recorder->pending, &recorder->pending_capacity,
                                    recorder->pending_count + 1, sizeof sample);
    recorder->pending[recorder->pending_count++] = sample;
    return track_newest(recorder, stream, payload, err) &&
           widen_bounds(recorder, stream, payload->time_ms, err) &&
           (stream->name.kind != STREAM_SENSOR || index_magnitudes(recorder, stream, payload, err));
}

#define KEY_OF(sample) db_integer((sample)->key.stream_id), db_integer((sample)->key.time_ms)

static bool insert_sample(struct recorder *recorder, struct pending_sample *sample,
                          struct error *err)
{
    bool ok = db_execute(recorder->db, "INSERT OR IGNORE INTO sample VALUES (?, ?, ?, ?)",
                         DB_VALUES(KEY_OF(sample), db_integer(sample->key.rank),
                                   db_blob(recorder->packed.data + sample->offset, sample->length)),
                         err);

    sample->is_new = ok && db_changes(recorder->db) > 0;
    return ok;
}

/* The flag for a clock that was ahead is left out, because a repeat may arrive too late for it. */
static int64_t digest_of(struct recorder *recorder, const uint8_t *packed, size_t length)
{
    size_t flag = strlen(PAYLOAD_AHEAD_MEMBER);
    bool has_flag =
        length >= flag && memcmp(packed + length - flag, PAYLOAD_AHEAD_MEMBER, flag) == 0;
    const struct sample sample = { .packed = packed, .packed_length = length - has_flag * flag };
    const struct token *object = sample_parse(&sample, &recorder->scratch);

    return object ? (int64_t)token_digest(object) : 0;
}

/* Compares the sample with the first stored sample of the same time. If their contents differ, sets
 * *differs and gives the new sample's digest. */
static bool compare_with_first(struct recorder *recorder, const struct pending_sample *sample,
                               bool *differs, int64_t *digest, struct error *err)
{
    const void *packed = recorder->packed.data + sample->offset;
    struct db_rows rows = db_query(
        recorder->db, "SELECT members FROM sample WHERE stream_id = ? AND time = ? AND rank = 0",
        DB_VALUES(KEY_OF(sample)));
    size_t length = 0;
    const void *first = db_next(&rows) ? db_blob_at(&rows, 0, &length) : "";

    if (length != sample->length || memcmp(first, packed, length) != 0) {
        *digest = digest_of(recorder, packed, sample->length);
        *differs = *digest != digest_of(recorder, first, length);
    }
    return db_finish(&rows, err);
}

/* The stream already has a sample with this time. The new sample is stored with the next rank,
 * unless it is a duplicate. The table `twin` holds the digests of the samples above rank 0. */
static bool insert_with_same_time(struct recorder *recorder, struct pending_sample *sample,
                                  struct error *err)
{
    bool differs = false;
    int64_t digest = 0;

    if (!compare_with_first(recorder, sample, &differs, &digest, err) ||
        (differs && !db_execute(recorder->db, "INSERT OR IGNORE INTO twin VALUES (?, ?, ?)",
                                DB_VALUES(KEY_OF(sample), db_integer(digest)), err))) {
        return false;
    }
    if (!differs || db_changes(recorder->db) == 0) {
        return true;
    }
    return db_select_integer(recorder->db,
                             "SELECT max(rank) + 1 FROM sample WHERE stream_id = ? AND time = ?",
                             DB_VALUES(KEY_OF(sample)), &sample->key.rank, err) &&
           insert_sample(recorder, sample, err);
}

static int compare_by_stream(const void *left, const void *right)
{
    const struct pending_sample *a = *(const struct pending_sample *const *)left;
    const struct pending_sample *b = *(const struct pending_sample *const *)right;

    if (a->key.stream_id != b->key.stream_id) {
        return a->key.stream_id < b->key.stream_id ? -1 : 1;
    }
    return (a > b) - (a < b);
}

/* Samples are inserted one stream at a time, so that each database page is visited once. In order
 * of arrival, a large fleet's samples would keep evicting each other's pages from the cache. */
static bool insert_by_stream(struct recorder *recorder, struct error *err)
{
    size_t count = recorder->pending_count;
    struct pending_sample **order = memory_new(count, sizeof(struct pending_sample *));
    bool ok = true;

    for (size_t i = 0; i < count; i++) {
        order[i] = &recorder->pending[i];
    }
    qsort(order, count, sizeof(struct pending_sample *), compare_by_stream);
    for (size_t i = 0; ok && i < count; i++) {
        ok = insert_sample(recorder, order[i], err) &&
             (order[i]->is_new || insert_with_same_time(recorder, order[i], err));
    }
    free(order);
    return ok;
}

bool recorder_write_samples(struct recorder *recorder, enum sample_origin origin, int64_t *stored,
                            int64_t *duplicates, struct error *err)
{
    bool ok = insert_by_stream(recorder, err);

    for (size_t i = 0; ok && i < recorder->pending_count; i++) {
        const struct pending_sample *sample = &recorder->pending[i];
        *stored += sample->is_new;
        *duplicates += !sample->is_new;
        ok = !sample->is_new || origin == SAMPLES_ARE_IMPORTED ||
             db_execute(recorder->db, "INSERT INTO arrival VALUES (NULL, ?, ?, ?)",
                        DB_VALUES(KEY_OF(sample), db_integer(sample->key.rank)), err);
    }
    return ok;
}

bool recorder_set_drone(struct recorder *recorder, int64_t task_id, int64_t drone_id,
                        struct error *err)
{
    return db_execute(recorder->db,
                      "UPDATE stream SET drone_id = ?1 WHERE task_id = ?2 AND drone_id IS NOT ?1",
                      DB_VALUES(db_optional(drone_id), db_integer(task_id)), err);
}
