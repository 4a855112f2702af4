#include "ground/fleet/battery.h"

#include "core/flight/heights.h"
#include "core/flight/performance.h"
#include "ground/fleet/fleet_vehicle.h"

static const double FRESH_PCT = 95;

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

    return flight_drain_pct_s(ground->config.endurance_s, pack->used_pct, pack->flown_s);
}

struct flight_model battery_flight_model(const struct ground *ground, const struct member *member)
{
    const struct flight_limits *limits = &ground->config.limits;

    return (struct flight_model){
        .speed_m_s = FLIGHT_CRUISE_M_S,
        .cruise_height_m = member_cruise_height_m(ground, member),
        .pad = member->record.pad,
        .drain_pct_s = own_pct_per_s(ground, member),
        .stays_low = !member_may_climb(ground, member),
        .router = zone_routers_at(&ground->fences.routers, member_cruise_height_m(ground, member)),
        .shared_return_m =
            limits->shares_heights
                ? heights_return_m(limits, &ground->config.mesh.schedule, member->record.id)
                : 0,
        .crosses_low = flight_may_cross_low(&ground->fences.routers.zones,
                                            member_cruise_height_m(ground, member)),
    };
}

bool battery_allows_staying_out(const struct ground *ground, const struct member *member)
{
    struct flight_model model = battery_flight_model(ground, member);

    return member->status.battery_pct >=
           ground->config.limits.reserve_pct + flight_staying_pct(&model, member_place(member));
}

static double needed_pct(const struct ground *ground, const struct flight_model *model,
                         struct flight_place from, const struct open_point *point)
{
    const struct flight_place to = { point->place, point->height_m };

    return ground->config.limits.reserve_pct +
           flight_visiting_pct(model, from, to, ground->mission.terms.dwell_s);
}

bool battery_allows_point(const struct ground *ground, const struct member *member,
                          const struct open_point *point)
{
    struct flight_model model = battery_flight_model(ground, member);

    return member->status.battery_pct >= needed_pct(ground, &model, member_place(member), point);
}

bool battery_allows_point_via_pad(const struct ground *ground, const struct member *member,
                                  const struct open_point *point)
{
    const struct flight_model model = battery_flight_model(ground, member);
    const struct flight_place over_pad = { model.pad, NAN };
    double way_in_pct = model.drain_pct_s * flight_leg_s(&model, member_place(member), over_pad);

    return member->status.battery_pct >= way_in_pct + needed_pct(ground, &model, over_pad, point);
}

bool fresh_battery_allows_point(const struct ground *ground, const struct member *member,
                                const struct open_point *point)
{
    struct flight_model model = battery_flight_model(ground, member);

    model.drain_pct_s = usual_pct_per_s(ground);
    return FRESH_PCT >= needed_pct(ground, &model, (struct flight_place){ model.pad, 0 }, point);
}

bool battery_is_used(const struct member *member)
{
    return member->status.battery_pct < FRESH_PCT;
}
