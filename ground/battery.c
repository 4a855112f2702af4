#include "ground/battery.h"

#include "ground/flight_time.h"
#include "ground/member.h"

static const double RESERVE_PCT = 20;
static const double FRESH_PCT = 95;

/* For whole-percent readings and the time that an order takes to bite. Setting out asks for more
 * than staying out does, so that a vehicle is not turned back on its way to the point. */
static const double STAYING_SLACK_S = 30;
static const double SETTING_OUT_SLACK_S = 60;

static bool allows(const struct ground *ground, double battery_pct, double flight_s)
{
    return battery_pct >= RESERVE_PCT + 100 * flight_s / ground->config.endurance_s;
}

static double way_home_s(const struct member *member, struct geo_point from)
{
    return flight_level_s(from, member->record.pad) +
           flight_landing_s(member_cruise_height_m(member));
}

static double round_trip_s(const struct member *member, const struct mesh_position *from,
                           struct geo_point point)
{
    return flight_vertical_s(from->height_m, member_cruise_height_m(member)) +
           flight_level_s(from->point, point) + DWELL_MS / 1000.0 + way_home_s(member, point) +
           SETTING_OUT_SLACK_S;
}

bool battery_allows_staying_out(const struct ground *ground, const struct member *member)
{
    return allows(ground, member->status.battery_pct,
                  way_home_s(member, member->status.position.point) + STAYING_SLACK_S);
}

bool battery_allows_point(const struct ground *ground, const struct member *member,
                          struct geo_point point)
{
    return allows(ground, member->status.battery_pct,
                  round_trip_s(member, &member->status.position, point));
}

bool fresh_battery_allows_point(const struct ground *ground, const struct member *member,
                                struct geo_point point)
{
    const struct mesh_position pad = { .point = member->record.pad };

    return allows(ground, FRESH_PCT, round_trip_s(member, &pad, point));
}

bool battery_is_used(const struct member *member)
{
    return member->status.battery_pct < FRESH_PCT;
}
