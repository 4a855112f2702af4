/* The disk of the simulated ground. It runs the ground's jobs on the virtual clock, and can be
 * slow, stuck, full or broken. A sound disk takes no time. */
#pragma once

#include "core/base/random.h"
#include "ground/fleet/config.h"

enum disk_fault {
    DISK_SOUND,
    DISK_SLOW,   /* Each job takes up to a few seconds, but a write to the log is cached. */
    DISK_STUCK,  /* No job ends, and none reaches the disk. */
    DISK_LOCKED, /* Like DISK_STUCK, but the command log works. */
    DISK_FULL,   /* Commits fail. The command log works. */
    DISK_FLAKY,  /* Half of the jobs fail, whether they read or write. */
    DISK_DEAD,   /* Every job fails. */
    DISK_FAULT_COUNT
};

/* One of the ground's threads. The ground gives each of them one job at a time. */
struct disk_lane {
    struct ground_disk *disk;
    struct job *job;
    bool has_run;
    int64_t due_ms; /* When the job runs, and then when it finishes. */
};

struct ground_disk {
    const int64_t *now_ms;
    struct db *db;
    struct random random;
    enum disk_fault fault;
    int64_t fault_until_ms;
    struct disk_lane store;
    struct disk_lane request; /* Does not use the disk. */
    int64_t request_job_ms;   /* How long each job of that lane takes. */
    int request_job_count;
    struct disk_lane log;
    struct disk_lane sync;
    uint8_t *log_bytes;
    bool has_log_failed; /* At its latest write. */
    bool is_job_running;
    int64_t troubled_until_ms; /* When a job was last late or failed. */
};

void ground_disk_init(struct ground_disk *disk, const int64_t *now_ms, struct db *db,
                      uint64_t seed);
void ground_disk_release(struct ground_disk *disk);

/* Fills in the parts of the config that lead to the disk. */
void ground_disk_connect(struct ground_disk *disk, struct ground_config *config);

/* Replaces any other fault. */
void ground_disk_break(struct ground_disk *disk, enum disk_fault fault, int64_t duration_ms);
enum disk_fault ground_disk_fault(const struct ground_disk *disk);

/* INT64_MAX if no job is waiting. */
int64_t ground_disk_wake_ms(const struct ground_disk *disk);

/* Runs what is due. Returns whether a job has been finished. */
bool ground_disk_step(struct ground_disk *disk);

/* Forgets the unfinished jobs, as when the ground is killed. Returns whether the command log may
 * lack a command. */
bool ground_disk_lose_jobs(struct ground_disk *disk);
