#include "ground/dispatch/zone_watch.h"

enum { RELOAD_PERIOD_MS = 500, REPORT_AFTER_MS = 10000, RECALL_AFTER_MS = 30000 };

static bool is_flying_a_leg(const struct fleet_vehicle *vehicle)
{
    return vehicle->contact.is_online && vehicle->work.duty == DUTY_MEASURING;
}

/* The vehicle's leg was cleared under other zones. */
static void stop_for_new_zones(const struct zone_watch *watch, struct fleet_vehicle *vehicle)
{
    journal_vehicle(watch->journal, vehicle, "holding", "stops until it has the changed fence.");
    fleet_vehicle_set_duty(vehicle, DUTY_HOLDING);
}

bool zone_watch_reload(struct zone_watch *watch, struct error *err)
{
    bool has_changed;

    if (!site_zones_reload(watch->zones, &has_changed, err)) {
        return false;
    }
    if (has_changed) {
        FOR_EACH_VEHICLE (vehicle, watch->fleet) {
            airspace_widen(watch->airspace, vehicle);
            if (is_flying_a_leg(vehicle)) {
                stop_for_new_zones(watch, vehicle);
            }
        }
        replanning_restart(watch->replanning);
    }
    return true;
}

void zone_watch_reload_when_due(struct zone_watch *watch)
{
    struct error err;

    if (watch->fleet->now_ms >= watch->reload_ms) {
        watch->reload_ms = watch->fleet->now_ms + RELOAD_PERIOD_MS;
        if (!zone_watch_reload(watch, &err)) {
            store_note_failure(watch->store, &err);
        }
    }
}

static void recall(const struct zone_watch *watch, struct fleet_vehicle *vehicle, const char *cause)
{
    journal_vehicle(watch->journal, vehicle, "sent_home", "%s, and is ordered home.", cause);
    fleet_vehicle_set_duty(vehicle, DUTY_RECALLED);
}

static void check_position(const struct zone_watch *watch, struct fleet_vehicle *vehicle)
{
    const struct mesh_position *here = &vehicle->status.position;
    struct router *router = site_zones_router(watch->zones, vehicle);

    if (isinf(router_measure(router, here->point, vehicle->pad).length_m)) {
        recall(watch, vehicle,
               "keeps the old fence because the changed fence leaves it no route home");
    } else if (vehicle->work.duty == DUTY_HOLDING && fleet_vehicle_is_still(vehicle) &&
               site_zones_margin_m(watch->zones, here->point, here->height_m) < 0) {
        airspace_widen(watch->airspace, vehicle);
        recall(watch, vehicle, "is caught outside the fence or in a keep-out area");
    }
}

void zone_watch_check(const struct zone_watch *watch, struct fleet_vehicle *vehicle)
{
    struct fleet_vehicle_zones *state = &vehicle->zones;
    int64_t now_ms = watch->fleet->now_ms;
    bool stays_airborne = fleet_vehicle_duty(vehicle)->stays_airborne;

    if (site_zones_are_acknowledged(watch->zones, vehicle) ||
        !fleet_vehicle_may_be_airborne(vehicle)) {
        state->synced_ms = now_ms;
        state->is_reported = false;
    }
    if (is_flying_a_leg(vehicle) && !fleet_vehicle_has_original_schema(vehicle) &&
        !site_zones_are_received(watch->zones, vehicle)) {
        stop_for_new_zones(watch, vehicle);
    }
    if (now_ms - state->synced_ms >= REPORT_AFTER_MS && !state->is_reported) {
        state->is_reported = true;
        journal_vehicle(watch->journal, vehicle, "fence_unacknowledged",
                        "has not acknowledged the changed fence.");
    }
    if (stays_airborne && now_ms - state->synced_ms >= RECALL_AFTER_MS) {
        recall(watch, vehicle, "has still not acknowledged the changed fence");
    } else if (stays_airborne && vehicle->contact.is_online && vehicle->status.ready) {
        check_position(watch, vehicle);
    }
}
