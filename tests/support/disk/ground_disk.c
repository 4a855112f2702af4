#include "tests/support/disk/ground_disk.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "ground/record/command_log.h"
#include "sql/db/internal.h"

enum { SLOWEST_STEP_MS = 1500 };

void ground_disk_init(struct ground_disk *disk, const int64_t *now_ms, struct db *db, uint64_t seed)
{
    *disk = (struct ground_disk){ now_ms,
                                  db,
                                  random_seeded(seed),
                                  .store.disk = disk,
                                  .request.disk = disk,
                                  .log.disk = disk,
                                  .sync.disk = disk,
                                  .log_bytes = memory_new(1, COMMAND_LOG_BYTES) };
}

void ground_disk_release(struct ground_disk *disk)
{
    free(disk->log_bytes);
}

enum disk_fault ground_disk_fault(const struct ground_disk *disk)
{
    return *disk->now_ms < disk->fault_until_ms ? disk->fault : DISK_SOUND;
}

static int64_t next_step_ms(const struct disk_lane *lane)
{
    struct ground_disk *disk = lane->disk;
    enum disk_fault fault = ground_disk_fault(disk);

    if (lane == &disk->request) {
        return *disk->now_ms + (lane->has_run ? 0 : disk->request_job_ms);
    }
    if (fault == DISK_STUCK || (fault == DISK_LOCKED && lane == &disk->store)) {
        return disk->fault_until_ms;
    }
    bool is_slow = fault == DISK_SLOW && lane != &disk->log;
    return *disk->now_ms + (is_slow ? random_below(&disk->random, SLOWEST_STEP_MS) : 0);
}

void ground_disk_break(struct ground_disk *disk, enum disk_fault fault, int64_t duration_ms)
{
    disk->fault = fault;
    disk->fault_until_ms = *disk->now_ms + duration_ms;
    disk->store.due_ms = next_step_ms(&disk->store);
    disk->log.due_ms = next_step_ms(&disk->log);
    disk->sync.due_ms = next_step_ms(&disk->sync);
}

static void submit(void *context, struct job *job)
{
    struct disk_lane *lane = context;

    assert(!lane->job);
    lane->job = job;
    lane->has_run = false;
    lane->due_ms = next_step_ms(lane);
    lane->disk->request_job_count += lane == &lane->disk->request;
}

static bool fails_now(struct ground_disk *disk)
{
    enum disk_fault fault = ground_disk_fault(disk);

    return fault == DISK_DEAD || (fault == DISK_FLAKY && random_below(&disk->random, 2));
}

static bool read_log(void *context, void *bytes, size_t length, struct error *err)
{
    (void)err;
    memcpy(bytes, ((struct ground_disk *)context)->log_bytes, length);
    return true;
}

static bool write_log(void *context, size_t offset, const void *bytes, size_t length,
                      struct error *err)
{
    struct ground_disk *disk = context;

    assert(offset + length <= COMMAND_LOG_BYTES);
    disk->has_log_failed = fails_now(disk);
    if (disk->has_log_failed) {
        return FAIL(err, ERROR_INTERNAL, "disk_error", "the disk has failed");
    }
    memcpy(disk->log_bytes + offset, bytes, length);
    return true;
}

static bool sync_log(void *context, struct error *err)
{
    struct ground_disk *disk = context;

    if (fails_now(disk)) {
        disk->has_log_failed = true;
        return FAIL(err, ERROR_INTERNAL, "disk_error", "the disk has failed");
    }
    return true;
}

void ground_disk_connect(struct ground_disk *disk, struct ground_config *config)
{
    config->db = disk->db;
    config->store_runner = (struct job_runner){ submit, &disk->store };
    config->request_runner = (struct job_runner){ submit, &disk->request };
    config->command_log = (struct ground_log_file){ read_log, write_log, sync_log, disk };
    config->command_log_runner = (struct job_runner){ submit, &disk->log };
    config->command_sync_runner = (struct job_runner){ submit, &disk->sync };
    config->clock_rate = 1;
}

static int refuse(void *context)
{
    (void)context;
    return 1;
}

/* The tests share the connection, so it is broken only while the job runs. */
static void run_store_job(struct ground_disk *disk)
{
    sqlite3 *handle = db_handle(disk->db);

    sqlite3_commit_hook(handle, ground_disk_fault(disk) == DISK_FULL ? refuse : NULL, NULL);
    sqlite3_progress_handler(handle, 1, fails_now(disk) ? refuse : NULL, NULL);
    disk->is_job_running = true;
    disk->store.job->run(disk->store.job);
    disk->is_job_running = false;
    sqlite3_commit_hook(handle, NULL, NULL);
    sqlite3_progress_handler(handle, 0, NULL, NULL);
    if (!sqlite3_get_autocommit(handle)) {
        sqlite3_exec(handle, "ROLLBACK", NULL, NULL, NULL); /* The job's own was interrupted. */
    }
}

static bool step_lane(struct disk_lane *lane)
{
    struct ground_disk *disk = lane->disk;
    struct job *job = lane->job;

    if (job && !lane->has_run && *disk->now_ms >= lane->due_ms) {
        if (lane == &disk->store) {
            run_store_job(disk);
        } else {
            job->run(job);
        }
        lane->has_run = true;
        lane->due_ms = next_step_ms(lane);
    }
    if (!job || *disk->now_ms < lane->due_ms) {
        return false;
    }
    lane->job = NULL;
    job->finish(job);
    return true;
}

bool ground_disk_step(struct ground_disk *disk)
{
    bool has_logged = step_lane(&disk->log);
    bool has_synced = step_lane(&disk->sync);
    bool has_planned = step_lane(&disk->request);
    bool has_stored = step_lane(&disk->store);

    if (ground_disk_fault(disk) != DISK_SOUND || disk->store.job) {
        disk->troubled_until_ms = *disk->now_ms;
    }
    return has_logged || has_synced || has_planned || has_stored;
}

int64_t ground_disk_wake_ms(const struct ground_disk *disk)
{
    const struct disk_lane *lanes[] = { &disk->store, &disk->request, &disk->log, &disk->sync };
    int64_t wake_ms = INT64_MAX;

    for (size_t i = 0; i < COUNT_OF(lanes); i++) {
        if (lanes[i]->job && lanes[i]->due_ms < wake_ms) {
            wake_ms = lanes[i]->due_ms;
        }
    }
    return wake_ms;
}

bool ground_disk_lose_jobs(struct ground_disk *disk)
{
    bool is_log_behind = disk->log.job || disk->has_log_failed;

    disk->store.job = disk->request.job = disk->log.job = disk->sync.job = NULL;
    disk->has_log_failed = false;
    return is_log_behind;
}
