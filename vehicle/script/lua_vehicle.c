#include "vehicle/script/lua_vehicle.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "core/script/bundle.h"
#include "vehicle/sim/sky.h"

enum { VALUE_DIGITS = 7, SPREAD_DIGITS = 3 };

static const double LARGEST_VALUE = 1e20;
static const double LONGEST_SLEEP_S = 3600;

static int vehicle_state(lua_State *lua)
{
    const struct bindings *bindings = bindings_of(lua);
    const struct flight_state *state = &bindings->autopilot->state;

    lua_newtable(lua);
    script_set_place(lua, state->place);
    script_set_boolean(lua, "located", autopilot_is_ready(bindings->autopilot));
    script_set_number(lua, "height", autopilot_position(bindings->autopilot).height_m);
    script_set_number(lua, "speed",
                      hypot(hypot(state->north_m_s, state->east_m_s), state->down_m_s));
    script_set_number(lua, "battery", gauge_level_pct(&bindings->autopilot->gauge));
    script_set_boolean(lua, "armed", state->armed);
    script_set_boolean(lua, "landed", autopilot_is_on_ground(bindings->autopilot));
    return 1;
}

static int vehicle_time(lua_State *lua)
{
    lua_pushnumber(lua, (double)bindings_of(lua)->clock->now_ms / 1000);
    return 1;
}

static int vehicle_distance_to(lua_State *lua)
{
    const struct autopilot *autopilot = bindings_of(lua)->autopilot;
    double distance_m = geo_distance_m(autopilot->state.place, script_check_place(lua, 1));

    lua_pushnumber(lua, autopilot_is_ready(autopilot) ? distance_m : INFINITY);
    return 1;
}

/* The autopilot does not report arriving at a hover item, so it is judged from position and speed.
 */
static int vehicle_is_hovering_at(lua_State *lua)
{
    static const double arrived_m = 1.5;
    static const double still_m_s = 0.5;
    const struct autopilot *autopilot = bindings_of(lua)->autopilot;
    const struct flight_state *state = &autopilot->state;
    double distance_m = geo_distance_m(state->place, script_check_place(lua, 1));
    double rise_m = autopilot_position(autopilot).height_m - script_check_field(lua, 1, "height");

    lua_pushboolean(
        lua, autopilot_is_ready(autopilot) && distance_m < arrived_m && fabs(rise_m) < arrived_m &&
                 hypot(hypot(state->north_m_s, state->east_m_s), state->down_m_s) < still_m_s);
    return 1;
}

static int vehicle_sleep(lua_State *lua)
{
    struct bindings *bindings = bindings_of(lua);
    double seconds = luaL_checknumber(lua, 1);

    luaL_argcheck(lua, seconds >= 0 && seconds <= LONGEST_SLEEP_S, 1, "from 0 to 3600 seconds");
    bindings->run.sleep_until_ms = bindings->clock->now_ms + (int64_t)(seconds * 1000);
    return lua_yield(lua, 0);
}

static int vehicle_instrument_line(lua_State *lua)
{
    struct bindings *bindings = bindings_of(lua);

    lua_pushstring(lua, sensor_port_take_line(bindings->sensor_port, bindings->clock->now_ms));
    return 1;
}

static int vehicle_set_mode(lua_State *lua)
{
    const char *name = luaL_checkstring(lua, 1);

    if (bindings_of(lua)->run.flight.order.kind == ORDER_MANUAL) {
        return luaL_error(lua, "the mode stays MANUAL under manual control");
    }
    for (enum vehicle_mode mode = MODE_WAITING; mode <= MODE_RETURNING; mode++) {
        if (strcmp(name, vehicle_mode_name(mode)) == 0) {
            bindings_of(lua)->run.mode = mode;
            return 0;
        }
    }
    return luaL_argerror(lua, 1, "WAITING, ONROUTE, MEASURING or RETURNING");
}

static int vehicle_sensor(lua_State *lua)
{
    const struct vehicle_config *config = bindings_of(lua)->config;

    if (!config->sensor) {
        return luaL_error(lua, "this vehicle has no sensor: see --sensor");
    }
    bundle_run(lua, bindings_of(lua)->run.bundle, SCRIPT_SENSORS, config->sensor);
    return 1;
}

static void copy_label(lua_State *lua, const char *key, char *label, size_t size)
{
    size_t length = 0;
    const char *text =
        lua_getfield(lua, 1, key) == LUA_TSTRING ? lua_tolstring(lua, -1, &length) : "";

    if (length == 0 || length >= size || strlen(text) != length || !text_is_utf8(text, length)) {
        luaL_error(lua, "a measurement's %s must be text of 1 to %d bytes", key, (int)size - 1);
    }
    text_copy(label, size, text);
}

static void check_may_report(lua_State *lua, const struct bindings *bindings)
{
    const struct mesh_order *order = &bindings->run.flight.order;

    if (order->kind != ORDER_MANUAL &&
        (order->kind != ORDER_MEASURE || bindings->run.flight.has_result)) {
        luaL_error(lua, "only a measure order may report, and only once");
    }
    if (!autopilot_is_ready(bindings->autopilot)) {
        luaL_error(
            lua,
            "cannot report: the autopilot is silent or has no position, so the place is unknown");
    }
    if (order->kind == ORDER_MANUAL) {
        return;
    }
    const struct mesh_waypoint *target = &order->route[order->route_length - 1];
    struct mesh_position here = autopilot_position(bindings->autopilot);
    double distance_m =
        fmax(geo_distance_m(here.point, target->point), fabs(here.height_m - target->height_m));
    if (distance_m > FLEET_MEASURING_RADIUS_M) {
        luaL_error(lua, "cannot report from %d m off the point", (int)ceil(distance_m));
    }
}

static double optional_field(lua_State *lua, const char *key, double fallback, double most)
{
    double value = script_optional_field(lua, 1, key, fallback);

    if (value < 0 || value > most) {
        luaL_error(lua, "a measurement's %s is out of range", key);
    }
    return value;
}

/* Rounds the value, because further digits would be noise. */
static double significant(double value, int digits)
{
    char text[32];

    snprintf(text, sizeof text, "%.*g", digits, value);
    return strtod(text, NULL);
}

static struct mesh_measurement check_measurement(lua_State *lua, const struct bindings *bindings)
{
    const struct vehicle_config *config = bindings->config;
    const struct mesh_order *order = &bindings->run.flight.order;
    struct mesh_measurement measurement = {
        .vehicle_id = config->id,
        .order_id = order->order_id,
        .mission_id = order->mission_id,
        .point_id = order->point_id,
        .time_ms = vehicle_clock_fleet_ms(bindings->clock),
        .position = autopilot_position(bindings->autopilot),
        .value = significant(script_check_field(lua, 1, "value") * config->sensor_gain +
                                 config->sensor_offset,
                             VALUE_DIGITS),
        .tilt_deg = bindings->run.tilt_deg,
    };

    measurement.sample_count = (uint32_t)optional_field(lua, "sample_count", 1, UINT32_MAX);
    measurement.spread = significant(
        optional_field(lua, "spread", 0, LARGEST_VALUE) * fabs(config->sensor_gain), SPREAD_DIGITS);
    luaL_argcheck(lua, fabs(measurement.value) <= LARGEST_VALUE, 1, "its value is out of range");
    copy_label(lua, "magnitude", measurement.magnitude, sizeof measurement.magnitude);
    copy_label(lua, "unit", measurement.unit, sizeof measurement.unit);
    return measurement;
}

static int vehicle_report(lua_State *lua)
{
    struct bindings *bindings = bindings_of(lua);
    const struct vehicle_observer *observer = &bindings->config->observer;
    struct mesh_measurement measurement = check_measurement(lua, bindings);
    bool is_manual = bindings->run.flight.order.kind == ORDER_MANUAL;

    if (bindings->config->is_preflight_check) {
        struct sensor_check *check = &bindings->sensor_check;
        check->works = true;
        snprintf(check->finding, sizeof check->finding, "%s %g %s", measurement.magnitude,
                 measurement.value, measurement.unit);
        return 0;
    }
    check_may_report(lua, bindings);
    observer_note(observer, "measurement", "%s %.7g %s, point %" PRId64, measurement.magnitude,
                  measurement.value, measurement.unit, measurement.point_id);
    if (is_manual || bindings->run.is_swarm_order) {
        measurement.order_id = outbox_own_id(measurement.time_ms);
    }
    /* The outbox's last place is kept for the failure of an order. */
    if (is_manual && bindings->outbox->count + 1 >= OUTBOX_CAPACITY) {
        return luaL_error(lua, "too many earlier measurements are still waiting for the ground");
    }
    outbox_add(bindings->outbox,
               &(struct mesh_message){ MESH_MEASUREMENT, .measurement = measurement });
    if (is_manual) {
        observer_alert(observer, "Measured %s: %.4g %s.", measurement.magnitude, measurement.value,
                       measurement.unit);
    } else {
        bindings->run.flight.has_result = true;
    }
    return 0;
}

static int simulator_irradiance(lua_State *lua)
{
    const struct bindings *bindings = bindings_of(lua);
    const struct sky_record *record = bindings->config->sky_record;
    struct geo_point place = bindings->autopilot->state.place;
    int64_t time_ms = vehicle_clock_fleet_ms(bindings->clock);

    lua_pushnumber(lua, record ? sky_record_value(record, place, time_ms)
                               : sky_irradiance(bindings->config->sky_seed, place, time_ms));
    return 1;
}

static const luaL_Reg VEHICLE_API[] = {
    { "state", vehicle_state },
    { "time", vehicle_time },
    { "distance_to", vehicle_distance_to },
    { "is_hovering_at", vehicle_is_hovering_at },
    { "sleep", vehicle_sleep },
    { "set_mode", vehicle_set_mode },
    { "sensor", vehicle_sensor },
    { "instrument_line", vehicle_instrument_line },
    { "report", vehicle_report },
    { NULL, NULL },
};

static const luaL_Reg SIMULATOR_API[] = {
    { "irradiance", simulator_irradiance },
    { NULL, NULL },
};

void lua_vehicle_open(lua_State *lua, struct bindings *bindings)
{
    bindings_define(lua, "vehicle", VEHICLE_API, bindings);
    bindings_define(lua, "simulator", SIMULATOR_API, bindings);
}
