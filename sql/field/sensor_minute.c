#include "sql/field/sensor_minute.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "sql/db/query.h"
#include "sql/field/drone_track.h"

#define IN_MINUTE " FROM sample WHERE stream_id = ? AND time BETWEEN ? AND ?"

struct minute_reader {
    struct db *db;
    const struct minute_request *request;
    struct sensor_minute *minute;
    size_t capacity;
    struct buffer units;
    struct buffer text;
    struct payload payload;
};

bool sensor_minute_list(struct db *db, const char *magnitude, const struct minute_entry *after,
                        struct minute_entry *entries, size_t *count, struct error *err)
{
    struct db_rows rows =
        db_query(db,
                 "SELECT minute, stream_id, revision, mission_id, task_id, source_id,"
                 " max(not_before, minute * ?4), drone_id NOTNULL, not_after < (minute + 1) * ?4"
                 " FROM magnitude_minute CROSS JOIN stream ON id = stream_id"
                 " WHERE magnitude = ?1 AND (minute, stream_id) < (?2, ?3)"
                 " ORDER BY minute DESC, stream_id DESC",
                 DB_VALUES(db_text(magnitude), db_integer(after->minute),
                           db_integer(after->stream_id), db_integer(MINUTE_MS)));
    size_t wanted = *count;

    for (*count = 0; *count < wanted && db_next(&rows); ++*count) {
        entries[*count] = (struct minute_entry){
            .minute = db_integer_at(&rows, 0),
            .stream_id = db_integer_at(&rows, 1),
            .revision = db_integer_at(&rows, 2),
            .stream = { db_integer_at(&rows, 3), db_integer_at(&rows, 4), STREAM_SENSOR,
                        db_integer_at(&rows, 5) },
            .start_ms = db_integer_at(&rows, 6),
            .has_drone = db_integer_at(&rows, 7),
            .is_open = db_integer_at(&rows, 8),
        };
    }
    return db_finish(&rows, err);
}

static int64_t last_moment_of(const struct minute_request *request)
{
    return (request->entry.minute + 1) * MINUTE_MS - 1;
}

static int64_t end_of(const struct minute_request *request)
{
    int64_t end_ms = last_moment_of(request);

    return end_ms < request->until_ms ? end_ms : request->until_ms;
}

static bool count_samples(struct db *db, const struct minute_request *request, int64_t limit,
                          int64_t *count, struct error *err)
{
    return db_select_integer(db, "SELECT count(*) FROM (SELECT 1" IN_MINUTE " LIMIT ? + 0)",
                             DB_VALUES(db_integer(request->entry.stream_id),
                                       db_integer(request->entry.start_ms),
                                       db_integer(end_of(request)), db_integer(limit)),
                             count, err);
}

static bool count_samples_if_growing(struct db *db, const struct minute_request *request,
                                     int64_t *count, struct error *err)
{
    *count = -1;
    return (!request->entry.is_open && request->until_ms >= last_moment_of(request)) ||
           count_samples(db, request, INT64_MAX, count, err);
}

static struct drone_track track_of(struct db *db, const struct minute_request *request)
{
    return (struct drone_track){ .db = db,
                                 .task_id = request->entry.stream.task_id,
                                 .until_ms = request->until_ms };
}

static const char *text_of(struct minute_reader *reader, const struct token *token)
{
    reader->text.length = 0;
    buffer_append_text(&reader->text, "");
    if (token) {
        token_append_plain(token, &reader->text);
    }
    return reader->text.data;
}

/* No sensor measures more, and a model's sums and squares of larger values would overflow. */
static const double LARGEST_VALUE = 1e100;

static const struct token *find_item(struct minute_reader *reader, const struct token *payload)
{
    const struct token *values = token_member(payload, "values");
    const char *wanted = reader->request->magnitude;

    if (values) {
        FOR_EACH_ITEM (item, values) {
            const char *magnitude = text_of(reader, token_member(item, "magnitude"));
            if ((!*wanted || strcmp(magnitude, wanted) == 0) &&
                fabs(token_number(token_member(item, "value"))) <= LARGEST_VALUE) {
                return item;
            }
        }
    }
    return NULL;
}

static size_t store_unit(struct minute_reader *reader, const char *unit)
{
    const struct sensor_minute *minute = reader->minute;
    size_t offset = minute->count ? minute->items[minute->count - 1].unit_offset : 0;

    if (minute->count == 0 || strcmp(reader->units.data + offset, unit) != 0) {
        offset = reader->units.length;
        buffer_append(&reader->units, unit, strlen(unit) + 1);
    }
    return offset;
}

/* Returns false if the sample has no number for the magnitude. */
static bool take_sample(struct minute_reader *reader, const struct sample *sample)
{
    struct sensor_minute *minute = reader->minute;
    const struct token *payload = sample_parse(sample, &reader->payload);
    const struct token *item = find_item(reader, payload);
    struct geo_point place;

    if (!item) {
        return false;
    }
    bool has_place = payload_place(payload, &place);
    const struct token *position = has_place ? token_member(payload, "position") : NULL;
    const struct minute_reading taken = {
        .reading = { .time_ms = sample->key.time_ms,
                     .place = has_place ? place : GEO_NOWHERE,
                     .height_m = token_number(token_member(position, "height")),
                     .tilt_deg = fabs(token_number(token_member(item, "tilt"))),
                     .value = token_number(token_member(item, "value")),
                     .sensor_id = reader->request->entry.stream.source_id },
        .unit_offset = store_unit(reader, text_of(reader, token_member(item, "unit"))),
        .has_own_place = has_place,
    };
    /* Thousands of minutes are kept, so each has no more room than it can use. */
    if (minute->count == 0) {
        minute->items = memory_new(reader->capacity, sizeof taken);
    }
    minute->items[minute->count++] = taken;
    return true;
}

/* Takes up to `wanted` readings from *end_ms backwards. Leaves *end_ms at the last one's time, or
 * at -1 if the samples ran out first. */
static bool take_samples(struct minute_reader *reader, size_t wanted, int64_t *end_ms,
                         struct error *err)
{
    const struct minute_entry *entry = &reader->request->entry;
    struct db_rows rows = db_query(
        reader->db, "SELECT time, members" IN_MINUTE " ORDER BY time DESC, rank DESC",
        DB_VALUES(db_integer(entry->stream_id), db_integer(entry->start_ms), db_integer(*end_ms)));
    struct sample sample = { 0 };

    while (wanted > 0 && db_next(&rows)) {
        sample.key.time_ms = db_integer_at(&rows, 0);
        sample.packed = db_blob_at(&rows, 1, &sample.packed_length);
        wanted -= take_sample(reader, &sample);
    }
    *end_ms = wanted ? -1 : sample.key.time_ms;
    return db_finish(&rows, err);
}

static bool take_within_quota(struct minute_reader *reader, struct error *err)
{
    const struct minute_request *request = reader->request;
    int64_t part_ms = (MINUTE_MS + request->quota - 1) / request->quota;
    int64_t end_ms = end_of(request);
    int64_t count = 0;
    bool ok = count_samples(reader->db, request, request->quota + 1, &count, err);

    reader->minute->is_thinned = count > request->quota;
    reader->capacity = (size_t)(reader->minute->is_thinned ? request->quota : count);
    if (!reader->minute->is_thinned) {
        return ok && take_samples(reader, reader->capacity, &end_ms, err);
    }
    while (ok && end_ms >= request->entry.start_ms) {
        ok = take_samples(reader, 1, &end_ms, err);
        end_ms -= end_ms % MINUTE_MS % part_ms + 1;
    }
    return ok;
}

/* Fills in from the drone's samples whatever the sensor's own samples did not say. */
static bool complete_from_drone(struct minute_reader *reader, struct error *err)
{
    struct sensor_minute *minute = reader->minute;
    struct drone_track track = track_of(reader->db, reader->request);
    struct drone_pose *poses = memory_new(minute->count, sizeof *poses);
    bool ok = true;

    for (size_t i = 0; ok && i < minute->count; i++) {
        struct minute_reading *item = &minute->items[i];
        ok = (item->has_own_place && !isnan(item->reading.tilt_deg)) ||
             drone_track_pose_at(&track, item->reading.time_ms, &poses[i], err);
        if (!item->has_own_place) {
            item->reading.place = poses[i].place;
            item->reading.height_m = poses[i].height_m;
        }
        item->is_on_ground = poses[i].is_landed;
    }
    for (size_t i = 0; i < minute->count; i++) {
        if (isnan(minute->items[i].reading.tilt_deg)) {
            minute->items[i].reading.tilt_deg = drone_track_tilt_deg(&track, &poses[i]);
        }
    }
    if (track.latest_used_ms > minute->latest_used_ms) {
        minute->latest_used_ms = track.latest_used_ms;
    }
    ok = ok &&
         (!track.lacked_samples ||
          drone_track_count_samples(&track, minute->entry.start_ms, last_moment_of(reader->request),
                                    &minute->drone_sample_count, err));
    free(poses);
    drone_track_release(&track);
    return ok;
}

bool sensor_minute_read(struct db *db, const struct minute_request *request,
                        struct sensor_minute *minute, struct error *err)
{
    struct minute_reader reader = { .db = db, .request = request, .minute = minute };

    *minute = (struct sensor_minute){ .entry = request->entry, .drone_sample_count = -1 };
    /* The counts must describe the very samples that were read. */
    if (!db_begin_reading(db, err)) {
        return false;
    }
    bool ok = count_samples_if_growing(db, request, &minute->sample_count, err) &&
              take_within_quota(&reader, err) &&
              (!request->entry.has_drone || complete_from_drone(&reader, err));

    minute->units = memory_new(reader.units.length, 1);
    if (reader.units.length > 0) {
        memcpy(minute->units, reader.units.data, reader.units.length);
    }
    buffer_free(&reader.units);
    buffer_free(&reader.text);
    payload_free(&reader.payload);
    return db_end(db, ok, err);
}

void sensor_minute_release(struct sensor_minute *minute)
{
    free(minute->items);
    free(minute->units);
    *minute = (struct sensor_minute){ 0 };
}

bool sensor_minute_check(struct db *db, const struct minute_request *request,
                         const struct sensor_minute *minute, bool *is_current, struct error *err)
{
    const struct minute_entry *entry = &request->entry;
    const struct drone_track track = track_of(db, request);
    int64_t sample_count = 0;
    int64_t drone_sample_count = -1;

    *is_current =
        entry->revision == minute->entry.revision && entry->start_ms == minute->entry.start_ms &&
        entry->has_drone == minute->entry.has_drone && minute->latest_used_ms <= request->until_ms;
    if (!*is_current) {
        return true;
    }
    bool ok = count_samples_if_growing(db, request, &sample_count, err) &&
              (minute->drone_sample_count < 0 ||
               drone_track_count_samples(&track, entry->start_ms, last_moment_of(request),
                                         &drone_sample_count, err));
    *is_current = ok && sample_count == minute->sample_count &&
                  drone_sample_count == minute->drone_sample_count;
    return ok;
}
