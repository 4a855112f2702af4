#include "sql/telemetry/magnitude_index.h"

#include "core/base/fields.h"
#include "core/base/memory.h"
#include "sql/db/query.h"

/* Each stream that a step of catching up visits counts as COST_PER_STREAM samples. */
enum { SAMPLES_PER_STEP = 8000, SAMPLES_PER_STREAM = 2000, COST_PER_STREAM = 20 };

/* Returns NULL unless the item has a number and a name. */
static const struct token *magnitude_of(const struct token *item)
{
    const struct token *magnitude = token_member(item, "magnitude");

    return magnitude && magnitude->length > 2 && magnitude->length <= FIELD_NAME_BYTES + 2 &&
                   token_member(item, "value")
               ? magnitude
               : NULL;
}

/* FNV-1a. The names keep their quotes, which part them. */
static uint64_t hash_magnitudes(const struct token *values)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);

    FOR_EACH_ITEM (item, values) {
        const struct token *magnitude = magnitude_of(item);
        for (size_t i = 0; magnitude && i < magnitude->length; i++) {
            hash = (hash ^ (uint8_t)magnitude->text[i]) * UINT64_C(0x100000001b3);
        }
    }
    return hash;
}

/* Returns false if the memo had the list already. */
static bool remember(struct magnitude_memo *memo, int64_t minute, uint64_t list)
{
    if (memo->minute != minute) {
        *memo = (struct magnitude_memo){ .minute = minute };
    }
    for (size_t i = 0; i < memo->list_count && i < COUNT_OF(memo->lists); i++) {
        if (memo->lists[i] == list) {
            return false;
        }
    }
    memo->lists[memo->list_count++ % COUNT_OF(memo->lists)] = list;
    return true;
}

bool magnitude_index_add(struct db *db, int64_t stream_id, int64_t time_ms,
                         const struct token *payload, struct magnitude_memo *memo,
                         struct error *err)
{
    const struct token *values = token_member(payload, "values");
    struct buffer name = { 0 };
    bool ok = true;

    if (!values || !remember(memo, time_ms / MINUTE_MS, hash_magnitudes(values))) {
        return true;
    }
    FOR_EACH_ITEM (item, values) {
        const struct token *magnitude = magnitude_of(item);
        if (ok && magnitude) {
            name.length = 0;
            token_append_plain(magnitude, &name);
            ok = db_execute(
                db,
                "INSERT INTO magnitude_minute VALUES (?, ?, ?, 0)"
                " ON CONFLICT DO UPDATE SET revision = revision + 1",
                DB_VALUES(db_text(name.data), db_integer(memo->minute), db_integer(stream_id)),
                err);
        }
    }
    buffer_free(&name);
    return ok;
}

/* Lists the newest of a stream's unlisted samples, and adds their number to *spent. */
static bool catch_up_stream(struct db *db, int64_t stream_id, int64_t *spent, struct error *err)
{
    const struct db_value stream = db_integer(stream_id);
    struct db_rows rows = db_query(db,
                                   "SELECT time, members FROM sample WHERE stream_id = ?1 AND time"
                                   " <= (SELECT through FROM unindexed_stream WHERE id = ?1)"
                                   " ORDER BY time DESC",
                                   DB_VALUES(stream));
    struct magnitude_memo memo = { 0 };
    struct payload payload = { 0 };
    struct sample sample = { 0 };
    bool has_more = false;
    bool ok = true;

    for (int count = 0; ok && !has_more && db_next(&rows); count++, ++*spent) {
        /* A step ends only between two times, because the next step starts from a time. */
        has_more = count >= SAMPLES_PER_STREAM && db_integer_at(&rows, 0) < sample.key.time_ms;
        sample.key.time_ms = db_integer_at(&rows, 0);
        sample.packed = db_blob_at(&rows, 1, &sample.packed_length);
        ok = magnitude_index_add(db, stream_id, sample.key.time_ms, sample_parse(&sample, &payload),
                                 &memo, err);
    }
    payload_free(&payload);
    if (!db_finish(&rows, err) || !ok) {
        return false;
    }
    return has_more ? db_execute(db, "UPDATE unindexed_stream SET through = ?2 WHERE id = ?1",
                                 DB_VALUES(stream, db_integer(sample.key.time_ms)), err)
                    : db_execute(db, "DELETE FROM unindexed_stream WHERE id = ?", DB_VALUES(stream),
                                 err);
}

static bool find_unindexed(struct db *db, int64_t *stream_id, struct error *err)
{
    return db_select_integer(db, "SELECT id FROM unindexed_stream ORDER BY through DESC LIMIT 1",
                             NULL, stream_id, err);
}

bool magnitude_index_catch_up(struct db *db, bool *is_done, struct error *err)
{
    int64_t stream_id = 0;
    bool ok = find_unindexed(db, &stream_id, err);

    *is_done = ok && !stream_id;
    if (!stream_id || !db_begin(db, err)) {
        return *is_done;
    }
    for (int64_t spent = 0; ok && stream_id && spent < SAMPLES_PER_STEP; spent += COST_PER_STREAM) {
        ok = catch_up_stream(db, stream_id, &spent, err) && find_unindexed(db, &stream_id, err);
    }
    return db_end(db, ok, err);
}

bool magnitude_index_prune(struct db *db, int64_t stream_id, struct error *err)
{
    return db_execute(db,
                      "DELETE FROM magnitude_minute WHERE stream_id = ?1 AND minute < coalesce("
                      " (SELECT min(time) FROM sample WHERE stream_id = ?1) / ?2, 1 << 62)",
                      DB_VALUES(db_integer(stream_id), db_integer(MINUTE_MS)), err);
}
