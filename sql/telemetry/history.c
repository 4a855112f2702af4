#include "sql/telemetry/history.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/telemetry/sample_time.h"
#include "core/telemetry/times.h"
#include "sql/db/query.h"
#include "sql/telemetry/packing.h"

/* Each stream is read a chunk at a time. Together their chunks take about READ_AHEAD_BYTES. */
enum { READ_AHEAD_BYTES = 2 << 20, LARGEST_CHUNK_BYTES = 64 << 10, SMALLEST_CHUNK_BYTES = 256 };

/* Parameters: 1 mission, 2 task, 3 kind, 4 source, 5 start, 6 end. A + keeps SQLite from choosing
 * the index on that column. */
#define OF_MISSION " WHERE mission_id = ?1 AND +kind = ?3"
#define OF_TASK " WHERE task_id = ?2 AND kind = ?3 AND (?4 = 0 OR source_id = ?4)"
#define OF_SOURCE " WHERE kind = ?3 AND source_id = ?4"
#define IN_WINDOW " AND not_after >= ?5 AND +not_before <= ?6"

#define SELECT_STREAMS "SELECT id, mission_id, task_id, source_id, not_before FROM stream"

/* A source has streams from its whole life. Those that end long after the window are not read. */
#define SELECT_STREAMS_BY_LENGTH                                                                   \
    "SELECT id, mission_id, task_id, source_id, not_before"                                        \
    " FROM length_class CROSS JOIN stream INDEXED BY stream_by_length" OF_SOURCE                   \
    " AND max(5, length(not_after - not_before)) = +digits AND not_after <= ?6 + longest"

#define SELECT_LAST_UP_TO(end)                                                                     \
    "SELECT id, mission_id, task_id, source_id, time, rank, members FROM stream CROSS JOIN sample" \
    " ON stream_id = id AND (time, rank) = (SELECT time, rank FROM sample WHERE stream_id = id"    \
    "   AND time BETWEEN ?5 AND " end " ORDER BY time DESC, rank DESC LIMIT 1)"

#define SELECT_LAST SELECT_LAST_UP_TO("?6")
#define SELECT_NEWEST SELECT_LAST_UP_TO("iif(newest_time BETWEEN ?5 AND ?6, newest_time, ?6)")

struct stream_queries {
    const char *of_mission;
    const char *of_task;
    const char *of_source;
};

static const struct stream_queries STREAMS_IN_WINDOW = {
    SELECT_STREAMS OF_MISSION IN_WINDOW " ORDER BY +not_before, id",
    SELECT_STREAMS OF_TASK IN_WINDOW " ORDER BY +not_before, id",
    SELECT_STREAMS_BY_LENGTH IN_WINDOW " ORDER BY +not_before, id",
};

/* In a chunk, this header comes before each sample's packed JSON. */
struct chunk_entry {
    int64_t time_ms;
    int64_t rank;
    size_t length;
};

struct stream_reader {
    /* The stream's next sample. Until has_head is set, only its key is valid, as a lower bound. */
    struct sample head;
    bool has_head;
    struct buffer chunk;
    size_t offset;
    bool is_last_chunk;
};

struct history {
    struct db *db;
    int64_t end_ms;
    struct sample_key through;
    size_t read_ahead_bytes;
    struct stream_reader *readers;
    struct stream_reader **heap; /* the earliest head first */
    size_t reader_count;
    size_t heap_count;
    bool has_given_head;
    bool ok;
    struct error failure;
};

int sample_key_compare(const struct sample_key *a, const struct sample_key *b)
{
    if (a->time_ms != b->time_ms) {
        return a->time_ms < b->time_ms ? -1 : 1;
    }
    if (a->stream_id != b->stream_id) {
        return a->stream_id < b->stream_id ? -1 : 1;
    }
    return (a->rank > b->rank) - (a->rank < b->rank);
}

const struct token *sample_parse(const struct sample *sample, struct payload *payload)
{
    payload->members.length = 0;
    packing_unpack(sample->packed, sample->packed_length, &payload->members);
    return payload_parse_members(payload);
}

void sample_append_json(const struct sample *sample, struct buffer *json)
{
    buffer_append_text(json, "{\"missionId\":");
    buffer_append_integer(json, sample->stream.mission_id);
    buffer_append_text(json, ",\"taskId\":");
    buffer_append_integer(json, sample->stream.task_id);
    buffer_append_text(json,
                       sample->stream.kind == STREAM_DRONE ? ",\"droneId\":" : ",\"sensorId\":");
    buffer_append_integer(json, sample->stream.source_id);
    buffer_append_text(json, ",\"time\":");
    buffer_append_integer(json, sample->key.time_ms);
    packing_unpack(sample->packed, sample->packed_length, json);
    buffer_append_text(json, "}");
}

static struct db_rows query_streams(struct db *db, const struct stream_queries *queries,
                                    const struct history_filter *filter)
{
    const struct stream_name *streams = &filter->streams;
    const char *sql = streams->mission_id ? queries->of_mission : queries->of_source;

    return db_query(db, streams->task_id ? queries->of_task : sql,
                    DB_VALUES(db_integer(streams->mission_id), db_integer(streams->task_id),
                              db_integer(streams->kind), db_integer(streams->source_id),
                              db_integer(filter->start_ms), db_integer(filter->end_ms)));
}

static struct sample sample_of_stream(const struct db_rows *rows, enum stream_kind kind)
{
    return (struct sample){
        .key = { .stream_id = db_integer_at(rows, 0), .time_ms = db_integer_at(rows, 4) },
        .stream = { db_integer_at(rows, 1), db_integer_at(rows, 2), kind, db_integer_at(rows, 3) },
    };
}

static bool walk_one_each(struct db *db, const struct stream_queries *queries,
                          const struct history_filter *filter, struct sample_sink sink,
                          struct error *err)
{
    struct db_rows rows = query_streams(db, queries, filter);

    for (bool wanted = true; wanted && db_next(&rows);) {
        struct sample sample = sample_of_stream(&rows, filter->streams.kind);
        sample.key.rank = db_integer_at(&rows, 5);
        sample.packed = db_blob_at(&rows, 6, &sample.packed_length);
        wanted = sink.take(sink.context, &sample);
    }
    return db_finish(&rows, err);
}

bool history_walk_last(struct db *db, const struct history_filter *filter, struct sample_sink sink,
                       struct error *err)
{
    static const struct stream_queries queries = {
        SELECT_LAST OF_MISSION,
        SELECT_LAST OF_TASK,
        SELECT_LAST OF_SOURCE IN_WINDOW,
    };

    return walk_one_each(db, &queries, filter, sink, err);
}

bool history_walk_newest(struct db *db, const struct history_filter *filter,
                         struct sample_sink sink, struct error *err)
{
    static const struct stream_queries queries = {
        SELECT_NEWEST OF_MISSION,
        SELECT_NEWEST OF_TASK,
        SELECT_NEWEST OF_SOURCE IN_WINDOW,
    };

    return walk_one_each(db, &queries, filter, sink, err);
}

struct history_filter history_of(struct stream_name streams)
{
    return (struct history_filter){ .streams = streams, .end_ms = TIME_MAX_MS };
}

bool history_list_streams(struct db *db, const struct history_filter *filter,
                          struct stream_name **streams, size_t *count, struct error *err)
{
    struct db_rows rows = query_streams(db, &STREAMS_IN_WINDOW, filter);
    size_t capacity = 0;

    *streams = NULL;
    for (*count = 0; db_next(&rows); ++*count) {
        *streams = memory_grow(*streams, &capacity, *count + 1, sizeof **streams);
        (*streams)[*count] = sample_of_stream(&rows, filter->streams.kind).stream;
    }
    return db_finish(&rows, err);
}

static bool is_earlier(const struct history *history, size_t a, size_t b)
{
    return sample_key_compare(&history->heap[a]->head.key, &history->heap[b]->head.key) < 0;
}

static void sift_down(struct history *history, size_t parent)
{
    for (size_t child; (child = 2 * parent + 1) < history->heap_count; parent = child) {
        child += child + 1 < history->heap_count && is_earlier(history, child + 1, child);
        if (!is_earlier(history, child, parent)) {
            return;
        }
        struct stream_reader *moved = history->heap[parent];
        history->heap[parent] = history->heap[child];
        history->heap[child] = moved;
    }
}

/* Advances a stream's key to the first key that the filter allows. */
static void skip_to_filter(struct sample_key *key, const struct history_filter *filter)
{
    const struct sample_key *after = &filter->after;

    key->time_ms = key->time_ms > filter->start_ms ? key->time_ms : filter->start_ms;
    if (sample_key_compare(key, after) <= 0) {
        key->time_ms = after->time_ms + (key->stream_id < after->stream_id);
        key->rank = key->stream_id == after->stream_id ? after->rank + 1 : 0;
    }
}

struct history *history_open(struct db *db, const struct history_filter *filter)
{
    struct history *history = memory_new(1, sizeof *history);
    struct db_rows rows = query_streams(db, &STREAMS_IN_WINDOW, filter);
    size_t capacity = 0;

    history->db = db;
    history->end_ms = filter->end_ms;
    history->through = filter->through;
    history->read_ahead_bytes = filter->is_brief ? 0 : READ_AHEAD_BYTES;
    while (db_next(&rows)) {
        struct stream_reader reader = { .head = sample_of_stream(&rows, filter->streams.kind) };
        skip_to_filter(&reader.head.key, filter);
        history->readers =
            memory_grow(history->readers, &capacity, history->reader_count + 1, sizeof reader);
        history->readers[history->reader_count++] = reader;
    }
    history->ok = db_finish(&rows, &history->failure);

    history->heap_count = history->reader_count;
    history->heap = memory_new(history->heap_count, sizeof(struct stream_reader *));
    for (size_t i = history->heap_count; i-- > 0;) {
        history->heap[i] = &history->readers[i];
        sift_down(history, i);
    }
    return history;
}

static void read_chunk(struct history *history, struct stream_reader *reader)
{
    const struct sample_key *from = &reader->head.key;
    size_t share = SMALLEST_CHUNK_BYTES + history->read_ahead_bytes / history->heap_count;
    size_t wanted = share < LARGEST_CHUNK_BYTES ? share : LARGEST_CHUNK_BYTES;
    struct db_rows rows = db_query(
        history->db,
        "SELECT time, rank, members FROM sample"
        " WHERE stream_id = ? AND (time, rank) >= (?, ?) AND time <= ? ORDER BY time, rank",
        DB_VALUES(db_integer(from->stream_id), db_integer(from->time_ms), db_integer(from->rank),
                  db_integer(history->end_ms)));

    reader->chunk.length = reader->offset = 0;
    while (reader->chunk.length < wanted && db_next(&rows)) {
        struct chunk_entry entry = { db_integer_at(&rows, 0), db_integer_at(&rows, 1), 0 };
        const void *packed = db_blob_at(&rows, 2, &entry.length);
        buffer_append(&reader->chunk, &entry, sizeof entry);
        buffer_append(&reader->chunk, packed, entry.length);
    }
    reader->is_last_chunk = reader->chunk.length < wanted;
    history->ok = db_finish(&rows, &history->failure);
}

/* Advances the earliest reader to its next sample, or removes the reader if it has no more. */
static void advance_earliest(struct history *history)
{
    struct stream_reader *reader = history->heap[0];
    struct chunk_entry entry;

    if (reader->offset == reader->chunk.length && !reader->is_last_chunk) {
        reader->head.key.rank += reader->has_head;
        read_chunk(history, reader);
    }
    if (reader->offset == reader->chunk.length) {
        buffer_free(&reader->chunk);
        history->heap[0] = history->heap[--history->heap_count];
    } else {
        memcpy(&entry, reader->chunk.data + reader->offset, sizeof entry);
        reader->has_head = true;
        reader->head.key.time_ms = entry.time_ms;
        reader->head.key.rank = entry.rank;
        reader->head.packed = (const uint8_t *)reader->chunk.data + reader->offset + sizeof entry;
        reader->head.packed_length = entry.length;
        reader->offset += sizeof entry + entry.length;
    }
    sift_down(history, 0);
}

const struct sample *history_next(struct history *history)
{
    while (history->ok && history->heap_count > 0) {
        if (history->through.stream_id &&
            sample_key_compare(&history->heap[0]->head.key, &history->through) > 0) {
            break;
        }
        if (history->heap[0]->has_head && !history->has_given_head) {
            history->has_given_head = true;
            return &history->heap[0]->head;
        }
        history->has_given_head = false;
        advance_earliest(history);
    }
    return NULL;
}

bool history_close(struct history *history, struct error *err)
{
    bool ok = history->ok;

    if (!ok) {
        *err = history->failure;
    }
    for (size_t i = 0; i < history->reader_count; i++) {
        buffer_free(&history->readers[i].chunk);
    }
    free(history->readers);
    free(history->heap);
    free(history);
    return ok;
}

bool history_walk(struct db *db, const struct history_filter *filter, struct sample_sink sink,
                  struct error *err)
{
    struct history *history = history_open(db, filter);
    const struct sample *sample;

    while ((sample = history_next(history)) && sink.take(sink.context, sample)) {
        /* until the samples end or the sink stops */
    }
    return history_close(history, err);
}

bool history_narrow_to_latest(struct db *db, struct history_filter *filter, struct error *err)
{
    /* A stream whose clock was ahead ends at most a day too late. */
    bool ok = db_select_integer(
        db,
        "SELECT coalesce(newest_time, not_after) FROM stream WHERE kind = ?1 AND source_id = ?2"
        " AND not_after >= (SELECT max(not_after) FROM stream WHERE kind = ?1 AND source_id = ?2) "
        "- ?3"
        " ORDER BY coalesce(newest_recency, not_after) DESC LIMIT 1",
        DB_VALUES(db_integer(filter->streams.kind), db_integer(filter->streams.source_id),
                  db_integer(SAMPLE_TIME_FUTURE_LIMIT_MS + HISTORY_BOUND_STEP_MS)),
        &filter->start_ms, err);

    /* Other streams may have later samples in the same minute. */
    filter->end_ms = filter->start_ms + HISTORY_BOUND_STEP_MS;
    filter->start_ms -= HISTORY_BOUND_STEP_MS;
    return ok;
}

bool history_has_sample_at(struct db *db, const struct stream_name *stream, int64_t time_ms,
                           bool *has_sample, struct error *err)
{
    int64_t found = 0;
    bool ok =
        db_select_integer(db,
                          "SELECT 1 FROM stream JOIN sample ON stream_id = id"
                          " WHERE task_id = ? AND kind = ? AND source_id = ? AND time = ? LIMIT 1",
                          DB_VALUES(db_integer(stream->task_id), db_integer(stream->kind),
                                    db_integer(stream->source_id), db_integer(time_ms)),
                          &found, err);

    *has_sample = found;
    return ok;
}
