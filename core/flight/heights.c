#include "core/flight/heights.h"

#include "core/flight/performance.h"

/* Below this, the working band would not clear a pad that stands on a rise. */
static const double LOWEST_SHARED_TOP_M = 25;

static const double SLOWEST_CLIMB_M_S = 2;
static const double SLOWEST_CROSSING_M_S = 5;
static const double LANDING_S = 20;

enum { STATUS_BYTES = 190, STATUS_AGES_PER_BYTE = 2, CODE_RADIX = 512 };

static double spacing_m(const struct flight_limits *limits)
{
    return (double)limits->layer_spacing_m;
}

double heights_layer_m(const struct flight_limits *limits, uint32_t id)
{
    return FLEET_LOWEST_HEIGHT_M + limits->lift_m + spacing_m(limits) * ((double)id - 1);
}

double heights_ceiling_m(const struct flight_limits *limits)
{
    return limits->ceiling_m + (limits->shares_heights ? 0 : fmax(0, limits->lift_m));
}

double heights_drop_m(const struct flight_limits *limits, double height_m)
{
    return limits->has_terrain ? fmax(height_m, limits->ceiling_m) : height_m;
}

double heights_top_m(const struct flight_limits *limits)
{
    return limits->shares_heights ? floor(fmin(limits->shared_top_m + limits->lift_m,
                                               limits->ceiling_m - spacing_m(limits)))
                                  : heights_ceiling_m(limits);
}

double heights_cruise_m(const struct flight_limits *limits, uint32_t id)
{
    return limits->shares_heights ? fmin(heights_layer_m(limits, 1), heights_top_m(limits))
                                  : heights_layer_m(limits, id);
}

static double return_span_m(const struct flight_limits *limits)
{
    return floor(limits->ceiling_m) - heights_top_m(limits) - spacing_m(limits);
}

int heights_count_returns(const struct flight_limits *limits)
{
    return (int)floor(return_span_m(limits) / spacing_m(limits)) + 1;
}

bool heights_has_return(const struct flight_limits *limits, uint32_t id)
{
    return !limits->shares_heights || (int)id <= heights_count_returns(limits);
}

bool heights_expects_landings(const struct flight_limits *limits)
{
    return limits->shares_heights && limits->allows_emergency_landings;
}

double heights_return_m(const struct flight_limits *limits, uint32_t id)
{
    if (!limits->shares_heights) {
        return heights_layer_m(limits, id);
    }
    return heights_top_m(limits) + (heights_has_return(limits, id) ? spacing_m(limits) * id : 0);
}

double heights_cross_after_s(const struct flight_limits *limits, double height_m, double low_m)
{
    return FLEET_RETURN_AFTER_S + HEIGHTS_TIMETABLE_SKEW_S +
           (height_m + spacing_m(limits) - low_m) / SLOWEST_CLIMB_M_S;
}

double heights_descend_after_s(const struct flight_limits *limits, double height_m, double route_m)
{
    double ground_m = height_m - heights_drop_m(limits, height_m);

    return HEIGHTS_TIMETABLE_SKEW_S + heights_cross_after_s(limits, height_m, ground_m) +
           route_m / SLOWEST_CROSSING_M_S;
}

/* A landing in place starts later than a climb does, and is slower. */
double heights_claim_vacated_s(const struct flight_limits *limits)
{
    return FLEET_LAND_AFTER_S + FLEET_RESTARTED_WAIT_S +
           heights_drop_m(limits, heights_top_m(limits)) / FLIGHT_DESCENT_M_S + LANDING_S;
}

double heights_returning_s(const struct flight_limits *limits, uint32_t id, double route_m)
{
    double height_m = heights_return_m(limits, id);

    if (!heights_has_return(limits, id)) {
        return heights_claim_vacated_s(limits);
    }
    return heights_descend_after_s(limits, height_m, route_m) +
           heights_drop_m(limits, height_m) / FLIGHT_DESCENT_M_S + LANDING_S;
}

double heights_route_home_m(const struct mesh_traffic *traffic, struct geo_point place,
                            struct geo_point pad)
{
    return traffic->state == TRAFFIC_PARKED
               ? 0
               : fmax(geo_distance_m(place, pad), geo_distance_m(traffic->claim.head, pad));
}

/* The spacing is left out, so that a vehicle with a wrong spacing is heard, and can be named. In a
 * fleet with more slots than RTL heights, version 0.1.0 packed those heights closer and then reused
 * them. The highest bit keeps such a vehicle silent. */
uint32_t heights_code(const struct flight_limits *limits, const struct tdma_schedule *schedule)
{
    struct flight_limits narrowest = *limits;

    narrowest.layer_spacing_m = FLEET_NARROWEST_SPACING_M;
    narrowest.lift_m = 0;
    if (!limits->shares_heights) {
        return 0;
    }
    uint32_t lacks_returns = schedule->slot_count - 1 > heights_count_returns(&narrowest);

    return (lacks_returns * CODE_RADIX + (uint32_t)limits->ceiling_m) * CODE_RADIX +
           (uint32_t)heights_top_m(&narrowest);
}

bool heights_suit_spacing(const struct flight_limits *limits, uint32_t id, uint32_t other_spacing_m)
{
    return other_spacing_m == limits->layer_spacing_m || (id == 1 && !limits->shares_heights);
}

bool heights_check_layer(const struct flight_limits *limits, uint32_t id, struct error *err)
{
    double height_m = heights_cruise_m(limits, id);

    if (height_m <= limits->ceiling_m) {
        return true;
    }
    double widest_m = floor((limits->ceiling_m - FLEET_LOWEST_HEIGHT_M) / (id - 1));
    if (widest_m < FLEET_NARROWEST_SPACING_M) {
        return FAIL(err, ERROR_INVALID, "bad_option",
                    "vehicle %u would fly at %.0f m, which is above the ceiling; see share-heights",
                    id, height_m);
    }
    return FAIL(err, ERROR_INVALID, "bad_option",
                "vehicle %u would fly at %.0f m, which is above the ceiling; on the ground and on "
                "every vehicle, set layer-spacing = %.0f (which needs better GPS receivers), raise "
                "the ceiling, or set share-heights",
                id, height_m, widest_m);
}

bool heights_check(const struct flight_limits *limits, const struct tdma_schedule *schedule,
                   struct error *err)
{
    int64_t needed = STATUS_BYTES + schedule->slot_count / STATUS_AGES_PER_BYTE;

    if (limits->shares_heights && heights_top_m(limits) < LOWEST_SHARED_TOP_M) {
        return FAIL(err, ERROR_INVALID, "bad_option",
                    "to share heights with layer-spacing = %.0f, ceiling must be %.0f or more",
                    spacing_m(limits), LOWEST_SHARED_TOP_M + spacing_m(limits));
    }
    return !limits->shares_heights || schedule->slot_bytes >= needed ||
           FAIL(err, ERROR_INVALID, "bad_option",
                "to share heights with %d slots, slot-bytes must be %d or more",
                (int)schedule->slot_count, (int)needed);
}
