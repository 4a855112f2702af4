#include "core/script/watchdog.h"

#include <setjmp.h>
#include <signal.h>
#include <stddef.h>
#include <sys/time.h>

enum { TICK_MS = 50 };

static const struct watched_work *volatile current;
static volatile sig_atomic_t ticks_left;
static volatile sig_atomic_t held;
static sigjmp_buf escape;

static void tick(int signal_number)
{
    (void)signal_number;
    if (!current) {
        return;
    }
    if (--ticks_left == 0) {
        current->warn(current->context);
    } else if (ticks_left < 0 && !held) {
        siglongjmp(escape, 1);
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

bool watchdog_run(const struct watched_work *watched)
{
    if (sigsetjmp(escape, 0)) {
        current = NULL;
        return false;
    }
    ticks_left = 1 + watched->limit_ms / TICK_MS;
    current = watched;
    watched->work(watched->context);
    current = NULL;
    return true;
}

void watchdog_hold(bool is_held)
{
    held = is_held;
}
