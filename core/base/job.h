/* Work that a radio loop must not wait for, such as a write to disk. The loop submits a job, goes
 * on, and is told later that the job has run. */
#pragma once

/* Make this the first member of a struct that holds the job's input and output. */
struct job {
    /* Runs away from the loop. It may touch only the job, and what belongs to the runner. */
    void (*run)(struct job *job);

    /* Runs on the loop, once, after `run`. It acts on the output, and frees the job. */
    void (*finish)(struct job *job);

    struct job *next; /* For the runner's use. */
};

/* Runs jobs one at a time, in the order of submission. `submit` never waits, and never calls
 * `finish` itself. A program uses job_thread.h, and a simulation uses its virtual clock. */
struct job_runner {
    void (*submit)(void *context, struct job *job);
    void *context;
};

static inline void job_submit(const struct job_runner *runner, struct job *job)
{
    runner->submit(runner->context, job);
}
