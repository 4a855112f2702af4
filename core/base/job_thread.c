#include "core/base/job_thread.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/memory.h"

struct job_list {
    struct job *first;
    struct job *last;
};

struct job_thread {
    pthread_t thread;
    int fd;
    size_t unfinished_count; /* Only the loop's thread uses this. */

    pthread_mutex_t lock; /* Guards the fields below. It is never held while a job runs. */
    pthread_cond_t has_news;
    struct job_list waiting;
    struct job_list done;
    int64_t busy_since_ms; /* 0 while no job runs. */
    bool is_stopping;
};

static void push(struct job_list *list, struct job *job)
{
    job->next = NULL;
    *(list->first ? &list->last->next : &list->first) = job;
    list->last = job;
}

static void *run_jobs(void *argument)
{
    struct job_thread *thread = argument;

    pthread_mutex_lock(&thread->lock);
    while (!thread->is_stopping) {
        struct job *job = thread->waiting.first;
        if (!job) {
            pthread_cond_wait(&thread->has_news, &thread->lock);
            continue;
        }
        thread->waiting.first = job->next;
        thread->busy_since_ms = monotonic_ms();
        pthread_mutex_unlock(&thread->lock);

        job->run(job);

        pthread_mutex_lock(&thread->lock);
        thread->busy_since_ms = 0;
        push(&thread->done, job);
        eventfd_write(thread->fd, 1);
    }
    pthread_mutex_unlock(&thread->lock);
    return NULL;
}

static bool create_without_signals(struct job_thread *thread)
{
    sigset_t all;
    sigset_t before;

    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    errno = pthread_create(&thread->thread, NULL, run_jobs, thread);
    bool is_created = errno == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return is_created;
}

struct job_thread *job_thread_start(struct error *err)
{
    struct job_thread *thread = memory_new(1, sizeof *thread);

    *thread = (struct job_thread){ .fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                                   .lock = PTHREAD_MUTEX_INITIALIZER,
                                   .has_news = PTHREAD_COND_INITIALIZER };
    if (thread->fd >= 0 && create_without_signals(thread)) {
        return thread;
    }
    (void)FAIL_ERRNO(err, "cannot start a thread");
    if (thread->fd >= 0) {
        close(thread->fd);
    }
    free(thread);
    return NULL;
}

static void submit(void *context, struct job *job)
{
    struct job_thread *thread = context;

    thread->unfinished_count++;
    pthread_mutex_lock(&thread->lock);
    push(&thread->waiting, job);
    pthread_cond_signal(&thread->has_news);
    pthread_mutex_unlock(&thread->lock);
}

struct job_runner job_thread_runner(struct job_thread *thread)
{
    return (struct job_runner){ submit, thread };
}

int job_thread_fd(const struct job_thread *thread)
{
    return thread->fd;
}

void job_thread_collect(struct job_thread *thread)
{
    eventfd_read(thread->fd, &(eventfd_t){ 0 });
    pthread_mutex_lock(&thread->lock);
    struct job *job = thread->done.first;
    thread->done.first = NULL;
    pthread_mutex_unlock(&thread->lock);

    while (job) {
        struct job *next = job->next;
        thread->unfinished_count--;
        job->finish(job);
        job = next;
    }
}

int64_t job_thread_busy_ms(struct job_thread *thread)
{
    pthread_mutex_lock(&thread->lock);
    int64_t since_ms = thread->busy_since_ms;
    pthread_mutex_unlock(&thread->lock);

    return since_ms ? monotonic_ms() - since_ms : 0;
}

void job_thread_stop(struct job_thread *thread)
{
    if (!thread) {
        return;
    }
    while (thread->unfinished_count > 0) {
        poll(&(struct pollfd){ thread->fd, POLLIN, 0 }, 1, -1);
        job_thread_collect(thread);
    }
    pthread_mutex_lock(&thread->lock);
    thread->is_stopping = true;
    pthread_cond_signal(&thread->has_news);
    pthread_mutex_unlock(&thread->lock);
    pthread_join(thread->thread, NULL);
    close(thread->fd);
    free(thread);
}
