#include <poll.h>
#include <semaphore.h>

#include "core/base/job_thread.h"
#include "tests/support/unit.h"

struct letter_job {
    struct job job;
    char letter;
    sem_t *gate; /* If set, the job waits for it. */
    char *ran;
    char *finished;
    struct job_runner runner;
    struct letter_job *follower; /* If set, it is submitted when this job finishes. */
};

static void run_letter(struct job *job)
{
    struct letter_job *self = (struct letter_job *)job;

    if (self->gate) {
        sem_wait(self->gate);
    }
    self->ran[strlen(self->ran)] = self->letter;
}

static void finish_letter(struct job *job)
{
    struct letter_job *self = (struct letter_job *)job;

    self->finished[strlen(self->finished)] = self->letter;
    if (self->follower) {
        job_submit(&self->runner, &self->follower->job);
    }
}

TEST(a_stuck_job_holds_up_only_the_jobs_behind_it_and_stopping_finishes_them_all)
{
    struct error err;
    struct job_thread *thread = job_thread_start(&err);
    const struct job_runner runner = job_thread_runner(thread);
    char ran[8] = "";
    char finished[8] = "";
    struct letter_job jobs[4];
    sem_t gate;

    sem_init(&gate, 0, 0);
    for (int i = 0; i < 4; i++) {
        jobs[i] = (struct letter_job){
            { run_letter, finish_letter, NULL }, (char)('a' + i), NULL, ran, finished, runner, NULL
        };
    }
    jobs[1].gate = &gate;
    jobs[2].follower = &jobs[3];
    for (int i = 0; i < 3; i++) {
        job_submit(&runner, &jobs[i].job);
    }
    poll(&(struct pollfd){ job_thread_fd(thread), POLLIN, 0 }, 1, -1);
    assert_string_equal(finished, "");
    job_thread_collect(thread);
    assert_string_equal(finished, "a");
    while (job_thread_busy_ms(thread) == 0) {
        poll(NULL, 0, 1);
    }

    sem_post(&gate);
    job_thread_stop(thread);
    assert_string_equal(ran, "abcd");
    assert_string_equal(finished, "abcd");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            a_stuck_job_holds_up_only_the_jobs_behind_it_and_stopping_finishes_them_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
