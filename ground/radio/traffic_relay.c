#include "ground/radio/traffic_relay.h"

#include <inttypes.h>

#include "core/flight/heights.h"

enum { SILENT_AFTER_MS = 4000, SEND_PERIOD_MS = 400 };

static double longest_return_s(const struct fleet_state *fleet, const struct fleet_vehicle *vehicle)
{
    const struct flight_limits *limits = &fleet->limits;
    double route_m = 0;

    FOR_EACH_VEHICLE (other, fleet) {
        const struct fleet_vehicle_traffic *known = &other->traffic;
        if (other->id <= vehicle->id) {
            route_m = fmax(
                route_m, heights_route_home_m(&known->last_traffic, known->last_place, other->pad));
        }
    }
    return heights_returning_s(limits, vehicle->id, HEIGHTS_DETOUR_FACTOR * route_m);
}

void traffic_relay_hear(const struct traffic_relay *relay, struct fleet_vehicle *vehicle)
{
    const struct mesh_status *status = &vehicle->status;
    struct fleet_vehicle_traffic *known = &vehicle->traffic;
    uint32_t other_id = status->traffic.gives_way_to;

    if (!status->traffic.is_present || hindrance_hides_position(status->hindrance)) {
        return;
    }
    known->last_place = status->position.point;
    known->last_traffic = status->traffic;
    known->last_traffic.vehicle_count = 0;
    known->longest_return_s = status->landed ? 0 : longest_return_s(relay->fleet, vehicle);
    if (known->gave_way_point_id != vehicle->work.point_id || status->landed) {
        known->gave_way_point_id = vehicle->work.point_id;
        known->gave_way_to = 0;
    }
    if (other_id && !status->landed && !(known->gave_way_to >> other_id & 1)) {
        known->gave_way_to |= UINT64_C(1) << other_id;
        journal_vehicle(relay->journal, vehicle, "gave_way", "gives way to vehicle %" PRIu32 ".",
                        other_id);
    }
}

/* Returns false if the vehicle cannot be in the air. A restarted ground has lost the last claims,
 * but it still knows who was flying, and the pad on which each will come down. */
static bool describe(const struct fleet_state *fleet, const struct fleet_vehicle *vehicle,
                     struct mesh_last_known *last_known)
{
    const struct fleet_vehicle_traffic *known = &vehicle->traffic;
    int64_t silent_ms = fleet->now_ms - vehicle->contact.located_ms;

    if (known->last_traffic.is_present) {
        *last_known = (struct mesh_last_known){ vehicle->id, silent_ms, known->last_place,
                                                .traffic = known->last_traffic };
        return known->last_traffic.state != TRAFFIC_PARKED &&
               (double)silent_ms < 1000 * known->longest_return_s;
    }
    const struct mesh_traffic at_its_pad = { true,
                                             TRAFFIC_UNCONTROLLED,
                                             { vehicle->pad, .high_m = INFINITY },
                                             vehicle->pad,
                                             .requested = GEO_NOWHERE };
    *last_known =
        (struct mesh_last_known){ vehicle->id, silent_ms, vehicle->pad, at_its_pad, true };
    return fleet->config->limits.shares_heights && fleet_vehicle_may_be_airborne(vehicle) &&
           geo_is_fix(vehicle->pad);
}

void traffic_relay_send(struct traffic_relay *relay, struct mesh_node *node)
{
    const struct fleet_state *fleet = relay->fleet;

    for (size_t i = 0; i < fleet->vehicle_count && fleet->now_ms >= relay->send_ms; i++) {
        const struct fleet_vehicle *vehicle = &fleet->vehicles[relay->next_to_send];
        struct mesh_last_known last_known;
        if (fleet->now_ms - vehicle->contact.located_ms >= SILENT_AFTER_MS &&
            describe(fleet, vehicle, &last_known)) {
            const struct mesh_message message = { MESH_LAST_KNOWN, .last_known = last_known };
            if (!mesh_send(node, &message)) {
                return;
            }
            relay->send_ms = fleet->now_ms + SEND_PERIOD_MS;
        }
        relay->next_to_send = (relay->next_to_send + 1) % fleet->vehicle_count;
    }
}
