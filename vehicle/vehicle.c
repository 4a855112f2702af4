#include "vehicle/vehicle.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/log.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "vehicle/protocol.h"
#include "vehicle/requests.h"

struct vehicle *vehicle_new(const struct vehicle_config *config)
{
    struct vehicle *vehicle = memory_new(1, sizeof *vehicle);

    vehicle->config = *config;
    vehicle->node = tdma_join(&config->schedule, config->id, config->radio);
    autopilot_init(&vehicle->autopilot, config->autopilot);
    return vehicle;
}

void vehicle_free(struct vehicle *vehicle)
{
    if (vehicle) {
        protocol_stop(vehicle);
        free(vehicle);
    }
}

struct mesh_position vehicle_position(const struct vehicle *vehicle)
{
    const struct flight_state *state = &vehicle->autopilot.state;

    return (struct mesh_position){ state->place, state->height_m, state->altitude_m };
}

/* Whatever the script left the aircraft doing, it now holds still until the ground has decided. If
 * it was the landing that failed, the autopilot's own return is the better chance. */
static void fail_order(struct vehicle *vehicle, const char *reason)
{
    struct mesh_message result = {
        MESH_FAILURE,
        .failure = { .vehicle_id = vehicle->config.id, .order_id = vehicle->order.order_id },
    };

    log_warning("order %" PRIu32 " failed: %s", vehicle->order.order_id, reason);
    if (!vehicle->protocol.reported) {
        text_copy(result.failure.reason, sizeof result.failure.reason, reason);
        outbox_add(&vehicle->outbox, &result);
    }
    protocol_stop(vehicle);
    if (!autopilot_is_landed(&vehicle->autopilot)) {
        request_mode(&vehicle->autopilot,
                     vehicle->order.kind == ORDER_LAND ? COPTER_RTL : COPTER_BRAKE);
    }
}

static void take_order(struct vehicle *vehicle, const struct mesh_order *order)
{
    static const enum vehicle_mode first_modes[] = {
        [ORDER_MEASURE] = MODE_ONROUTE,
        [ORDER_LAND] = MODE_RETURNING,
        [ORDER_WAIT] = MODE_WAITING,
    };
    bool is_news = order->vehicle_id == vehicle->config.id &&
                   order->order_id > vehicle->order.order_id && vehicle->now_ms < order->expires_ms;
    struct error err;

    /* One that we cannot act on yet is not acknowledged, so the ground repeats it. */
    if (!is_news || !autopilot_is_ready(&vehicle->autopilot) || outbox_is_full(&vehicle->outbox)) {
        return;
    }
    log_info("order %" PRIu32 ": %s", order->order_id, order_kind_name(order->kind));
    protocol_stop(vehicle);
    vehicle->order = *order;
    vehicle->mode = first_modes[order->kind];
    if (!protocol_start(vehicle, &err)) {
        fail_order(vehicle, err.message);
    }
}

void vehicle_hear_radio(struct vehicle *vehicle, int64_t now_ms, const uint8_t *datagram,
                        size_t length)
{
    struct mesh_message message;

    vehicle->now_ms = now_ms;
    if (!mesh_decode(datagram, length, &message)) {
        return;
    }
    if (message.kind == MESH_ORDER) {
        take_order(vehicle, &message.order);
    } else if (message.kind == MESH_BEACON) {
        outbox_take_receipts(&vehicle->outbox, &message.beacon, vehicle->config.id);
    }
}

void vehicle_hear_autopilot(struct vehicle *vehicle, int64_t now_ms, const uint8_t *bytes,
                            size_t length)
{
    autopilot_hear(&vehicle->autopilot, now_ms, bytes, length);
}

static struct mesh_status compose_status(const struct vehicle *vehicle)
{
    const struct flight_state *state = &vehicle->autopilot.state;
    bool landed = autopilot_is_landed(&vehicle->autopilot);

    return (struct mesh_status){
        .vehicle_id = vehicle->config.id,
        .time_ms = vehicle->now_ms,
        .order_id = vehicle->order.order_id,
        .mode = state->mode == COPTER_RTL && !landed && !vehicle->protocol.host ? MODE_RETURNING
                                                                                : vehicle->mode,
        .landed = landed,
        .ready = autopilot_is_ready(&vehicle->autopilot),
        .position = vehicle_position(vehicle),
        .roll_rad = state->roll_rad,
        .pitch_rad = state->pitch_rad,
        .yaw_rad = state->yaw_rad,
        .north_m_s = state->north_m_s,
        .east_m_s = state->east_m_s,
        .down_m_s = state->down_m_s,
        .battery_pct = state->battery_pct,
    };
}

static void speak(struct vehicle *vehicle)
{
    const struct outbox *outbox = &vehicle->outbox;
    size_t sent = 0;

    tdma_send(&vehicle->node,
              &(struct mesh_message){ MESH_STATUS, .status = compose_status(vehicle) });
    while (sent < outbox->count && tdma_send(&vehicle->node, &outbox->results[sent])) {
        sent++;
    }
}

void vehicle_step(struct vehicle *vehicle, int64_t now_ms)
{
    struct error err;

    vehicle->now_ms = vehicle->autopilot.now_ms = now_ms;
    if (tdma_begin_turn(&vehicle->node, now_ms)) {
        speak(vehicle);
    }
    if (!protocol_step(vehicle, &err)) {
        fail_order(vehicle, err.message);
    }
    autopilot_tend(&vehicle->autopilot, now_ms);
}

int64_t vehicle_wake_ms(const struct vehicle *vehicle, int64_t now_ms)
{
    return tdma_next_turn_ms(&vehicle->node, now_ms);
}
