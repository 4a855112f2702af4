#include "vehicle/orders/orders.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "core/base/buffer.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "core/config/margins.h"

static const double PASSED_WITHIN_M = 3;
static const double SAME_PLACE_M = 0.1;

void orders_init(struct orders *orders, const struct vehicle_config *config,
                 struct autopilot *autopilot, const struct geofence *geofence,
                 struct separation *separation, struct outbox *outbox, struct protocol *protocol)
{
    *orders = (struct orders){
        .config = config,
        .autopilot = autopilot,
        .geofence = geofence,
        .separation = separation,
        .outbox = outbox,
        .protocol = protocol,
        .control = outbox->is_piloted ? CONTROL_PILOT : CONTROL_OURS,
        .order.kind = ORDER_WAIT,
    };
}

/* If a vehicle took off while its disk said that a pilot was flying, a restart in the air would
 * leave it to a pilot who is not there. */
bool orders_is_available(const struct orders *orders)
{
    return orders->control == CONTROL_OURS && !orders->is_homing &&
           !outbox_has_stale_pilot(orders->outbox);
}

bool orders_is_only_vehicle(const struct orders *orders)
{
    return orders->is_in_swarm && orders->order.is_only_vehicle;
}

/* Manual control is never restarted. The person at the controller must take control again. */
static void stop_protocol(struct orders *orders)
{
    protocol_stop(orders->protocol);
    if (orders->order.kind == ORDER_MANUAL) {
        orders->order.kind = ORDER_WAIT;
    }
}

/* `failure` gives the flags. A vehicle in a swarm reports even after a result, because the ground
 * must learn that the vehicle has left the swarm. */
static void end_order(struct orders *orders, const char *reason, struct mesh_failure failure)
{
    const struct mesh_order *order = &orders->order;

    failure.vehicle_id = orders->config->id;
    failure.order_id = order->order_id;
    failure.point_id = orders->is_in_swarm && !orders->has_result ? order->point_id : 0;
    text_copy(failure.reason, sizeof failure.reason, reason);
    log_warning("order %" PRIu32 " ends: %s", order->order_id, reason);
    observer_fail(&orders->config->observer, reason, protocol_line(orders->protocol));
    if (order->kind == ORDER_MANUAL) {
        observer_alert(&orders->config->observer, "Manual control has ended: %s.", reason);
    }
    if ((!orders->has_result || orders->is_in_swarm) &&
        outbox_has_room_for(orders->outbox, order->order_id)) {
        outbox_add(orders->outbox, &(struct mesh_message){ MESH_FAILURE, .failure = failure });
    }
    orders->has_result = true;
    orders->is_interrupted = orders->is_in_swarm = false;
    stop_protocol(orders);
}

void orders_overrule(struct orders *orders, const char *reason, enum control control)
{
    end_order(orders, reason, (struct mesh_failure){ .overruled = true });
    orders->control = control;
}

void orders_return_by_autopilot(struct orders *orders, const char *reason)
{
    orders_overrule(orders, reason,
                    autopilot_is_landed(orders->autopilot) ? CONTROL_OURS : CONTROL_RETURNING);
}

void orders_fail(struct orders *orders, const char *reason, bool falls_back)
{
    if (orders->order.kind == ORDER_LAND) {
        orders_return_by_autopilot(orders, reason);
        return;
    }
    end_order(orders, reason, (struct mesh_failure){ .falls_back = falls_back });
    if (!autopilot_is_landed(orders->autopilot)) {
        autopilot_request_mode(orders->autopilot, FLIGHT_MODE_HOLD);
    }
}

void orders_end_manual(struct orders *orders, const char *alert)
{
    observer_alert(&orders->config->observer, "%s", alert);
    stop_protocol(orders);
}

void orders_note_landed(struct orders *orders)
{
    orders->control = CONTROL_OURS;
    orders->is_homing = false;
}

/* Call after any of the script's code has run, because its work may be done. */
static void collect_result(struct orders *orders)
{
    orders->has_result |= protocol_has_result(orders->protocol);
}

/* The order's own id belongs to the receipt for its measurement. */
static void report_error_after_result(struct orders *orders, const char *reason, bool falls_back)
{
    struct mesh_failure failure = { .vehicle_id = orders->config->id,
                                    .order_id = outbox_own_id(orders->order.order_id),
                                    .point_id = orders->order.point_id,
                                    .falls_back = falls_back,
                                    .measured_mission_id = orders->order.mission_id };

    text_copy(failure.reason, sizeof failure.reason, reason);
    if (outbox_has_room_for(orders->outbox, failure.order_id)) {
        outbox_add(orders->outbox, &(struct mesh_message){ MESH_FAILURE, .failure = failure });
    }
}

static void fail_for_script(struct orders *orders, const char *reason)
{
    bool falls_back = protocol_blame_script(orders->protocol);

    if (orders->order.kind == ORDER_MEASURE && orders->has_result && !orders->is_in_swarm) {
        report_error_after_result(orders, reason, falls_back);
    }
    orders_fail(orders, reason, falls_back);
}

static bool start_protocol(struct orders *orders, const struct route *route)
{
    const struct cleared_flight flight = { orders->order, *route, orders->has_result,
                                           .stage = STAGE_NO_MISSION };
    struct error err;
    bool has_started = protocol_start(orders->protocol, &flight, orders->is_in_swarm, &err);

    collect_result(orders);
    if (!has_started) {
        fail_for_script(orders, err.message);
    }
    return has_started;
}

void orders_step(struct orders *orders)
{
    struct error err;
    enum protocol_outcome outcome = protocol_step(orders->protocol, &err);

    collect_result(orders);
    if (outcome == PROTOCOL_FAILED) {
        fail_for_script(orders, err.message);
    } else if (outcome == PROTOCOL_FINISHED) {
        /* The ground takes back the airspace of a vehicle that is slow and has no protocol. */
        bool must_brake = protocol_is_under_way(orders->protocol);
        stop_protocol(orders);
        if (must_brake) {
            autopilot_request_mode(orders->autopilot, FLIGHT_MODE_HOLD);
        }
    }
}

void orders_interrupt(struct orders *orders)
{
    stop_protocol(orders);
    orders->is_interrupted = true;
    if (!orders->is_suspended) {
        autopilot_request_mode(orders->autopilot, FLIGHT_MODE_HOLD);
    }
}

bool orders_may_divert(const struct orders *orders)
{
    const struct autopilot *autopilot = orders->autopilot;

    return autopilot_is_ready(autopilot) &&
           (orders->control == CONTROL_OURS ||
            (orders->control == CONTROL_RETURNING && autopilot->mode_is_ours));
}

void orders_suspend(struct orders *orders)
{
    orders->is_suspended = true;
    if (orders->order.kind == ORDER_MANUAL) {
        orders_end_manual(orders,
                          "Manual control has ended, because another vehicle is coming down.");
    } else if (protocol_is_running(orders->protocol)) {
        orders->is_interrupted = !orders->has_result;
        stop_protocol(orders);
    }
}

void orders_end_suspension(struct orders *orders)
{
    orders->is_suspended = false;
}

bool orders_can_run_protocol(const struct orders *orders)
{
    if (orders->is_suspended) {
        return false;
    }
    if (orders->order.kind == ORDER_WAIT || orders->is_homing) {
        return true;
    }
    if (orders->order.kind == ORDER_LAND ? autopilot_has_lost_position(orders->autopilot)
                                         : autopilot_doubts_position(orders->autopilot)) {
        return false;
    }
    return geofence_is_current(orders->geofence) &&
           (!orders->geofence->hash || autopilot_has_stopped(orders->autopilot));
}

void orders_run_protocol(struct orders *orders)
{
    struct route route;
    struct error err;

    orders->is_interrupted = false;
    orders->zones_revision = orders->geofence->revision;
    if (!orders_can_run_protocol(orders)) {
        orders_interrupt(orders);
    } else if (!geofence_plan_route(orders->geofence, &orders->order, &route, &err)) {
        orders_fail(orders, err.message, false);
    } else {
        start_protocol(orders, &route);
    }
}

bool orders_has_stale_route(const struct orders *orders)
{
    return orders->zones_revision != orders->geofence->revision ||
           !geofence_is_current(orders->geofence);
}

void orders_drop_passed_waypoint(struct orders *orders)
{
    struct mesh_order *order = &orders->order;

    if (order->route_length > 1 &&
        geo_distance_m(order->route[0].point, order->route[1].point) > PASSED_WITHIN_M &&
        geo_distance_m(order->route[0].point, orders->autopilot->state.place) < PASSED_WITHIN_M) {
        memmove(order->route, order->route + 1, --order->route_length * sizeof *order->route);
    }
}

static void note_order(const struct orders *orders, const struct mesh_order *order)
{
    struct buffer route = { 0 };

    buffer_append_text(&route, "");
    for (size_t i = 0; i < order->route_length; i++) {
        buffer_append_format(&route, "; %.7f, %.7f at %g m", order->route[i].point.latitude_deg,
                             order->route[i].point.longitude_deg, order->route[i].height_m);
    }
    log_info("order %" PRIu32 ": %s", order->order_id, order_script_name(order));
    observer_note(&orders->config->observer, "order",
                  "%" PRIu32 ": %s, mission %" PRId64 ", point %" PRId64 "%s", order->order_id,
                  order_script_name(order), order->mission_id, order->point_id, route.data);
    buffer_free(&route);
}

bool orders_is_new(const struct orders *orders, const struct mesh_order *order)
{
    return order->vehicle_id == orders->config->id && order->boot_id == orders->config->boot_id &&
           order->order_id > orders->order.order_id;
}

bool orders_is_work(const struct mesh_order *order)
{
    return order->kind == ORDER_MEASURE || order->kind == ORDER_SWARM;
}

bool orders_accept(struct orders *orders, const struct mesh_order *order)
{
    if (!orders_is_new(orders, order) || !orders_is_available(orders) ||
        !autopilot_is_ready(orders->autopilot) || outbox_is_full(orders->outbox)) {
        return false;
    }
    /* The ground may have cleared this work from where the vehicle was before manual control. */
    if (orders->order.kind == ORDER_MANUAL || (orders->was_manual && orders_is_work(order))) {
        return false;
    }
    note_order(orders, order);
    orders->was_manual = false;
    orders->pad_aim = order->pad_aim;
    return true;
}

static void replace_order(struct orders *orders, const struct mesh_order *order, bool is_in_swarm)
{
    stop_protocol(orders);
    orders->order = *order;
    orders->has_result = orders->is_interrupted = false;
    orders->is_in_swarm = is_in_swarm;
}

void orders_start_from_ground(struct orders *orders, const struct mesh_order *order)
{
    replace_order(orders, order, false);
    orders_run_protocol(orders);
}

void orders_start_from_swarm(struct orders *orders, const struct mesh_order *order)
{
    replace_order(orders, order, true);
    orders_run_protocol(orders);
}

bool orders_start_manual(struct orders *orders)
{
    const struct mesh_order order = { .order_id = orders->order.order_id, .kind = ORDER_MANUAL };

    /* The vehicle may have been carried since its last order. */
    if (!orders->autopilot->state.armed) {
        orders->pad_aim = GEO_NOWHERE;
    }
    replace_order(orders, &order, false);
    orders->was_manual = true;
    orders->zones_revision = orders->geofence->revision;
    orders->separation->set_goal(orders->separation,
                                 (struct goal){ GOAL_MANUAL, GEO_NOWHERE, .height_m = NAN });
    return start_protocol(orders, &(struct route){ 0 });
}

void orders_halt(struct orders *orders, const char *reason)
{
    orders_overrule(orders, reason, CONTROL_OURS);
    orders->order = (struct mesh_order){ .order_id = orders->order.order_id, .kind = ORDER_WAIT };
    orders_run_protocol(orders);
}

/* A vehicle that is still over its pad comes straight down, and does not climb to move sideways. */
static struct geo_point own_landing_place(const struct orders *orders)
{
    const struct autopilot *autopilot = orders->autopilot;
    bool takes_aim =
        geo_distance_m(orders->pad_aim, autopilot->home) <= MARGIN_PAD_STRAY_M &&
        geo_distance_m(autopilot->state.place, autopilot->home) >=
            MARGIN_TRACKING_ERROR_M + MARGIN_PAD_SLACK_M &&
        zones_edge_distance_m(&orders->geofence->zones, orders->pad_aim, 0) >= ZONE_MARGIN_M;

    return takes_aim ? orders->pad_aim : autopilot->home;
}

void orders_go_home(struct orders *orders, const char *reason)
{
    orders_steer_to_land(orders, reason, own_landing_place(orders));
}

bool orders_is_landing_at_aim(const struct orders *orders)
{
    const struct mesh_order *order = &orders->order;

    return order->kind == ORDER_LAND && order->route_length > 0 &&
           geo_distance_m(order->route[order->route_length - 1].point, orders->pad_aim) <
               SAME_PLACE_M;
}

void orders_drop_aim(struct orders *orders)
{
    stop_protocol(orders);
    orders->pad_aim = GEO_NOWHERE;
    orders->order.route[orders->order.route_length - 1].point = orders->autopilot->home;
    orders_run_protocol(orders);
}

/* The land order keeps the id of the order that it ends, and that order's result. */
void orders_steer_to_land(struct orders *orders, const char *reason, struct geo_point place)
{
    if (!orders->separation->can_steer_home(orders->separation)) {
        orders_return_by_autopilot(orders, reason);
        return;
    }
    end_order(orders, reason, (struct mesh_failure){ .overruled = true });
    orders->is_homing = true;
    orders->order = (struct mesh_order){
        .order_id = orders->order.order_id,
        .kind = ORDER_LAND,
        .route = { { place, config_cruise_height_m(orders->config) } },
        .route_length = 1,
    };
    orders_run_protocol(orders);
}
