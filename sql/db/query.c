#include "sql/db/query.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "core/telemetry/topic.h"
#include "sql/db/internal.h"

struct db_value db_integer(int64_t value)
{
    return (struct db_value){ .type = DB_INTEGER, .integer = value };
}

struct db_value db_optional(int64_t value)
{
    return (struct db_value){ .type = value ? DB_INTEGER : DB_NULL, .integer = value };
}

struct db_value db_real(double value)
{
    return (struct db_value){ .type = DB_REAL, .real = value };
}

struct db_value db_text(const char *text)
{
    return (struct db_value){ .type = text ? DB_TEXT : DB_NULL, .bytes = text };
}

struct db_value db_blob(const void *bytes, size_t length)
{
    return (struct db_value){ .type = DB_BLOB, .bytes = length ? bytes : "", .length = length };
}

static int bind_value(sqlite3_stmt *statement, int index, const struct db_value *value)
{
    switch (value->type) {
    case DB_INTEGER:
        return sqlite3_bind_int64(statement, index, value->integer);
    case DB_REAL:
        return sqlite3_bind_double(statement, index, value->real);
    case DB_TEXT:
        return sqlite3_bind_text(statement, index, value->bytes, -1, SQLITE_STATIC);
    case DB_BLOB:
        return sqlite3_bind_blob64(statement, index, value->bytes, value->length, SQLITE_STATIC);
    default:
        return sqlite3_bind_null(statement, index);
    }
}

struct db_rows db_query(struct db *db, const char *sql, const struct db_value *values)
{
    struct db_rows rows = { .db = db, .statement = db_statement(db, sql) };

    rows.status = rows.statement ? SQLITE_OK : SQLITE_ERROR;
    for (int i = 0; rows.status == SQLITE_OK && values && values[i].type != DB_END; i++) {
        rows.status = bind_value(rows.statement, i + 1, &values[i]);
    }
    return rows;
}

bool db_next(struct db_rows *rows)
{
    if (rows->status == SQLITE_OK || rows->status == SQLITE_ROW) {
        rows->status = sqlite3_step(rows->statement);
    }
    return rows->status == SQLITE_ROW;
}

bool db_finish(struct db_rows *rows, struct error *err)
{
    if (rows->status != SQLITE_OK && rows->status != SQLITE_ROW && rows->status != SQLITE_DONE) {
        db_fail(rows->db, err);
        sqlite3_reset(rows->statement);
        return false;
    }
    /* A statement with RETURNING commits here, and so can still fail. */
    return sqlite3_reset(rows->statement) == SQLITE_OK || db_fail(rows->db, err);
}

int64_t db_integer_at(const struct db_rows *rows, int column)
{
    return sqlite3_column_int64(rows->statement, column);
}

double db_real_at(const struct db_rows *rows, int column)
{
    bool absent = sqlite3_column_type(rows->statement, column) == SQLITE_NULL;

    return absent ? NAN : sqlite3_column_double(rows->statement, column);
}

const char *db_text_at(const struct db_rows *rows, int column)
{
    const unsigned char *text = sqlite3_column_text(rows->statement, column);

    return text ? (const char *)text : "";
}

const void *db_blob_at(const struct db_rows *rows, int column, size_t *length)
{
    const void *bytes = sqlite3_column_blob(rows->statement, column);

    *length = (size_t)sqlite3_column_bytes(rows->statement, column);
    return bytes ? bytes : "";
}

static json_t *column_to_json(const struct db_rows *rows, int column)
{
    switch (sqlite3_column_type(rows->statement, column)) {
    case SQLITE_INTEGER:
        return json_integer(db_integer_at(rows, column));
    case SQLITE_FLOAT:
        return json_real(db_real_at(rows, column));
    case SQLITE_TEXT:
        return json_string(db_text_at(rows, column));
    case SQLITE_BLOB:
        return json_loads(db_text_at(rows, column), 0, NULL);
    default:
        return NULL;
    }
}

static void set_by_path(json_t *object, const char *path, json_t *value)
{
    for (const char *dot; (dot = strchr(path, '.')); path = dot + 1) {
        size_t length = (size_t)(dot - path);
        if (!json_object_getn(object, path, length)) {
            json_object_setn_new(object, path, length, json_object());
        }
        object = json_object_getn(object, path, length);
    }
    json_object_set_new(object, path, value);
}

json_t *db_row_to_json(const struct db_rows *rows)
{
    json_t *object = json_object();

    for (int column = 0; column < sqlite3_column_count(rows->statement); column++) {
        json_t *value = column_to_json(rows, column);
        if (value) {
            set_by_path(object, sqlite3_column_name(rows->statement, column), value);
        }
    }
    return object;
}

static void append_key(struct buffer *output, const char *key, size_t length)
{
    buffer_append_text(output, output->data[output->length - 1] == '{' ? "\"" : ",\"");
    buffer_append(output, key, length);
    buffer_append_text(output, "\":");
}

void db_row_append_json(const struct db_rows *rows, int first, struct buffer *output)
{
    const char *open_path = ""; /* begins with the name of the nested object that is open */
    size_t open_length = 0;     /* of that name, with its dot */

    buffer_append_text(output, "{");
    for (int column = first; column < sqlite3_column_count(rows->statement); column++) {
        json_t *value = column_to_json(rows, column);
        if (!value) {
            continue;
        }
        const char *path = sqlite3_column_name(rows->statement, column);
        const char *dot = strchr(path, '.');
        if (open_length && strncmp(path, open_path, open_length) != 0) {
            buffer_append_text(output, "}");
            open_length = 0;
        }
        if (dot && !open_length) {
            open_path = path;
            open_length = (size_t)(dot + 1 - path);
            append_key(output, path, open_length - 1);
            buffer_append_text(output, "{");
        }
        append_key(output, path + open_length, strlen(path + open_length));
        if (json_is_integer(value)) {
            buffer_append_integer(output, json_integer_value(value));
        } else {
            json_append_text(output, value);
        }
        json_decref(value);
    }
    buffer_append_text(output, open_length ? "}}" : "}");
}

void db_row_to_values(const struct db_rows *rows, struct db_value *values, int limit)
{
    for (int column = 0; column < sqlite3_column_count(rows->statement) && column < limit;
         column++) {
        switch (sqlite3_column_type(rows->statement, column)) {
        case SQLITE_INTEGER:
            values[column] = db_integer(db_integer_at(rows, column));
            break;
        case SQLITE_FLOAT:
            values[column] = db_real(db_real_at(rows, column));
            break;
        default:
            values[column] = db_text((const char *)sqlite3_column_text(rows->statement, column));
        }
    }
}

bool db_execute(struct db *db, const char *sql, const struct db_value *values, struct error *err)
{
    struct db_rows rows = db_query(db, sql, values);

    db_next(&rows);
    return db_finish(&rows, err);
}

bool db_select_integer(struct db *db, const char *sql, const struct db_value *values,
                       int64_t *result, struct error *err)
{
    struct db_rows rows = db_query(db, sql, values);

    *result = db_next(&rows) ? db_integer_at(&rows, 0) : 0;
    return db_finish(&rows, err);
}

json_t *db_select_json(struct db *db, const char *sql, const struct db_value *values,
                       struct error *err)
{
    json_t *list = json_array();
    struct db_rows rows = db_query(db, sql, values);

    while (db_next(&rows)) {
        json_array_append_new(list, db_row_to_json(&rows));
    }
    return json_keep_if(db_finish(&rows, err), list);
}

json_t *db_select_by_id(struct db *db, const char *sql, const char *what, int64_t id,
                        struct error *err)
{
    json_t *list = db_select_json(db, sql, DB_VALUES(db_integer(id)), err);
    json_t *row = json_incref(json_array_get(list, 0));

    if (list && !row) {
        char *code = text_format("unknown_%s", what);
        error_set(err, ERROR_NOT_FOUND, code, "there is no %s %" PRId64, what, id);
        free(code);
    }
    json_decref(list);
    return row;
}

/* A site that has a token picks the ids of its own range, so the server must not pick one of them.
 */
static bool may_pick(struct db *db, int64_t id, bool *is_allowed, struct error *err)
{
    int64_t is_of_site = false;
    bool ok = id < TOPIC_SITE_STEP ||
              db_select_integer(db, "SELECT 1 FROM token WHERE site_id = ?",
                                DB_VALUES(db_integer(id / TOPIC_SITE_STEP)), &is_of_site, err);

    *is_allowed = id <= ID_MAX && !is_of_site;
    return ok;
}

/* If SQLite chooses an id that may not be picked, the insertion is rolled back, and this returns
 * true without setting *is_usable. */
static bool try_insert(struct db *db, const char *sql, const struct db_value *values, int64_t *id,
                       bool *is_usable, struct error *err)
{
    if (!db_begin(db, err)) {
        return false;
    }
    bool ok = db_select_integer(db, sql, values, id, err);
    *is_usable = *id == values[0].integer && *id <= ID_MAX;
    ok = ok && (*is_usable || may_pick(db, *id, is_usable, err));
    return db_end(db, ok && *is_usable, err) || (ok && !*is_usable);
}

bool db_insert_with_id(struct db *db, const char *sql, const struct db_value *values,
                       const char *what, int64_t *id, struct error *err)
{
    enum { MAX_VALUES = 16, MAX_TRIES = 8, LOWEST_RANDOM_ID = TOPIC_SITE_STEP / 2 };
    struct db_value again[MAX_VALUES + 1] = { 0 };
    bool is_usable = false;
    bool ok = try_insert(db, sql, values, id, &is_usable, err);
    bool needs_random_id = !is_usable;

    for (size_t i = 1; i < MAX_VALUES && values[i].type != DB_END; i++) {
        again[i] = values[i];
    }
    /* SQLite chooses one more than the highest id. If that is too high or belongs to a site, a
     * random id below all the sites' ranges is tried instead. */
    for (int tries = 0; ok && needs_random_id && tries < MAX_TRIES; tries++) {
        again[0] = db_integer(LOWEST_RANDOM_ID + (int64_t)arc4random_uniform(LOWEST_RANDOM_ID));
        ok = try_insert(db, sql, again, id, &is_usable, err);
        needs_random_id = !is_usable || !*id;
    }
    *id = needs_random_id ? 0 : *id;
    return ok && (*id || FAIL(err, ERROR_CONFLICT, "id_taken", "%s %" PRId64 " already exists",
                              what, values[0].integer));
}

int64_t db_changes(struct db *db)
{
    return sqlite3_changes64(db_handle(db));
}
