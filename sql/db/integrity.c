#include "sql/db/integrity.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/text.h"
#include "core/config/data_folder.h"
#include "sql/db/condition.h"
#include "sql/db/internal.h"
#include "sql/db/open.h"
#include "sql/db/query.h"
#include "sql/db/snapshot.h"

enum { MAX_COPY_IN_MEMORY_BYTES = 64 << 20, SPARE_DISK_BYTES = 50 << 20 };
enum { SAMPLES_PER_READ = 10000, PAUSE_PER_WORK = 4, MAX_PAUSE_US = 500000 };

/* Checks one table with its indexes or, if `table` is NULL, the whole database. */
static bool run_check(struct db *db, const char *path, const char *table, struct error *err)
{
    char *sql = table ? sqlite3_mprintf("PRAGMA integrity_check(%Q)", table)
                      : sqlite3_mprintf("PRAGMA integrity_check(1)");
    sqlite3_stmt *statement = NULL;
    int result = sqlite3_prepare_v2(db_handle(db), sql, -1, &statement, NULL);
    bool ok;

    result = result == SQLITE_OK ? sqlite3_step(statement) : result;
    if (result == SQLITE_ROW) {
        const char *verdict = (const char *)sqlite3_column_text(statement, 0);
        const char *last_line = strrchr(verdict, '\n'); /* a heading may come first */
        ok = strcmp(verdict, "ok") == 0 ||
             condition_fail_as_damaged(path, last_line ? last_line + 1 : verdict, err);
    } else if (result == SQLITE_CORRUPT || result == SQLITE_NOTADB) {
        ok = condition_fail_as_damaged(path, sqlite3_errmsg(db_handle(db)), err);
    } else {
        ok = db_fail(db, err);
    }
    sqlite3_finalize(statement);
    sqlite3_free(sql);
    return ok;
}

bool integrity_check(struct db *db, const char *path, struct error *err)
{
    bool ok = run_check(db, path, NULL, err);

    if (ok) {
        condition_note_sound(path);
    }
    return ok;
}

/* The file has no name, so nothing is left behind if the check is killed. */
static bool create_scratch_file(off_t size, int *fd, struct error *err)
{
    char name[] = "check-XXXXXX";
    struct statvfs disk;

    if (size <= MAX_COPY_IN_MEMORY_BYTES) {
        *fd = memfd_create("check", MFD_CLOEXEC);
    } else if (statvfs(".", &disk) == 0 &&
               disk.f_bavail * disk.f_frsize < (uint64_t)size + SPARE_DISK_BYTES) {
        return FAIL(err, ERROR_UNAVAILABLE, "disk_full",
                    "the disk has no room for the copy of " DATA_FLEET_DB " that a check needs");
    } else if ((*fd = mkostemp(name, O_CLOEXEC)) >= 0) {
        unlink(name);
    }
    return *fd >= 0 || FAIL_ERRNO(err, "cannot create a copy of " DATA_FLEET_DB);
}

static bool check_fleet_copy(int fd, struct error *err)
{
    off_t size = lseek(fd, 0, SEEK_END);
    void *bytes = mmap(NULL, (size_t)size, PROT_READ, MAP_SHARED, fd, 0);

    if (bytes == MAP_FAILED) {
        return FAIL_ERRNO(err, "cannot read the copy of " DATA_FLEET_DB);
    }
    struct db *copy = db_connect(":memory:", false, err);
    bool ok = copy &&
              (sqlite3_deserialize(db_handle(copy), "main", bytes, size, size,
                                   SQLITE_DESERIALIZE_READONLY) == SQLITE_OK ||
               db_fail(copy, err)) &&
              integrity_check(copy, DATA_FLEET_DB, err);

    db_close(copy);
    munmap(bytes, (size_t)size);
    return ok;
}

bool integrity_check_fleet(void (*unlocked)(void), struct error *err)
{
    struct db *fleet = db_open_as_it_is(DATA_FLEET_DB, false, err);
    struct stat status;
    int fd = -1;
    bool ok =
        fleet &&
        (stat(DATA_FLEET_DB, &status) == 0 || FAIL_ERRNO(err, "cannot read " DATA_FLEET_DB)) &&
        create_scratch_file(status.st_size, &fd, err) && snapshot_take(fleet, fd, NULL, err);

    db_close(fleet);
    unlocked();
    ok = ok && check_fleet_copy(fd, err);
    if (fd >= 0) {
        close(fd);
    }
    return ok;
}

static void pause_after_work(int64_t since_us)
{
    int64_t pause_us = PAUSE_PER_WORK * (monotonic_us() - since_us);

    usleep((useconds_t)(pause_us < MAX_PAUSE_US ? pause_us : MAX_PAUSE_US));
}

struct sample_key {
    int64_t stream_id;
    int64_t time;
    int64_t rank;
};

static bool is_after(struct sample_key a, struct sample_key b)
{
    if (a.stream_id != b.stream_id) {
        return a.stream_id > b.stream_id;
    }
    return a.time != b.time ? a.time > b.time : a.rank > b.rank;
}

static bool read_all_samples(struct db *db, struct error *err)
{
    struct sample_key last = { INT64_MIN, 0, 0 };
    bool is_in_order = true;

    for (int count = SAMPLES_PER_READ; is_in_order && count == SAMPLES_PER_READ;) {
        int64_t since_us = monotonic_us();
        struct db_rows rows =
            db_query(db,
                     "SELECT stream_id, time, rank, members FROM sample"
                     " WHERE (stream_id, time, rank) > (?, ?, ?)"
                     " ORDER BY stream_id, time, rank LIMIT ?",
                     DB_VALUES(db_integer(last.stream_id), db_integer(last.time),
                               db_integer(last.rank), db_integer(SAMPLES_PER_READ)));
        for (count = 0; is_in_order && db_next(&rows); count++) {
            struct sample_key key = { db_integer_at(&rows, 0), db_integer_at(&rows, 1),
                                      db_integer_at(&rows, 2) };
            is_in_order = is_after(key, last);
            last = key;
        }
        if (!db_finish(&rows, err)) {
            return false;
        }
        pause_after_work(since_us);
    }
    return is_in_order || condition_fail_as_damaged(db_path(db), "samples are out of order", err);
}

/* Only the table of samples is too big to check in one transaction. */
static bool check_gently(struct db *db, struct error *err)
{
    json_t *tables = db_select_json(
        db, "SELECT name FROM sqlite_schema WHERE type = 'table' AND name <> 'sample'", NULL, err);
    bool ok = tables && db_execute(db, "PRAGMA cell_size_check = ON", NULL, err);

    for (size_t i = 0; ok && i < json_array_size(tables); i++) {
        int64_t since_us = monotonic_us();
        ok = run_check(db, db_path(db), json_text_at(json_array_get(tables, i), "name"), err);
        pause_after_work(since_us);
    }
    json_decref(tables);
    return ok && read_all_samples(db, err);
}

bool integrity_check_telemetry(bool is_gentle, struct error *err)
{
    if (!condition_was_created(DATA_TELEMETRY_DB) && access(DATA_TELEMETRY_DB, F_OK) != 0) {
        return true;
    }
    struct db *db = db_open_as_it_is(DATA_TELEMETRY_DB, true, err);
    bool ok =
        db && (is_gentle ? check_gently(db, err) : integrity_check(db, DATA_TELEMETRY_DB, err));

    db_close(db);
    return ok;
}
