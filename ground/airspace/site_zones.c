#include "ground/airspace/site_zones.h"

#include "core/flight/heights.h"
#include "sql/site/site.h"

static void assign_pads(const struct fleet_state *fleet, const struct site *site)
{
    FOR_EACH_VEHICLE (vehicle, fleet) {
        vehicle->site_pad = GEO_NOWHERE;
    }
    for (size_t i = 0; i < site->pad_count; i++) {
        struct fleet_vehicle *vehicle = fleet_state_find(fleet, site->pads[i].id);
        if (vehicle) {
            vehicle->site_pad = site->pads[i].place;
        }
    }
}

struct site_zones_update site_zones_begin_update(const struct site_zones *zones)
{
    return (struct site_zones_update){ .revision = zones->revision,
                                       .transfer = zones->transfer,
                                       .routers.zones = zones->routers.zones };
}

void site_zones_release_update(struct site_zones_update *update)
{
    zone_routers_release(&update->routers);
    outlines_release(&update->drawn);
}

bool site_zones_read(struct site_zones_update *update, const struct ground_config *config,
                     struct db *db, struct error *err)
{
    int64_t known_revision = update->revision;
    uint32_t known_hash = update->transfer.hash;
    struct site_geofence geofence;

    if (!areas_revision(db, &update->revision, err) || !pads_load(db, 0, &update->site, err) ||
        !site_load_elevation(db, &update->site, err)) {
        return false;
    }
    if (update->revision == known_revision) {
        return true;
    }
    bool ok = geofence_load(db, &geofence, err);
    struct zones loaded = geofence.flown.zones;

    outlines_release(&update->drawn);
    if (ok && geofence.flown.is_simplified) {
        update->drawn = geofence.outlines;
    } else {
        outlines_release(&geofence.outlines);
    }
    if (!ok) {
        return false;
    }
    /* A vehicle that may land anywhere must not fly over a keep-out area, however low it is. */
    for (size_t i = 0; i < update->drawn.count && heights_expects_landings(&config->limits); i++) {
        update->drawn.list[i].zone.top_m = INFINITY;
    }
    for (size_t i = 0; i < loaded.count && heights_expects_landings(&config->limits); i++) {
        loaded.list[i].top_m = INFINITY;
    }
    update->transfer = zone_transfer_pack(&loaded);
    if (update->transfer.hash != known_hash) {
        zone_routers_set(&update->routers, &loaded);
    }
    update->routers.zones = loaded; /* A zone's name can change without its shape. */
    return true;
}

bool site_zones_apply(struct site_zones *zones, struct site_zones_update *update)
{
    bool has_changed = update->transfer.hash != zones->transfer.hash;

    assign_pads(zones->fleet, &update->site);
    zones->routers.zones = update->routers.zones;
    zones->elevation_m = update->site.has_elevation ? update->site.elevation_m : NAN;
    if (zones->revision != update->revision) {
        outlines_release(&zones->drawn);
        zones->drawn = update->drawn;
        update->drawn = (struct outlines){ 0 };
    }
    zones->revision = update->revision;
    if (has_changed) {
        zone_routers_release(&zones->routers);
        zones->routers = update->routers;
        zones->transfer = update->transfer;
        update->routers = (struct zone_routers){ 0 };
    }
    return has_changed;
}

void site_zones_release(struct site_zones *zones)
{
    zone_routers_release(&zones->routers);
    outlines_release(&zones->drawn);
}

struct router *site_zones_router(const struct site_zones *zones,
                                 const struct fleet_vehicle *vehicle)
{
    return zone_routers_at(&zones->routers, vehicle->cruise_height_m);
}

double site_zones_margin_m(const struct site_zones *zones, struct geo_point place, double height_m)
{
    return zones_edge_distance_m(&zones->routers.zones, place, height_m);
}

void site_zones_explain(const struct site_zones *zones, const struct cleared_space *space,
                        double height_m, struct error *why)
{
    const struct error reason = *why;
    double margin_m = space->radius_m + ZONE_MARGIN_M;
    bool is_allowed = zones->drawn.count > 0 &&
                      outlines_leave_room(&zones->drawn, space->places[0], height_m, margin_m);

    for (size_t i = 1; is_allowed && i < space->count; i++) {
        is_allowed = outlines_clear_line(&zones->drawn, space->places[i - 1], space->places[i],
                                         height_m, margin_m);
    }
    if (is_allowed) {
        error_set(why, reason.kind, reason.code,
                  "%s; the site's own shapes allow it, and only the simpler zones that fit an "
                  "autopilot do not",
                  reason.message);
    }
}

bool site_zones_forbid_landing(const struct site_zones *zones, struct geo_point place)
{
    return site_zones_margin_m(zones, place, 0) < ZONE_MARGIN_M;
}

bool site_zones_are_received(const struct site_zones *zones, const struct fleet_vehicle *vehicle)
{
    return vehicle->status.zones_hash == zones->transfer.hash;
}

bool site_zones_are_acknowledged(const struct site_zones *zones,
                                 const struct fleet_vehicle *vehicle)
{
    if (!zones->transfer.hash || fleet_vehicle_has_original_schema(vehicle)) {
        return zones->routers.zones.count == 0;
    }
    return site_zones_are_received(zones, vehicle) && vehicle->status.is_fenced;
}
