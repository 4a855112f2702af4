#include "core/mesh/descent.h"

#include <math.h>

enum { CAUSE, COAST_NORTH, COAST_EAST, NORTH, EAST, ERROR, SPREAD, WIND_NORTH, WIND_EAST };
enum { LARGEST_NUMBER = 100000 };

/* Speeds are sent in these steps, so that each takes one byte. */
static const double SPEED_STEP_M_S = 0.25;

static int32_t rounded(double value)
{
    return (int32_t)lround(fmax(-LARGEST_NUMBER, fmin(value, LARGEST_NUMBER)));
}

size_t descent_encode(const struct mesh_descent *descent, struct geo_point origin,
                      int32_t numbers[DESCENT_NUMBERS])
{
    size_t count = DESCENT_NUMBERS;

    if (descent->cause == DESCENT_NONE) {
        return 0;
    }
    struct geo_offset offset = geo_between(origin, descent->place);
    numbers[CAUSE] = (int32_t)descent->cause;
    numbers[COAST_NORTH] = rounded(descent->coast.north_m);
    numbers[COAST_EAST] = rounded(descent->coast.east_m);
    numbers[NORTH] = rounded(offset.north_m);
    numbers[EAST] = rounded(offset.east_m);
    numbers[ERROR] = rounded(ceil(descent->error_m));
    numbers[SPREAD] = rounded(ceil(descent->spread_m_s / SPEED_STEP_M_S));
    numbers[WIND_NORTH] = rounded(descent->wind_m_s.north_m / SPEED_STEP_M_S);
    numbers[WIND_EAST] = rounded(descent->wind_m_s.east_m / SPEED_STEP_M_S);
    while (count > 1 && numbers[count - 1] == 0) {
        count--;
    }
    return count;
}

bool descent_decode(const int32_t *numbers, size_t count, struct geo_point origin,
                    struct mesh_descent *descent)
{
    double all[DESCENT_NUMBERS] = { 0 };

    if (count == 0) {
        return true;
    }
    for (size_t i = 0; i < count && i < DESCENT_NUMBERS; i++) {
        all[i] = numbers[i];
        if (fabs(all[i]) > LARGEST_NUMBER) {
            return false;
        }
    }
    bool is_known = numbers[CAUSE] > DESCENT_NONE && numbers[CAUSE] < DESCENT_CAUSE_COUNT;
    *descent = (struct mesh_descent){
        .cause = is_known ? (enum descent_cause)numbers[CAUSE] : DESCENT_SINKING,
        .place = geo_moved(origin, (struct geo_offset){ all[NORTH], all[EAST] }),
        .coast = { all[COAST_NORTH], all[COAST_EAST] },
        .wind_m_s = { all[WIND_NORTH] * SPEED_STEP_M_S, all[WIND_EAST] * SPEED_STEP_M_S },
        .error_m = all[ERROR],
        .spread_m_s = all[SPREAD] * SPEED_STEP_M_S,
    };
    return all[ERROR] >= 0 && all[SPREAD] >= 0 && geo_is_valid(descent->place);
}
