#include "ground/checks/battery.h"

#include "core/flight/battery_warning.h"
#include "core/flight/heights.h"
#include "core/flight/performance.h"

/* The level that a fresh pack can be trusted to have. */
static const double FRESH_PCT = 95;

/* A vehicle's level only falls while a pack is fitted, so a rise means a new pack. */
static const double NEW_PACK_RISE_PCT = 5;

/* A vehicle reports whole percents, so its level may be this far behind the time flown. */
static const double ROUNDING_PCT = 1.5;

/* A pack with less than this says nothing about whether a point is too far. */
static const double NEARLY_FULL_PCT = 85;

/* A vehicle that has lost the link, and is not in a swarm, is down within about this time. */
static const double UNHEARD_FLIGHT_S = 180;

/* A simulated crew that has not changed a pack by then will not change it. */
enum { SIMULATED_CHANGE_MS = 90000 };

/* How much less the reported level has fallen than the time flown should have taken. */
static double uncounted_pct(const struct ground_config *config, const struct fleet_vehicle *vehicle)
{
    const struct battery_usage *usage = &vehicle->battery.usage;

    return fmax(0, 100 * usage->flown_s / config->endurance_s - usage->used_pct - ROUNDING_PCT);
}

/* Such a vehicle's level cannot rise either, so it cannot show a new pack. */
static bool never_counts(const struct ground_config *config, const struct fleet_vehicle *vehicle)
{
    return uncounted_pct(config, vehicle) > 0 &&
           vehicle->battery.usage.used_pct < NEW_PACK_RISE_PCT;
}

double battery_level_pct(const struct ground_config *config, const struct fleet_vehicle *vehicle)
{
    double level_pct = vehicle->status.battery_pct - floor(uncounted_pct(config, vehicle));

    return level_pct < 0 ? 0 : level_pct;
}

const char *battery_warning(const struct ground_config *config, const struct fleet_vehicle *vehicle)
{
    if (vehicle->status.battery_warning || uncounted_pct(config, vehicle) < NEW_PACK_RISE_PCT) {
        return battery_warning_text(vehicle->status.battery_warning);
    }
    return never_counts(config, vehicle)
               ? "the level that it reports does not fall, so the ground goes by its time flown: "
                 "repair its current sensor, and release it only with a full pack"
               : battery_warning_text(BATTERY_WARNING_LITTLE_CURRENT);
}

/* The time that a vehicle may have flown while it was silent, or while the ground was down. */
static double unheard_flight_s(const struct ground_config *config,
                               const struct fleet_vehicle *vehicle,
                               const struct mesh_status *status)
{
    const struct mesh_status *last = &vehicle->status;
    bool was_flying = last->vehicle_id ? !last->landed : vehicle->work.duty != DUTY_PARKED;
    int64_t since_ms = last->vehicle_id ? last->time_ms : vehicle->backfill.complete_until_ms;
    double longest_s = UNHEARD_FLIGHT_S + (status->traffic.is_present ? config->autonomy_s : 0);

    return was_flying ? fmin(fmax(0, (double)(status->time_ms - since_ms) / 1000), longest_s) : 0;
}

static void follow_usage(const struct ground_config *config, struct fleet_vehicle *vehicle,
                         const struct mesh_status *status)
{
    struct battery_usage *usage = &vehicle->battery.usage;
    const struct mesh_status *last = &vehicle->status;
    double used_pct = last->battery_pct - status->battery_pct;
    double was_uncounted_pct = floor(uncounted_pct(config, vehicle));

    if (vehicle->contact.is_online && !last->landed && !status->landed && last->ready &&
        status->ready && !isnan(used_pct)) {
        usage->used_pct += used_pct;
        usage->flown_s += (double)(status->time_ms - last->time_ms) / 1000;
    } else if (never_counts(config, vehicle) && !status->battery_warning &&
               !(status->battery_pct < usage->lowest_pct)) {
        usage->flown_s += unheard_flight_s(config, vehicle, status);
    }
    if (floor(uncounted_pct(config, vehicle)) > was_uncounted_pct) {
        fleet_vehicle_mark_unsaved(vehicle);
    }
}

void battery_hear(const struct ground_config *config, struct fleet_vehicle *vehicle,
                  const struct mesh_status *status)
{
    struct fleet_vehicle_battery *pack = &vehicle->battery;
    bool was_switched_off = fleet_vehicle_has_original_schema(vehicle)
                                ? vehicle->status.vehicle_id && !vehicle->contact.is_online
                                : status->boot_id != vehicle->service.boot_id;

    follow_usage(config, vehicle, status);
    pack->airborne_ms = status->landed ? pack->airborne_ms : status->time_ms;
    if (status->landed) {
        pack->may_be_changed |= was_switched_off;
        pack->is_spent_on_one_attempt =
            pack->usage.flown_s == 0 && status->battery_pct >= NEARLY_FULL_PCT;
    } else if (status->is_overridden || status->was_driven || vehicle->work.duty == DUTY_HOLDING) {
        pack->is_spent_on_one_attempt = false;
    }
    pack->may_be_changed &=
        vehicle->work.duty != DUTY_MEASURING && vehicle->work.duty != DUTY_SWARM;
}

static void forget_pack(struct fleet_vehicle *vehicle)
{
    vehicle->battery = (struct fleet_vehicle_battery){ .usage.lowest_pct = NAN };
    fleet_vehicle_mark_unsaved(vehicle);
}

void battery_note_recall(struct fleet_vehicle *vehicle)
{
    vehicle->battery.may_be_changed = true;
}

bool battery_may_change_early(const struct battery *battery, const struct fleet_vehicle *vehicle)
{
    return !vehicle->status.landed && !vehicle->battery.was_sent_early &&
           battery_is_partly_used(battery, vehicle);
}

void battery_note_early_recall(struct fleet_vehicle *vehicle)
{
    battery_note_recall(vehicle);
    vehicle->battery.was_sent_early = true;
}

bool battery_awaits_early_change(const struct fleet_vehicle *vehicle)
{
    return vehicle->battery.was_sent_early &&
           vehicle->status.time_ms - vehicle->battery.airborne_ms < SIMULATED_CHANGE_MS;
}

void battery_note_release(const struct ground_config *config, struct fleet_vehicle *vehicle)
{
    if (vehicle->status.landed && vehicle->battery.may_be_changed &&
        never_counts(config, vehicle)) {
        forget_pack(vehicle);
    }
}

bool battery_detect_new_pack(struct fleet_vehicle *vehicle, const struct mesh_status *status)
{
    struct fleet_vehicle_battery *pack = &vehicle->battery;
    bool is_new =
        status->battery_pct >= pack->usage.lowest_pct + NEW_PACK_RISE_PCT && status->landed;

    if (is_new) {
        forget_pack(vehicle);
    }
    pack->usage.lowest_pct = fmin(pack->usage.lowest_pct, status->battery_pct);
    return is_new;
}

void battery_note_measurement(struct fleet_vehicle *vehicle)
{
    vehicle->battery.is_spent_on_one_attempt = false;
}

bool battery_is_partly_used(const struct battery *battery, const struct fleet_vehicle *vehicle)
{
    return battery_level_pct(battery->fleet->config, vehicle) < FRESH_PCT;
}

struct flight_model battery_flight_model(const struct battery *battery,
                                         const struct fleet_vehicle *vehicle)
{
    return battery_lifted_model(battery, vehicle, &battery->fleet->limits);
}

struct flight_model battery_lifted_model(const struct battery *battery,
                                         const struct fleet_vehicle *vehicle,
                                         const struct flight_limits *limits)
{
    const struct ground_config *config = battery->fleet->config;
    double cruise_height_m = heights_cruise_m(limits, vehicle->id);
    const struct separation *separation = battery->separation;
    const struct battery_usage *usage = &vehicle->battery.usage;

    return (struct flight_model){
        .speed_m_s = FLIGHT_CRUISE_M_S,
        .cruise_height_m = cruise_height_m,
        .pad = vehicle->pad,
        .drain_pct_s = flight_drain_pct_s(config->endurance_s, usage->used_pct, usage->flown_s),
        .stays_low = !separation->may_climb(battery->fleet, vehicle,
                                            open_mission_vehicles(battery->mission)),
        .router = zone_routers_at(&battery->zones->routers, cruise_height_m),
        .shares_heights = limits->shares_heights,
        .shared_return_m = separation->return_height_m(limits, vehicle),
        .crosses_low = !limits->has_terrain &&
                       flight_may_cross_low(&battery->zones->routers.zones, cruise_height_m),
        .pad_height_m = limits->has_terrain ? vehicle->pad_height_m : 0,
    };
}

static double reserve_pct(const struct battery *battery)
{
    return battery->fleet->config->limits.reserve_pct;
}

bool battery_allows_staying_out(const struct battery *battery, const struct fleet_vehicle *vehicle)
{
    const struct flight_model model = battery_flight_model(battery, vehicle);

    return battery_level_pct(battery->fleet->config, vehicle) >=
           reserve_pct(battery) + flight_battery_to_stay_pct(&model, fleet_vehicle_place(vehicle));
}

double battery_work_s(const struct battery *battery, const struct flight_model *model,
                      const struct open_point *point)
{
    const struct mesh_work work = open_mission_work(battery->mission, point);

    return flight_work_s(model, (struct flight_place){ point->place, point->height_m }, &work.space,
                         open_mission_seconds(battery->mission, point));
}

static double needed_pct(const struct battery *battery, const struct flight_model *model,
                         struct flight_place from, const struct open_point *point)
{
    const struct flight_place to = { point->place, point->height_m };
    const struct mesh_work work = open_mission_work(battery->mission, point);

    return reserve_pct(battery) + model->drain_pct_s * flight_leg_s(model, from, to) +
           flight_battery_to_work_pct(model, to, &work.space,
                                      battery_work_s(battery, model, point));
}

struct flight_ground battery_find_ground(const struct battery *battery,
                                         const struct fleet_vehicle *vehicle,
                                         const struct open_point *point)
{
    const struct flight_job job = { { point->place, point->height_m },
                                    open_mission_work(battery->mission, point).space };

    return flight_ground_find(battery->fleet, &battery->zones->routers.zones, vehicle, GEO_NOWHERE,
                              &job);
}

static bool is_barred_by_terrain(const struct battery *battery, const struct fleet_vehicle *vehicle,
                                 const struct open_point *point)
{
    if (!battery->fleet->limits.has_terrain) {
        return false;
    }
    const struct flight_ground ground = battery_find_ground(battery, vehicle, point);
    return !flight_ground_allows(&ground, &battery->fleet->limits);
}

uint64_t battery_find_barred_vehicles(const struct battery *battery, const struct open_point *point)
{
    uint64_t barred = 0;

    FOR_EACH_VEHICLE (vehicle, battery->fleet) {
        if (geo_is_fix(vehicle->pad) && is_barred_by_terrain(battery, vehicle, point)) {
            barred |= fleet_vehicle_bit(vehicle);
        }
    }
    return barred;
}

bool battery_allows_point(const struct battery *battery, const struct fleet_vehicle *vehicle,
                          const struct open_point *point)
{
    const struct flight_model model = battery_flight_model(battery, vehicle);

    return battery_level_pct(battery->fleet->config, vehicle) >=
               needed_pct(battery, &model, fleet_vehicle_place(vehicle), point) &&
           !is_barred_by_terrain(battery, vehicle, point);
}

bool battery_allows_point_via_pad(const struct battery *battery,
                                  const struct fleet_vehicle *vehicle,
                                  const struct open_point *point)
{
    const struct flight_model model = battery_flight_model(battery, vehicle);
    const struct flight_place over_pad = { model.pad, NAN };
    double to_pad_pct =
        model.drain_pct_s * flight_leg_s(&model, fleet_vehicle_place(vehicle), over_pad);

    return battery_level_pct(battery->fleet->config, vehicle) >=
           to_pad_pct + needed_pct(battery, &model, over_pad, point);
}

bool battery_allows_point_when_fresh(const struct battery *battery,
                                     const struct fleet_vehicle *vehicle,
                                     const struct open_point *point)
{
    return battery_is_in_range(battery, battery_flight_model(battery, vehicle), point) &&
           !is_barred_by_terrain(battery, vehicle, point);
}

bool battery_is_in_range(const struct battery *battery, struct flight_model model,
                         const struct open_point *point)
{
    model.drain_pct_s = 100 / battery->fleet->config->endurance_s;
    return FRESH_PCT >= needed_pct(battery, &model, flight_pad(&model), point);
}
