#include "core/log/log_thread.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "core/base/log.h"
#include "core/base/memory.h"

enum { QUEUE_BYTES = 256 << 10, FLUSH_S = 2, CRASH_FLUSH_MS = 500 };

static const int CRASHES[] = { SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV };

/* The queue is a pipe. A pipe is bounded, takes a line whole or not at all, and has no lock that a
 * fork could leave held. */
static int reading_end;
static int writing_end;
static atomic_long *dropped_count; /* shared with forked children */
static pthread_t thread;
static pid_t owner;
static atomic_bool has_ended;
static struct sigaction former_actions[NSIG];

static void queue_line(const char *line)
{
    if (write(writing_end, line, strlen(line)) < 0) {
        atomic_fetch_add(dropped_count, 1);
    }
}

/* Returns how many lines could not be written. */
static long write_lines(const char *text, size_t length)
{
    const char *end = text + length;
    long lost_count = 0;

    while (text < end) {
        ssize_t written = write(STDERR_FILENO, text, (size_t)(end - text));
        if (written > 0) {
            text += written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){ STDERR_FILENO, POLLOUT, 0 }, 1, -1);
        } else {
            break;
        }
    }
    for (; text < end; text++) {
        lost_count += *text == '\n';
    }
    return lost_count;
}

static bool is_queue_empty(void)
{
    int length = 0;

    ioctl(reading_end, FIONREAD, &length);
    return length == 0;
}

/* The count is logged once the log works and the queue is empty, so that it is not lost too. */
static void *copy_lines(void *unused)
{
    static char text[QUEUE_BYTES];
    ssize_t length;

    while ((length = read(reading_end, text, sizeof text)) > 0) {
        long lost_count = write_lines(text, (size_t)length);

        atomic_fetch_add(dropped_count, lost_count);
        if (!lost_count && *dropped_count && is_queue_empty()) {
            log_warning("%ld log lines were dropped, because the log could not be written",
                        atomic_exchange(dropped_count, 0));
        }
    }
    has_ended = true;
    return unused;
}

/* The child may close every descriptor but the standard three. */
static void redirect_child(void)
{
    dup2(writing_end, STDERR_FILENO);
    writing_end = STDERR_FILENO;
}

static void flush(void)
{
    struct timespec deadline;

    if (getpid() == owner) {
        /* This closes the pipe, which ends the thread. Later lines are written directly. */
        dup2(STDERR_FILENO, writing_end);
        clock_gettime(CLOCK_REALTIME, &deadline);
        deadline.tv_sec += FLUSH_S;
        pthread_timedjoin_np(thread, NULL, &deadline);
    }
}

/* The last lines before a crash usually say why it happened. */
static void flush_at_crash(int number, siginfo_t *cause, void *context)
{
    (void)context;
    if (getpid() == owner) {
        dup2(STDERR_FILENO, writing_end);
        for (int waited_ms = 0; !has_ended && waited_ms < CRASH_FLUSH_MS; waited_ms++) {
            poll(NULL, 0, 1);
        }
    }
    sigaction(number, &former_actions[number], NULL);
    /* A fault happens again when this returns. A signal that was sent must be sent again. */
    if (cause->si_code <= 0) {
        raise(number);
    }
}

static void catch_crashes(void)
{
    struct sigaction action = { .sa_sigaction = flush_at_crash,
                                .sa_flags = SA_SIGINFO | SA_ONSTACK };

    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < COUNT_OF(CRASHES); i++) {
        sigaction(CRASHES[i], &action, &former_actions[CRASHES[i]]);
    }
}

static bool start_without_signals(void)
{
    sigset_t all;
    sigset_t before;

    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int problem = pthread_create(&thread, NULL, copy_lines, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = problem;
    return !problem;
}

bool log_thread_start(struct error *err)
{
    int ends[2];

    dropped_count = mmap(NULL, sizeof *dropped_count, PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (dropped_count == MAP_FAILED || pipe2(ends, O_CLOEXEC) != 0) {
        return FAIL_ERRNO(err, "cannot start the log");
    }
    reading_end = ends[0];
    writing_end = ends[1];
    fcntl(writing_end, F_SETFL, O_NONBLOCK);
    fcntl(writing_end, F_SETPIPE_SZ, QUEUE_BYTES); /* if this fails, the queue is only shorter */
    if (!start_without_signals()) {
        return FAIL_ERRNO(err, "cannot start the log");
    }
    tzset(); /* or else the first line's timestamp would read the time zone's file */
    owner = getpid();
    pthread_atfork(NULL, NULL, redirect_child);
    atexit(flush);
    catch_crashes();
    log_redirect(queue_line);
    return true;
}
