#include "core/flight/heights.h"

static const double SMALLEST_STEP_M = 6;

/* A vehicle that has lost the link hovers, and starts that wait again if its program restarts
 * meanwhile. */
static const double LONGEST_HOLD_S = 2 * FLEET_RETURN_AFTER_S;

static const double SLOWEST_CLIMB_M_S = 2;
static const double SLOWEST_CROSSING_M_S = 5;
static const double DESCENT_M_S = 1.5;
static const double LANDING_S = 20;

enum { STATUS_BYTES = 190, STATUS_AGES_PER_BYTE = 2, CODE_RADIX = 512 };

double heights_top_m(const struct flight_limits *limits)
{
    return limits->shares_heights
               ? floor(fmin(limits->shared_top_m, limits->ceiling_m - FLEET_HEIGHT_STEP_M))
               : limits->ceiling_m;
}

double heights_cruise_m(const struct flight_limits *limits, uint32_t id)
{
    return limits->shares_heights ? fmin(FLEET_LOWEST_HEIGHT_M, heights_top_m(limits))
                                  : FLEET_HEIGHT_M(id);
}

static double return_span_m(const struct flight_limits *limits)
{
    return floor(limits->ceiling_m) - heights_top_m(limits) - FLEET_HEIGHT_STEP_M;
}

int heights_count_returns(const struct flight_limits *limits, const struct tdma_schedule *schedule)
{
    return (int)fmin((double)schedule->slot_count - 1,
                     floor(return_span_m(limits) / SMALLEST_STEP_M) + 1);
}

double heights_return_m(const struct flight_limits *limits, const struct tdma_schedule *schedule,
                        uint32_t id)
{
    if (!limits->shares_heights) {
        return FLEET_HEIGHT_M(id);
    }
    double count = heights_count_returns(limits, schedule);
    double step_m = fmin(FLEET_HEIGHT_STEP_M, floor(return_span_m(limits) / fmax(count - 1, 1)));

    return heights_top_m(limits) + FLEET_HEIGHT_STEP_M + step_m * fmod(id - 1, count);
}

double heights_climb_out_s(const struct flight_limits *limits, double low_m)
{
    return LONGEST_HOLD_S +
           (heights_top_m(limits) + FLEET_HEIGHT_STEP_M - fmax(low_m, 0)) / SLOWEST_CLIMB_M_S;
}

double heights_returning_s(const struct flight_limits *limits, const struct tdma_schedule *schedule,
                           uint32_t id, double route_m)
{
    double height_m = heights_return_m(limits, schedule, id);

    return LONGEST_HOLD_S + height_m / SLOWEST_CLIMB_M_S + route_m / SLOWEST_CROSSING_M_S +
           height_m / DESCENT_M_S + LANDING_S;
}

uint32_t heights_code(const struct flight_limits *limits)
{
    return limits->shares_heights
               ? (uint32_t)limits->ceiling_m * CODE_RADIX + (uint32_t)heights_top_m(limits)
               : 0;
}

bool heights_check(const struct flight_limits *limits, const struct tdma_schedule *schedule,
                   struct error *err)
{
    int64_t needed = STATUS_BYTES + schedule->slot_count / STATUS_AGES_PER_BYTE;

    return !limits->shares_heights || schedule->slot_bytes >= needed ||
           FAIL(err, ERROR_INVALID, "bad_option",
                "to share heights with %d slots, slot-bytes must be %d or more",
                (int)schedule->slot_count, (int)needed);
}
