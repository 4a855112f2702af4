#include "vehicle/orders/relayed_stop.h"

#include "core/config/margins.h"

/* The ground keeps the same distance from the pads for a vehicle that it can hear. */
static bool may_land_at(const struct relayed_stop *stop, struct geo_point place)
{
    const struct orders *orders = stop->orders;

    FOR_EACH_NEIGHBOUR (other, stop->neighbours) {
        if (geo_distance_m(place, other->pad) < MARGIN_PADS_PACED_M) {
            return false;
        }
    }
    return geo_distance_m(place, orders->autopilot->home) >= MARGIN_PADS_PACED_M &&
           geofence_is_current(orders->geofence) &&
           zones_edge_distance_m(&orders->geofence->zones, place, 0) >= ZONE_MARGIN_M;
}

static void land(const struct relayed_stop *stop)
{
    static const char reason[] = "another vehicle passed on the command to land";
    struct geo_point here = stop->orders->autopilot->state.place;

    if (may_land_at(stop, here)) {
        orders_steer_to_land(stop->orders, reason, here);
    } else {
        orders_go_home(stop->orders, reason);
    }
}

void relayed_stop_tend(struct relayed_stop *stop)
{
    struct orders *orders = stop->orders;
    bool is_coming_down = orders->order.kind == ORDER_LAND && !orders->is_interrupted;

    if (!ground_contact_is_lost(stop->ground) || !orders->autopilot->state.armed ||
        orders->control != CONTROL_OURS || orders->is_homing || is_coming_down) {
        return;
    }
    if (stop_relay_asks(stop->relay, STOP_RECALL)) {
        orders_go_home(orders, "another vehicle passed on the ground's recall");
    } else if (stop_relay_asks(stop->relay, STOP_LAND)) {
        land(stop);
    } else if (stop_relay_asks(stop->relay, STOP_HOLD) && orders->is_in_swarm) {
        orders_halt(orders, "another vehicle passed on the command to hold");
        stop->hovers_until_ms = stop->relay->clock->now_ms + INT64_C(1000) * FLEET_RETURN_AFTER_S;
    }
}

bool relayed_stop_is_hovering(const struct relayed_stop *stop)
{
    return stop->relay->clock->now_ms < stop->hovers_until_ms &&
           stop->orders->order.kind == ORDER_WAIT;
}
