/* Reads back the table that fcgi/history/export/ writes. Like a saved query in JSON, it describes
 * no mission, and its samples keep their ids. Each sample is put together as the JSON that it was,
 * so that the store recognises a sample that it has already. */
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/formats/csv_cells.h"
#include "core/import/log_table.h"
#include "core/import/readers.h"

/* The objects that have columns. ITEM is the row's own item of a sensor's values. */
enum group { TOP, POSITION, ATTITUDE, SPEED, ITEM, GROUP_COUNT };
static const char *const GROUP_KEYS[] = { "", "position", "attitude", "speed", "values" };

static const int64_t YEAR_10000_MS = INT64_C(253402300800000);

enum { MISSION, TASK, DRONE, SENSOR, TIME, UTC, OTHER, FIRST_FIELD };

static const struct column {
    const char *heading;
    const char *key;
    enum group group;
    bool is_text;
} COLUMNS[] = {
    [MISSION] = { .heading = "missionId" },
    [TASK] = { .heading = "taskId" },
    [DRONE] = { .heading = "droneId" },
    [SENSOR] = { .heading = "sensorId" },
    [TIME] = { .heading = "time" },
    [UTC] = { .heading = "utc" },
    [OTHER] = { .heading = "other" },
    { "magnitude", "magnitude", ITEM, true },
    { "value", "value", ITEM, false },
    { "unit", "unit", ITEM, true },
    { "latitude", "latitude", POSITION, false },
    { "longitude", "longitude", POSITION, false },
    { "altitude", "altitude", POSITION, false },
    { "height", "height", POSITION, false },
    { "battery", "battery", TOP, false },
    { "roll", "roll", ATTITUDE, false },
    { "pitch", "pitch", ATTITUDE, false },
    { "yaw", "yaw", ATTITUDE, false },
    { "speedX", "x", SPEED, false },
    { "speedY", "y", SPEED, false },
    { "speedZ", "z", SPEED, false },
    { "mode", "mode", TOP, true },
};

struct reading {
    size_t indexes[COUNT_OF(COLUMNS)];
    struct recording_sink sink;
    struct payload payload;
    struct document other;
    /* The members of the present row, each with a comma before it. */
    struct buffer groups[GROUP_COUNT];
    bool has_own_others; /* that belong to the whole sample, so the row is a sample's first */

    /* The sample so far, which the next row may add a value to. */
    struct buffer sample;
    struct stream_name stream;
    int64_t time_ms;
    struct csv_row first_row; /* only its line */
};

static bool is_header(void *context, const struct csv_row *row)
{
    size_t *indexes = context;

    for (size_t column = 0; column < COUNT_OF(COLUMNS); column++) {
        indexes[column] = LOG_NO_COLUMN;
        for (size_t i = 0; i < row->count; i++) {
            if (log_table_is_name(row->cells[i], COLUMNS[column].heading)) {
                indexes[column] = i;
            }
        }
    }
    return indexes[MISSION] != LOG_NO_COLUMN && indexes[TASK] != LOG_NO_COLUMN &&
           indexes[TIME] != LOG_NO_COLUMN &&
           (indexes[DRONE] != LOG_NO_COLUMN || indexes[SENSOR] != LOG_NO_COLUMN);
}

bool telemetry_csv_recognise(const struct recording *file)
{
    size_t indexes[COUNT_OF(COLUMNS)];

    return log_table_find(file, is_header, indexes, &(struct log_table){ 0 });
}

static const char *cell_of(const struct reading *reading, const struct csv_row *row, size_t column)
{
    return log_table_cell(row, reading->indexes[column]);
}

static bool read_whole(const struct reading *reading, const struct csv_row *row, size_t column,
                       int64_t *value, struct error *err)
{
    const char *cell = cell_of(reading, row, column);
    char digits[24];

    /* pandas writes 25.0 in a column that has gaps. */
    text_copy(digits, sizeof digits, cell);
    char *point = strchr(digits, '.');
    if (point && strcmp(point, ".0") == 0) {
        *point = '\0';
    }
    return (text_to_integer(digits, value) && *value >= (column != TIME) && *value <= ID_MAX) ||
           LOG_TABLE_FAIL(err, row, "%s must be a whole number, not '%.40s'",
                          COLUMNS[column].heading, cell);
}

/* A spreadsheet may round the column `time` to 1.75E+12, but it leaves `utc` alone. */
static bool read_time(const struct reading *reading, const struct csv_row *row, int64_t *time_ms,
                      struct error *err)
{
    const char *utc = cell_of(reading, row, UTC);

    if (!read_whole(reading, row, TIME, time_ms, err) &&
        !(strchr(utc, ':') && time_from_text(utc, "", time_ms, &(struct error){ 0 }))) {
        return false;
    }
    return *time_ms < YEAR_10000_MS ||
           LOG_TABLE_FAIL(err, row, "time must be UNIX milliseconds, not '%.40s'",
                          cell_of(reading, row, TIME));
}

static bool add_cell(struct reading *reading, const struct csv_row *row, size_t index,
                     struct error *err)
{
    const struct column *column = &COLUMNS[index];
    const char *cell = cell_of(reading, row, index);
    struct buffer *members = &reading->groups[column->group];
    double number;

    if (!*cell) {
        return true;
    }
    buffer_append_format(members, ",\"%s\":", column->key);
    if (column->is_text) {
        json_t *text = json_string(csv_unguard(cell));
        if (text) {
            json_append_text(members, text);
        }
        return json_discard(text) ||
               LOG_TABLE_FAIL(err, row, "%s is not UTF-8 text", column->heading);
    }
    if (!log_table_number(cell, strchr(cell, ','), &number)) {
        return LOG_TABLE_FAIL(err, row, "%s must be a plain number, not '%.40s'", column->heading,
                              cell);
    }
    size_t start = members->length;
    buffer_append_text(members, isnan(number) ? "null" : cell);

    char *comma = strchr(members->data + start, ',');
    if (comma) {
        *comma = '.';
    }
    return true;
}

static enum group group_named(const char *name, size_t length)
{
    for (enum group group = POSITION; group < GROUP_COUNT; group++) {
        if (strlen(GROUP_KEYS[group]) == length && memcmp(GROUP_KEYS[group], name, length) == 0) {
            return group;
        }
    }
    return TOP;
}

/* In the column `other`, "a.b" is the member b of the object a, and an object's members are
 * together. */
static void add_others(struct reading *reading, const struct token *object)
{
    struct buffer *top = &reading->groups[TOP];
    const char *open_name = ""; /* of the object at the end of `top` */
    size_t open_length = 0;

    FOR_EACH_KEY (key, object) {
        const char *name = key->text + 1;
        const char *dot = memchr(name, '.', key->length - 1);
        size_t length = dot ? (size_t)(dot - name) : 0;
        enum group group = group_named(name, length);
        struct buffer *members = &reading->groups[group];
        bool is_nested = group == TOP && length > 0;

        reading->has_own_others |= group != ITEM;
        if (is_nested && length == open_length && memcmp(name, open_name, length) == 0) {
            top->data[top->length - 1] = ',';
        } else if (is_nested) {
            buffer_append_format(top, ",\"%.*s\":{", (int)length, name);
        } else {
            buffer_append_text(members, ",");
        }
        open_name = name;
        open_length = is_nested ? length : 0;
        name += length ? length + 1 : 0;
        buffer_append_format(members, "\"%.*s:%.*s%s", (int)(key->text + key->length - name), name,
                             (int)key[1].length, key[1].text, is_nested ? "}" : "");
    }
}

static bool read_members(struct reading *reading, const struct csv_row *row, struct error *err)
{
    const char *other = cell_of(reading, row, OTHER);

    reading->has_own_others = false;
    for (enum group group = TOP; group < GROUP_COUNT; group++) {
        reading->groups[group].length = 0;
        buffer_append_text(&reading->groups[group], "");
    }
    for (size_t column = FIRST_FIELD; column < COUNT_OF(COLUMNS); column++) {
        if (!add_cell(reading, row, column, err)) {
            return false;
        }
    }
    if (!*other) {
        return true;
    }
    if (strlen(other) > PAYLOAD_MAX_STORED_BYTES ||
        !document_read(&reading->other, other, strlen(other), err) ||
        reading->other.tokens->kind != TOKEN_OBJECT) {
        return LOG_TABLE_FAIL(err, row, "other must be a JSON object, not '%.40s'", other);
    }
    add_others(reading, reading->other.tokens);
    return true;
}

static bool finish_sample(struct reading *reading, struct error *err)
{
    struct buffer *sample = &reading->sample;
    struct error why;

    if (sample->length == 0) {
        return true;
    }
    buffer_append_text(sample, reading->stream.kind == STREAM_SENSOR ? "]}" : "}");
    if (!payload_read_stored(&reading->payload, &reading->stream, sample->data, sample->length,
                             &why)) {
        return LOG_TABLE_FAIL(err, &reading->first_row, "%s", why.message);
    }
    sample->length = 0;
    reading->payload.time_ms = reading->time_ms;
    return reading->sink.take(reading->sink.context, &reading->stream, &reading->payload, err);
}

/* The payload's own time is a stand-in, because a stored sample may have a time that a new one may
 * not. finish_sample puts the row's time in its place. */
static void begin_sample(struct reading *reading)
{
    const struct buffer *groups = reading->groups;

    buffer_append_format(&reading->sample, "{\"time\":1700000000000%s", groups[TOP].data);
    for (enum group group = POSITION; group < ITEM; group++) {
        if (groups[group].length) {
            buffer_append_format(&reading->sample, ",\"%s\":{%s}", GROUP_KEYS[group],
                                 groups[group].data + 1);
        }
    }
    buffer_append_text(&reading->sample,
                       reading->stream.kind == STREAM_SENSOR ? ",\"values\":[" : "");
}

static bool continues_sample(const struct reading *reading, const struct stream_name *stream,
                             int64_t time_ms)
{
    const struct stream_name *last = &reading->stream;

    return stream->kind == STREAM_SENSOR && last->kind == STREAM_SENSOR &&
           stream->mission_id == last->mission_id && stream->task_id == last->task_id &&
           stream->source_id == last->source_id && time_ms == reading->time_ms &&
           !reading->has_own_others && reading->sample.length <= PAYLOAD_MAX_STORED_BYTES;
}

static bool take_row(void *context, const struct csv_row *row, struct error *err)
{
    struct reading *reading = context;
    const struct buffer *item = &reading->groups[ITEM];
    bool is_sensor = *cell_of(reading, row, SENSOR);
    struct stream_name stream = { .kind = is_sensor ? STREAM_SENSOR : STREAM_DRONE };
    int64_t time_ms;

    if (!read_whole(reading, row, MISSION, &stream.mission_id, err) ||
        !read_whole(reading, row, TASK, &stream.task_id, err) ||
        !read_whole(reading, row, is_sensor ? SENSOR : DRONE, &stream.source_id, err) ||
        !read_time(reading, row, &time_ms, err) || !read_members(reading, row, err)) {
        return false;
    }
    if (!continues_sample(reading, &stream, time_ms)) {
        if (!finish_sample(reading, err)) {
            return false;
        }
        reading->stream = stream;
        reading->time_ms = time_ms;
        reading->first_row.line = row->line;
        begin_sample(reading);
    }
    if (is_sensor && item->length) {
        bool is_first = reading->sample.data[reading->sample.length - 1] == '[';
        buffer_append_format(&reading->sample, "%s{%s}", is_first ? "" : ",", item->data + 1);
    }
    return true;
}

bool telemetry_csv_read(struct recording *recording, struct recording_sink sink, struct error *err)
{
    struct reading reading = { .sink = sink };
    struct log_table table;
    bool ok =
        (!log_table_find(recording, is_header, reading.indexes, &table) ||
         log_table_read(recording, &table, take_row, &reading, err)) &&
        (reading.sample.length > 0 || FAIL(err, ERROR_INVALID, "bad_log", "it holds no samples")) &&
        finish_sample(&reading, err);

    /* The table leaves out nulls, and adds the places of fixed sensors. */
    recording->is_inexact = true;
    for (enum group group = TOP; group < GROUP_COUNT; group++) {
        buffer_free(&reading.groups[group]);
    }
    buffer_free(&reading.sample);
    document_free(&reading.other);
    payload_free(&reading.payload);
    return ok;
}
