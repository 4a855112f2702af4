#include "vehicle/script/sensor_drivers.h"

#include <stdio.h>
#include <string.h>

#include "core/base/text.h"
#include "core/equipment/report.h"
#include "core/script/bundle.h"
#include "vehicle/sensors/sensor_settings.h"

/* These are applied here, so no driver sees them. */
#define OWN_SENSOR_OPTIONS "driver port gain offset"
#define OWN_MAGNITUDE_OPTIONS "name gain offset"

struct loading {
    struct sensor_drivers *drivers;
    const struct sensor_config *sensor;
    size_t index;
    const json_t *bundle;
};

static bool is_for_driver(const struct sensor_option *option)
{
    const char *dot = strchr(option->key, '.');

    return dot ? !text_is_listed(dot + 1, OWN_MAGNITUDE_OPTIONS)
               : !text_is_listed(option->key, OWN_SENSOR_OPTIONS);
}

/* Pushes the list's table for the magnitude that the key begins with, which is added if it is new.
 */
static void push_magnitude(lua_State *lua, int list, const char *key)
{
    lua_Integer count = luaL_len(lua, list);

    lua_pushlstring(lua, key, strcspn(key, "."));
    for (lua_Integer i = 1; i <= count; i++) {
        lua_geti(lua, list, i);
        lua_getfield(lua, -1, "name");
        if (lua_rawequal(lua, -1, -3)) {
            lua_pop(lua, 1);
            return;
        }
        lua_pop(lua, 2);
    }
    lua_newtable(lua);
    script_set_text(lua, "name", lua_tostring(lua, -2));
    lua_pushvalue(lua, -1);
    lua_seti(lua, list, count + 1);
}

/* Pushes the two arguments of a driver: the sensor's options, and a list of its magnitudes'. */
static void push_options(lua_State *lua, const struct sensor_config *sensor)
{
    lua_newtable(lua);
    lua_newtable(lua);

    int list = lua_gettop(lua);
    for (const struct sensor_option *option = sensor->options;
         option < sensor->options + sensor->option_count; option++) {
        const char *dot = strchr(option->key, '.');
        if (dot) {
            push_magnitude(lua, list, option->key);
        } else {
            lua_pushvalue(lua, list - 1);
        }
        if (is_for_driver(option)) {
            script_set_text(lua, dot ? dot + 1 : option->key, option->value);
        }
        lua_settop(lua, list);
    }
}

static void push_driver_result(lua_State *lua, const struct loading *loading)
{
    const struct sensor_config *sensor = loading->sensor;

    bundle_run(lua, loading->bundle, SCRIPT_SENSORS, sensor->driver);
    if (lua_isfunction(lua, -1)) {
        push_options(lua, sensor);
        lua_call(lua, 2, 1);
        return;
    }
    for (size_t i = 0; i < sensor->option_count; i++) {
        if (is_for_driver(&sensor->options[i])) {
            luaL_error(lua, "%s.lua has no option %s", sensor->driver, sensor->options[i].key);
        }
    }
}

/* The driver's table for one magnitude is on top of the stack, and stays there. */
static void copy_label(lua_State *lua, const char *key, char *label, size_t size)
{
    size_t length = 0;
    const char *text =
        lua_getfield(lua, -1, key) == LUA_TSTRING ? lua_tolstring(lua, -1, &length) : "";

    if (!equipment_is_label(text, length, size)) {
        luaL_error(lua, "a measurement's %s must be text of 1 to %d bytes", key, (int)size - 1);
    }
    text_copy(label, size, text);
    lua_pop(lua, 1);
}

static double number_or(const char *text, double fallback)
{
    double value;

    return text && text_to_real(text, &value) ? value : fallback;
}

static void rename_magnitude(lua_State *lua, const struct loading *loading,
                             struct equipment_magnitude *magnitude)
{
    const char *name = sensor_settings_find(loading->sensor, magnitude->name, "name");

    if (name && !equipment_is_label(name, strlen(name), sizeof magnitude->name)) {
        luaL_error(lua, "%s.name must be 1 to %d bytes", magnitude->name,
                   EQUIPMENT_MAGNITUDE_BYTES - 1);
    }
    if (name) {
        text_copy(magnitude->name, sizeof magnitude->name, name);
    }
    if (equipment_find(&loading->drivers->equipment, magnitude->name)) {
        luaL_error(lua, "the vehicle has %s already: give this one another name with %s.name",
                   magnitude->name, magnitude->name);
    }
}

/* Pops the driver's table for one magnitude. Adds the driver's name for it to the set `names`. */
static void add_magnitude(lua_State *lua, const struct loading *loading, bool is_first, int names)
{
    struct sensor_drivers *drivers = loading->drivers;
    const struct sensor_config *sensor = loading->sensor;
    struct calibration usual = is_first ? sensor->calibration : (struct calibration){ .gain = 1 };
    struct equipment_magnitude magnitude = { .sensor = loading->index };
    size_t index = drivers->equipment.magnitude_count;

    if (!lua_istable(lua, -1) || lua_getfield(lua, -1, "read") != LUA_TFUNCTION) {
        luaL_error(lua, "%s.lua must return { magnitude, unit, read }, or a list of such tables",
                   sensor->driver);
    }
    lua_pop(lua, 1);
    if (index == EQUIPMENT_MAX_MAGNITUDES) {
        luaL_error(lua, "a vehicle may have at most %d magnitudes", EQUIPMENT_MAX_MAGNITUDES);
        return;
    }
    copy_label(lua, "magnitude", magnitude.name, sizeof magnitude.name);
    copy_label(lua, "unit", magnitude.unit, sizeof magnitude.unit);
    lua_pushboolean(lua, true);
    lua_setfield(lua, names, magnitude.name);
    drivers->calibrations[index] = (struct calibration){
        number_or(sensor_settings_find(sensor, magnitude.name, "gain"), usual.gain),
        number_or(sensor_settings_find(sensor, magnitude.name, "offset"), usual.offset),
    };
    rename_magnitude(lua, loading, &magnitude);
    drivers->tables[index] = luaL_ref(lua, LUA_REGISTRYINDEX);
    drivers->equipment.magnitudes[drivers->equipment.magnitude_count++] = magnitude;
}

/* A misspelt magnitude would otherwise lose its calibration without a word. */
static void check_named_magnitudes(lua_State *lua, const struct sensor_config *sensor, int names)
{
    for (size_t i = 0; i < sensor->option_count; i++) {
        const char *key = sensor->options[i].key;
        lua_pushlstring(lua, key, strcspn(key, "."));
        if (strchr(key, '.') && lua_gettable(lua, names) == LUA_TNIL) {
            luaL_error(lua, "%s is set, but %s.lua has no such magnitude", key, sensor->driver);
        }
        lua_pop(lua, 1);
    }
}

static int load_sensor(lua_State *lua)
{
    enum { LOADING = 1, NAMES, RESULT };
    const struct loading *loading = lua_touserdata(lua, LOADING);

    lua_newtable(lua);
    push_driver_result(lua, loading);
    if (!lua_istable(lua, RESULT) || lua_getfield(lua, RESULT, "read") != LUA_TNIL ||
        lua_rawlen(lua, RESULT) == 0) {
        lua_settop(lua, RESULT);
        add_magnitude(lua, loading, true, NAMES);
    } else {
        for (lua_Integer i = 1; lua_rawgeti(lua, RESULT, i) != LUA_TNIL; i++) {
            add_magnitude(lua, loading, i == 1, NAMES);
        }
    }
    check_named_magnitudes(lua, loading->sensor, NAMES);
    return 0;
}

void sensor_drivers_load(lua_State *lua, struct sensor_drivers *drivers,
                         const struct sensor_configs *sensors, const json_t *bundle)
{
    struct equipment *equipment = &drivers->equipment;

    if (drivers->is_loaded) {
        return;
    }
    drivers->is_loaded = true;
    for (size_t i = 0; i < sensors->count; i++) {
        struct loading loading = { drivers, &sensors->items[i], i, bundle };
        size_t earlier_count = equipment->magnitude_count;
        text_copy(equipment->sensors[equipment->sensor_count++], EQUIPMENT_SENSOR_BYTES,
                  loading.sensor->name);
        if (!loading.sensor->driver) {
            continue;
        }
        lua_pushcfunction(lua, load_sensor);
        lua_pushlightuserdata(lua, &loading);
        drivers->running = loading.sensor;
        if (lua_pcall(lua, 1, 0, 0) != LUA_OK) {
            snprintf(drivers->problems[i], sizeof drivers->problems[i], "sensor %s: %s",
                     loading.sensor->name,
                     lua_isstring(lua, -1) ? lua_tostring(lua, -1) : "its driver has failed");
            equipment->magnitude_count = earlier_count;
            lua_pop(lua, 1);
        }
        drivers->running = NULL;
    }
}
