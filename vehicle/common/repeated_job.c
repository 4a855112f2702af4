#include "vehicle/common/repeated_job.h"

static void run(struct job *job)
{
    const struct repeated_job_steps *steps = &((struct repeated_job *)job)->steps;

    steps->run(steps->context);
}

static void finish(struct job *job)
{
    struct repeated_job *repeated = (struct repeated_job *)job;

    repeated->is_submitted = false;
    repeated->steps.take(repeated->steps.context);
    if (repeated->is_wanted_again) {
        repeated_job_request(repeated);
    }
}

void repeated_job_init(struct repeated_job *repeated, struct job_runner runner,
                       struct repeated_job_steps steps)
{
    *repeated = (struct repeated_job){ { .run = run, .finish = finish }, runner, .steps = steps };
}

void repeated_job_request(struct repeated_job *repeated)
{
    repeated->is_wanted_again = repeated->is_submitted;
    if (!repeated->is_submitted) {
        repeated->is_submitted = true;
        if (repeated->steps.prepare) {
            repeated->steps.prepare(repeated->steps.context);
        }
        job_submit(&repeated->runner, &repeated->job);
    }
}

bool repeated_job_is_done(const struct repeated_job *repeated)
{
    return !repeated->is_submitted;
}
