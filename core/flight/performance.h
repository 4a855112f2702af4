/* How long ArduCopter takes over things, at its stock speeds and in still air, and how much battery
 * that asks for. */
#pragma once

#include "core/geo/router.h"

#define FLIGHT_CRUISE_M_S 10.0

struct flight_model {
    double speed_m_s;
    double cruise_height_m;
    struct geo_point pad;
    double drain_pct_s;
    bool is_ideal;          /* it starts and stops at once, as in a plain trial */
    bool stays_low;         /* it may not climb above its cruise height */
    struct router *router;  /* for that height; NULL for straight lines */
    double shared_return_m; /* how high its autopilot would return; 0 unless heights are shared */
    bool crosses_low;       /* at the heights of its points, and not at the cruise height */
};

struct flight_place {
    struct geo_point point;
    double height_m; /* NAN for the cruise height */
};

/* Straight up or down; NAN is the cruise height. From the ground this includes spinning up. */
double flight_vertical_s(const struct flight_model *model, double from_height_m,
                         double to_height_m);

/* A level leg, from rest to rest. */
double flight_level_s(const struct flight_model *model, double distance_m);

/* The same for a way with turns; INFINITY if there is none that can be flown. */
double flight_way_s(const struct flight_model *model, struct way way);

/* Up, across, and to the height of `to`; or INFINITY. */
double flight_leg_s(const struct flight_model *model, struct flight_place from,
                    struct flight_place to);

/* To its pad, until it is disarmed. */
double flight_home_s(const struct flight_model *model, struct flight_place from);

/* The usual drain or, if this pack has shown itself to be worse, its own. */
double flight_drain_pct_s(double endurance_s, double used_pct, double flown_s);

/* The battery that it must have above its reserve, for the way home into a wind with time to spare:
 * to stay where it is; to expect to leave a place with; and to be sent there and dwell. */
double flight_staying_pct(const struct flight_model *model, struct flight_place here);
double flight_leaving_pct(const struct flight_model *model, struct flight_place there);
double flight_visiting_pct(const struct flight_model *model, struct flight_place from,
                           struct flight_place to, double dwell_s);

/* Whether a vehicle that shares heights may cross below the cruise height: its ways are found, and
 * its autopilot's fence is drawn, for the zones that reach that. */
bool flight_may_cross_low(const struct zones *zones, double cruise_height_m);
