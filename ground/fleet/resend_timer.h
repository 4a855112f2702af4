/* Says when to send again what has not reached the history. The waits grow, so that a stopped
 * ingest is not flooded. `activity` is a number that changes whenever ingest stores or rejects a
 * message. */
#pragma once

#include "ground/fleet/config.h"

struct resend_timer {
    int64_t due_ms;
    int64_t wait_ms;
    int64_t activity;      /* At the latest send. */
    bool was_idle;         /* Ingest had done nothing between the last two sends. */
    int busy_resend_count; /* Sends after which ingest was at work, and still did not store the
                              data. */
};

enum resend_step {
    RESEND_NOT_YET,
    RESEND_A_LITTLE, /* Ingest may be stopped, so send only enough to find out. */
    RESEND_ALL,
    RESEND_NEVER, /* Ingest is at work, and must be rejecting or pruning the data. */
};

/* Call this when data is first seen to be missing. It may still be on its way. */
struct resend_timer resend_timer_start(const struct ground_config *config, int64_t now_ms,
                                       int64_t activity);

/* Call this each time that the same data is seen to be missing, and could be sent. */
enum resend_step resend_timer_step(struct resend_timer *timer, const struct ground_config *config,
                                   int64_t now_ms, int64_t activity);
