#include "vehicle/vehicle.h"

#include <inttypes.h>
#include <stdarg.h>

#include <stdlib.h>

#include "core/base/log.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/flight/heights.h"
#include "vehicle/radio/status.h"
#include "vehicle/safety/failsafe.h"
#include "vehicle/script/protocol.h"

enum { TWIN_REMEMBERED_MS = 5000 };

static void fail_script(struct vehicle *vehicle, const char *reason)
{
    if (vehicle->config.is_preflight_check) {
        text_copy(vehicle->sensor_finding, sizeof vehicle->sensor_finding, reason);
        protocol_stop(vehicle);
    } else {
        failsafe_fail_order(vehicle, reason);
    }
}

struct vehicle *vehicle_new(const struct vehicle_config *config, int64_t now_ms)
{
    struct vehicle *vehicle = memory_new(1, sizeof *vehicle);
    double return_height_m = heights_return_m(&config->limits, &config->mesh.schedule, config->id) -
                             config->pad_height_m;
    struct error err;

    vehicle->config = *config;
    vehicle->now_ms = vehicle->linked_ms = vehicle->company.answered_ms = now_ms;
    vehicle->order.kind = ORDER_WAIT;

    vehicle->fallback = (struct protocol_fallback){ config->scripts, .sensor = config->sensor };
    mesh_join(&vehicle->node, &config->mesh, config->id, 0);
    outbox_open(&vehicle->outbox, config->store);
    vehicle->control = vehicle->outbox.is_piloted ? CONTROL_PILOT : CONTROL_OURS;
    autopilot_init(&vehicle->autopilot, config->autopilot,
                   parameters_unknown(return_height_m,
                                      config->limits.ceiling_m - config->pad_height_m,
                                      config->sets_parameters));
    if (config->is_preflight_check && !protocol_start(vehicle, &(struct route){ 0 }, &err)) {
        fail_script(vehicle, err.message);
    }
    return vehicle;
}

void vehicle_free(struct vehicle *vehicle)
{
    if (vehicle) {
        protocol_stop(vehicle);
        swarm_dismiss(vehicle);
        protocol_fallback_release(&vehicle->fallback);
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
    return clock_sync_fleet_ms(&vehicle->clock_sync, vehicle->now_ms);
}

int64_t vehicle_fleet_offset_ms(const struct vehicle *vehicle)
{
    return vehicle->clock_sync.heard_ms ? vehicle_fleet_ms(vehicle) - vehicle->now_ms
                                        : VEHICLE_NO_OFFSET;
}

double vehicle_own_height_m(const struct vehicle *vehicle)
{
    return heights_cruise_m(&vehicle->config.limits, vehicle->config.id);
}

void vehicle_note(const struct vehicle *vehicle, const char *kind, const char *format, ...)
{
    const struct vehicle_observer *observer = &vehicle->config.observer;
    va_list arguments;

    if (observer->note) {
        va_start(arguments, format);
        char *text = text_format_list(format, arguments);
        va_end(arguments);
        observer->note(observer->context, kind, text);
        free(text);
    }
}

void vehicle_set_teleop(struct vehicle *vehicle, struct mesh_teleop teleop)
{
    vehicle->teleop = teleop;
}

static void note_order(const struct vehicle *vehicle, const struct mesh_order *order)
{
    struct buffer route = { 0 };

    buffer_append_text(&route, "");
    for (size_t i = 0; i < order->route_length; i++) {
        buffer_append_format(&route, "; %.7f, %.7f at %g m", order->route[i].point.latitude_deg,
                             order->route[i].point.longitude_deg, order->route[i].height_m);
    }
    log_info("order %" PRIu32 ": %s", order->order_id, order_kind_name(order->kind));
    vehicle_note(vehicle, "order", "%" PRIu32 ": %s, mission %" PRId64 ", point %" PRId64 "%s",
                 order->order_id, order_kind_name(order->kind), order->mission_id, order->point_id,
                 route.data);
    buffer_free(&route);
}

static void take_order(struct vehicle *vehicle, const struct mesh_order *order)
{
    bool is_news = order->vehicle_id == vehicle->config.id &&
                   order->boot_id == vehicle->config.boot_id &&
                   order->order_id > vehicle->order.order_id;

    /* One that we cannot act on yet is not acknowledged, so the ground repeats it. */
    if (!is_news || vehicle->config.is_preflight_check || vehicle->has_other_settings ||
        vehicle->control != CONTROL_OURS || vehicle->is_homing ||
        !autopilot_is_ready(&vehicle->autopilot) || outbox_is_full(&vehicle->outbox)) {
        return;
    }
    /* A leg that was cleared before it was driven begins somewhere else. */
    if (vehicle->order.kind == ORDER_MANUAL ||
        (vehicle->manual.was_driven &&
         (order->kind == ORDER_MEASURE || order->kind == ORDER_SWARM))) {
        return;
    }
    note_order(vehicle, order);
    vehicle->manual.was_driven = false;
    swarm_dismiss(vehicle);
    if (order->kind == ORDER_SWARM) {
        swarm_enlist(vehicle, order);
    } else {
        failsafe_replace_order(vehicle, order);
    }
}

static void take_beacon(struct vehicle *vehicle, const struct mesh_beacon *beacon, int64_t stamp_ms)
{
    const struct tdma_schedule *ours = &vehicle->config.mesh.schedule;

    vehicle->has_other_settings = beacon->slot_count != ours->slot_count ||
                                  beacon->slot_ms != ours->slot_ms ||
                                  beacon->heights_code != heights_code(&vehicle->config.limits);
    if (vehicle->has_other_settings ||
        !clock_sync_hear_ground(&vehicle->clock_sync, vehicle->now_ms, stamp_ms)) {
        return;
    }
    outbox_take_receipts(&vehicle->outbox, beacon, vehicle->config.id);
    fence_hear_beacon(vehicle, beacon);
    manual_permit(vehicle, beacon->drivable_vehicles >> vehicle->config.id & 1);
    /* A ground that does not hear us, or whose zones we lack, cannot look after us either. */
    if (beacon->heard_vehicles >> vehicle->config.id & 1) {
        vehicle->linked_ms = fence_is_current(vehicle) ? vehicle->now_ms : vehicle->linked_ms;
        vehicle->was_heard = true;
        company_hear_ground(vehicle);
    }
}

static void take_status(struct vehicle *vehicle, const struct mesh_status *status, int64_t stamp_ms)
{
    uint32_t id = status->vehicle_id;
    bool shares_heights = vehicle->config.limits.shares_heights;

    if (id == vehicle->config.id || !tdma_has_slot(&vehicle->config.mesh.schedule, id) ||
        id == MESH_GROUND_ID || status->traffic.is_present != shares_heights) {
        return;
    }
    /* In the air, a ground with other settings is as good as none. */
    if (shares_heights && (!vehicle->has_other_settings || vehicle->autopilot.state.armed)) {
        clock_sync_hear_peer(&vehicle->clock_sync, vehicle->now_ms, stamp_ms,
                             status->has_ground_time, id < vehicle->config.id);
    }
    /* One that has lost its autopilot does not know where it is, and counts as silent. */
    if (!geo_is_fix(status->position.point) ||
        (shares_heights && status->hindrance == HINDRANCE_AUTOPILOT)) {
        return;
    }
    neighbours_hear(vehicle, status);
    if (shares_heights) {
        company_hear(vehicle, status);
        swarm_hear_bids(vehicle, id, &status->bids);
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
    int64_t stamp_ms = message.stamp_ms + tdma_airtime_ms(&vehicle->config.mesh.schedule, length);
    if (message.sender_id != MESH_GROUND_ID) {
        if (message.kind == MESH_STATUS && message.status.vehicle_id == message.sender_id) {
            take_status(vehicle, &message.status, stamp_ms);
        }
        return;
    }
    if (message.kind == MESH_ORDER) {
        take_order(vehicle, &message.order);
    } else if (message.kind == MESH_ZONES) {
        fence_hear_part(vehicle, &message.zones);
    } else if (message.kind == MESH_BACKFILL_REQUEST &&
               message.backfill_request.vehicle_id == vehicle->config.id) {
        backfill_ask(&vehicle->backfill, &message.backfill_request, message.stamp_ms);
    } else if (message.kind == MESH_BEACON) {
        take_beacon(vehicle, &message.beacon, stamp_ms);
    } else if (message.kind == MESH_LAST_KNOWN) {
        neighbours_hear_of(vehicle, &message.last_known);
    } else if (message.kind == MESH_AUCTION) {
        swarm_hear_call(vehicle, &message.auction);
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

void vehicle_step(struct vehicle *vehicle, int64_t now_ms)
{
    struct error err;

    vehicle->now_ms = vehicle->autopilot.now_ms = now_ms;
    fence_tend(vehicle);
    if (!vehicle->config.is_preflight_check) {
        failsafe_tend(vehicle);
    }
    report_tend(vehicle);
    if (!protocol_step(vehicle, &err)) {
        fail_script(vehicle, err.message);
    }
    manual_tend(vehicle);
    autopilot_tend(&vehicle->autopilot, now_ms);
}

void vehicle_review_scripts(struct vehicle *vehicle)
{
    vehicle->scripts_hash = protocol_fallback_hash(&vehicle->fallback);
}

int64_t vehicle_wake_ms(const struct vehicle *vehicle, int64_t now_ms)
{
    enum { IDLE_MS = 100 };
    int64_t fleet_ms = clock_sync_fleet_ms(&vehicle->clock_sync, now_ms);
    int64_t wait_ms = tdma_next_turn_ms(&vehicle->node.turns, fleet_ms) - fleet_ms;

    return now_ms + (clock_sync_is_sure(&vehicle->clock_sync, now_ms) && wait_ms < IDLE_MS
                         ? wait_ms
                         : IDLE_MS);
}
