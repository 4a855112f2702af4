#include "ground/battery.h"

#include "ground/flight_time.h"
#include "ground/member.h"

static const double FRESH_PCT = 95;

/* For the wait before a vehicle that has lost the link turns back, and for whole-percent readings.
 * Setting out asks for more than staying out does, so that it is not turned back on its way. */
static const double STAYING_SLACK_S = 55;
static const double SETTING_OUT_SLACK_S = 75;

/* The way home may be into a wind that leaves two thirds of the cruising speed. */
static const double HEADWIND_FACTOR = 1.5;

/* Less than this says more about rounding than about the pack. */
static const double TELLING_USE_PCT = 4;

void battery_notice(struct member *member, const struct mesh_status *status)
{
    const struct mesh_status *last = &member->status;
    double used_pct = last->battery_pct - status->battery_pct;

    if (member->online && !last->landed && !status->landed && last->ready && status->ready &&
        !isnan(used_pct)) {
        member->record.pack.used_pct += used_pct;
        member->record.pack.flown_s += (double)(status->time_ms - last->time_ms) / 1000;
    }
}

static double usual_pct_per_s(const struct ground *ground)
{
    return 100 / ground->config.endurance_s;
}

/* A weak pack is judged as it is; a strong one gets no credit. */
static double own_pct_per_s(const struct ground *ground, const struct member *member)
{
    const struct pack *pack = &member->record.pack;

    return fmax(usual_pct_per_s(ground),
                pack->used_pct >= TELLING_USE_PCT ? pack->used_pct / pack->flown_s : 0);
}

static bool allows(const struct ground *ground, const struct member *member, double flight_s)
{
    return member->status.battery_pct >=
           ground->config.limits.reserve_pct + flight_s * own_pct_per_s(ground, member);
}

static double way_home_s(const struct member *member, struct geo_point from)
{
    return HEADWIND_FACTOR * flight_level_s(from, member->record.pad) +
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
    return allows(ground, member,
                  way_home_s(member, member->status.position.point) + STAYING_SLACK_S);
}

bool battery_allows_point(const struct ground *ground, const struct member *member,
                          struct geo_point point)
{
    return allows(ground, member, round_trip_s(member, &member->status.position, point));
}

bool fresh_battery_allows_point(const struct ground *ground, const struct member *member,
                                struct geo_point point)
{
    const struct mesh_position pad = { .point = member->record.pad };

    return FRESH_PCT >= ground->config.limits.reserve_pct +
                            round_trip_s(member, &pad, point) * usual_pct_per_s(ground);
}

bool battery_is_used(const struct member *member)
{
    return member->status.battery_pct < FRESH_PCT;
}
