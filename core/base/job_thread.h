/* A job runner with a thread of its own. Call these functions from the loop's thread only. */
#pragma once

#include <stdint.h>

#include "core/base/error.h"
#include "core/base/job.h"

struct job_thread;

/* Returns NULL with *err filled in. The thread receives no signals. */
struct job_thread *job_thread_start(struct error *err);

struct job_runner job_thread_runner(struct job_thread *thread);

/* When this descriptor is readable, call job_thread_collect. */
int job_thread_fd(const struct job_thread *thread);

/* Calls `finish` for each job that has run. It never waits. */
void job_thread_collect(struct job_thread *thread);

/* For how long the present job has been running, by the monotonic clock. 0 if there is none. */
int64_t job_thread_busy_ms(struct job_thread *thread);

/* Waits for every job to run and finishes it, including jobs that are submitted meanwhile. Then
 * frees the thread, which may be NULL. */
void job_thread_stop(struct job_thread *thread);
