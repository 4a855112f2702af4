#include "vehicle/safety/climb_trim.h"

#include <math.h>
#include <stdbool.h>

/* The estimate and the trim both lag, so a climb lasts this long after the aircraft levels off. */
enum { SETTLING_MS = 15000 };

/* A step of trim shows in the estimate after about the first of these. Level flight allows for all
 * of that lag, or the trim would overshoot. A climb allows for less, because its error still grows.
 */
static const double LEVEL_LAG_MS = 10000;
static const double CLIMB_LAG_MS = 2500;

static const double CLIMBING_M_S = 0.3;

/* A receiver's altitude may wander this much during a climb. */
static const double IGNORED_M = 1;

/* Air that is 40 degrees from the standard temperature gives this error. */
static const double LARGEST_SCALE_ERROR = 0.15;

void climb_trim_rest(struct climb_trim *trim, struct climb_sample sample)
{
    *trim = (struct climb_trim){ sample.datum_m, sample.height_m, .stepped_ms = sample.time_ms,
                                 .ends_ms = sample.time_ms };
}

double climb_trim_step(struct climb_trim *trim, struct climb_sample sample, double step_m)
{
    bool is_climbing = fabs(sample.down_m_s) > CLIMBING_M_S;

    if (!trim->ends_ms || (!is_climbing && sample.time_ms >= trim->ends_ms)) {
        climb_trim_rest(trim, sample);
    }
    if (is_climbing) {
        trim->ends_ms = sample.time_ms + SETTLING_MS;
    }
    trim->level_pending_m *= exp((double)(trim->stepped_ms - sample.time_ms) / LEVEL_LAG_MS);
    trim->climb_pending_m *= exp((double)(trim->stepped_ms - sample.time_ms) / CLIMB_LAG_MS);
    trim->stepped_ms = sample.time_ms;

    double pending_m = is_climbing ? trim->climb_pending_m : trim->level_pending_m;
    double error_m = sample.datum_m - trim->datum_m - pending_m;
    double wanted_m = copysign(step_m, error_m);
    double most_m = LARGEST_SCALE_ERROR * fabs(sample.height_m - trim->height_m);

    if (fabs(error_m) <= IGNORED_M ||
        fabs(trim->trimmed_m + wanted_m) > fmax(most_m, fabs(trim->trimmed_m))) {
        return 0;
    }
    trim->trimmed_m += wanted_m;
    trim->level_pending_m += wanted_m;
    trim->climb_pending_m += wanted_m;
    return wanted_m;
}
