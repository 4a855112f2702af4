#include "ground/dispatch/zone_watch.h"

#include "core/base/memory.h"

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

struct reload_task {
    struct store_work work;
    struct zone_watch *watch;
    const struct ground_config *config;
    struct site_zones_update update;
    struct site_terrain terrain;
};

static bool read_zones(struct store_work *work, struct db *db, struct error *err)
{
    struct reload_task *task = (struct reload_task *)work;
    const struct site *site = &task->update.site;

    if (!site_zones_read(&task->update, task->config, db, err)) {
        return false;
    }
    zone_routers_build_all(&task->update.routers);
    return site_terrain_read(&task->terrain, &task->config->limits,
                             site->has_elevation ? site->elevation_m : NAN, db, err);
}

static void apply_zones(struct store_work *work, const struct error *failure)
{
    struct reload_task *task = (struct reload_task *)work;
    struct zone_watch *watch = task->watch;

    if (failure) {
        store_note_failure(watch->store, failure);
        return;
    }
    bool has_changed = task->update.transfer.hash != watch->zones->transfer.hash;
    bool is_admitted = terrain_watch_admits_zones(watch->terrain, &watch->zones->routers.zones,
                                                  has_changed ? &task->update.routers.zones : NULL);

    terrain_watch_take_reading(watch->terrain, &task->terrain);
    if (is_admitted && site_zones_apply(watch->zones, &task->update)) {
        FOR_EACH_VEHICLE (vehicle, watch->fleet) {
            airspace_widen(watch->airspace, vehicle);
            if (is_flying_a_leg(vehicle)) {
                stop_for_new_zones(watch, vehicle);
            }
        }
        active_missions_restart_plans(watch->missions);
    }
}

static void release_zones(struct store_work *work)
{
    site_zones_release_update(&((struct reload_task *)work)->update);
    site_terrain_release(&((struct reload_task *)work)->terrain);
}

void zone_watch_reload(struct zone_watch *watch)
{
    if (watch->is_reloading) {
        watch->reload_ms = 0; /* That reading may be from before the caller's change. */
        return;
    }
    struct reload_task *task = memory_new(1, sizeof *task);
    *task = (struct reload_task){
        .work = { .run = read_zones,
                  .finish = apply_zones,
                  .release = release_zones,
                  .is_pending = &watch->is_reloading },
        .watch = watch,
        .config = watch->fleet->config,
        .update = site_zones_begin_update(watch->zones),
        .terrain.version = watch->terrain->latest.version,
    };
    watch->reload_ms = watch->fleet->now_ms + RELOAD_PERIOD_MS;
    store_add_task(watch->store, &task->work);
}

void zone_watch_reload_when_due(struct zone_watch *watch)
{
    if (watch->fleet->now_ms >= watch->reload_ms && !watch->is_reloading &&
        store_may_retry(watch->store)) {
        zone_watch_reload(watch);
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
