#include "vehicle/safety/warm_up.h"

#include <math.h>

enum { SURELY_WARM_MS = 10 * 60000, BLOCK_MS = 5000 };

/* The first and the last block are 20 s apart. A warm-up that fades with a time constant of two
 * minutes has less than 2 m to go when it has slowed to this. */
static const double SETTLED_M = 0.3;

static void end_block(struct warm_up *warm_up)
{
    double mean_m = warm_up->sum_m / warm_up->sample_count;

    warm_up->means_m[warm_up->block_count++ % WARM_UP_BLOCKS] = mean_m;
    warm_up->sum_m = warm_up->sample_count = 0;
    warm_up->is_over =
        warm_up->block_count >= WARM_UP_BLOCKS &&
        fabs(mean_m - warm_up->means_m[warm_up->block_count % WARM_UP_BLOCKS]) <= SETTLED_M;
}

void warm_up_sample(struct warm_up *warm_up, const struct flight_state *state)
{
    if (state->uptime_ms < warm_up->uptime_ms) {
        *warm_up = (struct warm_up){ 0 };
    }
    warm_up->uptime_ms = state->uptime_ms;
    warm_up->is_over |= state->uptime_ms >= SURELY_WARM_MS;
    if (warm_up->is_over || state->armed) {
        return;
    }
    if (warm_up->sample_count > 0 && state->uptime_ms - warm_up->block_began_ms >= BLOCK_MS) {
        end_block(warm_up);
    }
    if (warm_up->sample_count++ == 0) {
        warm_up->block_began_ms = state->uptime_ms;
    }
    warm_up->sum_m += state->altitude_m;
}
