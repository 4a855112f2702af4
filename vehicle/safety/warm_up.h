/* Says when the barometer has settled. A barometer can drift by 10 m while the electronics warm up,
 * and on the pad that drift shows as a change of altitude. */
#pragma once

#include "core/mavlink/flight_state.h"

enum { WARM_UP_BLOCKS = 5 };

struct warm_up {
    bool is_over;
    int64_t uptime_ms;              /* of the autopilot, at the latest sample */
    double means_m[WARM_UP_BLOCKS]; /* of the latest blocks of samples, as a ring */
    size_t block_count;
    int64_t block_began_ms;
    double sum_m;
    int sample_count;
};

/* Call regularly while the state is fresh. A reboot of the autopilot starts the wait again. */
void warm_up_sample(struct warm_up *warm_up, const struct flight_state *state);
