/* A job that is run again and again, such as saving a file. Requests that arrive during a run are
 * merged into one further run, so a stuck disk never makes a queue grow. */
#pragma once

#include <stdbool.h>

#include "core/base/job.h"

/* Each function gets `context`. */
struct repeated_job_steps {
    void (*prepare)(void *context); /* on the loop, before each run; may be NULL */
    void (*run)(void *context);     /* away from the loop */
    void (*take)(void *context);    /* on the loop, after each run */
    void *context;
};

struct repeated_job {
    struct job job;
    struct job_runner runner;
    struct repeated_job_steps steps;
    bool is_submitted;
    bool is_wanted_again;
};

void repeated_job_init(struct repeated_job *repeated, struct job_runner runner,
                       struct repeated_job_steps steps);

/* Asks for a run that begins after this call. */
void repeated_job_request(struct repeated_job *repeated);

/* Whether every request has been met. */
bool repeated_job_is_done(const struct repeated_job *repeated);
