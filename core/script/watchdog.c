#include "core/script/watchdog.h"

#include <setjmp.h>
#include <signal.h>
#include <stddef.h>
#include <sys/time.h>

enum { TICK_MS = 50 };

static const struct watched_work *volatile current;
static volatile sig_atomic_t ticks_left;
static volatile sig_atomic_t held;
static sigjmp_buf *volatile escape;

static void tick(int signal_number)
{
    (void)signal_number;
    if (!current) {
        return;
    }
    if (--ticks_left == 0) {
        current->warn(current->context);
    } else if (ticks_left < 0 && !held) {
        siglongjmp(*escape, 1);
    }
}

/* The timer runs continuously and counts only this process's CPU time, so watchdog_run needs no
 * system call. */
void watchdog_start(void)
{
    const struct sigaction action = { .sa_handler = tick, .sa_flags = SA_RESTART | SA_NODEFER };
    const struct timeval period = { .tv_usec = TICK_MS * 1000L };

    sigaction(SIGVTALRM, &action, NULL);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){ period, period }, NULL);
}

static bool run_with_own_escape(const struct watched_work *watched)
{
    sigjmp_buf own_escape;

    if (sigsetjmp(own_escape, 0)) {
        current = NULL;
        return false;
    }
    escape = &own_escape;
    ticks_left = 1 + watched->limit_ms / TICK_MS;
    current = watched;
    watched->work(watched->context);
    current = NULL;
    return true;
}

bool watchdog_run(const struct watched_work *watched)
{
    const struct watched_work *outer = current;

    current = NULL;

    sigjmp_buf *outer_escape = escape;
    sig_atomic_t outer_ticks_left = ticks_left;
    bool is_complete = run_with_own_escape(watched);

    escape = outer_escape;
    ticks_left = outer_ticks_left;
    current = outer;
    return is_complete;
}

void watchdog_hold(bool is_held)
{
    held = is_held;
}
