#include "sql/missions/staging.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "core/mission/item_path.h"
#include "core/telemetry/document.h"
#include "sql/db/query.h"

enum { MAX_COLUMNS = 15, MAX_ITEM_BYTES = 1 << 20 };

struct staging {
    struct db *db;
    struct document document;
    struct buffer texts[MAX_COLUMNS];
};

enum column_type { COLUMN_ID, COLUMN_WHOLE, COLUMN_REAL, COLUMN_TEXT, COLUMN_PATH };

static const char *const TYPE_NAMES[] = {
    [COLUMN_ID] = "a whole number above 0",
    [COLUMN_WHOLE] = "a whole number",
    [COLUMN_REAL] = "a number",
    [COLUMN_TEXT] = "text",
    [COLUMN_PATH] = "a short list of places",
};

struct column {
    const char *key;
    enum column_type type;
    bool is_optional;
    const char *parent; /* the member of the item that has this key; NULL for the item itself */
};

static const char *const CREATE_TABLES[] = {
    "CREATE TABLE point (point_id INTEGER UNIQUE, done_time, done_by, name, latitude, longitude,"
    " height, failure_code, failure, path, seconds, height_above_ground)",
    "CREATE TABLE measurement (point_id INTEGER, drone_id, time, magnitude, value, unit, latitude,"
    " longitude, altitude, height, samples, spread, tilt, sensor_id, sequence)",
    "CREATE TABLE shot (point_id INTEGER, drone_id, time, camera_id, image_index, file, latitude,"
    " longitude, altitude, height, roll, pitch, yaw)",
    "CREATE TABLE event (time, drone_id, point_id, code, message)",
};

static const struct table {
    const char *item;
    const char *insert;
    struct column columns[MAX_COLUMNS];
} TABLES[] = {
    [MISSION_POINTS] = { "a point",
                         "INSERT OR IGNORE INTO point VALUES (?,?,?,?,?,?,?,?,?,?,?,?)",
                         {
                             { "pointId", .type = COLUMN_ID },
                             { "time", COLUMN_WHOLE, .is_optional = true },
                             { "droneId", COLUMN_ID, .is_optional = true },
                             { "name", .type = COLUMN_TEXT },
                             { "latitude", .type = COLUMN_REAL },
                             { "longitude", .type = COLUMN_REAL },
                             { "height", COLUMN_REAL, .is_optional = true },
                             { "code", COLUMN_TEXT, .is_optional = true },
                             { "reason", COLUMN_TEXT, .is_optional = true },
                             { "path", COLUMN_PATH, .is_optional = true },
                             { "seconds", COLUMN_REAL, .is_optional = true },
                             { "heightAboveGround", COLUMN_REAL, .is_optional = true },
                         } },
    [MISSION_MEASUREMENTS] = { "a measurement",
                               "INSERT INTO measurement VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)",
                               {
                                   { "pointId", .type = COLUMN_ID },
                                   { "droneId", .type = COLUMN_ID },
                                   { "time", .type = COLUMN_WHOLE },
                                   { "magnitude", .type = COLUMN_TEXT },
                                   { "value", .type = COLUMN_REAL },
                                   { "unit", .type = COLUMN_TEXT },
                                   { "latitude", COLUMN_REAL, .parent = "position" },
                                   { "longitude", COLUMN_REAL, .parent = "position" },
                                   { "altitude", COLUMN_REAL, true, .parent = "position" },
                                   { "height", COLUMN_REAL, .parent = "position" },
                                   { "sampleCount", COLUMN_WHOLE, .is_optional = true },
                                   { "spread", COLUMN_REAL, .is_optional = true },
                                   { "tilt", COLUMN_REAL, .is_optional = true },
                                   { "sensorId", COLUMN_ID, .is_optional = true },
                                   { "sequence", COLUMN_ID, .is_optional = true },
                               } },
    [MISSION_SHOTS] = { "a shot",
                        "INSERT INTO shot VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?)",
                        {
                            { "pointId", .type = COLUMN_ID },
                            { "droneId", .type = COLUMN_ID },
                            { "time", .type = COLUMN_WHOLE },
                            { "cameraId", COLUMN_ID, .is_optional = true },
                            { "imageIndex", .type = COLUMN_WHOLE },
                            { "file", COLUMN_TEXT, .is_optional = true },
                            { "latitude", COLUMN_REAL, .parent = "position" },
                            { "longitude", COLUMN_REAL, .parent = "position" },
                            { "altitude", COLUMN_REAL, .parent = "position" },
                            { "height", COLUMN_REAL, .parent = "position" },
                            { "roll", COLUMN_REAL, .parent = "attitude" },
                            { "pitch", COLUMN_REAL, .parent = "attitude" },
                            { "yaw", COLUMN_REAL, .parent = "attitude" },
                        } },
    [MISSION_EVENTS] = { "an event",
                         "INSERT INTO event VALUES (?, ?, ?, ?, ?)",
                         {
                             { "time", .type = COLUMN_WHOLE },
                             { "droneId", COLUMN_WHOLE, .is_optional = true },
                             { "pointId", COLUMN_WHOLE, .is_optional = true },
                             { "code", .type = COLUMN_TEXT },
                             { "message", .type = COLUMN_TEXT },
                         } },
};

struct staging *staging_open(struct error *err)
{
    struct staging *staging = memory_new(1, sizeof *staging);

    /* The transaction is never committed, because nothing in it outlasts the import. */
    staging->db = db_open_temporary(err);
    bool ok = staging->db && db_begin(staging->db, err);
    for (size_t i = 0; ok && i < COUNT_OF(CREATE_TABLES); i++) {
        ok = db_execute(staging->db, CREATE_TABLES[i], NULL, err);
    }
    if (!ok) {
        staging_close(staging);
        return NULL;
    }
    return staging;
}

void staging_close(struct staging *staging)
{
    if (!staging) {
        return;
    }
    for (size_t i = 0; i < MAX_COLUMNS; i++) {
        buffer_free(&staging->texts[i]);
    }
    document_free(&staging->document);
    db_close(staging->db);
    free(staging);
}

struct db *staging_db(const struct staging *staging)
{
    return staging->db;
}

static bool is_path(const struct token *token)
{
    struct error ignored;
    json_t *list = json_from_text(token->text, token->length, &ignored);
    bool ok = list && item_path_from_json(list, &(struct item_path){ 0 }, &ignored);

    json_decref(list);
    return ok;
}

/* Returns false if the token is not of that type. A text value borrows `text`. */
static bool convert(const struct token *token, enum column_type type, struct buffer *text,
                    struct db_value *value)
{
    if (type == COLUMN_TEXT || type == COLUMN_PATH) {
        text->length = 0;
        buffer_append_text(text, "");
        token_append_plain(token, text);
        *value = db_text(text->data);
        return type == COLUMN_PATH ? is_path(token) : token->kind == TOKEN_TEXT;
    }
    double number = token_number(token);
    bool is_whole = number == floor(number) && fabs(number) <= (double)ID_MAX;

    *value = type != COLUMN_REAL && is_whole ? db_integer((int64_t)number) : db_real(number);
    return type == COLUMN_REAL ? isfinite(number) : is_whole && (type != COLUMN_ID || number > 0);
}

static bool read_values(struct staging *staging, const struct table *table, struct db_value *values,
                        struct error *err)
{
    const struct token *item = staging->document.tokens;

    for (size_t i = 0; i < MAX_COLUMNS && table->columns[i].key; i++) {
        const struct column *column = &table->columns[i];
        const struct token *token =
            token_member(column->parent ? token_member(item, column->parent) : item, column->key);
        const char *prefix = column->parent ? column->parent : "";
        const char *dot = column->parent ? "." : "";

        values[i] = db_text(NULL);
        if (!token && !column->is_optional) {
            return FAIL(err, ERROR_INVALID, "bad_export", "%s has no %s%s%s", table->item, prefix,
                        dot, column->key);
        }
        if (token && !convert(token, column->type, &staging->texts[i], &values[i])) {
            return FAIL(err, ERROR_INVALID, "bad_export", "the %s%s%s of %s must be %s, not %.*s",
                        prefix, dot, column->key, table->item, TYPE_NAMES[column->type],
                        token->length < 40 ? (int)token->length : 40, token->text);
        }
    }
    return true;
}

bool staging_add(struct staging *staging, enum mission_list list, const char *text, size_t length,
                 struct error *err)
{
    const struct table *table = &TABLES[list];
    struct db_value values[MAX_COLUMNS + 1] = { 0 };

    return (length <= MAX_ITEM_BYTES ||
            FAIL(err, ERROR_INVALID, "bad_export", "%s is too large", table->item)) &&
           document_read(&staging->document, text, length, err) &&
           read_values(staging, table, values, err) &&
           db_execute(staging->db, table->insert, values, err) &&
           (db_changes(staging->db) > 0 ||
            FAIL(err, ERROR_INVALID, "bad_export", "point %" PRId64 " is listed twice",
                 values[0].integer));
}

bool staging_check(struct staging *staging, struct error *err)
{
    int64_t point_id = 0;

    return db_select_integer(staging->db,
                             "SELECT point_id FROM (SELECT point_id FROM measurement"
                             "   UNION ALL SELECT point_id FROM shot)"
                             " WHERE point_id NOT IN (SELECT point_id FROM point)",
                             NULL, &point_id, err) &&
           (!point_id || FAIL(err, ERROR_INVALID, "bad_export",
                              "it has measurements or shots of point %" PRId64
                              ", which its mission does not list",
                              point_id));
}
