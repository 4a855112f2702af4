/* Prints how many times faster than real time the in-process fleet flies four busy vehicles. */
#include <stdio.h>

#include "core/base/clock.h"
#include "tests/support/flights.h"

enum { MISSIONS = 30 };

int main(void)
{
    struct fleet *fleet = fleet_of(4);
    int64_t start_ms = fleet->now_ms;
    int64_t real_start_us = monotonic_us();
    int64_t last_id = 0;

    for (int i = 0; i < MISSIONS; i++) {
        last_id = fleet_request(fleet, TEN_POINTS);
    }
    assert_each_measured_once(fleet, fleet_finish(fleet, last_id), 10);
    printf("%.0f\n",
           1000.0 * (double)(fleet->now_ms - start_ms) / (double)(monotonic_us() - real_start_us));
    fleet_free(fleet);
    return 0;
}
