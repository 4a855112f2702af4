/* Runs SQL statements and reads their rows. Only the files under sql/ include this header. Pass
 * each statement as a literal, because compiled statements are cached by the address of their
 * text. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "core/base/json.h"
#include "sql/db/db.h"

/* The value of a statement's parameter. Text and bytes are borrowed until the statement
 * finishes. */
struct db_value {
    enum { DB_END, DB_NULL, DB_INTEGER, DB_REAL, DB_TEXT, DB_BLOB } type;
    int64_t integer;
    double real;
    const void *bytes;
    size_t length;
};

#define DB_VALUES(...) ((const struct db_value[]){ __VA_ARGS__, { .type = DB_END } })

struct db_value db_integer(int64_t value);
struct db_value db_optional(int64_t value); /* 0 becomes SQL's NULL */
struct db_value db_real(double value);      /* NAN becomes SQL's NULL */
struct db_value db_text(const char *text);  /* NULL becomes SQL's NULL */
struct db_value db_blob(const void *bytes, size_t length);

/* A running query. Always end it with db_finish, which reports any failure:
 *
 *     struct db_rows rows = db_query(db, "SELECT ... WHERE id = ?", DB_VALUES(db_integer(id)));
 *     while (db_next(&rows)) { ... }
 *     return db_finish(&rows, err);
 */
struct db_rows {
    struct db *db;
    struct sqlite3_stmt *statement;
    int status;
};

/* `values` may be NULL. */
struct db_rows db_query(struct db *db, const char *sql, const struct db_value *values);
bool db_next(struct db_rows *rows);
bool db_finish(struct db_rows *rows, struct error *err);

/* Columns of the current row. NULL reads as 0, NAN and "". */
int64_t db_integer_at(const struct db_rows *rows, int column);
double db_real_at(const struct db_rows *rows, int column);
const char *db_text_at(const struct db_rows *rows, int column);
const void *db_blob_at(const struct db_rows *rows, int column, size_t *length);

/* Returns the current row as an object keyed by column name, leaving out NULL columns. A column
 * named "a.b" becomes the member b of a nested object a. A blob is parsed as a JSON list or
 * object, so select stored JSON as CAST(x AS BLOB). */
json_t *db_row_to_json(const struct db_rows *rows);

/* Appends the text of that object without building it, from the column `first` on. Objects nest one
 * level deep at most, and the columns of a nested object must be neighbours. */
void db_row_append_json(const struct db_rows *rows, int first, struct buffer *output);

/* Gives up to `limit` columns of the current row as parameters for another statement. They are
 * valid until the next row. */
void db_row_to_values(const struct db_rows *rows, struct db_value *values, int limit);

/* These run a statement to its end. db_execute expects no result. db_select_integer gives the first
 * column of the first row, or 0 without a row. db_select_json returns the rows as a new array of
 * objects. */
bool db_execute(struct db *db, const char *sql, const struct db_value *values, struct error *err);
bool db_select_integer(struct db *db, const char *sql, const struct db_value *values,
                       int64_t *result, struct error *err);
json_t *db_select_json(struct db *db, const char *sql, const struct db_value *values,
                       struct error *err);

/* Returns the first row as a new object. Without a row it fails as "unknown_WHAT". */
json_t *db_select_by_id(struct db *db, const char *sql, const char *what, int64_t id,
                        struct error *err);

/* Runs an INSERT ... ON CONFLICT DO NOTHING RETURNING id. The first value is the id that the caller
 * wants, or NULL to have an id chosen. Fails as "id_taken" if no row comes back. */
bool db_insert_with_id(struct db *db, const char *sql, const struct db_value *values,
                       const char *what, int64_t *id, struct error *err);

/* How many rows the latest statement inserted, changed or deleted. */
int64_t db_changes(struct db *db);
