/* A limit on processor time, for the loops inside Lua's library that no instruction count sees,
 * such as a pattern that backtracks. It uses SIGVTALRM, so it is for programs with one thread. */
#pragma once

#include <stdbool.h>

struct watched_work {
    void (*work)(void *context);
    /* Called from the signal handler when time is up. It must keep the work from starting anything
     * new, since a moment later the work is dropped wherever it is. */
    void (*warn)(void *context);
    void *context;
    int limit_ms;
};

/* Call once in each process, or more often. */
void watchdog_start(void);

/* False if the work was dropped. */
bool watchdog_run(const struct watched_work *watched);

/* Around what must not be left half done, such as malloc. */
void watchdog_hold(bool is_held);
