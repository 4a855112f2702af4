#include "vehicle/script/reports.h"

#include <inttypes.h>
#include <math.h>

#include "core/base/text.h"
#include "core/flight/space.h"

static const struct mesh_order *order_of(const struct bindings *bindings)
{
    return &bindings->run.flight.order;
}

static double distance_from_space_m(const struct bindings *bindings)
{
    const struct cleared_space space = space_of_order(order_of(bindings));
    const struct mesh_position here = autopilot_position(bindings->autopilot);

    return space_outside_m(&space, here.point, here.height_m);
}

bool reports_is_in_place(const struct bindings *bindings)
{
    return autopilot_is_ready(bindings->autopilot) &&
           distance_from_space_m(bindings) <= FLEET_MEASURING_RADIUS_M;
}

static void check_position(lua_State *lua, const struct bindings *bindings)
{
    const struct mesh_order *order = order_of(bindings);

    if (order->kind != ORDER_MANUAL && order->kind != ORDER_MEASURE) {
        luaL_error(lua, "only an order for work may report, and manual control");
    }
    if (!autopilot_is_ready(bindings->autopilot)) {
        luaL_error(
            lua,
            "cannot report: the autopilot is silent or has no position, so the place is unknown");
    }
}

/* At cruising speed, a position that is a few seconds old is tens of metres out. */
void reports_check_moving_place(lua_State *lua, const struct bindings *bindings)
{
    check_position(lua, bindings);
    if (!autopilot_has_fresh_position(bindings->autopilot)) {
        luaL_error(lua, "cannot report: " REPORTS_STALE_PLACE);
    }
}

void reports_check_place(lua_State *lua, const struct bindings *bindings)
{
    const struct mesh_order *order = order_of(bindings);

    check_position(lua, bindings);
    if (order->kind == ORDER_MANUAL) {
        return;
    }
    const struct cleared_space space = space_of_order(order);
    double distance_m = distance_from_space_m(bindings);
    if (distance_m > FLEET_MEASURING_RADIUS_M) {
        luaL_error(lua, "cannot report from %d m %s", (int)ceil(distance_m),
                   space.count == 1 && space.radius_m <= 0 ? "off the point"
                                                           : "outside the order's space");
    }
}

/* The outbox's last place is kept for the failure of an order. */
bool reports_has_room(const struct bindings *bindings, size_t count)
{
    if (order_of(bindings)->kind == ORDER_MANUAL) {
        return bindings->outbox->count + count < OUTBOX_CAPACITY;
    }
    return result_queue_has_room(bindings->results, count + bindings->run.reports.holds_first);
}

void reports_check_room(lua_State *lua, struct bindings *bindings, size_t count)
{
    bindings->run.reports.lacks_room = !reports_has_room(bindings, count);
    if (bindings->run.reports.lacks_room) {
        luaL_error(lua, "too many earlier measurements are still waiting for the ground");
    }
}

static struct result result_of(const struct bindings *bindings, enum result_kind kind)
{
    return (struct result){ .kind = kind,
                            .mission_id = order_of(bindings)->mission_id,
                            .point_id = order_of(bindings)->point_id };
}

static void queue_reading(struct bindings *bindings, const struct mesh_reading *reading)
{
    struct result result = result_of(bindings, RESULT_READING);

    result.reading = *reading;
    result_queue_add(bindings->results, &result);
}

static void add_plain_measurement(struct bindings *bindings, const struct mesh_reading *reading,
                                  uint32_t order_id)
{
    struct mesh_measurement measurement = {
        .vehicle_id = bindings->config->id,
        .order_id = order_id,
        .mission_id = order_of(bindings)->mission_id,
        .point_id = order_of(bindings)->point_id,
        .time_ms = reading->time_ms,
        .position = reading->position,
        .value = reading->value,
        .sample_count = reading->sample_count,
        .spread = reading->spread,
        .tilt_deg = reading->tilt_deg,
    };

    text_copy(measurement.magnitude, sizeof measurement.magnitude, reading->magnitude);
    text_copy(measurement.unit, sizeof measurement.unit, reading->unit);
    outbox_add(bindings->outbox,
               &(struct mesh_message){ MESH_MEASUREMENT, .measurement = measurement });
}

/* The ground tells such measurements apart by their times, so no two may share a millisecond. */
static void add_manual_reading(struct bindings *bindings, struct mesh_reading reading)
{
    while (!outbox_has_room_for(bindings->outbox, outbox_own_id(reading.time_ms))) {
        reading.time_ms++;
    }
    add_plain_measurement(bindings, &reading, outbox_own_id(reading.time_ms));
    observer_alert(&bindings->config->observer, "Measured %s: %.4g %s.", reading.magnitude,
                   reading.value, reading.unit);
}

void reports_add_reading(struct bindings *bindings, const struct mesh_reading *reading)
{
    struct run_reports *reports = &bindings->run.reports;
    struct mesh_reading numbered = *reading;

    observer_note(&bindings->config->observer, "measurement", "%s %.7g %s, point %" PRId64,
                  reading->magnitude, reading->value, reading->unit, order_of(bindings)->point_id);
    if (order_of(bindings)->kind == ORDER_MANUAL) {
        add_manual_reading(bindings, numbered);
        return;
    }
    reports_flush(bindings);
    numbered.sequence = ++reports->reading_count;
    if (reports->reading_count + reports->shot_count == 1) {
        reports->first = numbered;
        reports->holds_first = true;
    } else {
        queue_reading(bindings, &numbered);
    }
}

void reports_add_shot(struct bindings *bindings, const struct mesh_shot *shot)
{
    struct result result = { .kind = RESULT_SHOT,
                             .mission_id = bindings->shot_owner.mission_id,
                             .point_id = bindings->shot_owner.point_id };

    observer_note(&bindings->config->observer, "shot", "image %" PRIu32 ", point %" PRId64,
                  shot->image_index, result.point_id);
    reports_flush(bindings);
    bindings->run.reports.shot_count += bindings->run.camera.has_shot;
    result.shot = *shot;
    result_queue_add(bindings->results, &result);
}

void reports_flush(struct bindings *bindings)
{
    struct run_reports *reports = &bindings->run.reports;

    if (reports->holds_first) {
        reports->holds_first = false;
        queue_reading(bindings, &reports->first);
    }
}

void reports_finish(struct bindings *bindings)
{
    struct protocol_run *run = &bindings->run;
    int64_t now_ms = vehicle_clock_fleet_ms(bindings->clock);
    uint32_t receipt_id = run->is_swarm_order ? outbox_own_id(now_ms) : run->flight.order.order_id;
    struct result result = result_of(bindings, RESULT_DONE);

    run->flight.has_result = true;
    if (run->reports.holds_first && outbox_has_room_for(bindings->outbox, receipt_id)) {
        run->reports.holds_first = false;
        add_plain_measurement(bindings, &run->reports.first, receipt_id);
        return;
    }
    reports_flush(bindings);
    result.done = (struct mesh_done){ now_ms, run->reports.reading_count, run->reports.shot_count };
    result_queue_add(bindings->results, &result);
}
