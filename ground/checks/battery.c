#include "ground/checks/battery.h"

#include "core/flight/performance.h"

/* The level that a fresh pack can be trusted to have. */
static const double FRESH_PCT = 95;

/* The autopilot only counts charge down, so a rise in the level means a new pack. */
static const double NEW_PACK_RISE_PCT = 5;

void battery_learn_drain(struct fleet_vehicle *vehicle, const struct mesh_status *status)
{
    const struct mesh_status *last = &vehicle->status;
    double used_pct = last->battery_pct - status->battery_pct;

    if (vehicle->contact.is_online && !last->landed && !status->landed && last->ready &&
        status->ready && !isnan(used_pct)) {
        vehicle->battery.usage.used_pct += used_pct;
        vehicle->battery.usage.flown_s += (double)(status->time_ms - last->time_ms) / 1000;
    }
}

bool battery_detect_new_pack(struct fleet_vehicle *vehicle, const struct mesh_status *status)
{
    struct fleet_vehicle_battery *pack = &vehicle->battery;
    bool is_new =
        status->battery_pct >= pack->usage.lowest_pct + NEW_PACK_RISE_PCT && status->landed;

    if (is_new) {
        *pack = (struct fleet_vehicle_battery){ .usage.lowest_pct = NAN };
        fleet_vehicle_mark_unsaved(vehicle);
    }
    pack->usage.lowest_pct = fmin(pack->usage.lowest_pct, status->battery_pct);
    return is_new;
}

void battery_count_measurement(struct fleet_vehicle *vehicle)
{
    vehicle->battery.measurement_count++;
}

bool battery_is_partly_used(const struct fleet_vehicle *vehicle)
{
    return vehicle->status.battery_pct < FRESH_PCT;
}

struct flight_model battery_flight_model(const struct battery *battery,
                                         const struct fleet_vehicle *vehicle)
{
    const struct ground_config *config = battery->fleet->config;
    const struct separation *separation = battery->separation;
    const struct battery_usage *usage = &vehicle->battery.usage;

    return (struct flight_model){
        .speed_m_s = FLIGHT_CRUISE_M_S,
        .cruise_height_m = vehicle->cruise_height_m,
        .pad = vehicle->pad,
        .drain_pct_s = flight_drain_pct_s(config->endurance_s, usage->used_pct, usage->flown_s),
        .stays_low =
            !separation->may_climb(battery->fleet, vehicle, battery->mission->terms.vehicles),
        .router = site_zones_router(battery->zones, vehicle),
        .shared_return_m = separation->return_height_m(config, vehicle),
        .crosses_low =
            flight_may_cross_low(&battery->zones->routers.zones, vehicle->cruise_height_m),
    };
}

static double reserve_pct(const struct battery *battery)
{
    return battery->fleet->config->limits.reserve_pct;
}

bool battery_allows_staying_out(const struct battery *battery, const struct fleet_vehicle *vehicle)
{
    const struct flight_model model = battery_flight_model(battery, vehicle);

    return vehicle->status.battery_pct >=
           reserve_pct(battery) + flight_battery_to_stay_pct(&model, fleet_vehicle_place(vehicle));
}

static double needed_pct(const struct battery *battery, const struct flight_model *model,
                         struct flight_place from, const struct open_point *point)
{
    const struct flight_place to = { point->place, point->height_m };

    return reserve_pct(battery) +
           flight_battery_to_visit_pct(model, from, to, battery->mission->terms.dwell_s);
}

bool battery_allows_point(const struct battery *battery, const struct fleet_vehicle *vehicle,
                          const struct open_point *point)
{
    const struct flight_model model = battery_flight_model(battery, vehicle);

    return vehicle->status.battery_pct >=
           needed_pct(battery, &model, fleet_vehicle_place(vehicle), point);
}

bool battery_allows_point_via_pad(const struct battery *battery,
                                  const struct fleet_vehicle *vehicle,
                                  const struct open_point *point)
{
    const struct flight_model model = battery_flight_model(battery, vehicle);
    const struct flight_place over_pad = { model.pad, NAN };
    double to_pad_pct =
        model.drain_pct_s * flight_leg_s(&model, fleet_vehicle_place(vehicle), over_pad);

    return vehicle->status.battery_pct >= to_pad_pct + needed_pct(battery, &model, over_pad, point);
}

bool battery_allows_point_when_fresh(const struct battery *battery,
                                     const struct fleet_vehicle *vehicle,
                                     const struct open_point *point)
{
    struct flight_model model = battery_flight_model(battery, vehicle);

    model.drain_pct_s = 100 / battery->fleet->config->endurance_s;
    return FRESH_PCT >= needed_pct(battery, &model, (struct flight_place){ model.pad, 0 }, point);
}
