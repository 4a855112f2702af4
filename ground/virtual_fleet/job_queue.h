/* Runs jobs on the caller's own thread, so that they take no time on a virtual clock. */
#pragma once

#include <stdbool.h>

#include "core/base/job.h"

/* A zeroed queue is empty. */
struct job_queue {
    struct job *first;
};

struct job_runner job_queue_runner(struct job_queue *queue);

/* Runs and finishes the oldest job. Returns false if there is none. */
bool job_queue_step(struct job_queue *queue);
