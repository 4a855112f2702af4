#include "ground/requests/terrain_preview.h"

#include "ground/assign/policy/plan.h"
#include "ground/requests/route_profile.h"

/* A profile shows only the beginning of a longer route. */
enum { MOST_POINTS_IN_ROUTE = 100 };

static uint64_t vehicles_with_pads(const struct fleet_state *fleet,
                                   const struct open_mission *mission)
{
    uint64_t vehicles = 0;

    FOR_EACH_VEHICLE (vehicle, fleet) {
        vehicles |= geo_is_fix(vehicle->pad) ? fleet_vehicle_bit(vehicle) : 0;
    }
    return vehicles & open_mission_vehicles(mission);
}

/* If no vehicle is available yet, those that have been seen on their pads stand in. */
void terrain_preview_tally(const struct reachability *reachability, const struct open_point *point,
                           struct lift_tally *tally)
{
    uint64_t known = vehicles_with_pads(reachability->fleet, reachability->battery->mission);
    uint64_t available = known & fleet_state_available(reachability->fleet);
    struct point_lifts lifts;

    reachability_tally_point(reachability, point, available ? available : known, tally, &lifts);
}

void terrain_preview_choose_lift(struct fleet_state *fleet, const struct lift_tally *tally)
{
    fleet_state_set_lift(fleet, lift_tally_best(tally, lift_tally_level_of_pads_m(fleet)));
}

static json_t *describe_route(const struct battery *battery, const struct fleet_vehicle *vehicle,
                              const json_t *ids)
{
    const struct open_mission *mission = battery->mission;
    const struct open_point *points[MOST_POINTS_IN_ROUTE];
    size_t listed = ids ? json_array_size(ids) : mission->point_count;
    size_t count = 0;

    for (size_t i = 0; i < listed && i < PLAN_MAX_POINTS && count < MOST_POINTS_IN_ROUTE; i++) {
        const struct open_point *point =
            ids ? open_mission_find_point(mission, json_integer_value(json_array_get(ids, i)))
                : &mission->points[i];
        if (point && !(point->barred_vehicles & fleet_vehicle_bit(vehicle))) {
            points[count++] = point;
        }
    }
    return json_pack("{s:I, s:f, s:f, s:o}", "droneId", (json_int_t)vehicle->id, "cruiseHeight",
                     vehicle->cruise_height_m, "padHeight", vehicle->pad_height_m, "profile",
                     route_profile_describe(battery, vehicle, points, count));
}

static bool check_routes(const json_t *routes, struct error *err)
{
    bool ok = !routes || (json_is_array(routes) && json_array_size(routes) <= FLEET_MAX_VEHICLES);

    for (size_t i = 0; ok && i < json_array_size(routes); i++) {
        const json_t *route = json_array_get(routes, i);
        ok = json_is_integer(json_object_get(route, "vehicle")) &&
             json_is_array(json_object_get(route, "points"));
    }
    return ok || FAIL(err, ERROR_INVALID, "bad_field",
                      "routes must be a list such as [{\"vehicle\":1,\"points\":[2,3]}]");
}

/* Returns NULL if the vehicle has no route. */
static const json_t *find_ids(const json_t *routes, const struct fleet_vehicle *vehicle)
{
    for (size_t i = 0; i < json_array_size(routes); i++) {
        if (json_integer_at(json_array_get(routes, i), "vehicle") == vehicle->id) {
            return json_object_get(json_array_get(routes, i), "points");
        }
    }
    return NULL;
}

bool terrain_preview_describe(json_t *preview, const struct battery *battery, const json_t *routes,
                              struct error *err)
{
    const struct fleet_state *fleet = battery->fleet;
    uint64_t vehicles = vehicles_with_pads(fleet, battery->mission);

    if (!check_routes(routes, err)) {
        return false;
    }
    json_t *described = json_array();
    FOR_EACH_VEHICLE (vehicle, fleet) {
        const json_t *ids = find_ids(routes, vehicle);
        if (vehicles & fleet_vehicle_bit(vehicle) && (ids || !routes)) {
            json_array_append_new(described, describe_route(battery, vehicle, ids));
        }
    }
    json_attach(preview, "lift", json_integer(fleet->limits.lift_m));
    json_attach(preview, "groundClearance", json_real(fleet->limits.ground_clearance_m));
    json_attach(preview, "ceiling", json_real(fleet->limits.ceiling_m));
    return json_attach(preview, "routes", described);
}
