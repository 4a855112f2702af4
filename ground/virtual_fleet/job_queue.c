#include "ground/virtual_fleet/job_queue.h"

#include <stddef.h>

static void submit(void *context, struct job *job)
{
    struct job **end = &((struct job_queue *)context)->first;

    while (*end) {
        end = &(*end)->next;
    }
    job->next = NULL;
    *end = job;
}

struct job_runner job_queue_runner(struct job_queue *queue)
{
    return (struct job_runner){ submit, queue };
}

bool job_queue_step(struct job_queue *queue)
{
    struct job *job = queue->first;

    if (!job) {
        return false;
    }
    queue->first = job->next;
    job->run(job);
    job->finish(job);
    return true;
}
