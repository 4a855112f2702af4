#include "sql/db/snapshot.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "sql/db/internal.h"
#include "sql/db/query.h"

enum { CHUNK_BYTES = 65536, MAX_UNLOCKED_PASSES = 4, FEW_CHANGED_BYTES = 4 << 20 };
enum { LOCK_TIMEOUT_MS = 60000 };

static bool write_chunk(int copy, const char *bytes, size_t length, off_t offset)
{
    for (size_t done = 0; done < length;) {
        ssize_t count = pwrite(copy, bytes + done, length - done, offset + (off_t)done);
        if (count < 0) {
            return false;
        }
        done += (size_t)count;
    }
    return true;
}

/* Writes the chunks in which the copy differs from the source. The source is read through SQLite's
 * own descriptor, because closing a second descriptor would drop this process's locks. */
static bool update_copy(struct db *source, int copy, int64_t *changed_bytes, struct error *err)
{
    char wanted[CHUNK_BYTES];
    char present[CHUNK_BYTES];
    sqlite3_file *file;
    sqlite3_int64 size = 0;

    sqlite3_file_control(db_handle(source), "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    int result = file->pMethods->xFileSize(file, &size);

    *changed_bytes = 0;
    for (int64_t offset = 0; result == SQLITE_OK && offset < size; offset += CHUNK_BYTES) {
        size_t length = (size_t)(size - offset < CHUNK_BYTES ? size - offset : CHUNK_BYTES);
        result = file->pMethods->xRead(file, wanted, (int)length, offset);
        /* The file can shrink during a pass that holds no lock. */
        result = result == SQLITE_IOERR_SHORT_READ ? SQLITE_OK : result;
        if (result != SQLITE_OK || (pread(copy, present, length, offset) == (ssize_t)length &&
                                    memcmp(wanted, present, length) == 0)) {
            continue;
        }
        if (!write_chunk(copy, wanted, length, offset)) {
            return FAIL_ERRNO(err, "cannot write a copy of %s", db_path(source));
        }
        *changed_bytes += (int64_t)length;
    }
    if (result != SQLITE_OK) {
        return FAIL(err, ERROR_UNAVAILABLE, "disk_error", "the disk failed to read %s: %s",
                    db_path(source), strerror(errno));
    }
    return ftruncate(copy, size) == 0 ||
           FAIL_ERRNO(err, "cannot write a copy of %s", db_path(source));
}

/* A transaction takes its lock at the first read. */
static bool lock(struct db *db, struct error *err)
{
    int64_t version;

    return db_select_integer(db, "PRAGMA schema_version", NULL, &version, err);
}

/* The passes without a lock may copy a mixture of old and new pages. The last pass, under the lock,
 * corrects them. By then both files are in the kernel's cache, and little is left to write. */
bool snapshot_take(struct db *source, int copy, struct db *companion, struct error *err)
{
    int64_t changed_bytes = INT64_MAX;
    bool ok = true;

    for (int i = 0; ok && i < MAX_UNLOCKED_PASSES && changed_bytes > FEW_CHANGED_BYTES; i++) {
        ok = update_copy(source, copy, &changed_bytes, err);
    }
    db_set_lock_timeout(source, LOCK_TIMEOUT_MS);
    if (!ok || !db_begin_reading(source, err)) {
        return false;
    }
    ok = lock(source, err) &&
         (!companion || (db_begin_reading(companion, err) && lock(companion, err))) &&
         update_copy(source, copy, &changed_bytes, err);
    return db_end(source, ok, err);
}
