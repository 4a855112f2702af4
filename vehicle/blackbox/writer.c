#include "vehicle/blackbox/writer.h"

#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/log.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/blackbox/format.h"
#include "vehicle/blackbox/earlier_runs.h"

enum {
    KEPT_FILES = 3,
    BATCH_MS = 500,
    MOST_WAITING = 4096,
    PAGE_BYTES = 4096,
    BUSY_TIMEOUT_MS = 200
};

struct entry {
    const char *kind;
    int64_t time_ms;
    int64_t uptime_ms;
    char *text;
};

struct batch {
    struct entry entries[MOST_WAITING];
    size_t count;
};

struct blackbox {
    struct blackbox_config config;
    int64_t opened_ms;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t closing;
    bool is_closing; /* this and `filling` are guarded by the lock */
    struct batch *filling;
    struct backfill *_Atomic earlier_runs;

    /* Only the writing thread uses these. */
    struct batch *writing;
    char *path;
    sqlite3 *db;
    bool is_failing;
};

static void remove_file(const char *path)
{
    char *journal = text_format("%s-journal", path);

    unlink(path);
    unlink(journal);
    free(journal);
}

/* Deletes the oldest files and returns the next path. Files are numbered, because the date is not
 * known at boot. */
static char *make_room_for_next(void)
{
    glob_t files;
    long newest = 0;

    glob(BLACKBOX_FOLDER "/" BLACKBOX_PATTERN, 0, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        newest = strtol(basename(files.gl_pathv[i]), NULL, 10);
        if (files.gl_pathc - i >= KEPT_FILES) {
            remove_file(files.gl_pathv[i]);
        }
    }
    globfree(&files);
    return text_format(BLACKBOX_FOLDER "/%06ld.db", newest + 1);
}

static bool create_file(struct blackbox *box)
{
    char *setup = text_format(
        "PRAGMA journal_mode = TRUNCATE; PRAGMA synchronous = %s; PRAGMA cache_size = 32;"
        "PRAGMA secure_delete = OFF; BEGIN;" BLACKBOX_SCHEMA
        "INSERT INTO run VALUES (%u, '" BANDADA_VERSION "');"
        "PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT",
        box->config.is_simulated ? "OFF" : "FULL", box->config.vehicle_id, BLACKBOX_APPLICATION_ID,
        BLACKBOX_VERSION);
    struct error err;

    file_make_folder(BLACKBOX_FOLDER, &err); /* a failure shows when the file is opened */
    box->path = box->path ? box->path : make_room_for_next();

    bool ok = sqlite3_open(box->path, &box->db) == SQLITE_OK &&
              sqlite3_busy_timeout(box->db, BUSY_TIMEOUT_MS) == SQLITE_OK &&
              sqlite3_exec(box->db, setup, NULL, NULL, NULL) == SQLITE_OK;
    free(setup);
    return ok;
}

/* When the file is nearly full, the oldest tenth of its entries is deleted to free pages. */
static bool trim(struct blackbox *box)
{
    char *sql = text_format(
        "DELETE FROM entry WHERE id <= (SELECT (9 * (SELECT min(id) FROM entry) + (SELECT max(id) "
        "FROM entry)) / 10"
        " FROM pragma_page_count, pragma_freelist_count WHERE page_count - freelist_count > %lld)",
        (long long)(box->config.most_bytes / PAGE_BYTES * 9 / 10));
    bool ok = sqlite3_exec(box->db, sql, NULL, NULL, NULL) == SQLITE_OK;

    free(sql);
    return ok;
}

static bool store(struct blackbox *box, const struct batch *batch)
{
    static const char sql[] =
        "INSERT INTO entry (time, uptime, kind, text) VALUES (nullif(?, 0), ?, ?, ?)";
    sqlite3_stmt *insert = NULL;
    bool ok = sqlite3_exec(box->db, "BEGIN IMMEDIATE", NULL, NULL, NULL) == SQLITE_OK &&
              trim(box) && sqlite3_prepare_v2(box->db, sql, -1, &insert, NULL) == SQLITE_OK;

    for (const struct entry *entry = batch->entries; ok && entry < batch->entries + batch->count;
         entry++) {
        sqlite3_bind_int64(insert, 1, entry->time_ms);
        sqlite3_bind_int64(insert, 2, entry->uptime_ms);
        sqlite3_bind_text(insert, 3, entry->kind, -1, SQLITE_STATIC);
        sqlite3_bind_text(insert, 4, entry->text, -1, SQLITE_STATIC);
        ok = sqlite3_step(insert) == SQLITE_DONE && sqlite3_reset(insert) == SQLITE_OK;
    }
    sqlite3_finalize(insert);
    return ok && sqlite3_exec(box->db, "COMMIT", NULL, NULL, NULL) == SQLITE_OK;
}

static void empty(struct batch *batch)
{
    while (batch->count > 0) {
        free(batch->entries[--batch->count].text);
    }
}

/* A batch that fails is kept, and tried again. */
static void write_batch(struct blackbox *box)
{
    bool is_created = box->db || create_file(box);
    bool ok = is_created && store(box, box->writing);

    if (!ok && !box->is_failing) {
        log_warning("the black box cannot be written: %s", sqlite3_errmsg(box->db));
    }
    box->is_failing = !ok;
    if (ok) {
        empty(box->writing);
    } else if (is_created) {
        sqlite3_exec(box->db, "ROLLBACK", NULL, NULL, NULL);
    } else {
        sqlite3_close(box->db);
        box->db = NULL;
    }
}

/* Returns false if the black box is closing, so that this batch is the last. */
static bool await_batch(struct blackbox *box)
{
    int64_t until_ms = monotonic_ms() + BATCH_MS;
    const struct timespec until = { until_ms / 1000, until_ms % 1000 * 1000000 };

    pthread_mutex_lock(&box->lock);
    while (!box->is_closing &&
           pthread_cond_clockwait(&box->closing, &box->lock, CLOCK_MONOTONIC, &until) == 0) {
        /* until the time is up */
    }
    if (box->writing->count == 0) {
        struct batch *full = box->filling;
        box->filling = box->writing;
        box->writing = full;
    }
    bool goes_on = !box->is_closing;
    pthread_mutex_unlock(&box->lock);
    return goes_on;
}

static void *run(void *context)
{
    struct blackbox *box = context;
    sigset_t all;

    /* The timer that stops a runaway script must interrupt the script's thread. */
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    box->earlier_runs = earlier_runs_read();
    for (bool goes_on = true; goes_on;) {
        goes_on = await_batch(box);
        if (box->writing->count > 0) {
            write_batch(box);
        }
    }
    return NULL;
}

struct blackbox *blackbox_open(struct blackbox_config config)
{
    struct blackbox *box = memory_new(1, sizeof *box);

    *box = (struct blackbox){ config,
                              monotonic_ms(),
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .closing = PTHREAD_COND_INITIALIZER,
                              .filling = memory_new(1, sizeof(struct batch)),
                              .writing = memory_new(1, sizeof(struct batch)) };
    memory_require(pthread_create(&box->thread, NULL, run, box) == 0 ? box : NULL);
    return box;
}

void blackbox_close(struct blackbox *box)
{
    pthread_mutex_lock(&box->lock);
    box->is_closing = true;
    pthread_cond_signal(&box->closing);
    pthread_mutex_unlock(&box->lock);
    pthread_join(box->thread, NULL);
    sqlite3_close(box->db);
    empty(box->filling);
    empty(box->writing);
    free(box->filling);
    free(box->writing);
    free(box->earlier_runs);
    free(box->path);
    free(box);
}

const struct backfill *blackbox_earlier_runs(const struct blackbox *box)
{
    return box->earlier_runs;
}

void blackbox_note(struct blackbox *box, const char *kind, int64_t time_ms, const char *text)
{
    pthread_mutex_lock(&box->lock);
    if (box->filling->count < MOST_WAITING) {
        char *copy = text_format("%s", text);
        text_repair_utf8(copy, strlen(copy));
        box->filling->entries[box->filling->count++] =
            (struct entry){ kind, time_ms, monotonic_ms() - box->opened_ms, copy };
    }
    pthread_mutex_unlock(&box->lock);
}
