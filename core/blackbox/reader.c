#include "core/blackbox/reader.h"

#include <sqlite3.h>

#include "core/blackbox/format.h"

enum { BUSY_TIMEOUT_MS = 5000, ROWS_PER_PAGE = 200 };

static bool fail(sqlite3 *db, const char *path, struct error *err)
{
    return FAIL(err, ERROR_INVALID, "bad_black_box", "%s cannot be read as a black box: %s", path,
                sqlite3_errmsg(db));
}

/* Opens the file for writing if permissions allow, because SQLite must roll back a transaction that
 * was cut short. */
static bool open_box(const char *path, sqlite3 **db, struct error *err)
{
    sqlite3_stmt *row = NULL;
    bool ok = (sqlite3_open_v2(path, db, SQLITE_OPEN_READWRITE, NULL) == SQLITE_OK &&
               sqlite3_busy_timeout(*db, BUSY_TIMEOUT_MS) == SQLITE_OK &&
               sqlite3_exec(*db, "PRAGMA cache_size = 32", NULL, NULL, NULL) == SQLITE_OK &&
               sqlite3_prepare_v2(*db, "SELECT * FROM pragma_application_id, pragma_user_version",
                                  -1, &row, NULL) == SQLITE_OK &&
               sqlite3_step(row) == SQLITE_ROW) ||
              fail(*db, path, err);

    ok = ok &&
         (sqlite3_column_int(row, 0) == BLACKBOX_APPLICATION_ID ||
          FAIL(err, ERROR_INVALID, "bad_black_box", "%s is not a black box", path)) &&
         (sqlite3_column_int(row, 1) <= BLACKBOX_VERSION ||
          FAIL(err, ERROR_INVALID, "bad_black_box", "%s is from a newer version", path));
    sqlite3_finalize(row);
    return ok;
}

bool blackbox_summarise(const char *path, struct blackbox_summary *summary, struct error *err)
{
    static const char sql[] =
        "SELECT (SELECT vehicle_id FROM run), count(*), min(time), max(time) FROM entry";
    sqlite3 *db;
    sqlite3_stmt *row = NULL;
    bool ok =
        open_box(path, &db, err) && ((sqlite3_prepare_v2(db, sql, -1, &row, NULL) == SQLITE_OK &&
                                      sqlite3_step(row) == SQLITE_ROW) ||
                                     fail(db, path, err));

    if (ok) {
        *summary =
            (struct blackbox_summary){ sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1),
                                       sqlite3_column_int64(row, 2), sqlite3_column_int64(row, 3) };
    }
    sqlite3_finalize(row);
    sqlite3_close(db);
    return ok;
}

/* Copies out one page of entries, so that no lock is held while the caller handles them. The
 * vehicle may still be writing. */
static json_t *read_page(sqlite3 *db, int64_t *after_id)
{
    static const char sql[] =
        "SELECT id, time, uptime, kind, text FROM entry WHERE id > ? ORDER BY id LIMIT ?";
    json_t *page = json_array();
    sqlite3_stmt *row = NULL;

    sqlite3_prepare_v2(db, sql, -1, &row, NULL);
    sqlite3_bind_int64(row, 1, *after_id);
    sqlite3_bind_int(row, 2, ROWS_PER_PAGE);

    int status;
    while ((status = sqlite3_step(row)) == SQLITE_ROW) {
        *after_id = sqlite3_column_int64(row, 0);
        json_array_append_new(
            page, json_pack("[IIss]", sqlite3_column_int64(row, 1), sqlite3_column_int64(row, 2),
                            sqlite3_column_text(row, 3), sqlite3_column_text(row, 4)));
    }
    sqlite3_finalize(row);
    return json_keep_if(status == SQLITE_DONE, page);
}

/* Returns the id of the status just before the last `count` statuses, or 0 if there is none. It
 * also returns 0 after a read error, which reading the first page then reports. */
static int64_t id_before_statuses(sqlite3 *db, int64_t count)
{
    static const char sql[] =
        "SELECT id FROM entry WHERE kind = 'telemetry' ORDER BY id DESC LIMIT 1 OFFSET ?";
    sqlite3_stmt *row = NULL;

    sqlite3_prepare_v2(db, sql, -1, &row, NULL);
    sqlite3_bind_int64(row, 1, count);
    int64_t id = sqlite3_step(row) == SQLITE_ROW ? sqlite3_column_int64(row, 0) : 0;
    sqlite3_finalize(row);
    return id;
}

bool blackbox_walk_last(const char *path, int64_t status_count, blackbox_taker *take, void *context,
                        struct error *err)
{
    sqlite3 *db;
    bool ok = open_box(path, &db, err);
    int64_t after_id = ok && status_count ? id_before_statuses(db, status_count) : 0;

    for (int64_t before_id = -1; ok && after_id != before_id;) {
        before_id = after_id;
        json_t *page = read_page(db, &after_id);
        ok = page || fail(db, path, err);
        for (size_t i = 0; ok && i < json_array_size(page); i++) {
            const json_t *row = json_array_get(page, i);
            const struct blackbox_entry entry = { json_integer_value(json_array_get(row, 0)),
                                                  json_integer_value(json_array_get(row, 1)),
                                                  json_string_value(json_array_get(row, 2)),
                                                  json_string_value(json_array_get(row, 3)) };
            ok = take(context, &entry, err);
        }
        json_decref(page);
    }
    sqlite3_close(db);
    return ok;
}

bool blackbox_walk(const char *path, blackbox_taker *take, void *context, struct error *err)
{
    return blackbox_walk_last(path, 0, take, context, err);
}
