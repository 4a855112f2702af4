#include "ground/airspace/site_zones.h"

#include "core/flight/heights.h"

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

bool site_zones_reload(struct site_zones *zones, bool *has_changed, struct error *err)
{
    struct site site = { 0 };
    struct zones loaded;
    int64_t revision;

    *has_changed = false;
    if (!store_load_pads(zones->store, &site, &revision, err)) {
        return false;
    }
    assign_pads(zones->fleet, &site);
    if (revision == zones->revision) {
        return true;
    }
    if (!store_load_zones(zones->store, &loaded, err)) {
        return false;
    }
    const struct zone_transfer transfer = zone_transfer_pack(&loaded);
    *has_changed = transfer.hash != zones->transfer.hash;
    if (*has_changed) {
        zone_routers_build(&zones->routers, &loaded,
                           heights_cruise_m(&zones->fleet->config->limits, 1));
        zones->transfer = transfer;
    }
    zones->routers.zones = loaded; /* A zone's name can change without its shape. */
    zones->revision = revision;
    return true;
}

void site_zones_release(struct site_zones *zones)
{
    zone_routers_release(&zones->routers);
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
