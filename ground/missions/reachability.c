#include "ground/missions/reachability.h"

#include "core/flight/heights.h"
#include "ground/airspace/layers.h"
#include "ground/fleet/battery.h"
#include "ground/fleet/fleet_vehicle.h"

static bool allows_height(struct ground *ground, double height_m, struct error *why)
{
    double floor_m = isnan(height_m) ? NAN : airspace_floor_m(ground);
    double ceiling_m = heights_top_m(&ground->config.limits);

    return !(height_m < floor_m || height_m > ceiling_m) ||
           FAIL(why, ERROR_INVALID, "unreachable_point",
                "has a height of %g m, and vehicles measure from %g to %g m; change that, or ask "
                "for another height",
                height_m, floor_m, ceiling_m);
}

/* A pad that is out of bounds says nothing about the point: the vehicle will be moved. */
static bool allows_member(struct ground *ground, const struct member *member,
                          const struct open_point *point, struct error *why)
{
    const struct zones *zones = &ground->fences.routers.zones;
    const struct flight_model model = battery_flight_model(ground, member);

    return zones_allow(zones, point->place,
                       isnan(point->height_m) ? model.cruise_height_m : point->height_m, why) &&
           (zones_room_m(zones, point->place, model.cruise_height_m) >= ZONE_MARGIN_M ||
            FAIL(why, ERROR_INVALID, "unreachable_point",
                 "is above a keep-out area that no vehicle cruises high enough to clear")) &&
           (!model.router ||
            !isinf(flight_way_s(&model, router_measure(model.router, model.pad, point->place))) ||
            member_has_pad_out_of_bounds(ground, member) ||
            FAIL(why, ERROR_INVALID, "unreachable_point",
                 "is cut off from the pads: no way 12 m wide leads round the fence and keep-out "
                 "areas"));
}

/* The vehicles that are there; or with none, any that may come. */
static uint64_t choose_judges(struct ground *ground, uint64_t chosen)
{
    uint64_t counted_on = 0;
    uint64_t with_slots = 0;

    FOR_EACH_MEMBER (member, ground) {
        counted_on |= (uint64_t)member_is_counted_on(ground, member) << member->record.id;
        with_slots |= UINT64_C(1) << member->record.id;
    }
    if (chosen & counted_on) {
        return chosen & counted_on;
    }
    return chosen & with_slots ? chosen & with_slots : with_slots;
}

bool reach_allows(struct ground *ground, const struct open_point *point, uint64_t vehicles,
                  struct error *why)
{
    uint64_t judges = choose_judges(ground, vehicles);

    if (!allows_height(ground, point->height_m, why)) {
        return false;
    }
    FOR_EACH_MEMBER (member, ground) {
        if (judges >> member->record.id & 1 && allows_member(ground, member, point, why)) {
            return true;
        }
    }
    return false;
}
