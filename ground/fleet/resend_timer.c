#include "ground/fleet/resend_timer.h"

enum { FIRST_WAIT_MS = 3000, LONGEST_WAIT_MS = 30000, MAX_BUSY_RESENDS = 8 };

struct resend_timer resend_timer_start(const struct ground_config *config, int64_t now_ms,
                                       int64_t activity)
{
    return (struct resend_timer){
        .due_ms = now_ms + ground_config_real_ms(config, FIRST_WAIT_MS),
        .wait_ms = FIRST_WAIT_MS,
        .activity = activity,
    };
}

enum resend_step resend_timer_step(struct resend_timer *timer, const struct ground_config *config,
                                   int64_t now_ms, int64_t activity)
{
    bool is_idle = activity == timer->activity;
    bool has_woken = timer->was_idle && !is_idle;

    if (now_ms < timer->due_ms && !has_woken) {
        return RESEND_NOT_YET;
    }
    timer->wait_ms = 2 * timer->wait_ms < LONGEST_WAIT_MS ? 2 * timer->wait_ms : LONGEST_WAIT_MS;
    timer->due_ms = now_ms + ground_config_real_ms(config, timer->wait_ms);
    timer->activity = activity;
    timer->was_idle = is_idle;
    if (is_idle) {
        return RESEND_A_LITTLE;
    }
    return ++timer->busy_resend_count > MAX_BUSY_RESENDS ? RESEND_NEVER : RESEND_ALL;
}
