/* Limits processor time. It catches loops inside Lua's library that the instruction count cannot
 * see, such as a pattern that backtracks. It uses SIGVTALRM, so every other thread of the program
 * must block that signal. The time of those threads counts too. */
#pragma once

#include <stdbool.h>

struct watched_work {
    void (*work)(void *context);
    /* Called from the signal handler when time is up. It must stop the work from starting anything
     * new, because one tick later the work is abandoned wherever it is. */
    void (*warn)(void *context);
    void *context;
    int limit_ms;
};

/* Call this at least once in each process, including a forked child. */
void watchdog_start(void);

/* Returns false if the work was abandoned. The work may call this again, and its own time then
 * stands still until the inner work ends. */
bool watchdog_run(const struct watched_work *watched);

/* While the watchdog is held, it does not abandon the work. Hold it around anything that must not
 * be left half done, such as malloc. */
void watchdog_hold(bool is_held);
