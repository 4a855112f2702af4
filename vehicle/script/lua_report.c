#include "vehicle/script/lua_report.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "core/equipment/report.h"
#include "vehicle/script/lua_sensors.h"
#include "vehicle/script/reports.h"

#define STAMP_TYPE "stamp"

enum { MAX_READINGS_PER_REPORT = 64 };

static struct reading_stamp stamp_now(lua_State *lua, const struct bindings *bindings)
{
    const struct flight_state *state = &bindings->autopilot->state;
    const struct mesh_order *order = &bindings->run.flight.order;

    if (bindings->run.reports_en_route) {
        reports_check_moving_place(lua, bindings);
    } else if (!bindings->config->is_preflight_check) {
        reports_check_place(lua, bindings);
        if (order->kind == ORDER_MANUAL || !work_space_is_point(&order->work.space)) {
            reports_check_moving_place(lua, bindings);
        }
    }
    return (struct reading_stamp){
        .time_ms = vehicle_clock_fleet_ms(bindings->clock),
        .position = autopilot_position(bindings->autopilot),
        .tilt_deg = geo_degrees(acos(cos(state->roll_rad) * cos(state->pitch_rad))),
    };
}

static int vehicle_stamp(lua_State *lua)
{
    const struct reading_stamp stamp = stamp_now(lua, bindings_of(lua));

    *(struct reading_stamp *)lua_newuserdatauv(lua, sizeof stamp, 0) = stamp;
    luaL_setmetatable(lua, STAMP_TYPE);
    return 1;
}

/* A reading without a stamp may be a mean, so it gets the greatest tilt since the last report. */
static struct reading_stamp check_stamp(lua_State *lua, int index, const struct bindings *bindings)
{
    if (lua_getfield(lua, index, "stamp") == LUA_TNIL) {
        struct reading_stamp stamp = stamp_now(lua, bindings);
        stamp.tilt_deg = fmax(stamp.tilt_deg, bindings->run.tilt_deg);
        return stamp;
    }
    if (lua_type(lua, -1) == LUA_TSTRING) {
        luaL_error(lua, "a measurement has no place: %s", lua_tostring(lua, -1));
    }
    const struct reading_stamp *stamp = luaL_testudata(lua, -1, STAMP_TYPE);
    if (!stamp) {
        luaL_error(lua, "a measurement's stamp must come from vehicle.stamp()");
        return (struct reading_stamp){ 0 };
    }
    return *stamp;
}

static void copy_label(lua_State *lua, int index, const char *key, char *label, size_t size)
{
    size_t length = 0;
    const char *text =
        lua_getfield(lua, index, key) == LUA_TSTRING ? lua_tolstring(lua, -1, &length) : "";

    if (!equipment_is_label(text, length, size)) {
        luaL_error(lua, "a measurement's %s must be text of 1 to %d bytes", key, (int)size - 1);
    }
    text_copy(label, size, text);
}

static double check_range(lua_State *lua, const char *key, double value, double least, double most)
{
    if (value < least || value > most) {
        luaL_error(lua, "a measurement's %s is out of range", key);
    }
    return value;
}

static double check_value(lua_State *lua, int index)
{
    int type = lua_getfield(lua, index, "value");
    double value = lua_tonumber(lua, -1);

    if (type != LUA_TNUMBER || !isfinite(value)) {
        const char *given = type == LUA_TNIL || type == LUA_TNUMBER
                                ? luaL_tolstring(lua, -1, NULL)
                                : lua_pushfstring(lua, "a %s", lua_typename(lua, type));
        bool is_named = lua_getfield(lua, index, "magnitude") == LUA_TSTRING;
        luaL_error(lua, "the value of %s must be a number, not %s",
                   is_named ? lua_tostring(lua, -1) : "a measurement", given);
    }
    return value;
}

static double significant(double value, int digits)
{
    char text[32];

    snprintf(text, sizeof text, "%.*g", digits, value);
    return strtod(text, NULL);
}

static struct mesh_reading check_reading(lua_State *lua, int index, const struct bindings *bindings)
{
    const double most = READING_LARGEST_VALUE;
    const struct calibration calibration = lua_sensors_pending_calibration(bindings);
    int top = lua_gettop(lua);
    double value = check_range(
        lua, "value", check_value(lua, index) * calibration.gain + calibration.offset, -most, most);
    double spread = check_range(
        lua, "spread", script_optional_field(lua, index, "spread", 0) * fabs(calibration.gain), 0,
        most);
    double sample_count = check_range(
        lua, "sample_count", script_optional_field(lua, index, "sample_count", 1), 0, UINT32_MAX);
    struct mesh_reading reading = { .value = significant(value, READING_VALUE_DIGITS),
                                    .spread = significant(spread, READING_SPREAD_DIGITS),
                                    .sample_count = (uint32_t)sample_count };

    copy_label(lua, index, "magnitude", reading.magnitude, sizeof reading.magnitude);
    copy_label(lua, index, "unit", reading.unit, sizeof reading.unit);

    const struct reading_stamp stamp = check_stamp(lua, index, bindings);
    reading.time_ms = stamp.time_ms;
    reading.position = stamp.position;
    reading.tilt_deg = stamp.tilt_deg;
    lua_settop(lua, top);
    return reading;
}

/* A reading en route is one of many, so it is dropped if it has no place, and the order goes on.
 * Along a path, the same holds if the position is only late. */
static bool is_dropped(lua_State *lua, int index, const struct bindings *bindings)
{
    const struct autopilot *autopilot = bindings->autopilot;
    int type = lua_getfield(lua, index, "stamp");
    bool has_no_place =
        type == LUA_TSTRING || (type == LUA_TNIL && !autopilot_has_fresh_position(autopilot));
    bool is_only_late = type == LUA_TSTRING
                            ? strstr(lua_tostring(lua, -1), REPORTS_STALE_PLACE) != NULL
                            : autopilot_is_ready(autopilot);

    lua_pop(lua, 1);
    return has_no_place &&
           (bindings->run.reports_en_route ||
            (is_only_late && bindings->run.flight.order.work.space.path_length > 0));
}

/* The argument is a list if it has a first item, or is an empty table. */
static size_t check_readings(lua_State *lua, const struct bindings *bindings,
                             struct mesh_reading readings[MAX_READINGS_PER_REPORT])
{
    luaL_argexpected(lua, lua_istable(lua, 1), 1, "a measurement or a list of measurements");
    size_t count = lua_rawlen(lua, 1);
    size_t kept = 0;

    lua_settop(lua, 1);
    lua_pushnil(lua);
    if (count == 0 && (lua_next(lua, 1) || lua_getmetatable(lua, 1))) {
        if (!is_dropped(lua, 1, bindings)) {
            readings[kept++] = check_reading(lua, 1, bindings);
        }
        return kept;
    }
    if (count > MAX_READINGS_PER_REPORT) {
        luaL_error(lua, "one report may list at most %d measurements", MAX_READINGS_PER_REPORT);
    }
    for (size_t i = 0; i < count; i++) {
        lua_settop(lua, 1);
        if (lua_rawgeti(lua, 1, (lua_Integer)i + 1) != LUA_TTABLE) {
            luaL_error(lua, "item %d of the report is not a measurement", (int)i + 1);
        }
        if (!is_dropped(lua, 2, bindings)) {
            readings[kept++] = check_reading(lua, 2, bindings);
        }
    }
    return kept;
}

/* A list is taken whole or not at all. */
static int vehicle_report(lua_State *lua)
{
    struct bindings *bindings = bindings_of(lua);
    struct mesh_reading readings[MAX_READINGS_PER_REPORT];
    size_t count = check_readings(lua, bindings, readings);

    if (bindings->config->is_preflight_check && count > 0) {
        struct sensor_check *check = &bindings->sensor_check;
        check->works = true;
        snprintf(check->finding, sizeof check->finding, "%s %g %s", readings->magnitude,
                 readings->value, readings->unit);
        return 0;
    }
    reports_check_room(lua, bindings, count);
    for (size_t i = 0; i < count; i++) {
        reports_add_reading(bindings, &readings[i]);
    }
    bindings->run.reports.is_tilt_spent |= count > 0;
    return 0;
}

static int vehicle_allow_reports_en_route(lua_State *lua)
{
    bindings_of(lua)->run.reports_en_route = true;
    return 0;
}

static const luaL_Reg REPORT_API[] = {
    { "allow_reports_en_route", vehicle_allow_reports_en_route },
    { "report", vehicle_report },
    { "stamp", vehicle_stamp },
    { NULL, NULL },
};

void lua_report_open(lua_State *lua, struct bindings *bindings)
{
    luaL_newmetatable(lua, STAMP_TYPE);
    lua_getglobal(lua, "vehicle");
    lua_pushlightuserdata(lua, bindings);
    luaL_setfuncs(lua, REPORT_API, 1);
    lua_pop(lua, 2);
}
