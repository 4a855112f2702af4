#include "core/base/loop.h"

#include <signal.h>
#include <time.h>

/* Limits the delay in noticing a signal that arrives between the loop's test and its wait. */
enum { LONGEST_WAIT_US = 999999 };

static volatile sig_atomic_t stop_requested;

static void request_stop(int signal_number)
{
    (void)signal_number;
    stop_requested = 1;
}

void loop_catch_signals(void)
{
    struct sigaction stop = { .sa_handler = request_stop, .sa_flags = SA_RESTART };

    sigaction(SIGINT, &stop, NULL);
    sigaction(SIGTERM, &stop, NULL);
    sigaction(SIGHUP, &stop, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

bool loop_stopping(void)
{
    return stop_requested;
}

void loop_wait(struct pollfd *watched, size_t count, int64_t timeout_us)
{
    int64_t wait_us = timeout_us < LONGEST_WAIT_US ? timeout_us : LONGEST_WAIT_US;
    struct timespec timeout = { .tv_nsec = wait_us > 0 ? wait_us * 1000 : 0 };

    for (size_t i = 0; i < count; i++) {
        watched[i].revents = 0;
    }
    ppoll(watched, count, &timeout, NULL);
}
