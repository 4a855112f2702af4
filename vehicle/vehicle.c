#include "vehicle/vehicle.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "core/base/log.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "vehicle/failsafe.h"
#include "vehicle/protocol.h"

static const double STILL_M_S = 0.5;

enum { TWIN_REMEMBERED_MS = 5000 };

static void fail_script(struct vehicle *vehicle, const char *reason)
{
    if (vehicle->config.is_inspected) {
        text_copy(vehicle->sensor_finding, sizeof vehicle->sensor_finding, reason);
        protocol_stop(vehicle);
    } else {
        failsafe_fail_order(vehicle, reason);
    }
}

struct vehicle *vehicle_new(const struct vehicle_config *config, int64_t now_ms)
{
    struct vehicle *vehicle = memory_new(1, sizeof *vehicle);
    double return_height_m = FLEET_HEIGHT_M(config->id) - config->pad_height_m;
    struct error err;

    vehicle->config = *config;
    vehicle->now_ms = vehicle->linked_ms = now_ms;
    vehicle->order.kind = ORDER_WAIT;

    vehicle->repertoire = (struct repertoire){ config->scripts, .sensor = config->sensor };
    mesh_join(&vehicle->node, &config->mesh, config->id, 0);
    outbox_open(&vehicle->outbox, config->store);
    vehicle->control = vehicle->outbox.is_piloted ? CONTROL_PILOT : CONTROL_OURS;
    autopilot_init(&vehicle->autopilot, config->autopilot,
                   parameters_unknown(return_height_m,
                                      config->limits.ceiling_m - config->pad_height_m,
                                      config->sets_parameters));
    if (config->is_inspected && !protocol_start(vehicle, &(struct route){ 0 }, &err)) {
        fail_script(vehicle, err.message);
    }
    return vehicle;
}

void vehicle_free(struct vehicle *vehicle)
{
    if (vehicle) {
        protocol_stop(vehicle);
        repertoire_release(&vehicle->repertoire);
        router_free(vehicle->fence.router);
        mesh_leave(&vehicle->node);
        free(vehicle);
    }
}

struct mesh_position vehicle_position(const struct vehicle *vehicle)
{
    const struct flight_state *state = &vehicle->autopilot.state;

    return (struct mesh_position){ state->place, state->height_m + vehicle->config.pad_height_m,
                                   state->altitude_m };
}

int64_t vehicle_fleet_ms(const struct vehicle *vehicle)
{
    return timekeeper_fleet_ms(&vehicle->timekeeper, vehicle->now_ms);
}

/* In the air it can always be told to land, whatever has become of its parameters. */
static enum hindrance find_hindrance(const struct vehicle *vehicle)
{
    const struct autopilot *autopilot = &vehicle->autopilot;

    if (vehicle->config.is_inspected) {
        return HINDRANCE_INSPECTED;
    }
    if (!autopilot->state.armed && vehicle->now_ms < vehicle->twin_until_ms) {
        return HINDRANCE_TWIN;
    }
    if (!autopilot_is_ready(autopilot) ||
        (!autopilot->state.armed && !parameters_are_known(&autopilot->parameters))) {
        return HINDRANCE_AUTOPILOT;
    }
    return autopilot->state.armed ||
                   parameters_are_safe(&autopilot->parameters, autopilot->writer.self)
               ? HINDRANCE_NONE
               : HINDRANCE_FAILSAFES;
}

static void take_order(struct vehicle *vehicle, const struct mesh_order *order)
{
    bool is_news = order->vehicle_id == vehicle->config.id &&
                   order->boot_id == vehicle->config.boot_id &&
                   order->order_id > vehicle->order.order_id;

    /* One that we cannot act on yet is not acknowledged, so the ground repeats it. */
    if (!is_news || vehicle->config.is_inspected || vehicle->control != CONTROL_OURS ||
        !autopilot_is_ready(&vehicle->autopilot) || outbox_is_full(&vehicle->outbox)) {
        return;
    }
    log_info("order %" PRIu32 ": %s", order->order_id, order_kind_name(order->kind));
    protocol_stop(vehicle);
    vehicle->order = *order;
    vehicle->has_result = false;
    failsafe_start_order(vehicle);
}

static void take_beacon(struct vehicle *vehicle, const struct mesh_beacon *beacon, int64_t stamp_ms)
{
    const struct tdma_schedule *ours = &vehicle->config.mesh.schedule;

    vehicle->has_other_slots =
        beacon->slot_count != ours->slot_count || beacon->slot_ms != ours->slot_ms;
    if (vehicle->has_other_slots ||
        !timekeeper_hear(&vehicle->timekeeper, vehicle->now_ms, stamp_ms)) {
        return;
    }
    outbox_take_receipts(&vehicle->outbox, beacon, vehicle->config.id);
    fence_hear_beacon(vehicle, beacon);
    /* A ground that does not hear us, or whose zones we lack, cannot look after us either. */
    if (beacon->heard_vehicles >> vehicle->config.id & 1) {
        vehicle->linked_ms = fence_is_current(vehicle) ? vehicle->now_ms : vehicle->linked_ms;
        vehicle->was_heard = true;
    }
}

void vehicle_hear_radio(struct vehicle *vehicle, int64_t now_ms, const uint8_t *datagram,
                        size_t length)
{
    struct mesh_message message;

    vehicle->now_ms = vehicle->autopilot.now_ms = now_ms;
    if (!mesh_receive(&vehicle->node, vehicle_fleet_ms(vehicle), datagram, length, &message)) {
        return;
    }
    if (message.sender_id == vehicle->config.id &&
        message.status.boot_id != vehicle->config.boot_id) {
        vehicle->twin_until_ms = now_ms + TWIN_REMEMBERED_MS;
    }
    if (message.sender_id != MESH_GROUND_ID) {
        return;
    }
    if (message.kind == MESH_ORDER) {
        take_order(vehicle, &message.order);
    } else if (message.kind == MESH_ZONES) {
        fence_hear_part(vehicle, &message.zones);
    } else if (message.kind == MESH_BEACON) {
        take_beacon(vehicle, &message.beacon,
                    message.stamp_ms + tdma_airtime_ms(&vehicle->config.mesh.schedule, length));
    }
}

void vehicle_hear_autopilot(struct vehicle *vehicle, int64_t now_ms, const uint8_t *bytes,
                            size_t length)
{
    autopilot_hear(&vehicle->autopilot, now_ms, bytes, length);
}

void vehicle_hear_instrument(struct vehicle *vehicle, int64_t now_ms, const uint8_t *bytes,
                             size_t length)
{
    instrument_hear(&vehicle->instrument, now_ms, bytes, length);
}

/* The ground takes this as leave to narrow the airspace that it keeps for us. */
static bool is_still(const struct vehicle *vehicle)
{
    const struct flight_state *state = &vehicle->autopilot.state;
    bool is_braked = state->mode == COPTER_BRAKE || state->mode == COPTER_GUIDED;
    bool has_finished =
        vehicle->order.kind == ORDER_WAIT ? is_braked || !state->armed : !vehicle->protocol.host;

    return vehicle->control == CONTROL_OURS && !vehicle->is_interrupted && has_finished &&
           autopilot_is_ready(&vehicle->autopilot) &&
           hypot(hypot(state->north_m_s, state->east_m_s), state->down_m_s) < STILL_M_S;
}

static struct mesh_message compose_status(const struct vehicle *vehicle)
{
    const struct flight_state *state = &vehicle->autopilot.state;
    enum vehicle_mode own_mode = vehicle->control == CONTROL_PILOT ? MODE_MANUAL : MODE_RETURNING;
    enum hindrance hindrance = find_hindrance(vehicle);
    const struct mesh_status status = {
        .vehicle_id = vehicle->config.id,
        .boot_id = vehicle->config.boot_id,
        .order_id = vehicle->order.order_id,
        .mode = vehicle->control == CONTROL_OURS ? vehicle->mode : own_mode,
        .landed = autopilot_is_landed(&vehicle->autopilot),
        .ready = hindrance == HINDRANCE_NONE,
        .hindrance = hindrance,
        .on_its_own = vehicle->control != CONTROL_OURS,
        .still = is_still(vehicle),
        .position = vehicle_position(vehicle),
        .roll_rad = state->roll_rad,
        .pitch_rad = state->pitch_rad,
        .yaw_rad = state->yaw_rad,
        .north_m_s = state->north_m_s,
        .east_m_s = state->east_m_s,
        .down_m_s = state->down_m_s,
        .battery_pct = state->battery_pct,
        .scripts_hash = vehicle->scripts_hash,
        .zones_hash = vehicle->fence.hash,
        .is_fenced = fence_is_enforced(vehicle),
    };

    return (struct mesh_message){ MESH_STATUS, .status = status };
}

/* A slot seldom holds both a status and a result, so they take turns at going first. */
static void speak(struct vehicle *vehicle)
{
    const struct outbox *outbox = &vehicle->outbox;
    struct mesh_message status = compose_status(vehicle);
    size_t sent = 0;

    if (!vehicle->results_go_first) {
        mesh_send(&vehicle->node, &status);
    }
    while (sent < outbox->count && mesh_send(&vehicle->node, &outbox->results[sent])) {
        sent++;
    }
    if (vehicle->results_go_first) {
        mesh_send(&vehicle->node, &status);
    }
    vehicle->results_go_first = !vehicle->results_go_first;
}

void vehicle_step(struct vehicle *vehicle, int64_t now_ms)
{
    struct error err;

    vehicle->now_ms = vehicle->autopilot.now_ms = now_ms;
    fence_tend(vehicle);
    if (!vehicle->config.is_inspected) {
        failsafe_tend(vehicle);
    }
    if (timekeeper_is_sure(&vehicle->timekeeper, now_ms) &&
        mesh_begin_turn(&vehicle->node, vehicle_fleet_ms(vehicle))) {
        speak(vehicle);
    }
    if (!protocol_step(vehicle, &err)) {
        fail_script(vehicle, err.message);
    }
    autopilot_tend(&vehicle->autopilot, now_ms);
}

void vehicle_review_scripts(struct vehicle *vehicle)
{
    vehicle->scripts_hash = repertoire_hash(&vehicle->repertoire);
}

int64_t vehicle_wake_ms(const struct vehicle *vehicle, int64_t now_ms)
{
    enum { IDLE_MS = 100 };
    int64_t fleet_ms = timekeeper_fleet_ms(&vehicle->timekeeper, now_ms);
    int64_t wait_ms = tdma_next_turn_ms(&vehicle->node.turns, fleet_ms) - fleet_ms;

    return now_ms + (timekeeper_is_sure(&vehicle->timekeeper, now_ms) && wait_ms < IDLE_MS
                         ? wait_ms
                         : IDLE_MS);
}
