/* Estimates flight times and battery use for ArduCopter, at its default speeds and in still air. */
#pragma once

#include "core/geo/router.h"
#include "core/mesh/work.h"

#define FLIGHT_CRUISE_M_S 10.0
#define FLIGHT_DESCENT_M_S 1.5

struct flight_model {
    double speed_m_s;
    double cruise_height_m;
    struct geo_point pad;
    double drain_pct_s;
    bool is_ideal;         /* starts and stops instantly, as in a trial that is not realistic */
    bool stays_low;        /* may not climb above the cruise height */
    struct router *router; /* for the cruise height; NULL for straight lines */
    bool shares_heights;
    double shared_return_m; /* the autopilot's return height, if heights are shared */
    bool crosses_low;       /* crosses the site at its points' heights, not at the cruise height */
    double pad_height_m;    /* 0 without terrain, where the whole site counts as level */
};

struct flight_place {
    struct geo_point point;
    double height_m; /* NAN for the cruise height */
};

struct flight_place flight_pad(const struct flight_model *model);

/* The time to climb or descend. A height of NAN means the cruise height. A climb from the ground
 * includes spinning up the motors. */
double flight_vertical_s(const struct flight_model *model, double from_height_m,
                         double to_height_m);

/* The time for a straight, level leg, from rest to rest. */
double flight_level_s(const struct flight_model *model, double distance_m);

/* The time for a level route with turns; INFINITY if the route cannot be flown. */
double flight_route_s(const struct flight_model *model, struct route_size route);

/* The time to climb, cross, and reach the height of `to`; INFINITY if that cannot be flown. */
double flight_leg_s(const struct flight_model *model, struct flight_place from,
                    struct flight_place to);

/* The time to return to the pad, land and disarm. */
double flight_home_s(const struct flight_model *model, struct flight_place from);

/* The nominal drain rate, or this pack's measured rate if that is higher. */
double flight_drain_pct_s(double endurance_s, double used_pct, double flown_s);

/* The battery needed above the reserve. Each figure includes the flight home into a headwind, with
 * time to spare.
 *
 * The first is what a vehicle needs in order to stay at `here` and not be sent home. The second is
 * what it must expect to have left on leaving `there`, which is a little more. */
double flight_battery_to_stay_pct(const struct flight_model *model, struct flight_place here);
double flight_battery_to_leave_pct(const struct flight_model *model, struct flight_place there);

/* The time on the job at `point`. It is the stated time, or else the time to fly the path and to
 * pass through the space's heights, if that is longer. INFINITY if the space is too high. */
double flight_work_s(const struct flight_model *model, struct flight_place point,
                     const struct work_space *space, double stated_s);

/* The battery that a vehicle needs above the reserve when it arrives at `point`, in order to work
 * for `work_s`. That is enough to leave from wherever the work may have taken it by any moment. */
double flight_battery_to_work_pct(const struct flight_model *model, struct flight_place point,
                                  const struct work_space *space, double work_s);

/* Whether a vehicle that shares heights may cross the site below the cruise height. Its routes and
 * its autopilot's fence include only the zones that reach the cruise height, so this is false if
 * any zone is lower. */
bool flight_may_cross_low(const struct zones *zones, double cruise_height_m);
