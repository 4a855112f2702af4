#include "vehicle/sim/gps_wander.h"

#include <math.h>

#include "core/base/random.h"
#include "core/config/margins.h"

/* The sum of two arrows of half the bound each, which turn opposite ways every 3 to 15 minutes. */
static void set_error(struct vector *error_m, uint64_t seed, int64_t row, double bound_m,
                      int64_t now_ms)
{
    error_m->north = error_m->east = 0;
    for (int64_t arrow = 0; arrow < 2; arrow++) {
        int64_t period_ms = 180000 + (int64_t)(720000 * random_at(seed, row, arrow));
        double turns =
            (double)(now_ms % period_ms) / (double)period_ms + random_at(seed, row, 2 + arrow);
        double bearing_rad = (arrow ? 2 : -2) * M_PI * turns;
        error_m->north += bound_m / 2 * cos(bearing_rad);
        error_m->east += bound_m / 2 * sin(bearing_rad);
    }
}

void gps_wander_apply(struct gps_wander wander, uint32_t id, int64_t now_ms,
                      struct sensor_faults *faults)
{
    set_error(&faults->own_gps_error_m, wander.seed, id, wander.share * MARGIN_OWN_POSITION_ERROR_M,
              now_ms);
    set_error(&faults->shared_gps_error_m, wander.seed, 0,
              wander.share * MARGIN_SHARED_POSITION_ERROR_M, now_ms);
}

double gps_wander_bound_m(struct gps_wander wander)
{
    return wander.share * MARGIN_POSITION_ERROR_M;
}
