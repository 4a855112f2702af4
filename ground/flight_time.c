#include "ground/flight_time.h"

#include <math.h>

static const double CLIMB_M_S = 2.5;
static const double DESCENT_M_S = 1.5;
static const double FINAL_DESCENT_M_S = 0.5;
static const double FINAL_DESCENT_FROM_M = 10;
static const double ON_THE_GROUND_M = 0.5;

/* What starting and stopping add to a move at full speed. */
static const double TAKE_OFF_OVERHEAD_S = 6;
static const double LEG_OVERHEAD_S = 6.5;
static const double LANDING_OVERHEAD_S = 5;

double flight_vertical_s(double from_height_m, double to_height_m)
{
    if (to_height_m <= from_height_m) {
        return (from_height_m - to_height_m) / DESCENT_M_S;
    }
    double overhead_s = from_height_m < ON_THE_GROUND_M ? TAKE_OFF_OVERHEAD_S : 0;
    return overhead_s + (to_height_m - from_height_m) / CLIMB_M_S;
}

double flight_level_s(struct geo_point from, struct geo_point to)
{
    double cruising_s = geo_distance_m(from, to) / FLIGHT_CRUISE_M_S;

    /* A short leg never reaches full speed, and its time grows as the root of its length. */
    if (cruising_s < LEG_OVERHEAD_S) {
        return 2 * sqrt(cruising_s * LEG_OVERHEAD_S);
    }
    return cruising_s + LEG_OVERHEAD_S;
}

double flight_landing_s(double height_m)
{
    double final_m = fmin(fmax(height_m, 0), FINAL_DESCENT_FROM_M);

    return fmax(height_m - final_m, 0) / DESCENT_M_S + final_m / FINAL_DESCENT_M_S +
           LANDING_OVERHEAD_S;
}
