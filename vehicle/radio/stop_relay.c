#include "vehicle/radio/stop_relay.h"

/* If the ground is gone, nothing withdraws a list. No vehicle is still flying after this long. */
enum { REPEAT_FOR_MS = 60 * 60000 };

void stop_relay_init(struct stop_relay *relay, const struct vehicle_config *config,
                     const struct vehicle_clock *clock)
{
    *relay = (struct stop_relay){ .config = config, .clock = clock };
}

void stop_relay_hear(struct stop_relay *relay, const struct mesh_stops *stops)
{
    if (stops->beacon_ms > relay->newest.beacon_ms) {
        relay->newest = *stops;
    } else if (!stops_are_empty(stops) && stops_are_empty(&relay->newest)) {
        relay->owes_correction = true;
    }
}

void stop_relay_hear_order(struct stop_relay *relay, const struct mesh_order *order,
                           int64_t stamp_ms)
{
    if (order->vehicle_id == relay->config->id &&
        (order->kind == ORDER_MEASURE || order->kind == ORDER_SWARM)) {
        relay->ordered_ms = stamp_ms;
    }
}

bool stop_relay_asks(const struct stop_relay *relay, enum stop_kind kind)
{
    return relay->newest.beacon_ms > relay->ordered_ms &&
           relay->newest.vehicles[kind] >> relay->config->id & 1;
}

struct mesh_stops stop_relay_take_list(struct stop_relay *relay)
{
    int64_t age_ms = vehicle_clock_fleet_ms(relay->clock) - relay->newest.beacon_ms;
    bool is_needed = relay->owes_correction || !stops_are_empty(&relay->newest);

    relay->owes_correction = false;
    return is_needed && age_ms < REPEAT_FOR_MS ? relay->newest : (struct mesh_stops){ 0 };
}
