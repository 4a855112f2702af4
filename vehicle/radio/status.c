#include "vehicle/radio/status.h"

#include <stdlib.h>

#include "core/mesh/sample.h"

static const double STILL_M_S = 0.5;

enum { TURNS_AN_ADDRESS = 16, RESULTS_A_TURN = 3 };

/* In the air it can always be told to land, whatever has become of its parameters. */
enum hindrance vehicle_hindrance(const struct vehicle *vehicle)
{
    const struct autopilot *autopilot = &vehicle->autopilot;

    if (vehicle->config.is_preflight_check) {
        return HINDRANCE_PREFLIGHT_CHECK;
    }
    if (!autopilot->state.armed && vehicle->now_ms < vehicle->twin_until_ms) {
        return HINDRANCE_DUPLICATE_ID;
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

static struct mesh_intent intent_of(const struct vehicle *vehicle)
{
    const struct mesh_order *order = &vehicle->order;
    struct mesh_position here = vehicle_position(vehicle);
    struct mesh_intent intent = { INTENT_GOING, here.point, vehicle->autopilot.home, here.height_m,
                                  vehicle_own_height_m(vehicle) };
    bool has_route = vehicle->protocol.host && order->route_length > 0;

    if (order->kind == ORDER_MANUAL) {
        intent.target = vehicle->manual.reach;
    } else if (has_route) {
        intent.target = order->route[order->route_length - 1].point;
        intent.target_height_m =
            order->kind == ORDER_LAND ? 0 : order->route[order->route_length - 1].height_m;
    } else {
        intent.state = is_still(vehicle) ? INTENT_HOLDING : INTENT_UNCONTROLLED;
    }
    intent.state =
        !has_route && autopilot_is_landed(&vehicle->autopilot) ? INTENT_NONE : intent.state;
    return intent;
}

struct mesh_status vehicle_status(const struct vehicle *vehicle)
{
    const struct flight_state *state = &vehicle->autopilot.state;
    enum vehicle_mode own_mode = vehicle->control == CONTROL_PILOT ? MODE_MANUAL : MODE_RETURNING;
    enum hindrance hindrance = vehicle_hindrance(vehicle);

    return (struct mesh_status){
        .vehicle_id = vehicle->config.id,
        .boot_id = vehicle->config.boot_id,
        .order_id = vehicle->order.order_id,
        .mode = vehicle->control == CONTROL_OURS ? vehicle->mode : own_mode,
        .landed = autopilot_is_landed(&vehicle->autopilot),
        .ready = hindrance == HINDRANCE_NONE,
        .hindrance = hindrance,
        .is_overridden = vehicle->control != CONTROL_OURS || vehicle->is_homing,
        .has_ground_time = vehicle->config.limits.shares_heights &&
                           clock_sync_is_timed(&vehicle->clock_sync, vehicle->now_ms),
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
        .time_ms = vehicle_fleet_ms(vehicle),
        .was_driven = vehicle->manual.was_driven,
        .intent =
            vehicle->config.limits.shares_heights ? (struct mesh_intent){ 0 } : intent_of(vehicle),
        .teleop.is_keyless = vehicle->teleop.is_keyless,
    };
}

static void record(struct vehicle *vehicle, const struct mesh_status *status)
{
    const struct mesh_sample sample = sample_of_status(status);
    struct mesh_status as_heard;

    if (backfill_keep(&vehicle->backfill, &sample) && vehicle->config.observer.note &&
        sample_to_status(&sample, &as_heard)) {
        json_t *telemetry = sample_describe(&as_heard);
        char *text = json_to_text(telemetry);
        vehicle_note(vehicle, "telemetry", "%s", text);
        free(text);
        json_decref(telemetry);
    }
}

static const struct backfill *earlier_runs(const struct vehicle *vehicle)
{
    static struct backfill none;
    const struct vehicle_observer *observer = &vehicle->config.observer;

    return observer->earlier_runs ? observer->earlier_runs(observer->context) : &none;
}

/* What is less needed goes only if there is room. */
static void send_status(struct vehicle *vehicle)
{
    struct mesh_message message = { MESH_STATUS, .status = vehicle_status(vehicle) };
    struct mesh_status *status = &message.status;

    status->time_ms = vehicle->node.stamp_ms;
    record(vehicle, status);
    if (vehicle->config.limits.shares_heights) {
        status->traffic = steering_describe(vehicle);
        company_describe(vehicle, company_cycle(vehicle, status->time_ms), &status->traffic);
    }
    if (vehicle->turn_count % TURNS_AN_ADDRESS == 0 || status->landed) {
        status->teleop = vehicle->teleop;
    }
    if (!mesh_fits(&vehicle->node, &message)) {
        status->teleop.address = status->teleop.port = 0;
    }
    if (!mesh_fits(&vehicle->node, &message)) {
        status->intent.state = INTENT_NONE;
    }
    swarm_describe(vehicle, &message);
    status->backfill = backfill_answer(&vehicle->backfill, earlier_runs(vehicle), status->time_ms);
    while (status->backfill.after_ms && !mesh_fits(&vehicle->node, &message)) {
        if (status->backfill.count > 1) {
            status->backfill.count--;
        } else {
            status->backfill =
                (struct mesh_backfill){ 0 }; /* an empty one would say that there is no more */
        }
    }
    mesh_send(&vehicle->node, &message);
}

static void think(struct vehicle *vehicle)
{
    if (vehicle->config.limits.shares_heights && !vehicle->config.is_preflight_check) {
        swarm_think(vehicle);
        steering_think(vehicle);
    }
}

/* Among vehicles that steer by them, statuses do not make way for results that nobody would take.
 */
static size_t count_results_to_send(const struct vehicle *vehicle)
{
    bool is_unheard = vehicle->config.limits.shares_heights &&
                      !clock_sync_is_timed(&vehicle->clock_sync, vehicle->now_ms);
    size_t count = is_unheard ? 0 : vehicle->outbox.count;

    return count < RESULTS_A_TURN ? count : RESULTS_A_TURN;
}

/* A slot seldom holds both a status and a result, so they take turns at going first. */
static void speak(struct vehicle *vehicle)
{
    const struct outbox *outbox = &vehicle->outbox;
    bool results_go_first = vehicle->turn_count % 2;
    size_t sent = 0;

    vehicle->is_speaking = true;
    think(vehicle);
    vehicle->is_speaking = false;
    if (!results_go_first) {
        send_status(vehicle);
    }
    while (sent < count_results_to_send(vehicle) &&
           mesh_send(&vehicle->node, &outbox->results[sent])) {
        sent++;
    }
    if (results_go_first) {
        send_status(vehicle);
    }
    vehicle->turn_count++;
}

void report_tend(struct vehicle *vehicle)
{
    int64_t cycle_ms = tdma_cycle_ms(&vehicle->config.mesh.schedule);
    int64_t fleet_ms = vehicle_fleet_ms(vehicle);

    if (clock_sync_is_sure(&vehicle->clock_sync, vehicle->now_ms)) {
        if (mesh_begin_turn(&vehicle->node, fleet_ms)) {
            speak(vehicle);
        }
    } else if (vehicle->backfill.count > 0 &&
               fleet_ms - backfill_latest_ms(&vehicle->backfill) >= cycle_ms) {
        const struct mesh_status status = vehicle_status(vehicle);
        record(vehicle, &status);
    }
    if (vehicle->now_ms - vehicle->steering.thought_ms >= 3 * cycle_ms / 2) {
        think(vehicle);
    }
}
