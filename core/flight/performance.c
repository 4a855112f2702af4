#include "core/flight/performance.h"

#include "core/flight/space.h"

static const double CLIMB_M_S = 2.5;
static const double FINAL_DESCENT_M_S = 0.5;
static const double FINAL_DESCENT_FROM_M = 10;
static const double ON_THE_GROUND_M = 0.5;

/* The time that accelerating and braking add to a move at full speed. */
static const double TAKE_OFF_OVERHEAD_S = 6;
static const double LEG_OVERHEAD_S = 6.5;
static const double LANDING_OVERHEAD_S = 5;
static const double TURN_OVERHEAD_S = 5;

/* Two legs with this many turns fit in one autopilot mission. */
enum { MAX_TURNS = 25 };

/* The first margin covers the wait before a vehicle that has lost the link turns back, and battery
 * readings in whole percents. Setting out needs the second margin too, so that a vehicle is not
 * turned back on its way to a point. */
static const double STAYING_SLACK_S = 55;
static const double SETTING_OUT_SLACK_S = 20;

/* Time for giving way to other vehicles, and for waiting while a silent vehicle hovers over the
 * pad. A vehicle that returns by the timetable (heights.h) spends it on those waits instead. */
static const double TRAFFIC_SLACK_S = 75;

/* A headwind may cut the speed home to two thirds, which adds half to the time. */
static const double HEADWIND_DELAY = 0.5;

/* If a pack has used less than this, its measured drain rate is mostly rounding error. */
static const double MEANINGFUL_USE_PCT = 4;

struct flight_place flight_pad(const struct flight_model *model)
{
    return (struct flight_place){ model->pad, model->pad_height_m };
}

double flight_vertical_s(const struct flight_model *model, double from_height_m, double to_height_m)
{
    double from_m = isnan(from_height_m) ? model->cruise_height_m : from_height_m;
    double to_m = isnan(to_height_m) ? model->cruise_height_m : to_height_m;

    if (to_m <= from_m) {
        return (from_m - to_m) / FLIGHT_DESCENT_M_S;
    }
    bool takes_off = from_m < model->pad_height_m + ON_THE_GROUND_M && !model->is_ideal;
    return (to_m - from_m) / CLIMB_M_S + (takes_off ? TAKE_OFF_OVERHEAD_S : 0);
}

double flight_level_s(const struct flight_model *model, double distance_m)
{
    double cruising_s = distance_m / model->speed_m_s;

    if (model->is_ideal) {
        return cruising_s;
    }
    /* A short leg never reaches full speed, so its time grows as the square root of its length. */
    return cruising_s < LEG_OVERHEAD_S ? 2 * sqrt(cruising_s * LEG_OVERHEAD_S)
                                       : cruising_s + LEG_OVERHEAD_S;
}

double flight_route_s(const struct flight_model *model, struct route_size route)
{
    return route.turn_count > MAX_TURNS
               ? INFINITY
               : flight_level_s(model, route.length_m) + TURN_OVERHEAD_S * (double)route.turn_count;
}

static double across_s(const struct flight_model *model, struct geo_point from, struct geo_point to)
{
    return flight_route_s(model, router_measure(model->router, from, to));
}

static double crossing_height_m(const struct flight_model *model, struct flight_place from,
                                struct flight_place to)
{
    double highest_m = fmax(from.height_m, to.height_m);

    if (!model->shares_heights) {
        return model->cruise_height_m;
    }
    return model->crosses_low && !isnan(from.height_m + to.height_m)
               ? highest_m
               : fmax(highest_m, model->cruise_height_m);
}

double flight_leg_s(const struct flight_model *model, struct flight_place from,
                    struct flight_place to)
{
    if (model->stays_low && to.height_m > model->cruise_height_m) {
        return INFINITY;
    }
    double crossing_m = crossing_height_m(model, from, to);

    return flight_vertical_s(model, from.height_m, crossing_m) +
           across_s(model, from.point, to.point) +
           flight_vertical_s(model, crossing_m, to.height_m);
}

double flight_home_s(const struct flight_model *model, struct flight_place from)
{
    if (model->is_ideal) {
        return flight_leg_s(model, from, flight_pad(model));
    }
    struct flight_model returning = *model;

    /* Budget for the autopilot's own return to launch, which takes longer than ours. */
    if (model->shares_heights) {
        returning.cruise_height_m = fmax(model->cruise_height_m, model->shared_return_m);
    }
    returning.crosses_low = false;
    from.height_m = isnan(from.height_m) ? model->cruise_height_m : from.height_m;
    return flight_leg_s(
               &returning, from,
               (struct flight_place){ model->pad, model->pad_height_m + FINAL_DESCENT_FROM_M }) +
           FINAL_DESCENT_FROM_M / FINAL_DESCENT_M_S + LANDING_OVERHEAD_S;
}

double flight_drain_pct_s(double endurance_s, double used_pct, double flown_s)
{
    return fmax(100 / endurance_s, used_pct >= MEANINGFUL_USE_PCT ? used_pct / flown_s : 0);
}

double flight_battery_to_stay_pct(const struct flight_model *model, struct flight_place here)
{
    double delay_s = HEADWIND_DELAY * across_s(model, here.point, model->pad) +
                     (model->shares_heights ? TRAFFIC_SLACK_S : 0);

    return model->drain_pct_s * (flight_home_s(model, here) + delay_s + STAYING_SLACK_S);
}

double flight_battery_to_leave_pct(const struct flight_model *model, struct flight_place there)
{
    return flight_battery_to_stay_pct(model, there) + model->drain_pct_s * SETTING_OUT_SLACK_S;
}

static double working_height_m(const struct flight_model *model, struct flight_place point)
{
    return isnan(point.height_m) ? model->cruise_height_m : point.height_m;
}

double flight_work_s(const struct flight_model *model, struct flight_place point,
                     const struct work_space *space, double stated_s)
{
    double height_m = working_height_m(model, point);
    const struct cleared_space cleared = space_around(space, point.point, height_m);
    double least_s = flight_vertical_s(model, height_m, cleared.high_m) +
                     flight_vertical_s(model, height_m, cleared.low_m);

    if (model->stays_low && cleared.high_m > model->cruise_height_m) {
        return INFINITY;
    }
    for (size_t i = 1; i < cleared.count; i++) {
        least_s += flight_level_s(model, geo_distance_m(cleared.places[i - 1], cleared.places[i]));
    }
    return fmax(stated_s, least_s);
}

double flight_battery_to_work_pct(const struct flight_model *model, struct flight_place point,
                                  const struct work_space *space, double work_s)
{
    const struct cleared_space cleared =
        space_around(space, point.point, working_height_m(model, point));
    double length_m = work_path_length_m(space);
    double from_edge_s = (1 + HEADWIND_DELAY) * cleared.radius_m / model->speed_m_s;
    double along_m = 0;
    double most_pct = 0;

    for (size_t i = 0; i < cleared.count; i++) {
        struct flight_place there = { cleared.places[i], cleared.low_m };
        double leave_pct = flight_battery_to_leave_pct(model, there);
        if (cleared.high_m > cleared.low_m) {
            there.height_m = cleared.high_m;
            leave_pct = fmax(leave_pct, flight_battery_to_leave_pct(model, there));
        }
        along_m += i > 0 ? geo_distance_m(cleared.places[i - 1], there.point) : 0;
        double worked_s = along_m < length_m ? work_s * fmax(along_m, 1) / length_m : work_s;
        double needed_pct = model->drain_pct_s * (worked_s + from_edge_s) + leave_pct;
        most_pct = needed_pct <= most_pct ? most_pct : needed_pct; /* fmax would hide a NAN */
    }
    return most_pct;
}

bool flight_may_cross_low(const struct zones *zones, double cruise_height_m)
{
    FOR_EACH_ZONE (zone, zones) {
        if (!zone_reaches(zone, cruise_height_m)) {
            return false;
        }
    }
    return true;
}
